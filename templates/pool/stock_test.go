package pool

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

// Add, Prepare and top-up.

func TestAddHoldsASlotWhileItMakes(t *testing.T) {
	withRig(t, sized(1), func(t *testing.T, r *rig) {
		resume := r.stall("make")
		add := r.start(r.Add)
		assert.ErrorIs(t, r.Add(t.Context()), ErrThingPoolExhausted)
		waiter := r.queue(1)[0]
		resume(nil)
		add.wantError(nil)
		waiter.wantObject(1)
		r.wantCalls("make 1, passivate 1, activate 1")
	})
}

func TestAddThatFailsPassivateDestroysTheObjectAndTellsOnError(t *testing.T) {
	withRig(t, defaults, func(t *testing.T, r *rig) {
		r.once("passivate", fails)
		assert.NoError(t, r.Add(t.Context()))
		r.wantCalls("make 1, passivate 1, destroy 1")
		r.wantReports(errScripted)
	})
}

func TestPrepareAddsWhatMinIdleLacks(t *testing.T) {
	for minIdle, idle := range map[int]int{-1: 1, 0: 1, 1: 1, 3: 3, 8: 7} {
		withRig(t, func(c *ThingPoolConfig) { c.MinIdle = minIdle }, func(t *testing.T, r *rig) {
			r.borrow()
			r.fill(1)
			assert.NoError(t, r.Prepare(t.Context()))
			r.wantCounts(1, idle, 0)
		})
	}
}

func TestPrepareMakesNothingUnderMaxActiveZero(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MinIdle = 0, 2 }, func(t *testing.T, r *rig) {
		assert.NoError(t, r.Prepare(t.Context()))
		r.wantCalls("")
	})
}

func TestPrepareStopsAtALowerMaxIdleAndSaysSo(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MinIdle, c.MaxIdle = math.MaxInt, 1 }, func(t *testing.T, r *rig) {
		for range 2 {
			assert.ErrorContains(t, r.Prepare(t.Context()), "MaxIdle 1")
		}
		r.wantCalls("make 1, passivate 1")
	})
}

func TestMakeErrorEndsTopUp(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MinIdle = 3 }, func(t *testing.T, r *rig) {
		r.once("make", succeeds)
		r.once("make", fails)
		assert.ErrorIs(t, r.Prepare(t.Context()), errScripted)
		r.wantCalls("make 1, passivate 1, make failed")
	})
}

func TestDroppedObjectUsesUpItsAttempt(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MinIdle = 2 }, func(t *testing.T, r *rig) {
		r.once("passivate", fails)
		assert.ErrorIs(t, r.Prepare(t.Context()), errScripted)
		r.wantCalls("make 1, passivate 1, destroy 1, make 2, passivate 2")
	})
}

func TestTopUpEndsWhenThingsChangeMeanwhile(t *testing.T) {
	for name, tc := range map[string]struct {
		meanwhile func(*rig, *pending, []ThingPoolLease)
		want      error
	}{
		"the shortfall goes": {func(_ *rig, _ *pending, leases []ThingPoolLease) { returnAll(leases) }, nil},
		"the room goes":      {func(r *rig, _ *pending, _ []ThingPoolLease) { r.borrowMany(5) }, nil},
		"the context ends":   {func(_ *rig, prepare *pending, _ []ThingPoolLease) { prepare.cancel() }, context.Canceled},
		"the pool closes":    {func(r *rig, _ *pending, _ []ThingPoolLease) { _ = r.Close() }, ErrThingPoolClosed},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(c *ThingPoolConfig) { c.MinIdle = 3 }, func(t *testing.T, r *rig) {
				leases := r.borrowMany(2)
				resume := r.stall("make")
				prepare := r.start(r.Prepare)
				tc.meanwhile(r, prepare, leases)
				r.calls()
				resume(nil)
				prepare.wantError(tc.want)
				assert.Len(t, r.callsOf("make"), 1)
			})
		})
	}
}

func TestTopUpDoesNotChaseBorrowers(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MinIdle = 2 }, func(t *testing.T, r *rig) {
		r.once("make", succeeds)
		r.once("make", does(func() { r.borrow() }))
		assert.NoError(t, r.Prepare(t.Context()))
		r.wantCounts(1, 1, 0)
	})
}
