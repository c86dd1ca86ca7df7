//go:build go1.22

// Package tasks has the pool's clock, goroutines and timers, and knows when none is left.
package tasks

import (
	"context"
	"math"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// Never is the latest instant. An instant is a Duration since the pool was created.
const Never = time.Duration(math.MaxInt64)

// Later returns the instant that is d after another, or [Never] if d is, or the sum would overflow.
// d must not be negative.
func Later(instant, d time.Duration) time.Duration {
	if d == Never || instant > Never-d {
		return Never
	}

	return instant + d
}

// A Tracker counts tasks. A task is anything that Shutdown must wait for: a goroutine, an alarm that is set,
// or whatever lies between a call of Begin and one of End. It needs no lock, though an [Alarm] does.
type Tracker struct {
	began time.Time

	// count is the number of tasks until Close, and one less from then on. So it is negative only once the
	// pool is closed and nothing is left.
	count    atomic.Int64
	finished atomic.Bool   // count has been negative
	done     chan struct{} // Close makes it, unless in a foreign bubble. Whoever sets finished closes it
}

// Start starts the clock.
func (t *Tracker) Start() { t.began = time.Now() }

// Now returns the present instant.
func (t *Tracker) Now() time.Duration { return time.Since(t.began) }

// InForeignBubble reports whether the caller is in a bubble of testing/synctest that the pool was not created in.
//
// A channel or timer that is made there belongs to that bubble, and its use anywhere else is fatal. So the pool
// must keep none beyond the call that needs it.
func (t *Tracker) InForeignBubble() bool {
	now := time.Now()

	// A bubble's clock starts in the year 2000. Even once a test has slept past today, it has no monotonic reading.
	return now.Before(t.began) || (isMonotonic(t.began) && !isMonotonic(now))
}

func isMonotonic(t time.Time) bool {
	return t != t.Round(0) // Equal would not see the reading that Round takes off
}

// IsForeign is InForeignBubble for a reading of the clock that is at hand. It misses a bubble that has slept past today.
func IsForeign(now time.Duration) bool { return now < 0 }

// Begin counts one more task.
func (t *Tracker) Begin() { t.count.Add(1) }

// End counts one task fewer.
func (t *Tracker) End() {
	if t.count.Add(-1) >= 0 {
		return
	}

	// A late call can begin a task, find the pool closed and end it, so count may come here more than once.
	if alreadyFinished := t.finished.Swap(true); !alreadyFinished && t.done != nil {
		close(t.done)
	}
}

// Go runs job in a new goroutine, which is a task until it ends.
func (t *Tracker) Go(job func()) {
	t.Begin()
	go t.runAndEnd(job)
}

func (t *Tracker) runAndEnd(job func()) {
	defer t.End()

	job()
}

// Close lets Wait return once no task is left. It may be called only once.
func (t *Tracker) Close() {
	if !t.InForeignBubble() {
		t.done = make(chan struct{})
	}

	t.End()
}

// Wait returns nil once no task is left, or ctx's error if that ends first. It must follow Close.
func (t *Tracker) Wait(ctx context.Context) error {
	// A bubble's clock stands still while one of its goroutines waits for a channel from outside.
	if t.done == nil || t.InForeignBubble() {
		t.poll(ctx)
	} else {
		select {
		case <-t.done:
		case <-ctx.Done():
		}
	}

	if t.finished.Load() {
		return nil
	}

	return ctx.Err()
}

// poll returns once no task is left or ctx has ended, and shares no channel with anyone.
func (t *Tracker) poll(ctx context.Context) {
	const longestPause = 100 * time.Millisecond

	for pause := time.Microsecond; !t.finished.Load(); pause = minmax.Min(2*pause, longestPause) {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}
