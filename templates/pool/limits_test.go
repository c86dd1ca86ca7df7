package pool

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// MaxActive, MaxIdle, WhenExhausted, MaxWait and MaxWaiters.

func TestMaxActiveCountsIdleObjectsToo(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive = 3 }, func(t *testing.T, r *rig) {
		r.borrow()
		r.fill(2)
		assert.ErrorIs(t, r.Add(t.Context()), ErrThingPoolExhausted)
		r.wantCalls("")
	})
}

func TestMaxActiveZeroIsAlwaysExhausted(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive = 0 }, func(t *testing.T, r *rig) {
		r.ask().wantBlocked()
		assert.ErrorIs(t, r.tryBorrowError(), ErrThingPoolExhausted)
		assert.ErrorIs(t, r.Add(t.Context()), ErrThingPoolExhausted)
		r.wantCalls("")
	})
}

func TestNegativeLimitsAreNoLimits(t *testing.T) {
	for _, limit := range []int{-1, -7, math.MaxInt} {
		withRig(t, sized(limit), func(_ *testing.T, r *rig) {
			returnAll(r.borrowMany(50))
			r.wantCounts(0, 50, 0)
		})
	}
}

func TestMaxIdleStaysEightWhenMaxActiveIsRaised(t *testing.T) {
	inBothOrders(t, func(c *ThingPoolConfig) { c.MaxActive = 10 }, func(t *testing.T, r *rig) {
		returnAll(r.borrowMany(10))
		assert.Equal(t, []string{"destroy 9", "destroy 10"}, r.callsOf("destroy"), "the objects that came in, not older ones")
		assert.EqualValues(t, 2, r.Stats().DestroyedSurplus)
	})
}

func TestMaxIdleZeroKeepsNothing(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxIdle = 0 }, func(t *testing.T, r *rig) {
		r.borrow().Return()
		r.wantCalls("make 1, activate 1, passivate 1, destroy 1")
		require.NoError(t, r.Add(t.Context()))
		r.wantCalls("make 2, passivate 2, destroy 2")
	})
}

func TestFailGivesAnErrorThatNamesMaxActive(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.WhenExhausted = 2, ThingPoolFail }, func(t *testing.T, r *rig) {
		r.borrowMany(2)
		err := r.borrowError()
		assert.ErrorIs(t, err, ErrThingPoolExhausted)
		assert.NotErrorIs(t, err, ErrThingPoolTimeout)
		assert.ErrorContains(t, err, "MaxActive 2")

		r.set(func(c *ThingPoolConfig) { c.MaxActive = 1 })
		assert.ErrorContains(t, r.borrowError(), "MaxActive 1")
	})
}

func TestGrowMakesPastMaxActiveAndKeepsUpToMaxIdle(t *testing.T) {
	inBothOrders(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxIdle, c.WhenExhausted = 1, 4, ThingPoolGrow }, func(t *testing.T, r *rig) {
		leases := r.borrowMany(4)
		assert.NoError(t, r.tryBorrowError())
		assert.NoError(t, r.Add(t.Context()))
		returnAll(leases)
		r.wantCounts(1, 4, 0)
	})
}

func TestMaxWaitEndsAWaitOnTime(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxWait = 0, time.Minute }, func(t *testing.T, r *rig) {
		var waiters []*pending
		for range 3 {
			waiters = append(waiters, r.ask())
			pass(time.Second)
		}
		pass(time.Hour)
		for _, w := range waiters {
			w.wantError(ErrThingPoolTimeout)
			w.wantError(ErrThingPoolExhausted)
			assert.Equal(t, time.Minute, w.took)
		}
	})
}

func TestMaxWaitZeroOrNegativeWaitsForEver(t *testing.T) {
	for _, maxWait := range []time.Duration{0, -1, -time.Hour} {
		withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxWait = 0, maxWait }, func(_ *testing.T, r *rig) {
			waiter := r.ask()
			pass(year)
			waiter.wantBlocked()
		})
	}
}

func TestMaxWaitersRefusesALongerQueue(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxWaiters = 1, 2 }, func(t *testing.T, r *rig) {
		lease := r.borrow()
		waiters := r.queue(2)
		refused := r.ask()
		refused.wantError(ErrThingPoolExhausted)
		assert.NotErrorIs(t, refused.err, ErrThingPoolTimeout)
		assert.ErrorContains(t, refused.err, "MaxActive 1")
		assert.ErrorContains(t, refused.err, "MaxWaiters 2")
		assert.EqualValues(t, 2, r.Stats().Waits)

		waiters[1].cancel()
		waiters[1].wantError(context.Canceled)
		r.queue(1)
		lease.Return()
		r.queue(1)
		r.ask().wantError(ErrThingPoolExhausted)

		r.set(func(c *ThingPoolConfig) { c.MaxWaiters = 1 })
		r.wantCounts(1, 0, 2) // lowering it sends nobody away
	})
}
