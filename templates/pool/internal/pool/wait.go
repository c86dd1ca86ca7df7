//go:build go1.22

package pool

import (
	"cmp"
	"context"
	"fmt"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// acquire finds an idle object or a slot for b, or else queues it.
func (b *borrower) acquire(ctx context.Context) (waiters.Grant, *waiters.Waiter) {
	done, now, action := ctx.Done(), b.now(), b.began.WhenExhausted // not under the mutex, which others wait for
	if b.asked == api.ThingPoolGrow || action == api.ThingPoolBlock {
		action = b.asked
	}
	b.core = b.core.enter()
	c, overdue := b.core, b.hasTurn && now >= b.deadline
	if b.spent != nil {
		c.freeLocked(b.spent)
		b.spent = nil
	}
	if g, mustWait := b.claimLocked(action, overdue); !mustWait {
		c.Unlock()
		return g, nil
	}
	w, ok := c.group.spares.Get().(*waiters.Waiter)
	if !ok {
		w = &waiters.Waiter{Woken: make(chan struct{}, 1)}
	}
	if !b.hasTurn {
		c.group.arrivals++
		b.arrival = c.group.arrivals
	}
	w.Done, w.Action, w.Arrival, w.Deadline, w.Again = done, action, b.arrival, b.deadline, b.ending.Waiting > 0
	c.waiters.Add(w, now, b.hasTurn)
	if overdue { // it has passed over the idle objects, so it only asks for a make
		c.ServeLocked()
		c.dismissLocked(w, api.ErrThingPoolTimeout)
	}
	c.Unlock()
	return waiters.Grant{}, w
}

// claimLocked gives b what it can have now, unless it must wait.
func (b *borrower) claimLocked(action api.ThingPoolAction, overdue bool) (g waiters.Grant, mustWait bool) {
	c := b.core
	s, taken, ahead, arrival := c.settings.Load(), c.slots.Taken(), c.waiters.Len, uint64(Newcomer)
	if c.group.closed.Load() {
		return waiters.Grant{Err: api.ErrThingPoolClosed}, false
	} else if ahead == 0 && !overdue { // while anyone waits, nothing is idle
		if e := c.store.Remove(s.LIFO); e != nil {
			return c.offerLocked(e), false
		}
	}
	if b.hasTurn {
		ahead, arrival = 0, b.arrival
	}
	last := c.waiters.Last // a borrow that may grow the pool must not queue behind one that waits for a slot
	background := s.BackgroundMakes > 0 && b.asked == api.ThingPoolBlock && (action != api.ThingPoolGrow || last == nil || last.Action == action)
	if !background {
		if room, ok := c.admitLocked(action, ahead, arrival); ok {
			return waiters.Grant{Room: room}, false
		}
	}
	if action == api.ThingPoolFail && (!background || taken-c.pending+ahead >= s.maxActive) {
		g.Err = c.exhaustedLocked(s.exhausted)
	} else if s.MaxWaiters > 0 && ahead >= s.MaxWaiters {
		g.Err = fmt.Errorf("%w, and MaxWaiters %d are waiting", c.exhaustedLocked(errThingPoolBusy), s.MaxWaiters)
	}
	return g, g.Err == nil
}

// admitLocked takes a slot, if one is free once the waiters that are ahead of the caller have theirs.
func (c *Core) admitLocked(action api.ThingPoolAction, ahead int, arrival uint64) (room waiters.Room, ok bool) {
	ok = action == api.ThingPoolGrow || c.slots.Taken()+bound.Max(ahead-c.running, 0) < c.settings.Load().maxActive
	if ok && action != api.ThingPoolGrow && c.budget != nil {
		room, ok = c.budget.Claim(arrival)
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
	} else if c.budget != nil {
		return cmp.Or(c.budget.Exhausted(), otherwise)
	}
	return otherwise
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
			c.locked(func() { c.dismissLocked(w, nil) })
			<-w.Woken
		}
	}
	g, cut := w.Grant, w.Cut
	w.Ending.Waited += b.ending.Waited
	b.ending, w.Grant, w.Cut, w.Done = w.Ending, waiters.Grant{}, false, nil
	if w.Alarm == nil {
		c.group.spares.Put(w)
	}
	if cut {
		g.Err = c.explain(cmp.Or(g.Err, ctx.Err()))
	} else if g.Err == nil && g.Room == nil && (g.Entry == nil || !g.Entry.Lent) && ctx.Err() != nil { // too late: pass it on, and spare it hooks whose context has ended
		c.locked(func() { c.totals.Timeouts++ })
		if g.Entry != nil {
			c.place(context.Background(), g.Entry)
		} else {
			c.locked(c.freeSlotLocked)
		}
		g = waiters.Grant{Err: ctx.Err()}
	}
	return g
}

// explain adds to the error of a wait that was cut short what held it up.
func (c *Core) explain(err error) error {
	if making := c.making.Load(); making > 0 {
		err = fmt.Errorf("%w; makes running: %d", err, making)
	}
	if last := c.makeError.Load(); last != nil {
		err = fmt.Errorf("%w; the last make failed with %q", err, *last)
	}
	return err
}
