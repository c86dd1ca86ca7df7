//go:build go1.22

package pool

import "time"

// thingPoolWaiter is a borrower's place in the queue. Whoever takes it out of the
// queue fills in grant and ending, and sends once on woken.
type thingPoolWaiter struct {
	prev, next *thingPoolWaiter
	woken      chan struct{}
	done       <-chan struct{} // of its context
	action     ThingPoolAction
	queued     bool
	again      bool // its borrow has waited before
	arrival    uint64
	since      time.Duration
	deadline   time.Duration
	grant      thingPoolGrant
	ending     thingPoolWaitEnding
}

// thingPoolWaitEnding is how things stood when a wait ended.
type thingPoolWaitEnding struct {
	waited          time.Duration
	active, waiting int
}

// thingPoolQueue holds the waiters in order of arrival. It is guarded by pool.mu.
type thingPoolQueue struct {
	first, last *thingPoolWaiter
	len         int
	served      *thingPoolWaiter // out of the queue but not yet woken, linked by next
	arrivals    uint64           // borrows that have ever queued
	waitTime    time.Duration    // the sum of the ended waits
	shuffled    bool             // the deadlines may be out of order
}

func (q *thingPoolQueue) add(w *thingPoolWaiter) {
	prev, next := q.last, (*thingPoolWaiter)(nil)
	if prev != nil && prev.arrival > w.arrival {
		for next = q.first; next.arrival <= w.arrival; {
			next = next.next
		}
		prev = next.prev
	}
	q.join(prev, w)
	q.join(w, next)
	w.queued = true
	q.len++
}

func (q *thingPoolQueue) remove(w *thingPoolWaiter) {
	q.join(w.prev, w.next)
	w.prev, w.next, w.queued = nil, nil, false
	q.len--
}

// join makes two waiters neighbours. Nil stands for an end of the queue.
func (q *thingPoolQueue) join(prev, next *thingPoolWaiter) {
	if prev == nil {
		q.first = next
	} else {
		prev.next = next
	}
	if next == nil {
		q.last = prev
	} else {
		next.prev = prev
	}
	if prev != nil && next != nil && prev.deadline > next.deadline {
		q.shuffled = true
	}
}

// lock takes p.mu. It is held for less time than a sync.Mutex pauses between two
// attempts, so a few quick ones come first.
func (p *ThingPool) lock() {
	for range 200 {
		if p.mu.TryLock() {
			return
		}
	}
	p.mu.Lock()
}

// unlock releases p.mu, and then wakes the waiters that were served under it.
// Waking can cost a system call, which nobody should have to queue behind.
func (p *ThingPool) unlock() {
	w := p.waiters.served
	p.waiters.served = nil
	p.mu.Unlock()
	for w != nil {
		next := w.next
		w.woken <- struct{}{} // w changes hands
		w = next
	}
}
