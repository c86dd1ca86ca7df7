//go:build go1.22

package pool

import (
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
)

// ServeLocked spends free slots on the waiters, in order.
func (c *Core) ServeLocked() {
	s := c.settings.Load()

	for r := c.advanceToFirstLocked(); r != nil; r = c.advanceToFirstLocked() {
		if s.BackgroundMakes > 0 {
			c.startMakesLocked(s.BackgroundMakes)
		} else if room, ok := c.admitLocked(r.action, 0, r.waiter.Arrival); ok {
			c.grantLocked(r, grant{room: room}, c.now())
			continue
		}

		// Under Fail a borrower queues only for a background make. If none is under way, the slot for it has gone.
		waitsInVain := r.action == api.ThingPoolFail && c.backgroundMakes.unplaced == 0
		if !waitsInVain {
			return
		}

		c.failLocked(r, c.exhaustedLocked(s.errExhausted))
	}
}

// advanceToFirstLocked cuts short the waits at the head of the queue whose contexts have ended, so that nothing is
// spent on them. It returns the waiter whose turn it is then, or nil.
func (c *Core) advanceToFirstLocked() *request {
	for c.waiters.Len() > 0 {
		r := requestOf(c.waiters.First())
		if !r.contextHasEnded() {
			return r
		}

		c.cutShortLocked(r, nil)
	}

	return nil
}

// offerLocked returns a grant of o. If lend would have nothing to do, that begins its loan.
func (c *Core) offerLocked(o *Object) grant {
	isLoan := !o.isNew() && c.settings.Load().lendsUnchecked
	if isLoan {
		c.grantedLoans++
	}

	return grant{object: o, isLoan: isLoan}
}

// grantLocked ends r's wait. Unlock will wake its borrower.
func (c *Core) grantLocked(r *request, g grant, now time.Duration) {
	r.grant = g
	r.report.active = int32(c.idleOrActiveLocked()) // none is idle, unless r is out of time: see ask
	r.report.waiting = int32(c.waiters.Len())
	r.report.waited = c.waiters.Remove(&r.waiter, now)

	r.nextServed = c.group.served
	c.group.served = r
}

// failLocked ends r's wait with an error.
func (c *Core) failLocked(r *request, err error) {
	r.err = err
	c.grantLocked(r, grant{}, c.now())
}

// cutShortLocked ends r's wait with nothing, unless it has been served. err is nil if its context is the cause.
func (c *Core) cutShortLocked(r *request, err error) {
	if !r.waiter.IsQueued() {
		return
	}

	c.waiters.CountTimeout()
	r.cutShort = true
	c.failLocked(r, err)
}

// timeOutLocked ends r's wait because MaxWait has passed, unless it has been served.
func (c *Core) timeOutLocked(r *request) {
	err := api.ErrThingPoolTimeout

	// That error's text blames MaxActive.
	if aSlotIsFree := c.slots.Taken() < c.settings.Load().slotLimit; aSlotIsFree {
		err = api.Reworded(c.exhaustedLocked(errThingPoolBusy).Error()+": MaxWait passed", err)
	}

	c.cutShortLocked(r, err)
}

// expireWaiters is the job of the waitAlarm. It ends the waits that MaxWait has passed, and sets the alarm again.
func (c *Core) expireWaiters() {
	c.Lock()
	defer c.unlock()

	c.waiters.FileDeadlines()
	for w := c.waiters.Overdue(c.now()); w != nil; w = c.waiters.Overdue(c.now()) {
		c.timeOutLocked(requestOf(w))
	}

	c.tasks.Set(&c.waitAlarm, c.waiters.NextDeadline())
}
