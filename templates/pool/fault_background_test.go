package pool

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Ways in which the pool's own goroutines fail a borrower.

func TestBackgroundMakeUnderGrowIsNotSurplus(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.WhenExhausted, c.BackgroundMakes = ThingPoolGrow, 1 }, func(t *testing.T, r *rig) {
		r.borrowMany(2)
		r.set(func(c *ThingPoolConfig) { c.MaxActive = 1 })
		r.calls()
		r.always("make", r.takes(time.Second))
		borrower := r.ask()
		pass(time.Minute)
		assert.Len(t, r.callsOf("make"), 1)
		borrower.wantObject(3)
	})
}

func TestHungBackgroundMakeHoldsUpNoLaterBorrow(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.BackgroundMakes, c.MaxWait = 4, time.Second }, func(t *testing.T, r *rig) {
		r.stall("make")
		require.ErrorIs(t, r.borrowError(), ErrThingPoolTimeout)
		for range 3 {
			assert.NoError(t, r.borrowError())
		}
	})
}

func TestBlockingBorrowerBehindAGrowingOneKeepsToMaxActive(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) {
		c.MaxActive, c.WhenExhausted, c.BackgroundMakes = 1, ThingPoolGrow, 8
	}, func(_ *testing.T, r *rig) {
		r.always("make", r.takes(time.Second))
		first := r.ask()
		r.set(func(c *ThingPoolConfig) { c.WhenExhausted = ThingPoolBlock })
		r.queue(3)
		pass(time.Second)
		first.wantError(nil)
		r.wantCounts(1, 0, 3)
	})
}

func TestGrowingBorrowerBehindABlockedOneStillGrows(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.BackgroundMakes = 1, 2 }, func(_ *testing.T, r *rig) {
		r.borrow()
		r.queue(1)
		r.set(func(c *ThingPoolConfig) { c.WhenExhausted = ThingPoolGrow })
		r.ask().wantError(nil)
	})
}

func TestRetireDuringABackgroundMakeDoesNotExhaustTheOnlyBorrower(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) {
		c.MaxActive, c.WhenExhausted, c.BackgroundMakes = 1, ThingPoolFail, 1
	}, func(_ *testing.T, r *rig) {
		resume := r.stall("make")
		borrower := r.ask()
		r.Retire()
		resume(nil)
		borrower.wantError(nil)
	})
}

func TestMaxWaitersDoesNotCostABorrowerItsTurn(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxWaiters, c.BackgroundMakes = 1, 1, 1 }, func(_ *testing.T, r *rig) {
		r.fill(1)
		resume := r.stall("activate")
		first := r.ask()
		second := r.queue(1)[0]
		resume(errScripted)
		first.wantObject(2)
		second.wantBlocked()
	})
}

func TestWaitersHandedBadObjectsKeepTheirOrder(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.BackgroundMakes = 2, 1 }, func(_ *testing.T, r *rig) {
		leases := r.borrowMany(2)
		waiters := r.queue(2)
		r.always("make", r.takes(time.Second))
		first, second := r.stall("activate"), r.stall("activate")
		for _, lease := range leases {
			lease.Return()
			r.calls()
		}
		first(errScripted)
		second(errScripted)
		pass(time.Second)
		waiters[0].wantObject(3)
		waiters[1].wantBlocked()
	})
}

func TestNewPeriodDuringASlowRunStartsNoSecondRun(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MinIdle, c.TimeBetweenEvictionRuns = 1, time.Second }, func(t *testing.T, r *rig) {
		r.always("make", func(ctx context.Context, id int) error {
			_ = r.takes(10*time.Second)(ctx, id)
			return errScripted
		})
		for period := range time.Duration(3) {
			r.set(func(c *ThingPoolConfig) { c.TimeBetweenEvictionRuns = time.Second + period })
			pass(2 * time.Second)
		}
		pass(time.Hour)
		r.calls()
		pass(100 * time.Second)
		assert.Len(t, r.callsOf("make"), 10, "makes of ten seconds, one after another")
	})
}

func TestWaitTimeNeverGoesDown(t *testing.T) {
	withRig(t, sized(0), func(t *testing.T, r *rig) {
		waiters := r.queue(300)
		pass(year) // as long in all as 10,000 waiters for 11 days
		for _, w := range waiters {
			w.cancel()
		}
		r.wantCounts(0, 0, 0)
		assert.Greater(t, r.Stats().WaitTime, 290*year)
	})
}

func TestMaxWaitEndsAWaitWhenTheClockIsBehindThePoolsStart(t *testing.T) {
	p := MustNewThingPool(ThingPoolFactory{}, func(c *ThingPoolConfig) { c.MaxActive, c.MaxWait = 0, time.Second })
	synctest.Test(t, func(t *testing.T) { // a bubble's clock starts in the year 2000
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		_, err := p.Borrow(ctx)
		assert.ErrorIs(t, err, ErrThingPoolTimeout)
	})
}

func TestFailingBorrowerBehindABlockedOneFailsWhenItsTurnComes(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.BackgroundMakes = 3, 1 }, func(_ *testing.T, r *rig) {
		lease := r.borrow()
		resume := r.stall("make")
		blocking := r.ask()
		r.set(func(c *ThingPoolConfig) { c.WhenExhausted = ThingPoolFail })
		failing := r.ask()
		r.set(func(c *ThingPoolConfig) { c.MaxActive = 1 })
		resume(nil) // the new object is surplus
		r.wantCounts(1, 0, 2)

		lease.Return()
		blocking.wantObject(1)
		failing.wantError(ErrThingPoolExhausted)
	})
}
