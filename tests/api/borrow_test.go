package api

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// Borrow, TryBorrow, Get, Do, and their leases.

func TestHooksRunInOrder(t *testing.T) {
	for name, tc := range map[string]struct {
		edit                  func(*thing.ThingPoolConfig)
		fresh, back, old, add string
	}{
		"no tests": {rig.Defaults,
			"make 1, activate 1", "passivate 1, reset 1", "activate 1", "make 2, passivate 2, reset 2"},
		"TestOnBorrow": {func(c *thing.ThingPoolConfig) { c.TestOnBorrow = true },
			"make 1, activate 1, validate 1", "passivate 1, reset 1", "activate 1, validate 1", "make 2, passivate 2, reset 2"},
		"TestOnReturn": {func(c *thing.ThingPoolConfig) { c.TestOnReturn = true },
			"make 1, activate 1", "validate 1, passivate 1, reset 1", "activate 1", "make 2, validate 2, passivate 2, reset 2"},
		"TestOnCreate": {func(c *thing.ThingPoolConfig) { c.TestOnCreate = true },
			"make 1, activate 1, validate 1", "passivate 1, reset 1", "activate 1", "make 2, validate 2, passivate 2, reset 2"},
		"all three": {func(c *thing.ThingPoolConfig) { c.TestOnBorrow, c.TestOnReturn, c.TestOnCreate = true, true, true },
			"make 1, activate 1, validate 1", "validate 1, passivate 1, reset 1", "activate 1, validate 1", "make 2, validate 2, passivate 2, reset 2"},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, tc.edit, func(t *testing.T, r *rig.Rig) {
				r.LogsReset = true
				lease := r.MustBorrow()
				r.WantCalls(tc.fresh)
				lease.Return()
				r.WantCalls(tc.back)
				r.MustBorrow()
				r.WantCalls(tc.old)
				require.NoError(t, r.Add(t.Context()))
				r.WantCalls(tc.add)
			})
		})
	}
}

func TestBorrowTriesEveryIdleObjectAndThenMakesOnce(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.TestOnBorrow = true }, func(t *testing.T, r *rig.Rig) {
		r.Fill(2)
		r.Always("validate", rig.Fails)
		err := r.BorrowError()
		assert.ErrorIs(t, err, thing.ErrThingPoolInvalid)
		assert.ErrorIs(t, err, rig.ErrScripted)
		r.WantCalls("activate 2, validate 2, destroy 2, activate 1, validate 1, destroy 1, make 3, activate 3, validate 3, destroy 3")
		r.WantReports(rig.ErrScripted, rig.ErrScripted)
	})
}

func TestMakeErrorReachesTheBorrowerWrapped(t *testing.T) {
	rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		r.Once("make", rig.Fails)
		err := r.BorrowError()
		assert.ErrorIs(t, err, rig.ErrScripted)
		assert.NotErrorIs(t, err, thing.ErrThingPoolInvalid)
		assert.ErrorContains(t, err, "make")
		r.WantReports()
	})
}

func TestErrorsMatchOnlyThemselvesAndTimeoutMatchesExhausted(t *testing.T) {
	all := []error{
		thing.ErrThingPoolTimeout, thing.ErrThingPoolExhausted, thing.ErrThingPoolClosed,
		thing.ErrThingPoolInvalid, thing.ErrThingPoolReturned, thing.ErrThingPoolDiscard,
	}
	for i, err := range all {
		for j, target := range all {
			assert.Equal(t, i == j || i == 0 && j == 1, errors.Is(err, target), "%v, %v", err, target)
		}
	}
}

func TestEndedContextFailsOnEntry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := rig.New(t, func(c *thing.ThingPoolConfig) { c.MinIdle = 3 }, "activate", "passivate")
		r.Fill(1)
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(rig.ErrScripted)
		_, borrowErr := r.Track(r.Borrow(ctx))
		_, tryErr := r.Track(r.TryBorrow(ctx))
		doErr := r.Do(ctx, func(*thing.Thing) error { return rig.ErrScripted })
		for _, err := range []error{borrowErr, tryErr, doErr, r.Add(ctx), r.Prepare(ctx)} {
			assert.ErrorIs(t, err, context.Canceled)
		}
		r.WantCalls("")
		r.WantCounts(0, 1, 0)
	})
}

func TestEveryErrorAfterAWaitSaysHowThingsStood(t *testing.T) {
	for name, tc := range map[string]struct {
		end  func(*rig.Rig, thing.ThingPoolLease)
		want error
		text string
	}{
		"deadline": {func(*rig.Rig, thing.ThingPoolLease) { rig.Pass(time.Second) }, context.DeadlineExceeded, "waited 3s; 2 active, 2 waiting"},
		"Close":    {func(r *rig.Rig, _ thing.ThingPoolLease) { _ = r.Close() }, thing.ErrThingPoolClosed, "waited 2s; 2 active, 2 waiting"},
		"make": {func(r *rig.Rig, l thing.ThingPoolLease) { r.Once("make", rig.Fails); _ = l.Invalidate() },
			rig.ErrScripted, "waited 2s; 1 active, 2 waiting"},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, rig.Sized(2), func(t *testing.T, r *rig.Rig) {
				leases := r.BorrowMany(2)
				waiter := r.Start(func(ctx context.Context) error {
					ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
					defer cancel()
					return rig.BorrowOnce(ctx, r)
				})
				r.Ask()
				rig.Pass(2 * time.Second)
				tc.end(r, leases[0])
				waiter.WantError(tc.want)
				assert.NotErrorIs(t, waiter.Err, thing.ErrThingPoolExhausted)
				assert.ErrorContains(t, waiter.Err, tc.text)
			})
		})
	}
}

func TestTryBorrowLendsAndMakesButNeverQueues(t *testing.T) {
	rig.Run(t, rig.Sized(2), func(t *testing.T, r *rig.Rig) {
		r.Fill(1)
		assert.NoError(t, r.TryBorrowError())
		assert.NoError(t, r.TryBorrowError())
		assert.ErrorIs(t, r.TryBorrowError(), thing.ErrThingPoolExhausted)
		r.WantCalls("activate 1, make 2, activate 2")
		assert.Zero(t, r.Stats().Waits)
	})
}

func TestGetMakesPastMaxActiveWhateverTheAction(t *testing.T) {
	for _, action := range []thing.ThingPoolAction{thing.ThingPoolFail, thing.ThingPoolBlock} {
		rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxIdle, c.WhenExhausted = 1, 3, action }, func(t *testing.T, r *rig.Rig) {
			r.Fill(1)
			leases := []thing.ThingPoolLease{r.TrackedGet(), r.TrackedGet(), r.TrackedGet(), r.TrackedGet()}
			assert.Equal(t, []int{1, 2, 3, 4}, rig.IDsOf(leases))
			rig.ReturnAll(leases)
			r.WantCounts(0, 3, 0)
			assert.Equal(t, []int{3, 2, 1}, rig.IDsOf(r.BorrowMany(3)), "what Get made is no surplus")
			assert.ErrorIs(t, r.TryBorrowError(), thing.ErrThingPoolExhausted)
		})
	}
}

func TestGetDoesNotQueueBehindWaitersAndItsObjectServesThem(t *testing.T) {
	rig.Run(t, rig.Sized(1), func(_ *testing.T, r *rig.Rig) {
		r.MustBorrow()
		waiter := r.Ask()
		lease := r.TrackedGet()
		waiter.WantBlocked()
		lease.Return()
		waiter.WantObject(2)
	})
}

func TestGetPanicsWithBorrowsError(t *testing.T) {
	rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		wantPanic := func(want error) {
			err, _ := r.Spawn(func() { r.TrackedGet() }).Panicked.(error)
			assert.ErrorIs(t, err, want)
		}
		r.Once("make", rig.Fails)
		wantPanic(rig.ErrScripted)
		r.Once("activate", rig.Fails)
		wantPanic(thing.ErrThingPoolInvalid)
		require.NoError(t, r.Close())
		wantPanic(thing.ErrThingPoolClosed)
	})
}

func TestDoReturnsTheObjectAndGivesTheErrorOfUse(t *testing.T) {
	rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		for _, result := range []error{nil, rig.ErrScripted} {
			assert.Equal(t, result, r.Do(t.Context(), func(v *thing.Thing) error {
				assert.Equal(t, 1, v.ID)
				r.WantCounts(1, 0, 0)
				return result
			}))
		}
		r.WantCalls("make 1, activate 1, passivate 1, activate 1, passivate 1")
		r.WantReports()
	})
}

func TestDoInvalidatesOnDiscardPanicOrGoexit(t *testing.T) {
	discard := fmt.Errorf("too big: %w", thing.ErrThingPoolDiscard)
	for name, tc := range map[string]struct {
		use      rig.Act
		err      error
		panicked any
	}{"discard": {rig.Gives(discard), discard, nil}, "panic": {rig.Panics, nil, rig.ErrScripted}, "Goexit": {rig.Exits, nil, nil}} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
				r.Once("destroy", rig.Fails)
				call := r.Start(func(ctx context.Context) error {
					return r.Do(ctx, func(v *thing.Thing) error { return tc.use(ctx, v.ID) })
				})
				assert.Equal(t, tc.err, call.Err)
				assert.Equal(t, tc.panicked, call.Panicked)
				r.WantCalls("make 1, activate 1, destroy 1")
				r.WantReports(rig.ErrScripted)
				assert.EqualValues(t, 1, r.Stats().DestroyedInvalidated)
			})
		})
	}
}

func TestDoWaitsLikeBorrowAndSkipsUseWithoutAnObject(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 0, time.Second }, func(t *testing.T, r *rig.Rig) {
		assert.ErrorIs(t, r.Do(t.Context(), func(*thing.Thing) error { return rig.ErrScripted }), thing.ErrThingPoolTimeout)
	})
}

func TestZeroLeaseHasEnded(t *testing.T) { rig.AssertEnded(t, thing.ThingPoolLease{}) }

func TestEndingALeaseEndsEveryCopy(t *testing.T) {
	for name, end := range map[string]func(*rig.Rig, thing.ThingPoolLease){
		"Return":     func(_ *rig.Rig, l thing.ThingPoolLease) { l.Return() },
		"Invalidate": func(r *rig.Rig, l thing.ThingPoolLease) { assert.NoError(r.T, l.Invalidate()) },
		"Detach":     func(r *rig.Rig, l thing.ThingPoolLease) { r.Detach(l) },
	} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
				lease := r.MustBorrow()
				assert.False(t, lease.Ended())
				end(r, lease)
				r.Calls()
				rig.AssertEnded(t, lease)
				r.WantCalls("")
			})
		})
	}
}

func TestInvalidateGivesDestroysErrorAndFreesTheSlot(t *testing.T) {
	rig.Run(t, rig.Sized(1), func(t *testing.T, r *rig.Rig) {
		r.Once("destroy", rig.Fails)
		assert.ErrorIs(t, r.MustBorrow().Invalidate(), rig.ErrScripted)
		r.WantCalls("make 1, activate 1, destroy 1")
		r.WantReports()
		assert.NoError(t, r.TryBorrowError())
	})
}

func TestDetachFreesTheSlotAndRunsNoHook(t *testing.T) {
	rig.InBothOrders(t, rig.Sized(1), func(t *testing.T, r *rig.Rig) {
		r.Fill(1)
		lease := r.MustBorrow()
		lease.Value().Data = 7
		waiter := r.Ask()
		kept := r.Detach(lease)
		waiter.WantObject(2)
		r.WantCalls("activate 1, make 2, activate 2")
		assert.Equal(t, []int{1, 7}, []int{kept.ID, kept.Data})

		shutdown := r.Start(r.Shutdown)
		r.Detach(waiter.Lease)
		shutdown.WantError(nil)
		r.WantCalls("")
	})
}

func TestReturnGoesToThePoolThatLentTheObject(t *testing.T) {
	rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		other := rig.New(t, rig.Defaults)
		r.MustBorrow()
		other.MustBorrow().Return()
		r.WantCounts(1, 0, 0)
		other.WantCounts(0, 1, 0)
	})
}
