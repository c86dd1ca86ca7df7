//go:build go1.22

// Package tasks has the pool's clock, goroutines and timers, and knows when none is left.
package tasks

import (
	"math"
	"sync/atomic"
	"time"
)

// Never is the latest instant. An instant is a Duration since the pool was created.
const Never = time.Duration(math.MaxInt64)

// Later adds a positive duration to an instant, without overflow.
func Later(instant, d time.Duration) time.Duration {
	if instant > 0 && d > Never-instant {
		return Never
	}
	return instant + d
}

// Tracker counts what Shutdown waits for.
type Tracker struct {
	began time.Time
	Done  chan struct{} // made by Close, and closed once the count has reached zero
	count atomic.Int64
	ended atomic.Bool
}

// Init starts the clock, and counts the open pool.
func (t *Tracker) Init() {
	t.began = time.Now()
	t.count.Store(1)
}

// Close stops counting the pool itself.
func (t *Tracker) Close() {
	t.Done = make(chan struct{})
	t.Add(-1)
}

// Now reads the monotonic clock.
func (t *Tracker) Now() time.Duration { return time.Since(t.began) }

// Add changes the count.
func (t *Tracker) Add(n int64) {
	if t.count.Add(n) == 0 && !t.ended.Swap(true) {
		close(t.Done)
	}
}

// Go runs job in a goroutine, which counts until it ends.
func (t *Tracker) Go(job func()) {
	t.Add(1)
	go t.run(job)
}

func (t *Tracker) run(job func()) {
	defer t.Add(-1)
	job()
}

// Alarm calls Ring in a new goroutine, so that the pool keeps none between times.
// Its owner guards it with a lock. It may ring just after it was moved or stopped.
type Alarm struct {
	Ring  func()
	At    time.Duration // zero while it is not set
	timer *time.Timer
}

// Set sets or moves an alarm; Never stops it. It counts while it is pending.
func (t *Tracker) Set(a *Alarm, at time.Duration) {
	if a.timer != nil && a.timer.Stop() {
		defer t.Add(-1)
	}
	if at == Never {
		a.At = 0
		return
	}
	a.At = at
	t.Add(1)
	switch left := at - t.Now(); {
	case left <= 0: // in a synctest bubble, a timer that is due when set can crash the race detector
		go t.run(a.Ring)
	case a.timer == nil:
		a.timer = time.AfterFunc(left, func() { t.run(a.Ring) })
	default:
		a.timer.Reset(left)
	}
}
