//go:build go1.22

package waiters

import (
	"cmp"

	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

func (q *Queue) watch(w *Waiter) {
	if w.Next != nil || q.due != nil && w.Deadline < q.latest {
		w.Alarm = &tasks.Alarm{Ring: func() { q.Expire(w) }}
		q.Tasks.Set(w.Alarm, w.Deadline)
		return
	}
	q.due, q.latest = cmp.Or(q.due, w), w.Deadline
	if q.alarm.Ring == nil {
		q.alarm.Ring = func() { q.Expire(nil) }
	}
	if q.alarm.At == 0 || w.Deadline < q.alarm.At {
		q.Tasks.Set(&q.alarm, w.Deadline)
	}
}

// Overdue returns a waiter whose deadline has passed, which the caller must remove. Or else it sets the common alarm for the next.
func (q *Queue) Overdue() *Waiter {
	for q.due != nil && (q.due.Alarm != nil || q.due.Deadline == tasks.Never) {
		q.due = q.due.Next
	}
	at := tasks.Never
	if q.due != nil {
		if at = q.due.Deadline; at <= q.Tasks.Now() {
			return q.due
		}
	}
	q.Tasks.Set(&q.alarm, at)
	return nil
}
