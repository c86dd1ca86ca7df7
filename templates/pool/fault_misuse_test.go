package pool

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Mistakes of a pool's users.

func TestSecondReturnTouchesNothing(t *testing.T) {
	withRig(t, defaults, func(_ *testing.T, r *rig) {
		lease := r.borrow()
		lease.Return()
		lease.Return()
		r.wantCalls("make 1, activate 1, passivate 1")
		r.wantCounts(0, 1, 0)
	})
}

func TestStaleLeaseCannotEndTheNextLoan(t *testing.T) {
	withRig(t, defaults, func(t *testing.T, r *rig) {
		stale := r.borrow()
		stale.Return()
		current := r.borrow()
		r.calls()
		assertEnded(t, stale)
		assert.Equal(t, 1, current.Value().ID)
		r.wantCalls("")
		r.wantCounts(1, 0, 0)
	})
}

// assertEnded tries all that can be done with a lease.
func assertEnded(t *testing.T, lease ThingPoolLease) {
	t.Helper()
	assert.True(t, lease.Ended())
	lease.Return()
	assert.ErrorIs(t, lease.Invalidate(), ErrThingPoolReturned)
	assert.Panics(t, func() { lease.Value() })
	assert.Panics(t, func() { lease.Detach() })
}

func TestExactlyOneOfRacingCopiesEndsTheLoan(t *testing.T) {
	var endings atomic.Int32
	count := func(context.Context, *Thing) error { endings.Add(1); return nil }
	p := MustNewThingPool(ThingPoolFactory{Passivate: count, Destroy: count}, sized(1))
	for range 200 {
		lease, err := p.TryBorrow(t.Context())
		require.NoError(t, err)
		var copies sync.WaitGroup
		for range 2 {
			copies.Go(lease.Return)
			copies.Go(func() { _ = lease.Invalidate() })
			copies.Go(func() {
				defer func() { _ = recover() }()
				lease.Detach()
				endings.Add(1)
			})
		}
		copies.Wait()
		require.EqualValues(t, 1, endings.Swap(0))
		require.Zero(t, p.NumActive())
	}
}

func TestReturnDeferredBeforeTheErrorCheckIsHarmless(t *testing.T) {
	withRig(t, sized(1), func(t *testing.T, r *rig) {
		r.borrow()
		func() {
			lease, err := r.TryBorrow(t.Context())
			defer lease.Return()
			assert.ErrorIs(t, err, ErrThingPoolExhausted)
		}()
		r.wantCounts(1, 0, 0)
	})
}

func TestRefusedReconfigureChangesNothing(t *testing.T) {
	withRig(t, defaults, func(t *testing.T, r *rig) {
		r.fill(3)
		before := r.Config()
		alongWith := func(edit func(*ThingPoolConfig)) func(*ThingPoolConfig) {
			return func(c *ThingPoolConfig) {
				c.MaxActive, c.MinIdle, c.TimeBetweenEvictionRuns = 1, 8, time.Second
				edit(c)
			}
		}
		assert.ErrorContains(t, r.Reconfigure(alongWith(func(c *ThingPoolConfig) { c.LIFO = false })), "LIFO")
		assert.ErrorContains(t, r.Reconfigure(alongWith(func(c *ThingPoolConfig) { c.MaxWaiters = -1 })), "MaxWaiters")
		assert.Panics(t, func() { _ = r.Reconfigure(alongWith(func(*ThingPoolConfig) { panic(errScripted) })) })
		assert.ErrorContains(t, r.Reconfigure(nil), "nil")
		pass(time.Hour)
		assert.Equal(t, before, r.Config())
		r.wantCalls("")
		r.wantCounts(0, 3, 0)
	})
}

func TestTimeoutOfHoldersThatWantASecondObjectExplainsItself(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxWait = 3, 5*time.Second }, func(t *testing.T, r *rig) {
		r.borrowMany(3)
		waiters := r.queue(3)
		pass(5 * time.Second)
		waiters[0].wantError(ErrThingPoolTimeout)
		assert.ErrorContains(t, waiters[0].err, "waited 5s; 3 active, 3 waiting")
	})
}
