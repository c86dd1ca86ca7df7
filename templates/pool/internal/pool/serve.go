//go:build go1.22

package pool

import (
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// ServeLocked spends free slots on the waiters, in order.
func (c *Core) ServeLocked() {
	for w := c.firstWaiterLocked(); w != nil; w = c.firstWaiterLocked() {
		s := c.settings.Load()
		if s.BackgroundMakes > 0 {
			c.startMakesLocked(s.BackgroundMakes)
		} else if room, ok := c.admitLocked(w.Action, 0, w.Arrival, true); ok {
			w.Room = room
			c.grantLocked(w, waiters.Grant{})
			continue
		}
		if w.Action != api.ThingPoolFail || c.pending > 0 {
			return
		}
		c.grantLocked(w, waiters.Grant{Err: c.exhaustedLocked(s.exhausted)}) // the slot that it queued for is gone
	}
}

// firstWaiterLocked returns the waiter whose turn it is, past any whose context has ended.
func (c *Core) firstWaiterLocked() *waiters.Waiter {
	for {
		w := c.waiters.First
		if w == nil || w.Done == nil {
			return w
		}
		select {
		case <-w.Done:
			c.dismissLocked(w, nil)
		default:
			return w
		}
	}
}

// expire ends the waits that MaxWait has passed.
func (c *Core) expire(w *waiters.Waiter) {
	c.group.Lock()
	defer c.Unlock()
	if w != nil && w.Queued {
		c.dismissLocked(w, api.ErrThingPoolTimeout)
	}
	for w = c.waiters.Overdue(); w != nil; w = c.waiters.Overdue() {
		c.dismissLocked(w, api.ErrThingPoolTimeout)
	}
}

// dismissLocked ends a wait that MaxWait has cut short, or with no error, its context.
func (c *Core) dismissLocked(w *waiters.Waiter, err error) {
	c.totals.Timeouts++
	w.Cut = true
	c.grantLocked(w, waiters.Grant{Err: err})
}

// grantLocked ends w's wait. An object that it is granted is never idle in between, so nobody can overtake.
func (c *Core) grantLocked(w *waiters.Waiter, g waiters.Grant) {
	c.grantAtLocked(w, g, c.group.Tasks.Now())
}

func (c *Core) grantAtLocked(w *waiters.Waiter, g waiters.Grant, now time.Duration) {
	c.waiters.Remove(w, now, int(c.counted.Load())-c.store.Lifted())
	w.Grant, w.Next, c.group.served = g, c.group.served, w
}
