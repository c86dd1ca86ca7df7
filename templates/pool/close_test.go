package pool

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Clear, Retire, Close and Shutdown.

func TestIdleObjectsAreDestroyedInLendingOrder(t *testing.T) {
	for name, empty := range map[string]func(*ThingPool){
		"Clear":  (*ThingPool).Clear,
		"Retire": (*ThingPool).Retire,
		"Close":  func(p *ThingPool) { _ = p.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			inBothOrders(t, sized(20), func(t *testing.T, r *rig) {
				leases := r.borrowMany(20)
				want := idsOf(leases[1:])
				returnAll(leases[1:])
				if r.Config().LIFO {
					slices.Reverse(want)
				}
				empty(r.lender.(*ThingPool))
				assert.Equal(t, numbered("destroy", want...), r.callsOf("destroy"))
				r.wantCounts(1, 0, 0)
			})
		})
	}
}

func TestLoansOutlastClear(t *testing.T) {
	withRig(t, defaults, func(t *testing.T, r *rig) {
		lease := r.borrow()
		r.Clear()
		lease.Return()
		assert.Equal(t, 1, r.borrow().Value().ID)
	})
}

func TestRetireDestroysLoansAsTheyComeBackAndKeepsNewerObjects(t *testing.T) {
	for _, lifo := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, func(c *ThingPoolConfig) { c.LIFO = lifo }, "activate", "passivate")
			r.fill(2)
			old := r.borrowMany(3) // two that have been idle, and one that has not
			r.Retire()
			r.borrow().Return()
			r.calls()
			assert.ElementsMatch(t, []int{1, 2, 3}, idsOf(old))
			returnAll(old)
			assert.ElementsMatch(t, numbered("destroy", 1, 2, 3), r.calls())
			assert.Equal(t, 4, r.borrow().Value().ID)
			assert.EqualValues(t, 3, r.Stats().DestroyedCleared)
		})
	}
}

func TestRetiredObjectIsNotHandedToAWaiter(t *testing.T) {
	withRig(t, sized(1), func(_ *testing.T, r *rig) {
		lease := r.borrow()
		waiter := r.ask()
		r.Retire()
		waiter.wantBlocked()
		lease.Return()
		waiter.wantObject(2)
	})
}

func TestRetireInTheMiddleOfAnyHookCatchesItsObject(t *testing.T) {
	forEachHookCall(t, func(t *testing.T, r *rig, hook string, op operation) {
		resume := r.stall(hook)
		op.begin(r)
		stale := int(r.Stats().Made)
		if hook == "make" {
			stale++
		}
		r.Retire()
		resume(nil)
		r.endLoans()
		for id := 1; id <= stale; id++ {
			assert.True(t, r.objects[id-1].gone, "object %d", id)
		}
	})
}

func TestClosedPoolRefusesWorkAndRunsNoHook(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MinIdle, c.WhenExhausted = 2, ThingPoolGrow }, func(t *testing.T, r *rig) {
		require.NoError(t, r.Close())
		ctx := t.Context()
		doErr := r.Do(ctx, func(*Thing) error { return nil })
		for _, err := range []error{r.borrowError(), r.tryBorrowError(), doErr, r.Add(ctx), r.Prepare(ctx), r.Evict()} {
			assert.ErrorIs(t, err, ErrThingPoolClosed)
		}
		r.Clear()
		r.Retire()
		r.set(func(c *ThingPoolConfig) { c.TimeBetweenEvictionRuns = time.Second })
		pass(time.Minute)
		r.wantCalls("")
		r.wantReports()
	})
}

func TestBorrowOnAClosedPoolLeavesNothingInTheQueue(t *testing.T) {
	withRig(t, sized(1), func(t *testing.T, r *rig) {
		r.borrow()
		require.NoError(t, r.Close())
		r.ask().wantError(ErrThingPoolClosed)
		r.wantCounts(1, 0, 0)
		assert.Zero(t, r.Stats().Waits)
	})
}

func TestCloseReachesABorrowerThatIsAboutToQueue(t *testing.T) {
	withRig(t, sized(0), func(_ *testing.T, r *rig) {
		r.start(func(ctx context.Context) error {
			return borrowOnce(interjector{ctx, func() { _ = r.Close() }}, r)
		}).wantError(ErrThingPoolClosed)
	})
}

func TestShutdownWaitsForLoansAndLeavesNoGoroutine(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) {
		c.MinIdle, c.TimeBetweenEvictionRuns, c.LeakAfter, c.BackgroundMakes, c.MaxWait = 1, time.Second, year, 1, year
	}, func(t *testing.T, r *rig) {
		lease := r.borrow()
		resume := r.stall("make")
		pass(time.Second)
		shutdown := r.start(r.Shutdown)
		resume(nil)
		shutdown.wantBlocked()
		lease.Return()
		shutdown.wantError(nil)
		assert.Empty(t, goroutinesInThePool())
		assert.ElementsMatch(t, numbered("destroy", 1, 2), r.callsOf("destroy"))
	})
}

func TestShutdownWithAnEndedContextStillCloses(t *testing.T) {
	withRig(t, defaults, func(t *testing.T, r *rig) {
		lease := r.borrow()
		r.fill(1)
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		assert.ErrorIs(t, r.Shutdown(ctx), context.Canceled)
		r.wantCalls("destroy 2")
		lease.Return()
		assert.NoError(t, r.Shutdown(ctx), "nothing is left")
	})
}

func TestShutdownEndsWithItsContextAndTheDestroysGoOn(t *testing.T) {
	withRig(t, sized(20), func(t *testing.T, r *rig) {
		r.fill(20)
		r.always("destroy", r.takes(2*time.Minute))
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		start := time.Now()
		assert.ErrorIs(t, r.Shutdown(ctx), context.DeadlineExceeded)
		assert.Equal(t, 10*time.Second, time.Since(start))

		assert.NoError(t, r.Shutdown(t.Context()))
		assert.Equal(t, 40*time.Minute, time.Since(start))
		assert.Len(t, r.callsOf("destroy"), 20)
	})
}

func TestPoolWithNoBackgroundWorkHasNoGoroutine(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) {
		c.MaxActive, c.MinIdle, c.MaxWait, c.MaxLifetime, c.TestAfterIdle = 1, 1, time.Second, time.Hour, time.Second
		c.MakeTimeout, c.HookTimeout = time.Second, time.Second
	}, func(t *testing.T, r *rig) {
		require.NoError(t, r.Prepare(t.Context()))
		r.evict()
		r.borrow()
		waiter := r.ask()
		assert.Len(t, goroutinesInThePool(), 1, "the waiter's own")
		pass(time.Second)
		waiter.wantError(ErrThingPoolTimeout)
		assert.Empty(t, goroutinesInThePool())
	})
}

func TestClearMissesAnObjectThatARunIsTesting(t *testing.T) {
	withRig(t, defaults, func(_ *testing.T, r *rig) {
		r.fill(2)
		_, resume := examining(r)
		r.Clear()
		resume(nil)
		r.wantCalls("destroy 2, passivate 1")
		r.wantCounts(0, 1, 0)
	})
}

func TestClearedObjectsKeepTheirSlotsBehindASlowDestroy(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.HookTimeout = 3, time.Second }, func(t *testing.T, r *rig) {
		r.fill(3)
		r.once("destroy", awaitsContext)
		r.spawn(r.Clear)
		waiter := r.queue(1)[0]
		pass(time.Minute)
		waiter.wantObject(4)
		assert.Equal(t, time.Second, waiter.took)
	})
}

func TestShutdownWaitsUntilOnErrorHasHeardOfTheLastDestroy(t *testing.T) {
	for name, end := range map[string]func(*ThingPool, func()){
		"Return": func(p *ThingPool, onLoan func()) {
			defer p.Get().Return()
			onLoan()
		},
		"Do": func(p *ThingPool, onLoan func()) {
			_ = p.Do(context.Background(), func(*Thing) error { onLoan(); return ErrThingPoolDiscard })
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				heard := make(chan error, 1)
				p := MustNewThingPool(ThingPoolFactory{
					Destroy: func(context.Context, *Thing) error { return errScripted },
					OnError: func(err error) { time.Sleep(time.Second); heard <- err },
				})
				go end(p, func() { time.Sleep(time.Second) })
				synctest.Wait()
				require.NoError(t, p.Shutdown(context.Background()))
				assert.Len(t, heard, 1)
				assert.ErrorIs(t, <-heard, errScripted)
			})
		})
	}
}
