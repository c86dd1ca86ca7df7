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
// A waiter's memory is often in another processor's cache, so the usual add and
// remove read no other waiter, and the prev of the first is left stale.
type thingPoolQueue struct {
	first, last *thingPoolWaiter
	served      *thingPoolWaiter // out of the queue but not yet woken, linked by next
	len         int
	hasty       int           // waiters that queued for a make, and may not wait for a return
	latest      time.Duration // no deadline is later
	shuffled    bool          // the deadlines may be out of order

	// The totals of Stats.
	arrivals uint64
	waitTime time.Duration
	buckets  [len(ThingPoolStats{}.WaitBuckets)]uint64
}

func (q *thingPoolQueue) add(w *thingPoolWaiter) {
	prev, next := q.last, (*thingPoolWaiter)(nil)
	if w.arrival < q.arrivals { // it has kept its turn
		for prev, next = nil, q.first; next != nil && next.arrival <= w.arrival; {
			prev, next = next, next.next
		}
	}
	q.join(prev, w)
	q.join(w, next)
	w.queued = true
	q.len++
	if w.action != ThingPoolBlock {
		q.hasty++
	}
	q.noteDeadline(w.deadline)
	q.shuffled = q.shuffled || next != nil
}

// noteDeadline takes the deadlines in the queue's order, and sees if they are in their own.
func (q *thingPoolQueue) noteDeadline(deadline time.Duration) {
	if deadline < q.latest {
		q.shuffled = true
	} else {
		q.latest = deadline
	}
}

func (q *thingPoolQueue) remove(w *thingPoolWaiter) {
	switch {
	case w != q.first:
		q.join(w.prev, w.next)
	case w.next != nil:
		q.first = w.next
	default:
		q.first, q.last = nil, nil
	}
	w.prev, w.next, w.queued = nil, nil, false
	q.len--
	if w.action != ThingPoolBlock {
		q.hasty--
	}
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
