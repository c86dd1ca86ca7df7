//go:build go1.22

package pool

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// An errand is a call of hooks in a goroutine of the pool's own, so that no borrower need stay for its end.
// Its outcome goes to the borrower that awaits it, if there still is one, and otherwise to finishAlone.
type errand struct {
	work        func(by hooks.Caller) error
	finishAlone func(err error) // if work crashed, err is errThingPoolCrashed, and OnError is told the cause afterwards

	grace time.Duration // for a make, how long it may go on once its borrower has left. Zero for a check

	borrowerDone <-chan struct{} // of the borrower's context, or nil if there is no borrower
	ended        chan struct{}   // is closed once work is over

	// The borrower sets this as it stops waiting, and the errand as it offers its outcome. Whichever is first decides.
	isDecided atomic.Bool

	// The outcome.
	err   error
	crash hooks.Crash
}

// startErrand starts e's goroutine, whose hooks get ctx.
func (c *Core) startErrand(ctx context.Context, e *errand) {
	e.ended = make(chan struct{})
	e.err = errThingPoolCrashed // unless work returns

	c.tasks.Go(func() {
		defer c.endErrand(e)

		returned := false
		defer e.crash.Catch(&returned)

		e.err = e.work(hooks.Caller{Context: ctx, InBackground: true})
		returned = true
	})
}

func (c *Core) endErrand(e *errand) {
	isAwaited := e.borrowerDone != nil && !isDone(e.borrowerDone)
	isDelivered := isAwaited && !e.isDecided.Swap(true) // the outcome passes to the borrower
	close(e.ended)

	if !isDelivered {
		defer c.hooks.ReportCrash(&e.crash)
		c.shield(func() { e.finishAlone(e.err) })
	}
}

// awaitErrand runs e with the values of a borrower's context, and gives its error, or crashes as it did.
// If that context ends first, it gives errThingPoolLeft, and whatever e holds is no longer the caller's.
//
// e's own context ends after limit, unless that is zero. Once the borrower has left, it also ends at Close.
func (c *Core) awaitErrand(ctx context.Context, e *errand, limit time.Duration) error {
	ctx, stopTimer := hooks.WithTimeLimit(context.WithoutCancel(ctx), limit)
	ctx, cancel := context.WithCancel(ctx)
	release := func() {
		cancel()
		stopTimer()
	}

	c.startErrand(ctx, e)

	select {
	case <-e.ended:
	case <-e.borrowerDone:
	}

	// This races with the swap in endErrand.
	if isDelivered := e.isDecided.Swap(true); !isDelivered {
		c.tasks.Go(func() {
			defer release()

			if e.grace > 0 {
				c.grantGrace(e)
			} else {
				c.outwait(e, tasks.Never)
			}
		})

		return errThingPoolLeft
	}

	release()
	e.crash.Resume()

	return e.err
}

// outwait waits until e has ended or the pool has closed, but no longer than limit.
func (c *Core) outwait(e *errand, limit time.Duration) (isOver bool) {
	allowed, stopTimer := context.WithTimeout(c.group.lifetime, limit)
	defer stopTimer()

	select {
	case <-e.ended:
		return true
	case <-allowed.Done():
		return c.isClosed()
	}
}

// isDone looks at the Done of a context. It runs none of the user's code, so it is safe under the mutex.
func isDone(done <-chan struct{}) bool {
	if done == nil {
		return false
	}

	select {
	case <-done:
		return true
	default:
		return false
	}
}
