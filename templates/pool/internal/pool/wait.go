//go:build go1.22

package pool

import (
	"context"
	"fmt"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// acquire finds an idle object or a slot for b, and waits for one if b may.
func (b *borrower) acquire(ctx context.Context) waiters.Grant {
	done, now := ctx.Done(), b.startClock(true) // not under the mutex, which others wait for
	c := b.core.enter()
	b.core = c
	if b.spent != nil {
		c.forgetLocked(b.spent)
		b.spent = nil
	}
	overdue := b.hasTurn && now >= b.deadline
	g, mustWait := b.claimLocked(overdue)
	if !mustWait {
		c.Unlock()
		return g
	}

	w, ok := c.group.spares.Get().(*waiters.Waiter)
	if !ok {
		w = &waiters.Waiter{Woken: make(chan struct{}, 1)}
	}
	if !b.hasTurn {
		c.group.arrivals++
		b.arrival = c.group.arrivals
	}
	w.Done, w.Action, w.Arrival, w.Deadline, w.Again = done, b.action, b.arrival, b.deadline, b.ending.Waiting > 0
	c.waiters.Add(w, now, b.hasTurn)
	if overdue { // it has passed over the idle objects, so it only asks for a make
		c.ServeLocked()
		if w.Queued {
			c.dismissLocked(w, api.ErrThingPoolTimeout)
		}
	}
	c.Unlock()
	return b.await(ctx, w)
}

// claimLocked gives b what it can have now, unless it must wait.
func (b *borrower) claimLocked(overdue bool) (g waiters.Grant, mustWait bool) {
	c := b.core
	if c.group.closed.Load() {
		return waiters.Grant{Err: api.ErrThingPoolClosed}, false
	}
	s, taken, ahead, arrival := c.settings.Load(), c.slots.Taken(), c.waiters.Len, uint64(Nobody)
	if ahead == 0 && !overdue { // while anyone waits, nothing is idle
		if e := c.store.Remove(s.LIFO); e != nil {
			return c.offerLocked(e, false), false
		}
	}
	if b.hasTurn {
		ahead, arrival = 0, b.arrival
	}
	background := b.queues && s.BackgroundMakes > 0
	if last := c.waiters.Last; b.action == api.ThingPoolGrow && last != nil && last.Action != api.ThingPoolGrow {
		background = false // it must not queue behind a borrower that waits for a slot
	}
	if !background {
		if room, ok := c.admitLocked(b.action, ahead, arrival, true); ok {
			b.room = room
			return waiters.Grant{}, false
		}
	}
	switch {
	case b.action == api.ThingPoolFail && (!background || taken-c.pending+ahead >= s.maxActive):
		return waiters.Grant{Err: c.exhaustedLocked(s.exhausted)}, false
	case s.MaxWaiters > 0 && ahead >= s.MaxWaiters:
		return waiters.Grant{Err: fmt.Errorf("%w, and MaxWaiters %d are waiting", c.exhaustedLocked(errThingPoolBusy), s.MaxWaiters)}, false
	}
	return waiters.Grant{}, true
}

// admitLocked takes a slot, if one is free once the waiters that are ahead of the caller have theirs.
func (c *Core) admitLocked(action api.ThingPoolAction, ahead int, arrival uint64, evict bool) (room waiters.Room, ok bool) {
	if ahead -= c.running; ahead < 0 {
		ahead = 0
	}
	ok = action == api.ThingPoolGrow || c.slots.Taken()+ahead < c.settings.Load().maxActive
	if ok && action != api.ThingPoolGrow && c.budget != nil {
		room, ok = c.budget.Claim(arrival, evict)
	}
	if ok {
		c.slots.Add(1)
	}
	return room, ok
}

// errThingPoolBusy is exhaustion that is no limit's fault.
var errThingPoolBusy = api.Reworded("ThingPool: exhausted", api.ErrThingPoolExhausted)

// exhaustedLocked names the limit whose every slot is taken, if there is one.
func (c *Core) exhaustedLocked(otherwise error) error {
	if s := c.settings.Load(); c.slots.Taken() >= s.maxActive {
		return s.exhausted
	} else if c.budget != nil && c.budget.Exhausted() != nil {
		return c.budget.Exhausted()
	}
	return otherwise
}

// offerLocked grants e to a borrower. If no check can refuse it, that begins the loan.
func (c *Core) offerLocked(e *store.Entry, fresh bool) waiters.Grant {
	lent := !fresh && c.settings.Load().quickBorrow
	c.count(e, true)
	if lent {
		c.totals.Borrowed++
	}
	return waiters.Grant{Entry: e, Fresh: fresh, Lent: lent}
}

// await blocks until w is served or ctx ends.
func (b *borrower) await(ctx context.Context, w *waiters.Waiter) waiters.Grant {
	c := b.core
	if w.Done == nil {
		<-w.Woken
	} else {
		select {
		case <-w.Woken:
		case <-w.Done:
			c.group.Lock()
			if w.Queued {
				c.dismissLocked(w, nil)
			}
			c.Unlock()
			<-w.Woken
		}
	}
	g, cut := w.Grant, w.Cut
	w.Ending.Waited += b.ending.Waited
	b.ending, b.room = w.Ending, w.Room
	w.Grant, w.Cut, w.Room, w.Done = waiters.Grant{}, false, nil, nil
	if w.Reusable() {
		c.group.spares.Put(w)
	}
	switch {
	case cut && g.Err == nil:
		g.Err = c.explain(ctx.Err(), false)
	case cut:
		g.Err = c.explain(g.Err, true)
	case !g.Lent && g.Err == nil && b.room == nil && ctx.Err() != nil:
		c.passOn(g)
		g = waiters.Grant{Err: ctx.Err()}
	}
	return g
}

// explain adds to the error of a wait that was cut short what held it up.
func (c *Core) explain(err error, timedOut bool) error {
	if timedOut {
		c.group.Lock()
		if c.slots.Taken() < c.settings.Load().maxActive {
			err = api.Reworded(c.exhaustedLocked(errThingPoolBusy).Error()+": MaxWait passed", err)
		}
		c.Unlock()
	}
	if making := c.making.Load(); making > 0 {
		err = fmt.Errorf("%w; makes running: %d", err, making)
	}
	if last := c.makeError.Load(); last != nil {
		err = fmt.Errorf("%w; the last make failed with %q", err, *last)
	}
	return err
}

// passOn gives up a grant that came too late. The object is spared hooks whose context has ended.
func (c *Core) passOn(g waiters.Grant) {
	c.group.Lock()
	c.totals.Timeouts++
	if g.Fresh {
		c.deliverAndUnlock(context.Background(), g.Entry, false)
		return
	}
	if g.Entry == nil {
		c.freeSlotLocked()
	}
	c.Unlock()
	if g.Entry != nil {
		c.place(context.Background(), g.Entry)
	}
}
