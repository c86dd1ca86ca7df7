//go:build go1.22

// Package waiters is the queue of borrowers: their order, their deadlines, and the totals of their waits.
// It blocks and wakes nobody. Its owner does that, and guards the queue with a mutex.
package waiters

import (
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// A Waiter is one place in the queue. Its owner sets the exported fields before it adds it.
type Waiter struct {
	// Removing the first waiter reads only these, so they lie together.
	Owner    any // the record that this waiter is a field of. The queue only carries it
	next     *Waiter
	since    time.Duration
	IsRepeat bool // its borrow has waited before, and so is not counted again
	queued   bool
	covered  bool // see [Queue.Cover]
	filed    bool // see [Queue.FileDeadlines]

	rank     int32         // in the heap of deadlines
	prev     *Waiter       // that of the first is out of date: see unlink
	Arrival  uint64        // the queue is in order of these, and then of when each waiter was added
	Deadline time.Duration // an instant, or tasks.Never
}

// IsQueued reports whether w is in a queue.
func (w *Waiter) IsQueued() bool { return w.queued }

// Next returns the waiter that follows w in its queue, or nil.
func (w *Waiter) Next() *Waiter { return w.next }

// Since returns the instant at which w's wait began.
func (w *Waiter) Since() time.Duration { return w.since }

// A Queue is a linked list of waiters, in order of arrival. The zero Queue is empty.
type Queue struct {
	deadlines   deadlineHeap
	lastResumed *Waiter // where Resume begins to search. It is in the queue, or nil

	// Every wait writes the rest, so they lie together.
	totals         totals
	firstUncovered *Waiter // nil if all are covered
	first, last    *Waiter
	length         int
	convoy         convoy
}

func (q *Queue) Len() int       { return q.length }
func (q *Queue) First() *Waiter { return q.first }
func (q *Queue) Last() *Waiter  { return q.last }

// Append adds a waiter that arrived after all the others.
func (q *Queue) Append(w *Waiter, now time.Duration) { q.insertAfter(q.last, w, now) }

// Resume adds a waiter that has kept an earlier turn, behind all that arrived no later.
func (q *Queue) Resume(w *Waiter, now time.Duration) {
	// A crowd resumes in about the order in which it arrived, or the reverse. So the place is near the last one.
	prev := q.lastResumed
	for prev != nil && prev.Arrival > w.Arrival {
		prev = q.before(prev)
	}
	for next := q.after(prev); next != nil && next.Arrival <= w.Arrival; next = next.next {
		prev = next
	}

	// No waiter that is not filed may come before one that is.
	q.FileDeadlines()
	q.deadlines.file(w)

	q.insertAfter(prev, w, now)
	q.lastResumed = w
}

// insertAfter begins w's wait. If prev is nil, w comes first.
func (q *Queue) insertAfter(prev, w *Waiter, now time.Duration) {
	next := q.after(prev)
	q.join(prev, w)
	q.join(w, next)
	q.length++

	w.queued = true
	w.since = now

	q.fitCoverToInsertion(w)
	q.totals.countBegun(w)
}

// Remove ends w's wait, and returns how long it was.
func (q *Queue) Remove(w *Waiter, now time.Duration) (waited time.Duration) {
	waited = minmax.Max(now-w.since, 0) // the caller may have read the clock before w did

	q.totals.countEnded(w, waited)
	q.fitCoverToRemoval(w)

	if w.filed {
		q.deadlines.unfile(w)
	}
	if w == q.lastResumed {
		q.lastResumed = q.before(w)
	}

	q.unlink(w)
	q.length--
	w.queued = false

	if q.length == 0 {
		q.convoy.end()
	}

	return waited
}

// unlink usually touches no waiter but w, as the next is likely to be in another processor's cache.
func (q *Queue) unlink(w *Waiter) {
	if w == q.first && w.next != nil {
		q.first = w.next
	} else {
		q.join(q.before(w), w.next)
	}

	w.prev, w.next = nil, nil
}

// before returns the waiter that precedes w, or nil if w is the first.
func (q *Queue) before(w *Waiter) *Waiter {
	if w == q.first {
		return nil
	}

	return w.prev
}

// after returns the waiter that follows prev, or the first if prev is nil.
func (q *Queue) after(prev *Waiter) *Waiter {
	if prev == nil {
		return q.first
	}

	return prev.next
}

// join makes two waiters neighbours. Nil stands for an end of the queue.
func (q *Queue) join(prev, next *Waiter) {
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
