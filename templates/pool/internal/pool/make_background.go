//go:build go1.22

package pool

import (
	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// backgroundMakeCounts counts the makes that run for waiters under BackgroundMakes. The mutex guards it.
type backgroundMakeCounts struct {
	running  int // those whose hook has not returned
	unplaced int // those too whose object has yet to be handed over, made idle or dropped
}

// startMakesLocked starts a make for each waiter that none covers, as far as the limits allow.
func (c *Core) startMakesLocked(mostRunning int) {
	for w := c.nextToCoverLocked(mostRunning); w != nil; w = c.nextToCoverLocked(mostRunning) {
		r := requestOf(w)
		if ok, _ := c.findSlotLocked(r.applicant()); !ok {
			return
		}

		c.waiters.Cover()
		c.backgroundMakes.running++
		c.backgroundMakes.unplaced++
		c.takeSlotLocked()

		c.makeInBackground(r.action == api.ThingPoolGrow)
	}
}

// nextToCoverLocked returns the first waiter that no make covers, or nil if there is none or no more makes may run.
func (c *Core) nextToCoverLocked(mostRunning int) *waiters.Waiter {
	if c.backgroundMakes.running >= mostRunning {
		return nil
	}

	return c.waiters.FirstUncovered()
}

// makeInBackground starts to fill a slot that has been taken, for whoever is first in the queue by the end.
// It is an errand that no borrower awaits.
func (c *Core) makeInBackground(isGrowth bool) {
	var o *Object

	c.startErrand(c.group.lifetime, &errand{
		work: func(by hooks.Caller) (err error) {
			o, err = c.callMake(by, c.settings.Load())
			return err
		},
		finishAlone: func(err error) {
			if err != nil {
				c.deliverFailure(err)
			} else {
				c.deliverObject(o, isGrowth)
			}
		},
	})
}

// deliverObject places the object of a background make.
func (c *Core) deliverObject(o *Object, isGrowth bool) {
	defer func() {
		c.lock()
		defer c.unlock()

		c.backgroundMakes.unplaced--
	}()

	// The waiter loses its cover and gets the object in one critical section, or another make would start for it.
	c.lock()
	c.backgroundMakes.running--
	c.waiters.Uncover()
	next := c.placeLocked(o, isGrowth, c.now())
	c.unlock()

	c.finishPlacing(c.itself(), o, next)
}

// deliverFailure gives the error of a background make to the first waiter, or else to OnError, and frees its slot.
func (c *Core) deliverFailure(err error) {
	c.lock()
	c.backgroundMakes.running--
	c.backgroundMakes.unplaced--
	c.waiters.Uncover()
	c.freeSlotLocked()

	first := c.advanceToFirstLocked()
	if first != nil {
		c.failLocked(first, err)
	}
	c.unlock()

	if first == nil {
		c.reportMakeError(err)
	}
}
