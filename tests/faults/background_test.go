package faults

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// Ways in which the pool's own goroutines fail a borrower.

func TestBackgroundMakeUnderGrowIsNotSurplus(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.WhenExhausted, c.BackgroundMakes = thing.ThingPoolGrow, 1 }, func(t *testing.T, r *rig.Rig) {
		r.BorrowMany(2)
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 1 })
		r.Calls()
		r.Always("make", r.Takes(time.Second))
		borrower := r.Ask()
		rig.Pass(time.Minute)
		assert.Len(t, r.CallsOf("make"), 1)
		borrower.WantObject(3)
	})
}

func TestHungBackgroundMakeHoldsUpNoLaterBorrow(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.BackgroundMakes, c.MaxWait = 4, time.Second }, func(t *testing.T, r *rig.Rig) {
		r.Stall("make")
		require.ErrorIs(t, r.BorrowError(), thing.ErrThingPoolTimeout)
		for range 3 {
			assert.NoError(t, r.BorrowError())
		}
	})
}

func TestBlockingBorrowerBehindAGrowingOneKeepsToMaxActive(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) {
		c.MaxActive, c.WhenExhausted, c.BackgroundMakes = 1, thing.ThingPoolGrow, 8
	}, func(_ *testing.T, r *rig.Rig) {
		r.Always("make", r.Takes(time.Second))
		first := r.Ask()
		r.Set(func(c *thing.ThingPoolConfig) { c.WhenExhausted = thing.ThingPoolBlock })
		r.Queue(3)
		rig.Pass(time.Second)
		first.WantError(nil)
		r.WantCounts(1, 0, 3)
	})
}

func TestGrowingBorrowerBehindABlockedOneStillGrows(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.BackgroundMakes = 1, 2 }, func(_ *testing.T, r *rig.Rig) {
		r.MustBorrow()
		r.Queue(1)
		r.Set(func(c *thing.ThingPoolConfig) { c.WhenExhausted = thing.ThingPoolGrow })
		r.Ask().WantError(nil)
	})
}

func TestRetireDuringABackgroundMakeDoesNotExhaustTheOnlyBorrower(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) {
		c.MaxActive, c.WhenExhausted, c.BackgroundMakes = 1, thing.ThingPoolFail, 1
	}, func(_ *testing.T, r *rig.Rig) {
		resume := r.Stall("make")
		borrower := r.Ask()
		r.Retire()
		resume(nil)
		borrower.WantError(nil)
	})
}

func TestMaxWaitersDoesNotCostABorrowerItsTurn(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWaiters, c.BackgroundMakes = 1, 1, 1 }, func(_ *testing.T, r *rig.Rig) {
		r.Fill(1)
		resume := r.Stall("activate")
		first := r.Ask()
		second := r.Queue(1)[0]
		resume(rig.ErrScripted)
		first.WantObject(2)
		second.WantBlocked()
	})
}

func TestWaitersHandedBadObjectsKeepTheirOrder(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.BackgroundMakes = 2, 1 }, func(_ *testing.T, r *rig.Rig) {
		leases := r.BorrowMany(2)
		waiters := r.Queue(2)
		r.Always("make", r.Takes(time.Second))
		first, second := r.Stall("activate"), r.Stall("activate")
		for _, lease := range leases {
			lease.Return()
			r.Calls()
		}
		first(rig.ErrScripted)
		second(rig.ErrScripted)
		rig.Pass(time.Second)
		waiters[0].WantObject(3)
		waiters[1].WantBlocked()
	})
}

func TestNewPeriodDuringASlowRunStartsNoSecondRun(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MinIdle, c.TimeBetweenEvictionRuns = 1, time.Second }, func(t *testing.T, r *rig.Rig) {
		r.Always("make", func(ctx context.Context, id int) error {
			_ = r.Takes(10*time.Second)(ctx, id)
			return rig.ErrScripted
		})
		for period := range time.Duration(3) {
			r.Set(func(c *thing.ThingPoolConfig) { c.TimeBetweenEvictionRuns = time.Second + period })
			rig.Pass(2 * time.Second)
		}
		rig.Pass(time.Hour)
		r.Calls()
		rig.Pass(100 * time.Second)
		assert.Len(t, r.CallsOf("make"), 10, "makes of ten seconds, one after another")
	})
}

func TestWaitTimeNeverGoesDown(t *testing.T) {
	rig.Run(t, rig.Sized(0), func(t *testing.T, r *rig.Rig) {
		waiters := r.Queue(300)
		rig.Pass(rig.Year) // as long in all as 10,000 waiters for 11 days
		for _, w := range waiters {
			w.Cancel()
		}
		r.WantCounts(0, 0, 0)
		assert.Greater(t, r.Stats().WaitTime, 290*rig.Year)
	})
}

func TestMaxWaitEndsAWaitWhenTheClockIsBehindThePoolsStart(t *testing.T) {
	p := thing.MustNewThingPool(thing.ThingPoolFactory{}, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 0, time.Second })
	synctest.Test(t, func(t *testing.T) { // a bubble's clock starts in the year 2000
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		_, err := p.Borrow(ctx)
		assert.ErrorIs(t, err, thing.ErrThingPoolTimeout)
	})
}

func TestFailingBorrowerBehindABlockedOneFailsWhenItsTurnComes(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.BackgroundMakes = 3, 1 }, func(_ *testing.T, r *rig.Rig) {
		lease := r.MustBorrow()
		resume := r.Stall("make")
		blocking := r.Ask()
		r.Set(func(c *thing.ThingPoolConfig) { c.WhenExhausted = thing.ThingPoolFail })
		failing := r.Ask()
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 1 })
		resume(nil) // the new object is surplus
		r.WantCounts(1, 0, 2)

		lease.Return()
		blocking.WantObject(1)
		failing.WantError(thing.ErrThingPoolExhausted)
	})
}
