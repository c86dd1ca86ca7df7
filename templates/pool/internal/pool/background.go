//go:build go1.22

package pool

import (
	"errors"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// errThingPoolMakeDied stands for the error of a make that does not return. Its caller or OnError is told the cause.
var errThingPoolMakeDied = api.Reworded("ThingPool: make panicked or called runtime.Goexit", &api.ThingPoolHookError{Hook: "make", Err: errors.New("did not return")})

// startMakesLocked starts a make for each waiter that counts on none, as far as the limits allow.
func (c *Core) startMakesLocked(limit int) {
	for w := c.waiters.Uncovered; w != nil && c.running < limit; w = c.waiters.Uncovered {
		room, ok := c.admitLocked(w.Action, 0, w.Arrival)
		if !ok {
			return
		}
		c.waiters.Cover()
		c.running++
		c.pending++
		grows := w.Action == api.ThingPoolGrow
		c.spawn(func() { c.makeInBackground(room, grows) })
	}
}

// makeInBackground fills a slot that has been taken, for whoever is first in the queue by then.
func (c *Core) makeInBackground(room waiters.Room, grows bool) {
	g := waiters.Grant{Err: errThingPoolMakeDied}
	defer func() {
		c.group.Lock()
		c.running--
		c.waiters.Uncover()
		if g.Err == nil {
			defer c.locked(func() { c.pending-- })
			c.placeAndUnlock(c.group.lifetime, g.Entry, grows, c.group.Tasks.Now())
			return
		}
		w := c.firstWaiterLocked()
		if w != nil {
			c.grantLocked(w, g, c.group.Tasks.Now())
		}
		c.pending--
		c.freeSlotLocked()
		c.Unlock()
		if w == nil && !c.group.closed.Load() && !errors.Is(g.Err, errThingPoolMakeDied) {
			c.hooks.Report(g.Err)
		}
	}()
	g.Entry, g.Err = c.callMake(c.group.lifetime, room, tasks.Never)
}
