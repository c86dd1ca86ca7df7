//go:build go1.22

// Package waiters is the queue of borrowers: their order, their deadlines, and the totals of their waits.
package waiters

import (
	"context"
	"math/bits"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// A Grant is an entry, an error, or with neither, a slot for a make. Any larger, it would not be kept in registers.
type Grant struct {
	Entry *store.Entry
	Err   error
	Room  Room // if not nil, the slot is still filled
}

// Room empties a slot that another pool's object still fills.
type Room func(ctx context.Context, deadline time.Duration) error

// Ending is how things stood when a wait ended.
type Ending struct {
	Waited          time.Duration // until it ends, the instant that it began
	Active, Waiting int32
}

// Waiter is a borrower's place in the queue. Whoever removes it fills in Grant, and sends once on Woken.
// It fills two cache lines exactly, and the first is what a hand-over reads.
type Waiter struct {
	Next            *Waiter
	Woken           chan struct{}
	Done            <-chan struct{} // of its context
	Action          api.ThingPoolAction
	Again           bool // its borrow has waited before
	Cut             bool // the wait was cut short: by MaxWait if the grant has an error, or else by its context
	Queued, covered bool
	Alarm           *tasks.Alarm // if its deadline is out of order. It may ring late, so such a waiter is not reused
	Ending          Ending
	Grant           Grant
	prev            *Waiter
	Arrival         uint64
	Deadline        time.Duration
}

// Queue holds waiters in order of arrival. Its owner guards it with a lock. A waiter is often in
// another processor's cache, so the usual Remove reads no other, and the prev of the first is left stale.
type Queue struct {
	Expire func(*Waiter)
	Tasks  *tasks.Tracker
	Totals *api.ThingPoolStats // for Waits, WaitTime and WaitBuckets
	alarm  tasks.Alarm
	kept   *Waiter // the last to have kept its turn

	// Every wait writes these, so they lie together.
	First, Last             *Waiter
	Uncovered               *Waiter // the first that counts on no background make
	due                     *Waiter // none before it has a deadline that is in order. One alarm serves all of those, so a wait costs no timer
	latest, servedAt        time.Duration
	Len                     int
	streak, nextTry, yields int // of hand-overs, since the queue was last empty
}

// Add queues w behind all that arrived no later. Expire is called, in a new goroutine, once
// its deadline may have passed: with w, or with nil if Overdue will find it.
func (q *Queue) Add(w *Waiter, now time.Duration, keptTurn bool) {
	prev, next := q.Last, (*Waiter)(nil)
	if keptTurn {
		prev, next = nil, q.First
		if q.kept != nil {
			prev, next = q.kept, q.kept.Next
		}
		for prev != nil && prev.Arrival > w.Arrival {
			prev, next = q.before(prev), prev
		}
		for next != nil && next.Arrival <= w.Arrival {
			prev, next = next, next.Next
		}
		q.kept = w
	} else if prev != nil && prev.Ending.Waited > now { // it read the clock first and came second. Keep their deadlines in order
		w.Deadline, now = tasks.Later(w.Deadline, prev.Ending.Waited-now), prev.Ending.Waited
	}
	q.join(prev, w)
	q.join(w, next)
	w.Queued, w.Ending.Waited, w.covered = true, now, next != q.Uncovered && next != nil && next.covered
	if w.covered {
		q.Uncover()
	} else if next == q.Uncovered {
		q.Uncovered = w
	}
	q.Len++
	if !w.Again {
		q.Totals.Waits++
	}
	if w.Deadline != tasks.Never {
		q.watch(w)
	}
}

// Remove ends w's wait, and counts it. The clock may have been read before w came.
func (q *Queue) Remove(w *Waiter, now time.Duration, active int) {
	waited := bound.Max(now-w.Ending.Waited, 0)
	w.Ending = Ending{waited, int32(active), int32(q.Len)}
	q.Totals.WaitTime = tasks.Later(q.Totals.WaitTime, waited)
	if buckets := &q.Totals.WaitBuckets; !w.Again { // the least i for which waited is at most 4^i µs
		buckets[bound.Min((bits.Len64(uint64((waited-1)/time.Microsecond))+1)/2, len(buckets)-1)]++
	}
	if w.Alarm != nil { // the common one stays set: it will find nothing, or the next deadline
		q.Tasks.Set(w.Alarm, tasks.Never)
	}
	if w == q.due {
		q.due = w.Next
	}
	if w == q.kept {
		q.kept = q.before(w)
	}
	if w == q.Uncovered {
		q.Uncovered = w.Next
	} else if w.covered && q.Uncovered != nil {
		q.Cover()
	}
	switch {
	case w != q.First:
		q.join(w.prev, w.Next)
	case w.Next != nil:
		q.First = w.Next
	default:
		q.First, q.Last, q.streak, q.nextTry, q.yields = nil, nil, 0, 0, 0
	}
	w.prev, w.Next, w.Queued = nil, nil, false
	q.Len--
}

// Cover has one more waiter count on a make. Those that do are always the first.
func (q *Queue) Cover() { q.Uncovered.covered, q.Uncovered = true, q.Uncovered.Next }

// Uncover has one fewer waiter count on a make, if any does.
func (q *Queue) Uncover() {
	last := q.Last
	if q.Uncovered != nil {
		last = q.before(q.Uncovered)
	}
	if last != nil {
		last.covered, q.Uncovered = false, last
	}
}

func (q *Queue) before(w *Waiter) *Waiter {
	if w == q.First {
		return nil
	}
	return w.prev
}

// join makes two waiters neighbours. Nil stands for an end of the queue.
func (q *Queue) join(prev, next *Waiter) {
	if prev == nil {
		q.First = next
	} else {
		prev.Next = next
	}
	if next == nil {
		q.Last = prev
	} else {
		next.prev = prev
	}
}

// Convoy reports whether whoever has just handed an object over should yield. Goroutines that come straight back can keep
// each other queued for ever, unless each yields once. That is a waste if the pool is too small, so it is tried ever more seldom.
func (q *Queue) Convoy(now time.Duration) bool {
	last := q.servedAt
	q.servedAt = now
	if q.Len == 0 || now-last > 20*time.Microsecond {
		return false
	}
	q.streak++
	if q.streak > q.nextTry {
		q.yields, q.nextTry = 2*q.Len, q.streak+4*q.Len+q.streak%(1<<16)*4
	}
	q.yields--
	return q.yields >= 0
}
