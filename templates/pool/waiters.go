//go:build go1.22

package pool

import (
	"context"
	"errors"
	"math/bits"
	"time"
)

// enqueueLocked gives b a place in the queue: ahead of later borrowers, if it has its turn.
// Every front is sealed.
func (p *ThingPool) enqueueLocked(b *thingPoolBorrower, done <-chan struct{}, hasTurn bool) *thingPoolWaiter {
	w, ok := p.spares.Get().(*thingPoolWaiter)
	if !ok {
		w = &thingPoolWaiter{woken: make(chan struct{}, 1)}
	}
	w.done, w.action, w.again, w.since, w.deadline = done, b.action, b.waited, p.now(), thingPoolNever
	if !b.timed {
		b.timed, b.start = true, w.since
	}
	if b.maxWait > 0 {
		w.deadline = thingPoolLater(b.start, b.maxWait)
		if !p.waitAlarm.set || w.deadline < p.waitAlarm.at {
			p.setAlarmLocked(&p.waitAlarm, w.deadline)
		}
	}
	if !w.again {
		p.waiters.arrivals++
	}
	if !hasTurn {
		b.arrival = p.waiters.arrivals
	}
	w.arrival = b.arrival
	p.waiters.add(w)
	return w
}

// await blocks until w is served or ctx ends.
func (p *ThingPool) await(ctx context.Context, b *thingPoolBorrower, w *thingPoolWaiter) thingPoolGrant {
	if w.done == nil {
		<-w.woken
	} else {
		select {
		case <-w.woken:
		case <-w.done:
			p.lock()
			if w.queued {
				p.dismissLocked(w, errThingPoolGaveUp)
				p.serveLocked()
			}
			p.unlock()
			<-w.woken
		}
	}
	g := w.grant
	w.ending.waited += b.ending.waited
	b.waited, b.ending = true, w.ending
	w.grant, w.done = thingPoolGrant{}, nil
	p.spares.Put(w)

	if g.lent || g.err != nil && !errors.Is(g.err, errThingPoolGaveUp) {
		return g
	}
	if err := ctx.Err(); err != nil {
		if g.err == nil {
			p.passOn(g)
		}
		return thingPoolGrant{err: err}
	}
	return g
}

// errThingPoolGaveUp stands for the error of a waiter's context, which is not asked under the lock.
var errThingPoolGaveUp = errors.New("ThingPool: the context ended")

// passOn gives up a grant that came too late. The object is spared hooks whose context has ended.
func (p *ThingPool) passOn(g thingPoolGrant) {
	p.lock()
	p.totals.Timeouts++
	if g.fresh {
		p.deliverAndUnlock(context.Background(), g.entry, false)
		return
	}
	p.unlock()
	if g.entry == nil {
		p.release()
	} else {
		p.put(context.Background(), g.entry)
	}
}

// firstWaiterLocked returns the waiter whose turn it is, past any whose context has ended.
func (p *ThingPool) firstWaiterLocked() *thingPoolWaiter {
	for {
		w := p.waiters.first
		if w == nil || w.done == nil {
			return w
		}
		select {
		case <-w.done:
			p.dismissLocked(w, errThingPoolGaveUp)
		default:
			return w
		}
	}
}

// handOverLocked gives e to the first waiter, if there is one. It is never idle
// in between, so no later borrower can overtake.
func (p *ThingPool) handOverLocked(e *thingPoolEntry, fresh bool) bool {
	w := p.firstWaiterLocked()
	if w == nil {
		return false
	}
	if e.shelf != nil {
		p.idle.remove(e)
	}
	p.setOutLocked(e, true)
	p.grantLocked(w, p.offerLocked(e, fresh))
	if p.waiters.hasty > 0 {
		p.serveLocked()
	}
	return true
}

// serveLocked spends free slots on the waiters, in order.
func (p *ThingPool) serveLocked() {
	for w := p.firstWaiterLocked(); w != nil; w = p.firstWaiterLocked() {
		s := p.settings.Load()
		if s.BackgroundMakes > 0 {
			p.startMakesLocked(s.BackgroundMakes)
		}
		switch {
		case s.BackgroundMakes == 0 && p.admitLocked(w.action, 0):
			p.grantLocked(w, thingPoolGrant{})
		case w.action == ThingPoolFail && p.makes.slots == 0: // the slot that it queued for is gone
			p.grantLocked(w, thingPoolGrant{err: s.exhausted})
		default:
			return
		}
	}
}

// dismissLocked ends a wait that MaxWait or its context has cut short.
func (p *ThingPool) dismissLocked(w *thingPoolWaiter, err error) {
	p.totals.Timeouts++
	p.grantLocked(w, thingPoolGrant{err: err})
}

// grantLocked ends w's wait.
func (p *ThingPool) grantLocked(w *thingPoolWaiter, g thingPoolGrant) {
	waited := p.now() - w.since
	w.grant, w.ending = g, thingPoolWaitEnding{waited, p.out, p.waiters.len}
	p.waiters.remove(w)
	w.next, p.waiters.served = p.waiters.served, w
	if p.makes.awaited > p.waiters.len {
		p.makes.awaited = p.waiters.len
	}

	p.waiters.waitTime = thingPoolLater(p.waiters.waitTime, waited) // stops at the largest Duration
	if !w.again {
		p.waiters.buckets[thingPoolWaitBucket(waited)]++
	}
}

// thingPoolWaitBucket returns the least i for which waited is at most 4^i µs, or the last bucket.
func thingPoolWaitBucket(waited time.Duration) int {
	if waited <= time.Microsecond {
		return 0
	}
	i := (bits.Len64(uint64((waited-1)/time.Microsecond)) + 1) / 2
	if last := len(ThingPoolStats{}.WaitBuckets) - 1; i > last {
		return last
	}
	return i
}

// expireWaiters ends the waits that MaxWait has passed. One alarm serves the whole
// queue and is left set when a waiter is served, so a wait costs no timer.
func (p *ThingPool) expireWaiters() {
	p.lock()
	defer p.unlock()
	q, now, soonest := &p.waiters, p.now(), thingPoolNever
	wasShuffled := q.shuffled
	if wasShuffled {
		q.shuffled, q.latest = false, now
	}
	var next *thingPoolWaiter
	for w := q.first; w != nil; w = next {
		next = w.next
		if w.deadline <= now {
			p.dismissLocked(w, ErrThingPoolTimeout)
			continue
		}
		if w.deadline < soonest {
			soonest = w.deadline
		}
		if !wasShuffled {
			break
		}
		q.noteDeadline(w.deadline)
	}
	p.setAlarmLocked(&p.waitAlarm, soonest)
	p.serveLocked()
}
