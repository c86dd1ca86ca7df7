//go:build go1.22

package pool

import (
	"errors"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// backgroundMakeCounts counts the makes that run for waiters under BackgroundMakes. The mutex guards it.
type backgroundMakeCounts struct {
	running  int // those whose hook has not returned
	unplaced int // those too whose object has yet to be handed over, made idle or dropped
}

// startMakesLocked starts a make for each waiter that none covers, as far as the limits allow.
func (c *Core) startMakesLocked(mostRunning int) {
	for c.waiters.FirstUncovered() != nil && c.backgroundMakes.running < mostRunning {
		r := requestOf(c.waiters.FirstUncovered())

		room, ok := c.admitLocked(r.action, 0, r.waiter.Arrival)
		if !ok {
			return
		}

		c.waiters.Cover()
		c.backgroundMakes.running++
		c.backgroundMakes.unplaced++

		isGrowth := r.action == api.ThingPoolGrow
		c.spawn(func() { c.makeInBackground(room, isGrowth) })
	}
}

// makeInBackground fills a slot that has been taken, for whoever is first in the queue by then.
func (c *Core) makeInBackground(room Room, isGrowth bool) {
	var o *Object
	err := errThingPoolMakeCrashed // unless callMake returns

	defer func() {
		if err != nil {
			c.deliverFailure(err)
		} else {
			c.deliverObject(o, isGrowth)
		}
	}()

	o, err = c.callMake(c.itself(), room, tasks.Never)
}

// deliverObject places the object of a background make.
func (c *Core) deliverObject(o *Object, isGrowth bool) {
	defer func() {
		c.Lock()
		defer c.unlock()

		c.backgroundMakes.unplaced--
	}()

	// The waiter loses its cover and gets the object in one critical section, or another make would start for it.
	c.Lock()
	c.backgroundMakes.running--
	c.waiters.Uncover()
	next := c.placeLocked(o, isGrowth, c.now())
	c.unlock()

	c.finishPlacing(c.itself(), o, next)
}

// deliverFailure gives the error of a background make to the first waiter, or else to OnError, and frees its slot.
func (c *Core) deliverFailure(err error) {
	c.Lock()
	c.backgroundMakes.running--
	c.backgroundMakes.unplaced--
	c.waiters.Uncover()

	first := c.advanceToFirstLocked()
	if first != nil {
		c.failLocked(first, err)
	}

	c.freeSlotLocked()
	c.unlock()

	// After Close, a failure is no news. The shield tells of a crash, with its cause.
	if first == nil && !c.isClosed() && !errors.Is(err, errThingPoolMakeCrashed) {
		c.hooks.Report(err)
	}
}
