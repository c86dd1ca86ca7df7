//go:build go1.22

package pool

import (
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// serveLocked spends free slots on the waiters, in order, and fails those that have nothing left to wait for.
func (c *Core) serveLocked() {
	s := c.settings.Load()
	now := tasks.Never // until the clock is needed

	c.dismissIfHopelessLocked()

	for r := c.advanceToFirstLocked(); r != nil; r = c.advanceToFirstLocked() {
		if s.BackgroundMakes > 0 {
			c.startMakesLocked(s.BackgroundMakes)
		} else if ok, _ := c.findSlotLocked(r.applicant()); ok {
			if r.hasDeadline() && now == tasks.Never {
				now = c.now()
			}

			if !r.hasDeadline() || !c.shedIfTooLateLocked(r, c.group.recentMake.get(), now) {
				c.grantSlotLocked(r)
			}
			continue
		}

		if !c.waitsInVainLocked(r) {
			c.serveGrowersLocked()
			c.dismissIfBackingOffLocked()
			return
		}

		c.failLocked(r, c.refusalLocked())
	}
}

// waitsInVainLocked reports whether r may not wait for other borrowers, and nothing else is on its way.
// Under Fail a borrower queues only for a background make, or for another key's destroy.
func (c *Core) waitsInVainLocked(r *request) bool {
	if r.action != api.ThingPoolFail || c.backgroundMakes.unplaced > 0 {
		return false
	}

	return c.keyed == nil || !c.keyed.expectsSlot()
}

// advanceToFirstLocked cuts short the waits at the head of the queue whose contexts have ended, so that nothing is
// spent on them. It returns the waiter whose turn it is then, or nil.
func (c *Core) advanceToFirstLocked() *request {
	for c.waiters.Len() > 0 {
		r := requestOf(c.waiters.First())
		if !isDone(r.done) {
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
	if mayYetFail := !g.isLoan; mayYetFail {
		r.census = c.censusLocked()
	}

	r.grant = g
	r.move = nil
	r.endedAt = now
	r.waited = c.waiters.Remove(&r.waiter, now)

	r.nextServed = c.group.served
	c.group.served = r
}

// grantSlotLocked gives r the slot that findSlotLocked has found.
func (c *Core) grantSlotLocked(r *request) {
	c.grantLocked(r, grant{}, c.now())
	c.takeSlotLocked()
}

// failLocked ends r's wait with an error.
func (c *Core) failLocked(r *request, err error) {
	r.err = err
	c.grantLocked(r, grant{}, c.now())
}

// dismissAllLocked ends every wait with an error.
func (c *Core) dismissAllLocked(err error) {
	for c.waiters.Len() > 0 {
		c.failLocked(requestOf(c.waiters.First()), err)
	}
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

// wakeByLocked has the core settled no later than at the given instant.
// The alarm is left alone when a waiter is served, so most waits find it set early enough, and cost no timer.
func (c *Core) wakeByLocked(at time.Duration) {
	if at < c.waitAlarm.Due() {
		c.tasks.Set(&c.waitAlarm, at)
	}
}

// expireWaiters is the job of the waitAlarm. It ends the waits that MaxWait has passed, and sets the alarm again.
func (c *Core) expireWaiters() {
	c.lock()
	defer c.unlock()

	c.waiters.FileDeadlines()
	for w := c.waiters.Overdue(c.now()); w != nil; w = c.waiters.Overdue(c.now()) {
		c.timeOutLocked(requestOf(w))
	}

	c.tasks.Set(&c.waitAlarm, c.waiters.NextDeadline())
}
