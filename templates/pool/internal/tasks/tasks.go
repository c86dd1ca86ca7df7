//go:build go1.22

// Package tasks has the pool's clock, goroutines and timers, and knows when none is left.
package tasks

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// Never is the latest instant. An instant is a Duration since the pool was created.
const Never = time.Duration(math.MaxInt64)

// Later adds a positive duration to an instant, without overflow.
func Later(instant, d time.Duration) time.Duration {
	return instant + bound.Min(d, Never-bound.Max(instant, 0))
}

// Tracker counts what Shutdown waits for.
type Tracker struct {
	Began time.Time
	Done  chan struct{} // made by Close, and closed once nothing is left
	Ended atomic.Bool
	count atomic.Int64 // less one, which is the open pool
}

// Close stops counting the pool itself.
func (t *Tracker) Close() {
	t.Done = make(chan struct{})
	t.Add(-1)
}

func (t *Tracker) Now() time.Duration { return time.Since(t.Began) }

func (t *Tracker) Add(n int64) {
	if t.count.Add(n) < 0 && !t.Ended.Swap(true) {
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

// An Alarm calls Ring in a new goroutine. Its owner guards it with a lock. It may ring just after it was moved or stopped.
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
