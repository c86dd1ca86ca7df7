package pool

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// BackgroundMakes.

func makingInBackground(n, maxActive int) func(*ThingPoolConfig) {
	return func(c *ThingPoolConfig) { c.BackgroundMakes, c.MaxActive = n, maxActive }
}

func TestBackgroundMakesRunAtMostNAtATimeAndServeInOrder(t *testing.T) {
	withRig(t, makingInBackground(2, 5), func(t *testing.T, r *rig) {
		r.always("make", r.takes(time.Second))
		waiters := r.queue(6)
		pass(time.Minute)
		for i, w := range waiters[:5] {
			w.wantError(nil)
			assert.Equal(t, time.Duration(i/2+1)*time.Second, w.took)
		}
		r.wantCounts(5, 0, 1)
	})
}

func TestBackgroundMakesNoMoreThanIsAskedFor(t *testing.T) {
	withRig(t, makingInBackground(4, 8), func(_ *testing.T, r *rig) {
		r.borrow().Return()
		r.borrow()
		r.wantCalls("make 1, activate 1, passivate 1, activate 1")
	})
}

func TestWaiterTakesAReturnedObjectAheadOfItsMake(t *testing.T) {
	withRig(t, makingInBackground(1, 8), func(_ *testing.T, r *rig) {
		lease := r.borrow()
		resume := r.stall("make")
		waiter := r.ask()
		lease.Return()
		waiter.wantObject(1)
		r.calls()
		resume(nil)
		r.wantCalls("make 2, passivate 2")
		r.wantCounts(1, 1, 0)
	})
}

func TestBackgroundMakeOutlivesABorrowerThatGivesUp(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.BackgroundMakes, c.MaxWait = 2, time.Second }, func(_ *testing.T, r *rig) {
		r.always("make", func(ctx context.Context, _ int) error { time.Sleep(time.Minute); return ctx.Err() })
		waiters := r.queue(2)
		waiters[0].cancel()
		pass(time.Minute)
		waiters[0].wantError(context.Canceled)
		waiters[1].wantError(ErrThingPoolTimeout)
		r.wantCounts(0, 2, 0)
	})
}

func TestLaterBorrowerTakesOverAnAbandonedMakeInTheLastSlot(t *testing.T) {
	for _, action := range []ThingPoolAction{ThingPoolBlock, ThingPoolFail} {
		withRig(t, func(c *ThingPoolConfig) { c.BackgroundMakes, c.MaxActive, c.WhenExhausted = 2, 1, action }, func(_ *testing.T, r *rig) {
			resume := r.stall("make")
			first := r.ask()
			first.cancel()
			first.wantError(context.Canceled)
			second := r.queue(1)[0]
			resume(nil)
			second.wantObject(1)
			r.wantCalls("make 1, activate 1")
		})
	}
}

func TestFailedBackgroundMakeFailsTheFirstWaiter(t *testing.T) {
	withRig(t, makingInBackground(2, 8), func(_ *testing.T, r *rig) {
		resumeFirst, resumeSecond := r.stall("make"), r.stall("make")
		waiters := r.queue(2)
		resumeSecond(errScripted)
		waiters[0].wantError(errScripted)
		resumeFirst(nil)
		waiters[1].wantObject(1)
		r.wantReports()
	})
}

func TestFailedBackgroundMakeThatNobodyAwaitsGoesToOnError(t *testing.T) {
	withRig(t, makingInBackground(1, 8), func(_ *testing.T, r *rig) {
		resume := r.stall("make")
		r.ask().cancel()
		resume(errScripted)
		r.wantReports(errScripted)
		r.wantCalls("make failed")
	})
}

func TestBackgroundMakeThatPanicsFailsTheFirstWaiterOnly(t *testing.T) {
	for _, a := range []act{panics, exits} {
		withRig(t, makingInBackground(1, 1), func(t *testing.T, r *rig) {
			lease := r.borrow()
			waiters := r.queue(2)
			r.once("make", a)
			require.NoError(t, lease.Invalidate())
			waiters[1].wantObject(2)
			assert.ErrorContains(t, waiters[0].err, "make")
		})
	}
}

func TestMakeTimeoutEndsABackgroundMake(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.BackgroundMakes, c.MakeTimeout = 1, time.Second }, func(t *testing.T, r *rig) {
		r.once("make", awaitsContext)
		waiter := r.ask()
		pass(time.Minute)
		waiter.wantError(context.DeadlineExceeded)
		assert.Equal(t, time.Second, waiter.took)
	})
}

func TestOnlyBorrowAndDoMakeInTheBackground(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.BackgroundMakes, c.MinIdle = 1, 1 }, func(t *testing.T, r *rig) {
		r.stall("make")
		r.start(func(ctx context.Context) error { return r.Do(ctx, func(*Thing) error { return nil }) })
		r.wantCounts(0, 0, 1)

		r.always("make", panics) // which reaches only the goroutine that it runs in
		assert.Panics(t, func() { _ = r.tryBorrowError() })
		assert.Panics(t, func() { r.get() })
		assert.Panics(t, func() { _ = r.Add(t.Context()) })
		assert.Panics(t, func() { _ = r.Prepare(t.Context()) })
	})
}

func TestFailWaitsForABackgroundMakeButNotForALoan(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.BackgroundMakes, c.MaxActive, c.WhenExhausted = 1, 3, ThingPoolFail }, func(_ *testing.T, r *rig) {
		r.always("make", r.takes(time.Second))
		waiters := r.queue(3)
		r.ask().wantError(ErrThingPoolExhausted)
		pass(time.Minute)
		for i, w := range waiters {
			w.wantObject(i + 1)
		}
		r.ask().wantError(ErrThingPoolExhausted)
	})
}

func TestFailDoesNotWaitOnceTheSlotThatItQueuedForIsGone(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.BackgroundMakes, c.WhenExhausted = 1, ThingPoolFail }, func(_ *testing.T, r *rig) {
		resume := r.stall("make")
		waiters := r.queue(3)
		r.set(func(c *ThingPoolConfig) { c.MaxActive = 1 })
		resume(nil)
		waiters[0].wantObject(1)
		waiters[1].wantError(ErrThingPoolExhausted)
		waiters[2].wantError(ErrThingPoolExhausted)
	})
}

func TestHoldersOfOneObjectEachDoNotExhaustThePoolWhileASpareIsPassivated(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.BackgroundMakes, c.MaxActive, c.WhenExhausted = 1, 2, ThingPoolFail }, func(_ *testing.T, r *rig) {
		lease := r.borrow()
		resumeMake := r.stall("make")
		second := r.ask()
		lease.Return()
		second.wantObject(1)
		resumePassivate := r.stall("passivate")
		resumeMake(nil)
		first := r.ask()
		resumePassivate(nil)
		first.wantObject(2)
	})
}

func TestGrowMakesInTheBackgroundPastMaxActive(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.BackgroundMakes, c.MaxActive, c.WhenExhausted = 1, 1, ThingPoolGrow }, func(_ *testing.T, r *rig) {
		r.always("make", r.takes(time.Second))
		r.queue(3)
		pass(2 * time.Second)
		r.wantCounts(2, 0, 1)
		pass(time.Second)
		r.wantCounts(3, 0, 0)
	})
}

func TestWaitForABackgroundMakeCountsAgainstMaxWaiters(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.BackgroundMakes, c.MaxWaiters = 4, 1 }, func(_ *testing.T, r *rig) {
		r.stall("make")
		r.queue(1)
		r.ask().wantError(ErrThingPoolExhausted)
	})
}

func TestMaxWaitCountsFromTheStartWhenAMakeFollowsABadObject(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.BackgroundMakes, c.MaxWait = 1, 10*time.Second }, func(t *testing.T, r *rig) {
		r.fill(1)
		r.once("activate", func(context.Context, int) error { time.Sleep(6 * time.Second); return errScripted })
		r.stall("make")
		borrower := r.ask()
		pass(time.Minute)
		borrower.wantError(ErrThingPoolTimeout)
		assert.Equal(t, 10*time.Second, borrower.took)
	})
}

func TestWaiterHandedABadObjectIsFirstForTheBackgroundMake(t *testing.T) {
	withRig(t, makingInBackground(1, 1), func(_ *testing.T, r *rig) {
		lease := r.borrow()
		waiters := r.queue(2)
		r.once("activate", fails)
		lease.Return()
		waiters[0].wantObject(2)
		waiters[1].wantBlocked()
	})
}

func TestNewObjectIsPassivatedIfItsWaiterGivesUpAtTheLastMoment(t *testing.T) {
	withRig(t, makingInBackground(1, 1), func(t *testing.T, r *rig) {
		resume := r.stall("make")
		waiter := r.ask()
		waiter.cancel()
		resume(nil)
		waiter.wantError(context.Canceled)
		r.wantCalls("make 1, passivate 1")
		assert.EqualValues(t, 1, r.Stats().Timeouts)
	})
}

func TestChangingBackgroundMakesServesThoseWhoWait(t *testing.T) {
	for _, n := range []int{0, 3} {
		withRig(t, makingInBackground(1, 8), func(_ *testing.T, r *rig) {
			resume := r.stall("make")
			waiters := r.queue(3)
			r.set(func(c *ThingPoolConfig) { c.BackgroundMakes = n })
			waiters[0].wantError(nil)
			waiters[1].wantError(nil)
			resume(nil)
			waiters[2].wantError(nil)
		})
	}
}

func TestGrowUnderALoweredMaxActiveMakesOnceAndLends(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.BackgroundMakes, c.WhenExhausted = 1, ThingPoolGrow }, func(_ *testing.T, r *rig) {
		r.borrowMany(3)
		r.set(func(c *ThingPoolConfig) { c.MaxActive = 1 })
		r.once("make", succeeds)
		r.always("make", fails) // ends what would be an endless loop
		r.ask().wantObject(4)
	})
}
