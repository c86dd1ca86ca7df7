package api

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// MaxActive, MaxIdle, WhenExhausted, MaxWait and MaxWaiters.

func TestMaxActiveCountsIdleObjectsToo(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive = 3 }, func(t *testing.T, r *rig.Rig) {
		r.MustBorrow()
		r.Fill(2)
		assert.ErrorIs(t, r.Add(t.Context()), thing.ErrThingPoolExhausted)
		r.WantCalls("")
	})
}

func TestMaxActiveZeroIsAlwaysExhausted(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive = 0 }, func(t *testing.T, r *rig.Rig) {
		r.Ask().WantBlocked()
		assert.ErrorIs(t, r.TryBorrowError(), thing.ErrThingPoolExhausted)
		assert.ErrorIs(t, r.Add(t.Context()), thing.ErrThingPoolExhausted)
		r.WantCalls("")
	})
}

func TestNegativeLimitsAreNoLimits(t *testing.T) {
	for _, limit := range []int{-1, -7, math.MaxInt} {
		rig.Run(t, rig.Sized(limit), func(_ *testing.T, r *rig.Rig) {
			rig.ReturnAll(r.BorrowMany(50))
			r.WantCounts(0, 50, 0)
		})
	}
}

func TestMaxIdleStaysEightWhenMaxActiveIsRaised(t *testing.T) {
	rig.InBothOrders(t, func(c *thing.ThingPoolConfig) { c.MaxActive = 10 }, func(t *testing.T, r *rig.Rig) {
		rig.ReturnAll(r.BorrowMany(10))
		assert.Equal(t, []string{"destroy 9", "destroy 10"}, r.CallsOf("destroy"), "the objects that came in, not older ones")
		assert.EqualValues(t, 2, r.Stats().DestroyedSurplus)
	})
}

func TestMaxIdleZeroKeepsNothing(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxIdle = 0 }, func(t *testing.T, r *rig.Rig) {
		r.MustBorrow().Return()
		r.WantCalls("make 1, activate 1, passivate 1, destroy 1")
		require.NoError(t, r.Add(t.Context()))
		r.WantCalls("make 2, passivate 2, destroy 2")
	})
}

func TestFailGivesAnErrorThatNamesMaxActive(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.WhenExhausted = 2, thing.ThingPoolFail }, func(t *testing.T, r *rig.Rig) {
		r.BorrowMany(2)
		err := r.BorrowError()
		assert.ErrorIs(t, err, thing.ErrThingPoolExhausted)
		assert.NotErrorIs(t, err, thing.ErrThingPoolTimeout)
		assert.ErrorContains(t, err, "MaxActive 2")

		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 1 })
		assert.ErrorContains(t, r.BorrowError(), "MaxActive 1")
	})
}

func TestGrowMakesPastMaxActiveAndKeepsUpToMaxIdle(t *testing.T) {
	rig.InBothOrders(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxIdle, c.WhenExhausted = 1, 4, thing.ThingPoolGrow }, func(t *testing.T, r *rig.Rig) {
		leases := r.BorrowMany(4)
		assert.NoError(t, r.TryBorrowError())
		assert.NoError(t, r.Add(t.Context()))
		rig.ReturnAll(leases)
		r.WantCounts(1, 4, 0)
	})
}

func TestMaxWaitEndsAWaitOnTime(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 0, time.Minute }, func(t *testing.T, r *rig.Rig) {
		var waiters []*rig.Pending
		for range 3 {
			waiters = append(waiters, r.Ask())
			rig.Pass(time.Second)
		}
		rig.Pass(time.Hour)
		for _, w := range waiters {
			w.WantError(thing.ErrThingPoolTimeout)
			w.WantError(thing.ErrThingPoolExhausted)
			assert.Equal(t, time.Minute, w.Took)
		}
	})
}

func TestMaxWaitZeroOrNegativeWaitsForEver(t *testing.T) {
	for _, maxWait := range []time.Duration{0, -1, -time.Hour} {
		rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 0, maxWait }, func(_ *testing.T, r *rig.Rig) {
			waiter := r.Ask()
			rig.Pass(rig.Year)
			waiter.WantBlocked()
		})
	}
}

func TestMaxWaitersRefusesALongerQueue(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWaiters = 1, 2 }, func(t *testing.T, r *rig.Rig) {
		lease := r.MustBorrow()
		waiters := r.Queue(2)
		refused := r.Ask()
		refused.WantError(thing.ErrThingPoolExhausted)
		assert.NotErrorIs(t, refused.Err, thing.ErrThingPoolTimeout)
		assert.ErrorContains(t, refused.Err, "MaxActive 1")
		assert.ErrorContains(t, refused.Err, "MaxWaiters 2")
		assert.EqualValues(t, 2, r.Stats().Waits)

		waiters[1].Cancel()
		waiters[1].WantError(context.Canceled)
		r.Queue(1)
		lease.Return()
		r.Queue(1)
		r.Ask().WantError(thing.ErrThingPoolExhausted)

		r.Set(func(c *thing.ThingPoolConfig) { c.MaxWaiters = 1 })
		r.WantCounts(1, 0, 2) // lowering it sends nobody away
	})
}
