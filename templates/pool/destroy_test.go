package pool

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// BackgroundDestroys.

func destroyingInBackground(objects, destroys int) func(*ThingPoolConfig) {
	return func(c *ThingPoolConfig) { c.MaxActive, c.MaxIdle, c.BackgroundDestroys = objects, objects, destroys }
}

func TestOnlyInvalidateWaitsForADestroyUnderBackgroundDestroys(t *testing.T) {
	forEachHookCall(t, func(t *testing.T, r *rig, hook string, op operation) {
		r.set(func(c *ThingPoolConfig) { c.BackgroundDestroys = 1 })
		r.always("destroy", r.takes(year))
		if hook == "make" {
			r.once(hook, fails)
		} else if hook != "destroy" {
			r.once(hook, panics)
		}
		call := op.begin(r)
		assert.Equal(t, op.name != "Invalidate", call.ended())
		assert.Equal(t, hook != "make", len(r.callsOf("destroy")) == 1, "a destroy has begun")
	})
}

func TestBackgroundDestroysRunAtMostNAtATimeAndKeepTheirSlots(t *testing.T) {
	inBothOrders(t, destroyingInBackground(7, 3), func(t *testing.T, r *rig) {
		r.fill(7)
		r.always("destroy", r.takes(time.Minute))
		r.spawn(r.Clear).wantError(nil)
		waiters := r.queue(7)
		for minute, begun := range []int{3, 3, 1, 0} {
			assert.Len(t, r.callsOf("destroy"), begun)
			done := min(3*minute, 7)
			r.wantCounts(done, 0, 7-done)
			assert.EqualValues(t, done, r.Stats().DestroyedCleared)
			assert.False(t, slices.ContainsFunc(waiters[:done], func(w *pending) bool { return !w.ended() }))
			pass(time.Minute)
		}
		assert.Empty(t, goroutinesInThePool())
	})
}

func TestBorrowGoesStraightOnPastAnExpiredObjectWhoseDestroyIsSlow(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.BackgroundDestroys, c.MaxLifetime = 1, time.Hour }, func(t *testing.T, r *rig) {
		r.fill(1)
		pass(2 * time.Hour)
		r.always("destroy", r.takes(2*time.Minute))
		r.ask().wantObject(2)
		assert.Zero(t, r.Stats().Destroyed)
		pass(2 * time.Minute)
		assert.EqualValues(t, 1, r.Stats().DestroyedExpired)
	})
}

func TestBorrowGoesStraightOnToTheNextIdleObject(t *testing.T) {
	withRig(t, destroyingInBackground(3, 1), func(_ *testing.T, r *rig) {
		r.fill(3)
		r.times(2, "activate", fails)
		r.always("destroy", r.takes(time.Minute))
		r.ask().wantObject(1)
		pass(2 * time.Minute)
		r.wantReports(errScripted, errScripted)
	})
}

func TestBorrowerOfABadObjectIsFirstForTheSlotThatItsDestroyFrees(t *testing.T) {
	withRig(t, destroyingInBackground(1, 1), func(_ *testing.T, r *rig) {
		lease := r.borrow()
		waiters := r.queue(2)
		r.once("activate", fails)
		resume := r.stall("destroy")
		lease.Return()
		r.wantCounts(0, 0, 2)
		resume(nil)
		waiters[0].wantObject(2)
		waiters[1].wantBlocked()
	})
}

func TestRetireRestoresFullCapacityAfterOneHookTimeout(t *testing.T) {
	withRig(t, destroyingInBackground(20, 20), func(t *testing.T, r *rig) {
		r.set(func(c *ThingPoolConfig) { c.HookTimeout = 5 * time.Second })
		r.fill(20)
		leases := r.borrowMany(5)
		r.times(20, "destroy", awaitsContext)
		start := time.Now()
		r.Retire()
		returnAll(leases)
		assert.Zero(t, time.Since(start))
		r.borrowMany(20)
		assert.Equal(t, 5*time.Second, time.Since(start))
		r.wantReports(slices.Repeat([]error{context.DeadlineExceeded}, 20)...)
	})
}

func TestInvalidateGivesItsOwnErrorWhileBackgroundDestroysHang(t *testing.T) {
	withRig(t, destroyingInBackground(4, 1), func(t *testing.T, r *rig) {
		lease := r.borrow()
		r.fill(2)
		r.stall("destroy")
		r.Clear()
		r.wantCalls("destroy 3")
		r.once("destroy", fails)
		assert.ErrorIs(t, lease.Invalidate(), errScripted)
		r.wantReports()
	})
}

func TestShutdownWaitsForBackgroundDestroysAndCloseDoesNotCancelThem(t *testing.T) {
	withRig(t, destroyingInBackground(6, 2), func(t *testing.T, r *rig) {
		r.fill(6)
		r.always("destroy", func(ctx context.Context, _ int) error {
			time.Sleep(time.Minute)
			return ctx.Err()
		})
		r.Clear()
		r.spawn(func() { _ = r.Close() }).wantError(nil)
		shutdown := r.start(r.Shutdown)
		pass(time.Hour)
		shutdown.wantError(nil)
		assert.Equal(t, 3*time.Minute, shutdown.took)
		r.wantReports()
	})
}

func TestBackgroundDestroyThatDoesNotReturnFreesItsSlotAndItsPlace(t *testing.T) {
	withRig(t, destroyingInBackground(4, 1), func(t *testing.T, r *rig) {
		book := captureLog(t)
		r.fill(4)
		r.once("destroy", panics)
		r.once("destroy", exits)
		r.once("destroy", fails)
		r.once("OnError", panics)
		r.spawn(r.Clear).wantError(nil)
		r.wantCalls("destroy 4, destroy 3, destroy 2, destroy 1")
		assert.GreaterOrEqual(t, len(r.reports()), 3)
		assert.NotEmpty(t, book.take(), "the panic of OnError")
	})
}

func TestChangingBackgroundDestroysAppliesToThoseThatWait(t *testing.T) {
	withRig(t, destroyingInBackground(8, 1), func(t *testing.T, r *rig) {
		r.fill(8)
		r.always("destroy", r.takes(time.Minute))
		r.Clear()
		assert.Len(t, r.calls(), 1)
		r.set(destroyingInBackground(8, 4))
		assert.Len(t, r.calls(), 3)
		r.set(destroyingInBackground(8, 0))
		pass(time.Hour)
		assert.Len(t, r.calls(), 4, "none is forgotten")
	})
}

func TestSlowBackgroundDestroyHoldsUpNeitherTheRunNorItsTopUp(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { keepingFourYoung(c); c.BackgroundDestroys = 1 }, func(t *testing.T, r *rig) {
		r.fill(4)
		r.stall("destroy")
		pass(6 * time.Minute)
		require.Equal(t, []string{"make 5", "make 6", "make 7", "make 8"}, r.callsOf("make"))
		pass(time.Hour)
		assert.Empty(t, r.calls(), "every slot is taken by an object that awaits its destroy")
	})
}
