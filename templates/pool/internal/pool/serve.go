//go:build go1.22

package pool

import (
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// ServeLocked spends free slots on the waiters, in order.
func (c *Core) ServeLocked() {
	for w, s := c.firstWaiterLocked(), c.settings.Load(); w != nil; w = c.firstWaiterLocked() {
		if s.BackgroundMakes > 0 {
			c.startMakesLocked(s.BackgroundMakes)
		} else if room, ok := c.admitLocked(w.Action, 0, w.Arrival); ok {
			c.grantLocked(w, waiters.Grant{Room: room}, c.group.Tasks.Now())
			continue
		}
		if w.Action != api.ThingPoolFail || c.pending > 0 {
			return
		}
		c.grantLocked(w, waiters.Grant{Err: c.exhaustedLocked(s.exhausted)}, c.group.Tasks.Now()) // the slot that it queued for is gone
	}
}

// firstWaiterLocked returns the waiter whose turn it is, past any whose context has ended.
func (c *Core) firstWaiterLocked() *waiters.Waiter {
	for w := c.waiters.First; w != nil && w.Done != nil; w = c.waiters.First {
		select {
		case <-w.Done:
			c.dismissLocked(w, nil)
		default:
			return w
		}
	}
	return c.waiters.First
}

// expire ends the waits that MaxWait has passed.
func (c *Core) expire(w *waiters.Waiter) {
	c.group.Lock()
	defer c.Unlock()
	if w != nil {
		c.dismissLocked(w, api.ErrThingPoolTimeout)
	}
	for w = c.waiters.Overdue(); w != nil; w = c.waiters.Overdue() {
		c.dismissLocked(w, api.ErrThingPoolTimeout)
	}
}

// dismissLocked ends a wait, if it has not ended, that MaxWait has cut short, or with no error, its context.
func (c *Core) dismissLocked(w *waiters.Waiter, err error) {
	if w.Queued {
		if err != nil && c.slots.Taken() < c.settings.Load().maxActive {
			err = api.Reworded(c.exhaustedLocked(errThingPoolBusy).Error()+": MaxWait passed", err)
		}
		c.totals.Timeouts++
		w.Cut = true
		c.grantLocked(w, waiters.Grant{Err: err}, c.group.Tasks.Now())
	}
}

// grantLocked ends w's wait. An object that it is granted is never idle in between, so nobody can overtake.
func (c *Core) grantLocked(w *waiters.Waiter, g waiters.Grant, now time.Duration) {
	c.waiters.Remove(w, now, int(c.placed.Load())-len(c.store.Lifted))
	w.Grant, w.Next, c.group.served = g, c.group.served, w
}

// offerLocked gives a borrower e. If no check can refuse it, that begins the loan.
func (c *Core) offerLocked(e *store.Entry) waiters.Grant {
	if e.Lent = e.Placed && c.settings.Load().quickBorrow; e.Lent {
		c.totals.Borrowed++
	}
	return waiters.Grant{Entry: e}
}
