package api

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// Add, Prepare and top-up.

func TestAddHoldsASlotWhileItMakes(t *testing.T) {
	rig.Run(t, rig.Sized(1), func(t *testing.T, r *rig.Rig) {
		resume := r.Stall("make")
		add := r.Start(r.Add)
		assert.ErrorIs(t, r.Add(t.Context()), thing.ErrThingPoolExhausted)
		waiter := r.Queue(1)[0]
		resume(nil)
		add.WantError(nil)
		waiter.WantObject(1)
		r.WantCalls("make 1, passivate 1, activate 1")
	})
}

func TestAddThatFailsPassivateDestroysTheObjectAndTellsOnError(t *testing.T) {
	rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		r.Once("passivate", rig.Fails)
		assert.NoError(t, r.Add(t.Context()))
		r.WantCalls("make 1, passivate 1, destroy 1")
		r.WantReports(rig.ErrScripted)
	})
}

func TestPrepareAddsWhatMinIdleLacks(t *testing.T) {
	for minIdle, idle := range map[int]int{-1: 1, 0: 1, 1: 1, 3: 3, 8: 7} {
		rig.Run(t, func(c *thing.ThingPoolConfig) { c.MinIdle = minIdle }, func(t *testing.T, r *rig.Rig) {
			r.MustBorrow()
			r.Fill(1)
			assert.NoError(t, r.Prepare(t.Context()))
			r.WantCounts(1, idle, 0)
		})
	}
}

func TestPrepareMakesNothingUnderMaxActiveZero(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MinIdle = 0, 2 }, func(t *testing.T, r *rig.Rig) {
		assert.NoError(t, r.Prepare(t.Context()))
		r.WantCalls("")
	})
}

func TestPrepareStopsAtALowerMaxIdleAndSaysSo(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MinIdle, c.MaxIdle = math.MaxInt, 1 }, func(t *testing.T, r *rig.Rig) {
		for range 2 {
			assert.ErrorContains(t, r.Prepare(t.Context()), "MaxIdle 1")
		}
		r.WantCalls("make 1, passivate 1")
	})
}

func TestMakeErrorEndsTopUp(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MinIdle = 3 }, func(t *testing.T, r *rig.Rig) {
		r.Once("make", rig.Succeeds)
		r.Once("make", rig.Fails)
		assert.ErrorIs(t, r.Prepare(t.Context()), rig.ErrScripted)
		r.WantCalls("make 1, passivate 1, make failed")
	})
}

func TestDroppedObjectUsesUpItsAttempt(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MinIdle = 2 }, func(t *testing.T, r *rig.Rig) {
		r.Once("passivate", rig.Fails)
		assert.ErrorIs(t, r.Prepare(t.Context()), rig.ErrScripted)
		r.WantCalls("make 1, passivate 1, destroy 1, make 2, passivate 2")
	})
}

func TestTopUpEndsWhenThingsChangeMeanwhile(t *testing.T) {
	for name, tc := range map[string]struct {
		meanwhile func(*rig.Rig, *rig.Pending, []thing.ThingPoolLease)
		want      error
	}{
		"the shortfall goes": {func(_ *rig.Rig, _ *rig.Pending, leases []thing.ThingPoolLease) { rig.ReturnAll(leases) }, nil},
		"the room goes":      {func(r *rig.Rig, _ *rig.Pending, _ []thing.ThingPoolLease) { r.BorrowMany(5) }, nil},
		"the context ends":   {func(_ *rig.Rig, prepare *rig.Pending, _ []thing.ThingPoolLease) { prepare.Cancel() }, context.Canceled},
		"the pool closes":    {func(r *rig.Rig, _ *rig.Pending, _ []thing.ThingPoolLease) { _ = r.Close() }, thing.ErrThingPoolClosed},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, func(c *thing.ThingPoolConfig) { c.MinIdle = 3 }, func(t *testing.T, r *rig.Rig) {
				leases := r.BorrowMany(2)
				resume := r.Stall("make")
				prepare := r.Start(r.Prepare)
				tc.meanwhile(r, prepare, leases)
				r.Calls()
				resume(nil)
				prepare.WantError(tc.want)
				assert.Len(t, r.CallsOf("make"), 1)
			})
		})
	}
}

func TestTopUpDoesNotChaseBorrowers(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MinIdle = 2 }, func(t *testing.T, r *rig.Rig) {
		r.Once("make", rig.Succeeds)
		r.Once("make", rig.Does(func() { r.MustBorrow() }))
		assert.NoError(t, r.Prepare(t.Context()))
		r.WantCounts(1, 1, 0)
	})
}
