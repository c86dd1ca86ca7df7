package api

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// Clear, Retire, Close and Shutdown.

func TestIdleObjectsAreDestroyedInLendingOrder(t *testing.T) {
	for name, empty := range map[string]func(*thing.ThingPool){
		"Clear":  (*thing.ThingPool).Clear,
		"Retire": (*thing.ThingPool).Retire,
		"Close":  func(p *thing.ThingPool) { _ = p.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			rig.InBothOrders(t, rig.Sized(20), func(t *testing.T, r *rig.Rig) {
				leases := r.BorrowMany(20)
				want := rig.IDsOf(leases[1:])
				rig.ReturnAll(leases[1:])
				if r.Config().LIFO {
					slices.Reverse(want)
				}
				empty(r.Lender.(*thing.ThingPool))
				assert.Equal(t, numbered("destroy", want...), r.CallsOf("destroy"))
				r.WantCounts(1, 0, 0)
			})
		})
	}
}

func TestLoansOutlastClear(t *testing.T) {
	rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		lease := r.MustBorrow()
		r.Clear()
		lease.Return()
		assert.Equal(t, 1, r.MustBorrow().Value().ID)
	})
}

func TestRetireDestroysLoansAsTheyComeBackAndKeepsNewerObjects(t *testing.T) {
	for _, lifo := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			r := rig.New(t, func(c *thing.ThingPoolConfig) { c.LIFO = lifo }, "activate", "passivate")
			r.Fill(2)
			old := r.BorrowMany(3) // two that have been idle, and one that has not
			r.Retire()
			r.MustBorrow().Return()
			r.Calls()
			assert.ElementsMatch(t, []int{1, 2, 3}, rig.IDsOf(old))
			rig.ReturnAll(old)
			assert.ElementsMatch(t, numbered("destroy", 1, 2, 3), r.Calls())
			assert.Equal(t, 4, r.MustBorrow().Value().ID)
			assert.EqualValues(t, 3, r.Stats().DestroyedCleared)
		})
	}
}

func TestRetiredObjectIsNotHandedToAWaiter(t *testing.T) {
	rig.Run(t, rig.Sized(1), func(_ *testing.T, r *rig.Rig) {
		lease := r.MustBorrow()
		waiter := r.Ask()
		r.Retire()
		waiter.WantBlocked()
		lease.Return()
		waiter.WantObject(2)
	})
}

func TestRetireInTheMiddleOfAnyHookCatchesItsObject(t *testing.T) {
	rig.ForEachHookCall(t, func(t *testing.T, r *rig.Rig, hook string, op rig.Operation) {
		resume := r.Stall(hook)
		op.Begin(r)
		stale := int(r.Stats().Made)
		if hook == "make" {
			stale++
		}
		r.Retire()
		resume(nil)
		r.EndLoans()
		for id := 1; id <= stale; id++ {
			assert.True(t, r.Gone(id), "object %d", id)
		}
	})
}

func TestClosedPoolRefusesWorkAndRunsNoHook(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MinIdle, c.WhenExhausted = 2, thing.ThingPoolGrow }, func(t *testing.T, r *rig.Rig) {
		require.NoError(t, r.Close())
		ctx := t.Context()
		doErr := r.Do(ctx, func(*thing.Thing) error { return nil })
		for _, err := range []error{r.BorrowError(), r.TryBorrowError(), doErr, r.Add(ctx), r.Prepare(ctx), r.Evict()} {
			assert.ErrorIs(t, err, thing.ErrThingPoolClosed)
		}
		r.Clear()
		r.Retire()
		r.Set(func(c *thing.ThingPoolConfig) { c.TimeBetweenEvictionRuns = time.Second })
		rig.Pass(time.Minute)
		r.WantCalls("")
		r.WantReports()
	})
}

func TestBorrowOnAClosedPoolLeavesNothingInTheQueue(t *testing.T) {
	rig.Run(t, rig.Sized(1), func(t *testing.T, r *rig.Rig) {
		r.MustBorrow()
		require.NoError(t, r.Close())
		r.Ask().WantError(thing.ErrThingPoolClosed)
		r.WantCounts(1, 0, 0)
		assert.Zero(t, r.Stats().Waits)
	})
}

func TestCloseReachesABorrowerThatIsAboutToQueue(t *testing.T) {
	rig.Run(t, rig.Sized(0), func(_ *testing.T, r *rig.Rig) {
		r.Start(func(ctx context.Context) error {
			return rig.BorrowOnce(rig.Interjector{Context: ctx, Interject: func() { _ = r.Close() }}, r)
		}).WantError(thing.ErrThingPoolClosed)
	})
}

func TestShutdownWaitsForLoansAndLeavesNoGoroutine(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) {
		c.MinIdle, c.TimeBetweenEvictionRuns, c.LeakAfter, c.BackgroundMakes, c.MaxWait = 1, time.Second, rig.Year, 1, rig.Year
	}, func(t *testing.T, r *rig.Rig) {
		lease := r.MustBorrow()
		resume := r.Stall("make")
		rig.Pass(time.Second)
		shutdown := r.Start(r.Shutdown)
		resume(nil)
		shutdown.WantBlocked()
		lease.Return()
		shutdown.WantError(nil)
		assert.Empty(t, rig.GoroutinesInThePool())
		assert.ElementsMatch(t, numbered("destroy", 1, 2), r.CallsOf("destroy"))
	})
}

func TestShutdownWithAnEndedContextStillCloses(t *testing.T) {
	rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		lease := r.MustBorrow()
		r.Fill(1)
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		assert.ErrorIs(t, r.Shutdown(ctx), context.Canceled)
		r.WantCalls("destroy 2")
		lease.Return()
		assert.NoError(t, r.Shutdown(ctx), "nothing is left")
	})
}

func TestShutdownEndsWithItsContextAndTheDestroysGoOn(t *testing.T) {
	rig.Run(t, rig.Sized(20), func(t *testing.T, r *rig.Rig) {
		r.Fill(20)
		r.Always("destroy", r.Takes(2*time.Minute))
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		start := time.Now()
		assert.ErrorIs(t, r.Shutdown(ctx), context.DeadlineExceeded)
		assert.Equal(t, 10*time.Second, time.Since(start))

		assert.NoError(t, r.Shutdown(t.Context()))
		assert.Equal(t, 40*time.Minute, time.Since(start))
		assert.Len(t, r.CallsOf("destroy"), 20)
	})
}

func TestPoolWithNoBackgroundWorkHasNoGoroutine(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) {
		c.MaxActive, c.MinIdle, c.MaxWait, c.MaxLifetime, c.TestAfterIdle = 1, 1, time.Second, time.Hour, time.Second
		c.MakeTimeout, c.HookTimeout = time.Second, time.Second
	}, func(t *testing.T, r *rig.Rig) {
		require.NoError(t, r.Prepare(t.Context()))
		r.MustEvict()
		r.MustBorrow()
		waiter := r.Ask()
		assert.Len(t, rig.GoroutinesInThePool(), 1, "the waiter's own")
		rig.Pass(time.Second)
		waiter.WantError(thing.ErrThingPoolTimeout)
		assert.Empty(t, rig.GoroutinesInThePool())
	})
}

func TestClearMissesAnObjectThatARunIsTesting(t *testing.T) {
	rig.Run(t, rig.Defaults, func(_ *testing.T, r *rig.Rig) {
		r.Fill(2)
		_, resume := examining(r)
		r.Clear()
		resume(nil)
		r.WantCalls("destroy 2, passivate 1")
		r.WantCounts(0, 1, 0)
	})
}

func TestClearedObjectsKeepTheirSlotsBehindASlowDestroy(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.HookTimeout = 3, time.Second }, func(t *testing.T, r *rig.Rig) {
		r.Fill(3)
		r.Once("destroy", rig.AwaitsContext)
		r.Spawn(r.Clear)
		waiter := r.Queue(1)[0]
		rig.Pass(time.Minute)
		waiter.WantObject(4)
		assert.Equal(t, time.Second, waiter.Took)
	})
}

func TestShutdownWaitsUntilOnErrorHasHeardOfTheLastDestroy(t *testing.T) {
	for name, end := range map[string]func(*thing.ThingPool, func()){
		"Return": func(p *thing.ThingPool, onLoan func()) {
			defer p.Get().Return()
			onLoan()
		},
		"Do": func(p *thing.ThingPool, onLoan func()) {
			_ = p.Do(context.Background(), func(*thing.Thing) error { onLoan(); return thing.ErrThingPoolDiscard })
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				heard := make(chan error, 1)
				p := thing.MustNewThingPool(thing.ThingPoolFactory{
					Destroy: func(context.Context, *thing.Thing) error { return rig.ErrScripted },
					OnError: func(err error) { time.Sleep(time.Second); heard <- err },
				})
				go end(p, func() { time.Sleep(time.Second) })
				synctest.Wait()
				require.NoError(t, p.Shutdown(context.Background()))
				assert.Len(t, heard, 1)
				assert.ErrorIs(t, <-heard, rig.ErrScripted)
			})
		})
	}
}
