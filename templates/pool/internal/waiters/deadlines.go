//go:build go1.22

package waiters

import "github.com/poolgen/poolgen/templates/pool/internal/tasks"

func (q *Queue) watch(w *Waiter) {
	if w.Next != nil || q.due != nil && w.Deadline < q.latest {
		w.alarm = &tasks.Alarm{Ring: func() { q.Expire(w) }}
		q.Tasks.Set(w.alarm, w.Deadline)
		return
	}
	q.latest = w.Deadline
	if q.due == nil {
		q.due = w
	}
	if q.alarm.Ring == nil {
		q.alarm.Ring = func() { q.Expire(nil) }
	}
	if q.alarm.At == 0 || w.Deadline < q.alarm.At {
		q.Tasks.Set(&q.alarm, w.Deadline)
	}
}

// unwatch leaves the common alarm set: it will find nothing, or the next deadline.
func (q *Queue) unwatch(w *Waiter) {
	if w.alarm != nil {
		q.Tasks.Set(w.alarm, tasks.Never)
	}
	if q.due == w {
		q.due = q.due.Next
	}
}

// Overdue returns a waiter whose deadline has passed, which the caller must remove. If there
// is none, it sets the common alarm for the next.
func (q *Queue) Overdue() *Waiter {
	for q.due != nil && (q.due.alarm != nil || q.due.Deadline == tasks.Never) {
		q.due = q.due.Next
	}
	at := tasks.Never
	if q.due != nil {
		at = q.due.Deadline
	}
	if at <= q.Tasks.Now() {
		return q.due
	}
	q.Tasks.Set(&q.alarm, at)
	return nil
}

// Reusable reports whether no alarm can still ring for w, which has left the queue.
func (w *Waiter) Reusable() bool { return w.alarm == nil }
