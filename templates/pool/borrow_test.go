package pool

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Borrow, TryBorrow, Get, Do, and their leases.

func TestHooksRunInOrder(t *testing.T) {
	for name, tc := range map[string]struct {
		edit                  func(*ThingPoolConfig)
		fresh, back, old, add string
	}{
		"no tests": {defaults,
			"make 1, activate 1", "passivate 1, reset 1", "activate 1", "make 2, passivate 2, reset 2"},
		"TestOnBorrow": {func(c *ThingPoolConfig) { c.TestOnBorrow = true },
			"make 1, activate 1, validate 1", "passivate 1, reset 1", "activate 1, validate 1", "make 2, passivate 2, reset 2"},
		"TestOnReturn": {func(c *ThingPoolConfig) { c.TestOnReturn = true },
			"make 1, activate 1", "validate 1, passivate 1, reset 1", "activate 1", "make 2, validate 2, passivate 2, reset 2"},
		"TestOnCreate": {func(c *ThingPoolConfig) { c.TestOnCreate = true },
			"make 1, activate 1, validate 1", "passivate 1, reset 1", "activate 1", "make 2, validate 2, passivate 2, reset 2"},
		"all three": {func(c *ThingPoolConfig) { c.TestOnBorrow, c.TestOnReturn, c.TestOnCreate = true, true, true },
			"make 1, activate 1, validate 1", "validate 1, passivate 1, reset 1", "activate 1, validate 1", "make 2, validate 2, passivate 2, reset 2"},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, tc.edit, func(t *testing.T, r *rig) {
				r.logsReset = true
				lease := r.borrow()
				r.wantCalls(tc.fresh)
				lease.Return()
				r.wantCalls(tc.back)
				r.borrow()
				r.wantCalls(tc.old)
				require.NoError(t, r.Add(t.Context()))
				r.wantCalls(tc.add)
			})
		})
	}
}

func TestBorrowTriesEveryIdleObjectAndThenMakesOnce(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.TestOnBorrow = true }, func(t *testing.T, r *rig) {
		r.fill(2)
		r.always("validate", fails)
		err := r.borrowError()
		assert.ErrorIs(t, err, ErrThingPoolInvalid)
		assert.ErrorIs(t, err, errScripted)
		r.wantCalls("activate 2, validate 2, destroy 2, activate 1, validate 1, destroy 1, make 3, activate 3, validate 3, destroy 3")
		r.wantReports(errScripted, errScripted)
	})
}

func TestMakeErrorReachesTheBorrowerWrapped(t *testing.T) {
	withRig(t, defaults, func(t *testing.T, r *rig) {
		r.once("make", fails)
		err := r.borrowError()
		assert.ErrorIs(t, err, errScripted)
		assert.NotErrorIs(t, err, ErrThingPoolInvalid)
		assert.ErrorContains(t, err, "make")
		r.wantReports()
	})
}

func TestErrorsMatchOnlyThemselvesAndTimeoutMatchesExhausted(t *testing.T) {
	all := []error{
		ErrThingPoolTimeout, ErrThingPoolExhausted, ErrThingPoolClosed,
		ErrThingPoolInvalid, ErrThingPoolReturned, ErrThingPoolDiscard,
	}
	for i, err := range all {
		for j, target := range all {
			assert.Equal(t, i == j || i == 0 && j == 1, errors.Is(err, target), "%v, %v", err, target)
		}
	}
}

func TestEndedContextFailsOnEntry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, func(c *ThingPoolConfig) { c.MinIdle = 3 }, "activate", "passivate")
		r.fill(1)
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(errScripted)
		_, borrowErr := r.track(r.Borrow(ctx))
		_, tryErr := r.track(r.TryBorrow(ctx))
		doErr := r.Do(ctx, func(*Thing) error { return errScripted })
		for _, err := range []error{borrowErr, tryErr, doErr, r.Add(ctx), r.Prepare(ctx)} {
			assert.ErrorIs(t, err, context.Canceled)
		}
		r.wantCalls("")
		r.wantCounts(0, 1, 0)
	})
}

func TestEveryErrorAfterAWaitSaysHowThingsStood(t *testing.T) {
	for name, tc := range map[string]struct {
		end  func(*rig, ThingPoolLease)
		want error
		text string
	}{
		"deadline": {func(*rig, ThingPoolLease) { pass(time.Second) }, context.DeadlineExceeded, "waited 3s; 2 active, 2 waiting"},
		"Close":    {func(r *rig, _ ThingPoolLease) { _ = r.Close() }, ErrThingPoolClosed, "waited 2s; 2 active, 2 waiting"},
		"make": {func(r *rig, l ThingPoolLease) { r.once("make", fails); _ = l.Invalidate() },
			errScripted, "waited 2s; 1 active, 2 waiting"},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, sized(2), func(t *testing.T, r *rig) {
				leases := r.borrowMany(2)
				waiter := r.start(func(ctx context.Context) error {
					ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
					defer cancel()
					return borrowOnce(ctx, r)
				})
				r.ask()
				pass(2 * time.Second)
				tc.end(r, leases[0])
				waiter.wantError(tc.want)
				assert.NotErrorIs(t, waiter.err, ErrThingPoolExhausted)
				assert.ErrorContains(t, waiter.err, tc.text)
			})
		})
	}
}

func TestTryBorrowLendsAndMakesButNeverQueues(t *testing.T) {
	withRig(t, sized(2), func(t *testing.T, r *rig) {
		r.fill(1)
		assert.NoError(t, r.tryBorrowError())
		assert.NoError(t, r.tryBorrowError())
		assert.ErrorIs(t, r.tryBorrowError(), ErrThingPoolExhausted)
		r.wantCalls("activate 1, make 2, activate 2")
		assert.Zero(t, r.Stats().Waits)
	})
}

func TestGetMakesPastMaxActiveWhateverTheAction(t *testing.T) {
	for _, action := range []ThingPoolAction{ThingPoolFail, ThingPoolBlock} {
		withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxIdle, c.WhenExhausted = 1, 3, action }, func(t *testing.T, r *rig) {
			r.fill(1)
			leases := []ThingPoolLease{r.get(), r.get(), r.get(), r.get()}
			assert.Equal(t, []int{1, 2, 3, 4}, idsOf(leases))
			returnAll(leases)
			r.wantCounts(0, 3, 0)
			assert.Equal(t, []int{3, 2, 1}, idsOf(r.borrowMany(3)), "what Get made is no surplus")
			assert.ErrorIs(t, r.tryBorrowError(), ErrThingPoolExhausted)
		})
	}
}

func TestGetDoesNotQueueBehindWaitersAndItsObjectServesThem(t *testing.T) {
	withRig(t, sized(1), func(_ *testing.T, r *rig) {
		r.borrow()
		waiter := r.ask()
		lease := r.get()
		waiter.wantBlocked()
		lease.Return()
		waiter.wantObject(2)
	})
}

func TestGetPanicsWithBorrowsError(t *testing.T) {
	withRig(t, defaults, func(t *testing.T, r *rig) {
		wantPanic := func(want error) {
			err, _ := r.spawn(func() { r.get() }).panicked.(error)
			assert.ErrorIs(t, err, want)
		}
		r.once("make", fails)
		wantPanic(errScripted)
		r.once("activate", fails)
		wantPanic(ErrThingPoolInvalid)
		require.NoError(t, r.Close())
		wantPanic(ErrThingPoolClosed)
	})
}

func TestDoReturnsTheObjectAndGivesTheErrorOfUse(t *testing.T) {
	withRig(t, defaults, func(t *testing.T, r *rig) {
		for _, result := range []error{nil, errScripted} {
			assert.Equal(t, result, r.Do(t.Context(), func(v *Thing) error {
				assert.Equal(t, 1, v.ID)
				r.wantCounts(1, 0, 0)
				return result
			}))
		}
		r.wantCalls("make 1, activate 1, passivate 1, activate 1, passivate 1")
		r.wantReports()
	})
}

func TestDoInvalidatesOnDiscardPanicOrGoexit(t *testing.T) {
	discard := fmt.Errorf("too big: %w", ErrThingPoolDiscard)
	for name, tc := range map[string]struct {
		use      act
		err      error
		panicked any
	}{"discard": {gives(discard), discard, nil}, "panic": {panics, nil, errScripted}, "Goexit": {exits, nil, nil}} {
		t.Run(name, func(t *testing.T) {
			withRig(t, defaults, func(t *testing.T, r *rig) {
				r.once("destroy", fails)
				call := r.start(func(ctx context.Context) error {
					return r.Do(ctx, func(v *Thing) error { return tc.use(ctx, v.ID) })
				})
				assert.Equal(t, tc.err, call.err)
				assert.Equal(t, tc.panicked, call.panicked)
				r.wantCalls("make 1, activate 1, destroy 1")
				r.wantReports(errScripted)
				assert.EqualValues(t, 1, r.Stats().DestroyedInvalidated)
			})
		})
	}
}

func TestDoWaitsLikeBorrowAndSkipsUseWithoutAnObject(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxWait = 0, time.Second }, func(t *testing.T, r *rig) {
		assert.ErrorIs(t, r.Do(t.Context(), func(*Thing) error { return errScripted }), ErrThingPoolTimeout)
	})
}

func TestZeroLeaseHasEnded(t *testing.T) { assertEnded(t, ThingPoolLease{}) }

func TestEndingALeaseEndsEveryCopy(t *testing.T) {
	for name, end := range map[string]func(*rig, ThingPoolLease){
		"Return":     func(_ *rig, l ThingPoolLease) { l.Return() },
		"Invalidate": func(r *rig, l ThingPoolLease) { assert.NoError(r.t, l.Invalidate()) },
		"Detach":     func(r *rig, l ThingPoolLease) { r.detach(l) },
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, defaults, func(t *testing.T, r *rig) {
				lease := r.borrow()
				assert.False(t, lease.Ended())
				end(r, lease)
				r.calls()
				assertEnded(t, lease)
				r.wantCalls("")
			})
		})
	}
}

func TestInvalidateGivesDestroysErrorAndFreesTheSlot(t *testing.T) {
	withRig(t, sized(1), func(t *testing.T, r *rig) {
		r.once("destroy", fails)
		assert.ErrorIs(t, r.borrow().Invalidate(), errScripted)
		r.wantCalls("make 1, activate 1, destroy 1")
		r.wantReports()
		assert.NoError(t, r.tryBorrowError())
	})
}

func TestDetachFreesTheSlotAndRunsNoHook(t *testing.T) {
	inBothOrders(t, sized(1), func(t *testing.T, r *rig) {
		r.fill(1)
		lease := r.borrow()
		lease.Value().Data = 7
		waiter := r.ask()
		kept := r.detach(lease)
		waiter.wantObject(2)
		r.wantCalls("activate 1, make 2, activate 2")
		assert.Equal(t, []int{1, 7}, []int{kept.ID, kept.Data})

		shutdown := r.start(r.Shutdown)
		r.detach(waiter.lease)
		shutdown.wantError(nil)
		r.wantCalls("")
	})
}

func TestReturnGoesToThePoolThatLentTheObject(t *testing.T) {
	withRig(t, defaults, func(t *testing.T, r *rig) {
		other := newRig(t, defaults)
		r.borrow()
		other.borrow().Return()
		r.wantCounts(1, 0, 0)
		other.wantCounts(0, 1, 0)
	})
}
