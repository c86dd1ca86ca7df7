package api

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// BackgroundMakes.

func makingInBackground(n, maxActive int) func(*thing.ThingPoolConfig) {
	return func(c *thing.ThingPoolConfig) { c.BackgroundMakes, c.MaxActive = n, maxActive }
}

func TestBackgroundMakesRunAtMostNAtATimeAndServeInOrder(t *testing.T) {
	rig.Run(t, makingInBackground(2, 5), func(t *testing.T, r *rig.Rig) {
		r.Always("make", r.Takes(time.Second))
		waiters := r.Queue(6)
		rig.Pass(time.Minute)
		for i, w := range waiters[:5] {
			w.WantError(nil)
			assert.Equal(t, time.Duration(i/2+1)*time.Second, w.Took)
		}
		r.WantCounts(5, 0, 1)
	})
}

func TestBackgroundMakesNoMoreThanIsAskedFor(t *testing.T) {
	rig.Run(t, makingInBackground(4, 8), func(_ *testing.T, r *rig.Rig) {
		r.MustBorrow().Return()
		r.MustBorrow()
		r.WantCalls("make 1, activate 1, passivate 1, activate 1")
	})
}

func TestWaiterTakesAReturnedObjectAheadOfItsMake(t *testing.T) {
	rig.Run(t, makingInBackground(1, 8), func(_ *testing.T, r *rig.Rig) {
		lease := r.MustBorrow()
		resume := r.Stall("make")
		waiter := r.Ask()
		lease.Return()
		waiter.WantObject(1)
		r.Calls()
		resume(nil)
		r.WantCalls("make 2, passivate 2")
		r.WantCounts(1, 1, 0)
	})
}

func TestBackgroundMakeOutlivesABorrowerThatGivesUp(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.BackgroundMakes, c.MaxWait = 2, time.Second }, func(_ *testing.T, r *rig.Rig) {
		r.Always("make", func(ctx context.Context, _ int) error { time.Sleep(time.Minute); return ctx.Err() })
		waiters := r.Queue(2)
		waiters[0].Cancel()
		rig.Pass(time.Minute)
		waiters[0].WantError(context.Canceled)
		waiters[1].WantError(thing.ErrThingPoolTimeout)
		r.WantCounts(0, 2, 0)
	})
}

func TestLaterBorrowerTakesOverAnAbandonedMakeInTheLastSlot(t *testing.T) {
	for _, action := range []thing.ThingPoolAction{thing.ThingPoolBlock, thing.ThingPoolFail} {
		rig.Run(t, func(c *thing.ThingPoolConfig) { c.BackgroundMakes, c.MaxActive, c.WhenExhausted = 2, 1, action }, func(_ *testing.T, r *rig.Rig) {
			resume := r.Stall("make")
			first := r.Ask()
			first.Cancel()
			first.WantError(context.Canceled)
			second := r.Queue(1)[0]
			resume(nil)
			second.WantObject(1)
			r.WantCalls("make 1, activate 1")
		})
	}
}

func TestFailedBackgroundMakeFailsTheFirstWaiter(t *testing.T) {
	rig.Run(t, makingInBackground(2, 8), func(_ *testing.T, r *rig.Rig) {
		resumeFirst, resumeSecond := r.Stall("make"), r.Stall("make")
		waiters := r.Queue(2)
		resumeSecond(rig.ErrScripted)
		waiters[0].WantError(rig.ErrScripted)
		resumeFirst(nil)
		waiters[1].WantObject(1)
		r.WantReports()
	})
}

func TestFailedBackgroundMakeThatNobodyAwaitsGoesToOnError(t *testing.T) {
	rig.Run(t, makingInBackground(1, 8), func(_ *testing.T, r *rig.Rig) {
		resume := r.Stall("make")
		r.Ask().Cancel()
		resume(rig.ErrScripted)
		r.WantReports(rig.ErrScripted)
		r.WantCalls("make failed")
	})
}

func TestBackgroundMakeThatPanicsFailsTheFirstWaiterOnly(t *testing.T) {
	for _, a := range []rig.Act{rig.Panics, rig.Exits} {
		rig.Run(t, makingInBackground(1, 1), func(t *testing.T, r *rig.Rig) {
			lease := r.MustBorrow()
			waiters := r.Queue(2)
			r.Once("make", a)
			require.NoError(t, lease.Invalidate())
			waiters[1].WantObject(2)
			assert.ErrorContains(t, waiters[0].Err, "make")
		})
	}
}

func TestMakeTimeoutEndsABackgroundMake(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.BackgroundMakes, c.MakeTimeout = 1, time.Second }, func(t *testing.T, r *rig.Rig) {
		r.Once("make", rig.AwaitsContext)
		waiter := r.Ask()
		rig.Pass(time.Minute)
		waiter.WantError(context.DeadlineExceeded)
		assert.Equal(t, time.Second, waiter.Took)
	})
}

func TestOnlyBorrowAndDoMakeInTheBackground(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.BackgroundMakes, c.MinIdle = 1, 1 }, func(t *testing.T, r *rig.Rig) {
		r.Stall("make")
		r.Start(func(ctx context.Context) error { return r.Do(ctx, func(*thing.Thing) error { return nil }) })
		r.WantCounts(0, 0, 1)

		r.Always("make", rig.Panics) // which reaches only the goroutine that it runs in
		assert.Panics(t, func() { _ = r.TryBorrowError() })
		assert.Panics(t, func() { r.TrackedGet() })
		assert.Panics(t, func() { _ = r.Add(t.Context()) })
		assert.Panics(t, func() { _ = r.Prepare(t.Context()) })
	})
}

func TestFailWaitsForABackgroundMakeButNotForALoan(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) {
		c.BackgroundMakes, c.MaxActive, c.WhenExhausted = 1, 3, thing.ThingPoolFail
	}, func(_ *testing.T, r *rig.Rig) {
		r.Always("make", r.Takes(time.Second))
		waiters := r.Queue(3)
		r.Ask().WantError(thing.ErrThingPoolExhausted)
		rig.Pass(time.Minute)
		for i, w := range waiters {
			w.WantObject(i + 1)
		}
		r.Ask().WantError(thing.ErrThingPoolExhausted)
	})
}

func TestFailDoesNotWaitOnceTheSlotThatItQueuedForIsGone(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.BackgroundMakes, c.WhenExhausted = 1, thing.ThingPoolFail }, func(_ *testing.T, r *rig.Rig) {
		resume := r.Stall("make")
		waiters := r.Queue(3)
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 1 })
		resume(nil)
		waiters[0].WantObject(1)
		waiters[1].WantError(thing.ErrThingPoolExhausted)
		waiters[2].WantError(thing.ErrThingPoolExhausted)
	})
}

func TestHoldersOfOneObjectEachDoNotExhaustThePoolWhileASpareIsPassivated(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) {
		c.BackgroundMakes, c.MaxActive, c.WhenExhausted = 1, 2, thing.ThingPoolFail
	}, func(_ *testing.T, r *rig.Rig) {
		lease := r.MustBorrow()
		resumeMake := r.Stall("make")
		second := r.Ask()
		lease.Return()
		second.WantObject(1)
		resumePassivate := r.Stall("passivate")
		resumeMake(nil)
		first := r.Ask()
		resumePassivate(nil)
		first.WantObject(2)
	})
}

func TestGrowMakesInTheBackgroundPastMaxActive(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) {
		c.BackgroundMakes, c.MaxActive, c.WhenExhausted = 1, 1, thing.ThingPoolGrow
	}, func(_ *testing.T, r *rig.Rig) {
		r.Always("make", r.Takes(time.Second))
		r.Queue(3)
		rig.Pass(2 * time.Second)
		r.WantCounts(2, 0, 1)
		rig.Pass(time.Second)
		r.WantCounts(3, 0, 0)
	})
}

func TestWaitForABackgroundMakeCountsAgainstMaxWaiters(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.BackgroundMakes, c.MaxWaiters = 4, 1 }, func(_ *testing.T, r *rig.Rig) {
		r.Stall("make")
		r.Queue(1)
		r.Ask().WantError(thing.ErrThingPoolExhausted)
	})
}

func TestMaxWaitCountsFromTheStartWhenAMakeFollowsABadObject(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.BackgroundMakes, c.MaxWait = 1, 10*time.Second }, func(t *testing.T, r *rig.Rig) {
		r.Fill(1)
		r.Once("activate", func(context.Context, int) error { time.Sleep(6 * time.Second); return rig.ErrScripted })
		r.Stall("make")
		borrower := r.Ask()
		rig.Pass(time.Minute)
		borrower.WantError(thing.ErrThingPoolTimeout)
		assert.Equal(t, 10*time.Second, borrower.Took)
	})
}

func TestWaiterHandedABadObjectIsFirstForTheBackgroundMake(t *testing.T) {
	rig.Run(t, makingInBackground(1, 1), func(_ *testing.T, r *rig.Rig) {
		lease := r.MustBorrow()
		waiters := r.Queue(2)
		r.Once("activate", rig.Fails)
		lease.Return()
		waiters[0].WantObject(2)
		waiters[1].WantBlocked()
	})
}

func TestNewObjectIsPassivatedIfItsWaiterGivesUpAtTheLastMoment(t *testing.T) {
	rig.Run(t, makingInBackground(1, 1), func(t *testing.T, r *rig.Rig) {
		resume := r.Stall("make")
		waiter := r.Ask()
		waiter.Cancel()
		resume(nil)
		waiter.WantError(context.Canceled)
		r.WantCalls("make 1, passivate 1")
		assert.EqualValues(t, 1, r.Stats().Timeouts)
	})
}

func TestChangingBackgroundMakesServesThoseWhoWait(t *testing.T) {
	for _, n := range []int{0, 3} {
		rig.Run(t, makingInBackground(1, 8), func(_ *testing.T, r *rig.Rig) {
			resume := r.Stall("make")
			waiters := r.Queue(3)
			r.Set(func(c *thing.ThingPoolConfig) { c.BackgroundMakes = n })
			waiters[0].WantError(nil)
			waiters[1].WantError(nil)
			resume(nil)
			waiters[2].WantError(nil)
		})
	}
}

func TestGrowUnderALoweredMaxActiveMakesOnceAndLends(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.BackgroundMakes, c.WhenExhausted = 1, thing.ThingPoolGrow }, func(_ *testing.T, r *rig.Rig) {
		r.BorrowMany(3)
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 1 })
		r.Once("make", rig.Succeeds)
		r.Always("make", rig.Fails) // ends what would be an endless loop
		r.Ask().WantObject(4)
	})
}
