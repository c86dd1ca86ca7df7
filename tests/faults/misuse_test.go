package faults

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// Mistakes of a pool's users.

func TestSecondReturnTouchesNothing(t *testing.T) {
	rig.Run(t, rig.Defaults, func(_ *testing.T, r *rig.Rig) {
		lease := r.MustBorrow()
		lease.Return()
		lease.Return()
		r.WantCalls("make 1, activate 1, passivate 1")
		r.WantCounts(0, 1, 0)
	})
}

func TestStaleLeaseCannotEndTheNextLoan(t *testing.T) {
	rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		stale := r.MustBorrow()
		stale.Return()
		current := r.MustBorrow()
		r.Calls()
		rig.AssertEnded(t, stale)
		assert.Equal(t, 1, current.Value().ID)
		r.WantCalls("")
		r.WantCounts(1, 0, 0)
	})
}

func TestExactlyOneOfRacingCopiesEndsTheLoan(t *testing.T) {
	var endings atomic.Int32
	count := func(context.Context, *thing.Thing) error { endings.Add(1); return nil }
	p := thing.MustNewThingPool(thing.ThingPoolFactory{Passivate: count, Destroy: count}, rig.Sized(1))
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
	rig.Run(t, rig.Sized(1), func(t *testing.T, r *rig.Rig) {
		r.MustBorrow()
		func() {
			lease, err := r.TryBorrow(t.Context())
			defer lease.Return()
			assert.ErrorIs(t, err, thing.ErrThingPoolExhausted)
		}()
		r.WantCounts(1, 0, 0)
	})
}

func TestRefusedReconfigureChangesNothing(t *testing.T) {
	rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		r.Fill(3)
		before := r.Config()
		alongWith := func(edit func(*thing.ThingPoolConfig)) func(*thing.ThingPoolConfig) {
			return func(c *thing.ThingPoolConfig) {
				c.MaxActive, c.MinIdle, c.TimeBetweenEvictionRuns = 1, 8, time.Second
				edit(c)
			}
		}
		assert.ErrorContains(t, r.Reconfigure(alongWith(func(c *thing.ThingPoolConfig) { c.LIFO = false })), "LIFO")
		assert.ErrorContains(t, r.Reconfigure(alongWith(func(c *thing.ThingPoolConfig) { c.MaxWaiters = -1 })), "MaxWaiters")
		assert.Panics(t, func() { _ = r.Reconfigure(alongWith(func(*thing.ThingPoolConfig) { panic(rig.ErrScripted) })) })
		assert.ErrorContains(t, r.Reconfigure(nil), "nil")
		rig.Pass(time.Hour)
		assert.Equal(t, before, r.Config())
		r.WantCalls("")
		r.WantCounts(0, 3, 0)
	})
}

func TestTimeoutOfHoldersThatWantASecondObjectExplainsItself(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 3, 5*time.Second }, func(t *testing.T, r *rig.Rig) {
		r.BorrowMany(3)
		waiters := r.Queue(3)
		rig.Pass(5 * time.Second)
		waiters[0].WantError(thing.ErrThingPoolTimeout)
		assert.ErrorContains(t, waiters[0].Err, "waited 5s; 3 active, 3 waiting")
	})
}

// A brokenContext has a method that panics, from one of its calls on.
type brokenContext struct {
	context.Context
	goodCalls *int
}

func (c brokenContext) countCall() {
	if *c.goodCalls--; *c.goodCalls < 0 {
		panic(rig.ErrScripted)
	}
}

func (c brokenContext) Done() <-chan struct{} { c.countCall(); return c.Context.Done() }
func (c brokenContext) Err() error            { c.countCall(); return c.Context.Err() }

// The borrow meets a bad object, makes another, and in the second case has waited first. The rig's audit finds a lost slot.
func TestContextThatPanicsAtAnyCallLosesNoSlot(t *testing.T) {
	for _, waits := range []bool{false, true} {
		for goodCalls := range 6 {
			rig.Run(t, rig.Sized(1), func(_ *testing.T, r *rig.Rig) {
				lease := r.MustBorrow()
				r.Once("activate", rig.Fails)
				if !waits {
					lease.Return()
				}

				borrow := r.Spawn(func() {
					defer func() { _ = recover() }()
					got, _ := r.Track(r.Borrow(brokenContext{context.Background(), &goodCalls}))
					got.Return()
				})
				lease.Return()
				borrow.WantError(nil)

				r.Heal()
				r.Reports()
				r.MustBorrow().Return()
			})
		}
	}
}
