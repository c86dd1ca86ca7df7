//go:build go1.22

package waiters

import (
	"container/heap"
	"slices"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// FileDeadlines puts the deadline of every waiter in the heap, where NextDeadline and Overdue look.
//
// Append leaves that undone, because most waits end before any deadline is due, and a heap
// would add a half to their cost. So the waiters that are not yet filed are the last in the queue.
func (q *Queue) FileDeadlines() {
	for w := q.last; w != nil && !w.filed; w = q.before(w) {
		q.deadlines.file(w)
	}
}

// NextDeadline returns the earliest deadline that is filed, or [tasks.Never].
func (q *Queue) NextDeadline() time.Duration {
	if len(q.deadlines) == 0 {
		return tasks.Never
	}

	return q.deadlines[0].Deadline
}

// Overdue returns the waiter with the earliest deadline that is filed, if that is no later than now.
func (q *Queue) Overdue(now time.Duration) *Waiter {
	if q.NextDeadline() > now {
		return nil
	}

	return q.deadlines[0]
}

// A deadlineHeap holds the filed waiters that have a deadline, earliest first.
// Its exported methods are for container/heap.
type deadlineHeap []*Waiter

func (h *deadlineHeap) file(w *Waiter) {
	w.filed = true

	if w.Deadline != tasks.Never {
		heap.Push(h, w)
	}
}

func (h *deadlineHeap) unfile(w *Waiter) {
	w.filed = false

	if w.Deadline != tasks.Never {
		heap.Remove(h, int(w.rank))
	}
}

func (h deadlineHeap) Len() int { return len(h) }

func (h deadlineHeap) Less(i, j int) bool {
	if h[i].Deadline == h[j].Deadline {
		return h[i].Arrival < h[j].Arrival
	}

	return h[i].Deadline < h[j].Deadline
}

func (h deadlineHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].rank = int32(i)
	h[j].rank = int32(j)
}

func (h *deadlineHeap) Push(item any) {
	w := item.(*Waiter)
	w.rank = int32(len(*h))
	*h = append(*h, w)
}

func (h *deadlineHeap) Pop() any {
	last := len(*h) - 1
	w := (*h)[last]

	(*h)[last] = nil
	*h = (*h)[:last]

	const smallHeap = 64 // which is kept, so that a warm pool allocates nothing
	if isMostlyEmpty := cap(*h) > smallHeap && len(*h) < cap(*h)/4; isMostlyEmpty {
		*h = slices.Clone(*h)
	}

	return w
}
