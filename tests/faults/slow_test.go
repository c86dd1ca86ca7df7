package faults

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// One slow hook must not hold up Shutdown, a borrow with MaxWait, or maintenance.

func TestShutdownKeepsItsDeadlineWhicheverHookHangs(t *testing.T) {
	for _, destroys := range []int{0, 2} {
		t.Run(fmt.Sprint("BackgroundDestroys ", destroys), func(t *testing.T) {
			rig.ForEachHookCall(t, func(t *testing.T, r *rig.Rig, hook string, op rig.Operation) {
				r.Set(func(c *thing.ThingPoolConfig) { c.BackgroundDestroys = destroys })
				if hook == "destroy" {
					r.Always(hook, r.Takes(rig.Year))
				} else {
					r.Once(hook, r.Takes(rig.Year))
				}
				op.Begin(r)
				shutdown := r.ShutdownWithin(10 * time.Second)
				rig.Pass(time.Hour)
				shutdown.WantError(context.DeadlineExceeded)
				assert.Equal(t, 10*time.Second, shutdown.Took)
			})
		})
	}
}

func TestShutdownKeepsItsDeadlineWhileOnErrorHangs(t *testing.T) {
	rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		r.Fill(3)
		r.Once("destroy", rig.Fails)
		resume := r.Stall("OnError")
		shutdown := r.ShutdownWithin(10 * time.Second)
		rig.Pass(time.Hour)
		shutdown.WantError(context.DeadlineExceeded)
		assert.Equal(t, 10*time.Second, shutdown.Took)
		resume(nil)
		r.WantCalls("destroy 3, destroy 2, destroy 1")
	})
}

func TestDestroysBehindShutdownOutliveItsContextAndOneAnother(t *testing.T) {
	rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		r.Fill(4)
		r.Once("destroy", rig.Panics)
		r.Once("destroy", rig.Exits)
		r.Always("destroy", func(ctx context.Context, _ int) error {
			time.Sleep(time.Minute)
			return ctx.Err()
		})
		shutdown := r.ShutdownWithin(time.Second)
		rig.Pass(time.Second)
		shutdown.WantError(context.DeadlineExceeded)
		rig.Pass(2 * time.Minute)
		r.WantCalls("destroy 4, destroy 3, destroy 2, destroy 1")
		assert.Len(t, r.Reports(), 2, "the panic and the Goexit")
		r.ShutdownWithin(0).WantError(nil)
	})
}

// withDeadIdleObjects gives test 16 idle objects whose validate runs into a HookTimeout of 1s, under a MaxWait of 2s.
func withDeadIdleObjects(t *testing.T, edit func(*thing.ThingPoolConfig), test func(*testing.T, *rig.Rig)) {
	rig.InBothOrders(t, func(c *thing.ThingPoolConfig) {
		rig.Sized(16)(c)
		c.TestOnBorrow, c.HookTimeout, c.MaxWait = true, time.Second, 2*time.Second
		edit(c)
	}, func(t *testing.T, r *rig.Rig) {
		r.Fill(16)
		r.Always("validate", func(ctx context.Context, id int) error {
			if id > 16 {
				return nil
			}
			return rig.AwaitsContext(ctx, id)
		})
		test(t, r)
	})
}

func TestBorrowPastMaxWaitLeavesTheIdleObjectsAndMakesOne(t *testing.T) {
	for name, edit := range map[string]func(*thing.ThingPoolConfig){
		"block":               rig.Defaults,
		"fail":                func(c *thing.ThingPoolConfig) { c.WhenExhausted = thing.ThingPoolFail },
		"grow":                func(c *thing.ThingPoolConfig) { c.WhenExhausted = thing.ThingPoolGrow },
		"background destroys": func(c *thing.ThingPoolConfig) { c.BackgroundDestroys = 1 },
	} {
		t.Run(name, func(t *testing.T) {
			withDeadIdleObjects(t, edit, func(t *testing.T, r *rig.Rig) {
				borrow := r.Ask()
				rig.Pass(time.Minute)
				borrow.WantObject(17)
				assert.Equal(t, 2*time.Second, borrow.Took, "the first failed hook counts")
				r.WantCounts(1, 14, 0)
				assert.Zero(t, r.Stats().Timeouts)
			})
		})
	}
}

func TestBorrowWithoutMaxWaitTriesEveryIdleObjectHoweverSlow(t *testing.T) {
	withDeadIdleObjects(t, func(c *thing.ThingPoolConfig) { c.MaxWait = 0 }, func(t *testing.T, r *rig.Rig) {
		borrow := r.Ask()
		rig.Pass(time.Minute)
		borrow.WantObject(17)
		assert.Equal(t, 16*time.Second, borrow.Took)
	})
}

func TestBorrowPastMaxWaitNeedsAFreeSlotIfItsOwnIsBeingDestroyed(t *testing.T) {
	for _, free := range []int{0, 1} {
		withDeadIdleObjects(t, func(c *thing.ThingPoolConfig) { c.BackgroundDestroys, c.MaxActive = 2, 16+free }, func(t *testing.T, r *rig.Rig) {
			r.Always("destroy", r.Takes(rig.Year))
			borrow := r.Ask()
			rig.Pass(time.Minute)
			if free > 0 {
				borrow.WantObject(17)
			} else {
				borrow.WantError(thing.ErrThingPoolTimeout)
			}
			assert.Equal(t, 2*time.Second, borrow.Took)
			r.WantCounts(free, 14, 0)
		})
	}
}

func TestBorrowPastMaxWaitStartsABackgroundMakeAndDoesNotWaitForIt(t *testing.T) {
	withDeadIdleObjects(t, func(c *thing.ThingPoolConfig) { c.BackgroundMakes = 1 }, func(t *testing.T, r *rig.Rig) {
		r.Always("make", r.Takes(time.Second))
		borrow := r.Ask()
		rig.Pass(time.Minute)
		borrow.WantError(thing.ErrThingPoolTimeout)
		assert.Equal(t, 2*time.Second, borrow.Took)
		assert.Equal(t, []string{"make 17"}, r.CallsOf("make"))
		r.WantCounts(0, 15, 0)
	})
}

func TestSlowDestroyOfABadObjectCountsTowardsMaxWait(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 3, time.Second }, func(_ *testing.T, r *rig.Rig) {
		r.Fill(3)
		r.Once("activate", rig.Fails)
		r.Once("destroy", r.Takes(time.Minute))
		r.MustBorrow()
		r.WantCalls("activate 3, destroy 3, make 4, activate 4")
	})
}

func TestBorrowPastMaxWaitKeepsItsSlotFromAWaiter(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, time.Minute }, func(_ *testing.T, r *rig.Rig) {
		r.Fill(1)
		resume := r.Stall("activate")
		first := r.Ask()
		rig.Pass(time.Hour)
		second := r.Ask()
		resume(rig.ErrScripted)
		first.WantObject(2)
		second.WantBlocked()
	})
}

func TestStuckTopUpStopsNeitherEvictionNorLaterTopUps(t *testing.T) {
	for _, hook := range []string{"make", "passivate"} {
		for before := range 4 {
			t.Run(fmt.Sprint(hook, " ", before+1), func(t *testing.T) {
				rig.Run(t, rig.KeepingFourYoung, func(t *testing.T, r *rig.Rig) {
					r.Times(before, hook, rig.Succeeds)
					resume := r.Stall(hook)
					rig.Pass(2 * time.Minute)
					for range 24 * 60 {
						rig.Pass(time.Minute)
						require.Equal(t, 3, r.NumIdle(), "the stuck object counts as on its way")
					}
					assert.EqualValues(t, 3*24*60/6, r.Stats().DestroyedExpired, "each is replaced by the sixth run after its make")
					resume(nil)
					rig.Pass(time.Minute)
					r.WantCounts(0, 4, 0)
					r.WantReports()
				})
			})
		}
	}
}

func TestTopUpsThatAllHangStopAtMinIdle(t *testing.T) {
	rig.Run(t, rig.KeepingFourYoung, func(t *testing.T, r *rig.Rig) {
		r.Always("make", rig.AwaitsContext)
		rig.Pass(24 * time.Hour)
		require.NoError(t, r.Close())
		assert.Len(t, r.CallsOf("make"), 4)
	})
}

func TestCloseDoesNotReportItsOwnCancellation(t *testing.T) {
	for _, op := range slices.DeleteFunc(slices.Clone(rig.Operations), func(op rig.Operation) bool { return !op.Background }) {
		for _, hook := range slices.DeleteFunc(hooksOf(op), func(hook string) bool { return hook == "destroy" }) {
			for _, limit := range []time.Duration{0, time.Hour} {
				t.Run(fmt.Sprint(op.Name, "/", hook, "/", limit), func(t *testing.T) {
					rig.Run(t, func(c *thing.ThingPoolConfig) {
						c.TestOnReturn, c.TestWhileIdle, c.MakeTimeout, c.HookTimeout = true, true, limit, limit
					}, func(t *testing.T, r *rig.Rig) {
						r.Fill(op.Idle)
						var ended error
						r.Once(hook, func(ctx context.Context, id int) error {
							ended = rig.AwaitsContext(ctx, id)
							return fmt.Errorf("read: %w", ended)
						})
						op.Begin(r)
						require.NoError(t, r.Shutdown(t.Context()))
						require.ErrorIs(t, ended, context.Canceled)
						r.WantReports()
					})
				})
			}
		}
	}
}

func TestCancellationThatIsNotClosesIsReported(t *testing.T) {
	for _, hook := range []string{"make", "passivate"} {
		rig.Run(t, rig.KeepingFourYoung, func(_ *testing.T, r *rig.Rig) {
			r.Once(hook, rig.Gives(context.Canceled))
			rig.Pass(time.Minute)
			r.WantReports(context.Canceled)
		})
	}
	rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		r.Fill(1)
		r.Once("destroy", rig.Gives(context.Canceled))
		require.NoError(t, r.Shutdown(t.Context()))
		r.WantReports(context.Canceled)
	})
}

func TestCrowdOfLeaksIsReportedByOneGoroutine(t *testing.T) {
	const leaks = 500
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.LeakAfter = leaks, time.Minute }, func(t *testing.T, r *rig.Rig) {
		r.Always("OnLeak", r.Takes(time.Hour))
		leases := r.BorrowMany(leaks)
		rig.Pass(time.Hour)
		assert.Len(t, rig.GoroutinesInThePool(), 1)
		assert.Len(t, r.LeaksSoFar(), 1)

		rig.ReturnAll(leases[:leaks/2]) // a blocked report holds up no return, and ended loans are not reported
		rig.Pass(rig.Year)
		assert.Len(t, r.LeaksSoFar(), 1+leaks/2)
		assert.Empty(t, rig.GoroutinesInThePool())
	})
}
