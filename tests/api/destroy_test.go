package api

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// BackgroundDestroys.

func TestOnlyInvalidateWaitsForADestroyUnderBackgroundDestroys(t *testing.T) {
	rig.ForEachHookCall(t, func(t *testing.T, r *rig.Rig, hook string, op rig.Operation) {
		r.Set(func(c *thing.ThingPoolConfig) { c.BackgroundDestroys = 1 })
		r.Always("destroy", r.Takes(rig.Year))
		if hook == "make" {
			r.Once(hook, rig.Fails)
		} else if hook != "destroy" {
			r.Once(hook, rig.Panics)
		}
		call := op.Begin(r)
		assert.Equal(t, op.Name != "Invalidate", call.Ended())
		assert.Equal(t, hook != "make", len(r.CallsOf("destroy")) == 1, "a destroy has begun")
	})
}

func TestBackgroundDestroysRunAtMostNAtATimeAndKeepTheirSlots(t *testing.T) {
	rig.InBothOrders(t, rig.DestroyingInBackground(7, 3), func(t *testing.T, r *rig.Rig) {
		r.Fill(7)
		r.Always("destroy", r.Takes(time.Minute))
		r.Spawn(r.Clear).WantError(nil)
		waiters := r.Queue(7)
		for minute, begun := range []int{3, 3, 1, 0} {
			assert.Len(t, r.CallsOf("destroy"), begun)
			done := min(3*minute, 7)
			r.WantCounts(done, 0, 7-done)
			assert.EqualValues(t, done, r.Stats().DestroyedCleared)
			assert.False(t, slices.ContainsFunc(waiters[:done], func(w *rig.Pending) bool { return !w.Ended() }))
			rig.Pass(time.Minute)
		}
		assert.Empty(t, rig.GoroutinesInThePool())
	})
}

func TestBorrowGoesStraightOnPastAnExpiredObjectWhoseDestroyIsSlow(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.BackgroundDestroys, c.MaxLifetime = 1, time.Hour }, func(t *testing.T, r *rig.Rig) {
		r.Fill(1)
		rig.Pass(time.Hour + time.Minute)
		r.Always("destroy", r.Takes(2*time.Minute))
		r.Ask().WantObject(2)
		assert.Zero(t, r.Stats().Destroyed)
		rig.Pass(2 * time.Minute)
		assert.EqualValues(t, 1, r.Stats().DestroyedExpired)
	})
}

func TestBorrowGoesStraightOnToTheNextIdleObject(t *testing.T) {
	rig.Run(t, rig.DestroyingInBackground(3, 1), func(_ *testing.T, r *rig.Rig) {
		r.Fill(3)
		r.Times(2, "activate", rig.Fails)
		r.Always("destroy", r.Takes(time.Minute))
		r.Ask().WantObject(1)
		rig.Pass(2 * time.Minute)
		r.WantReports(rig.ErrScripted, rig.ErrScripted)
	})
}

func TestBorrowerOfABadObjectIsFirstForTheSlotThatItsDestroyFrees(t *testing.T) {
	rig.Run(t, rig.DestroyingInBackground(1, 1), func(_ *testing.T, r *rig.Rig) {
		lease := r.MustBorrow()
		waiters := r.Queue(2)
		r.Once("activate", rig.Fails)
		resume := r.Stall("destroy")
		lease.Return()
		r.WantCounts(0, 0, 2)
		resume(nil)
		waiters[0].WantObject(2)
		waiters[1].WantBlocked()
	})
}

func TestRetireRestoresFullCapacityAfterOneHookTimeout(t *testing.T) {
	rig.Run(t, rig.DestroyingInBackground(20, 20), func(t *testing.T, r *rig.Rig) {
		r.Set(func(c *thing.ThingPoolConfig) { c.HookTimeout = 5 * time.Second })
		r.Fill(20)
		leases := r.BorrowMany(5)
		r.Times(20, "destroy", rig.AwaitsContext)
		start := time.Now()
		r.Retire()
		rig.ReturnAll(leases)
		assert.Zero(t, time.Since(start))
		r.BorrowMany(20)
		assert.Equal(t, 5*time.Second, time.Since(start))
		r.WantReports(slices.Repeat([]error{context.DeadlineExceeded}, 20)...)
	})
}

func TestInvalidateGivesItsOwnErrorWhileBackgroundDestroysHang(t *testing.T) {
	rig.Run(t, rig.DestroyingInBackground(4, 1), func(t *testing.T, r *rig.Rig) {
		lease := r.MustBorrow()
		r.Fill(2)
		r.Stall("destroy")
		r.Clear()
		r.WantCalls("destroy 3")
		r.Once("destroy", rig.Fails)
		assert.ErrorIs(t, lease.Invalidate(), rig.ErrScripted)
		r.WantReports()
	})
}

func TestShutdownWaitsForBackgroundDestroysAndCloseDoesNotCancelThem(t *testing.T) {
	rig.Run(t, rig.DestroyingInBackground(6, 2), func(t *testing.T, r *rig.Rig) {
		r.Fill(6)
		r.Always("destroy", func(ctx context.Context, _ int) error {
			time.Sleep(time.Minute)
			return ctx.Err()
		})
		r.Clear()
		r.Spawn(func() { _ = r.Close() }).WantError(nil)
		shutdown := r.Start(r.Shutdown)
		rig.Pass(time.Hour)
		shutdown.WantError(nil)
		assert.Equal(t, 3*time.Minute, shutdown.Took)
		r.WantReports()
	})
}

func TestBackgroundDestroyThatDoesNotReturnFreesItsSlotAndItsPlace(t *testing.T) {
	rig.Run(t, rig.DestroyingInBackground(4, 1), func(t *testing.T, r *rig.Rig) {
		book := captureLog(t)
		r.Fill(4)
		r.Once("destroy", rig.Panics)
		r.Once("destroy", rig.Exits)
		r.Once("destroy", rig.Fails)
		r.Once("OnError", rig.Panics)
		r.Spawn(r.Clear).WantError(nil)
		r.WantCalls("destroy 4, destroy 3, destroy 2, destroy 1")
		assert.GreaterOrEqual(t, len(r.Reports()), 3)
		assert.NotEmpty(t, book.take(), "the panic of OnError")
	})
}

func TestChangingBackgroundDestroysAppliesToThoseThatWait(t *testing.T) {
	rig.Run(t, rig.DestroyingInBackground(8, 1), func(t *testing.T, r *rig.Rig) {
		r.Fill(8)
		r.Always("destroy", r.Takes(time.Minute))
		r.Clear()
		assert.Len(t, r.Calls(), 1)
		r.Set(rig.DestroyingInBackground(8, 4))
		assert.Len(t, r.Calls(), 3)
		r.Set(rig.DestroyingInBackground(8, 0))
		rig.Pass(time.Hour)
		assert.Len(t, r.Calls(), 4, "none is forgotten")
	})
}

func TestSlowBackgroundDestroyHoldsUpNeitherTheRunNorItsTopUp(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { rig.KeepingFourYoung(c); c.BackgroundDestroys = 1 }, func(t *testing.T, r *rig.Rig) {
		r.Fill(4)
		r.Stall("destroy")
		rig.Pass(6 * time.Minute)
		require.Equal(t, []string{"make 5", "make 6", "make 7", "make 8"}, r.CallsOf("make"))
		rig.Pass(time.Hour)
		assert.Empty(t, r.Calls(), "every slot is taken by an object that awaits its destroy")
	})
}
