package pool

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// One slow hook must not hold up Shutdown, a borrow with MaxWait, or maintenance.

// shutdownWithin starts a Shutdown that has a deadline.
func (r *rig) shutdownWithin(d time.Duration) *pending {
	return r.start(func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, d)
		defer cancel()
		return r.Shutdown(ctx)
	})
}

func TestShutdownKeepsItsDeadlineWhicheverHookHangs(t *testing.T) {
	for _, destroys := range []int{0, 2} {
		t.Run(fmt.Sprint("BackgroundDestroys ", destroys), func(t *testing.T) {
			forEachHookCall(t, func(t *testing.T, r *rig, hook string, op operation) {
				r.set(func(c *ThingPoolConfig) { c.BackgroundDestroys = destroys })
				if hook == "destroy" {
					r.always(hook, r.takes(year))
				} else {
					r.once(hook, r.takes(year))
				}
				op.begin(r)
				shutdown := r.shutdownWithin(10 * time.Second)
				pass(time.Hour)
				shutdown.wantError(context.DeadlineExceeded)
				assert.Equal(t, 10*time.Second, shutdown.took)
			})
		})
	}
}

func TestShutdownKeepsItsDeadlineWhileOnErrorHangs(t *testing.T) {
	withRig(t, defaults, func(t *testing.T, r *rig) {
		r.fill(3)
		r.once("destroy", fails)
		resume := r.stall("OnError")
		shutdown := r.shutdownWithin(10 * time.Second)
		pass(time.Hour)
		shutdown.wantError(context.DeadlineExceeded)
		assert.Equal(t, 10*time.Second, shutdown.took)
		resume(nil)
		r.wantCalls("destroy 3, destroy 2, destroy 1")
	})
}

func TestDestroysBehindShutdownOutliveItsContextAndOneAnother(t *testing.T) {
	withRig(t, defaults, func(t *testing.T, r *rig) {
		r.fill(4)
		r.once("destroy", panics)
		r.once("destroy", exits)
		r.always("destroy", func(ctx context.Context, _ int) error {
			time.Sleep(time.Minute)
			return ctx.Err()
		})
		shutdown := r.shutdownWithin(time.Second)
		pass(time.Second)
		shutdown.wantError(context.DeadlineExceeded)
		pass(2 * time.Minute)
		r.wantCalls("destroy 4, destroy 3, destroy 2, destroy 1")
		assert.Len(t, r.reports(), 2, "the panic and the Goexit")
		r.shutdownWithin(0).wantError(nil)
	})
}

// withDeadIdleObjects gives test 16 idle objects whose validate runs into a HookTimeout of 1s, under a MaxWait of 2s.
func withDeadIdleObjects(t *testing.T, edit func(*ThingPoolConfig), test func(*testing.T, *rig)) {
	inBothOrders(t, func(c *ThingPoolConfig) {
		sized(16)(c)
		c.TestOnBorrow, c.HookTimeout, c.MaxWait = true, time.Second, 2*time.Second
		edit(c)
	}, func(t *testing.T, r *rig) {
		r.fill(16)
		r.always("validate", func(ctx context.Context, id int) error {
			if id > 16 {
				return nil
			}
			return awaitsContext(ctx, id)
		})
		test(t, r)
	})
}

func TestBorrowPastMaxWaitLeavesTheIdleObjectsAndMakesOne(t *testing.T) {
	for name, edit := range map[string]func(*ThingPoolConfig){
		"block":               defaults,
		"fail":                func(c *ThingPoolConfig) { c.WhenExhausted = ThingPoolFail },
		"grow":                func(c *ThingPoolConfig) { c.WhenExhausted = ThingPoolGrow },
		"background destroys": func(c *ThingPoolConfig) { c.BackgroundDestroys = 1 },
	} {
		t.Run(name, func(t *testing.T) {
			withDeadIdleObjects(t, edit, func(t *testing.T, r *rig) {
				borrow := r.ask()
				pass(time.Minute)
				borrow.wantObject(17)
				assert.Equal(t, 2*time.Second, borrow.took, "the first failed hook counts")
				r.wantCounts(1, 14, 0)
				assert.Zero(t, r.Stats().Timeouts)
			})
		})
	}
}

func TestBorrowWithoutMaxWaitTriesEveryIdleObjectHoweverSlow(t *testing.T) {
	withDeadIdleObjects(t, func(c *ThingPoolConfig) { c.MaxWait = 0 }, func(t *testing.T, r *rig) {
		borrow := r.ask()
		pass(time.Minute)
		borrow.wantObject(17)
		assert.Equal(t, 16*time.Second, borrow.took)
	})
}

func TestBorrowPastMaxWaitNeedsAFreeSlotIfItsOwnIsBeingDestroyed(t *testing.T) {
	for _, free := range []int{0, 1} {
		withDeadIdleObjects(t, func(c *ThingPoolConfig) { c.BackgroundDestroys, c.MaxActive = 2, 16+free }, func(t *testing.T, r *rig) {
			r.always("destroy", r.takes(year))
			borrow := r.ask()
			pass(time.Minute)
			if free > 0 {
				borrow.wantObject(17)
			} else {
				borrow.wantError(ErrThingPoolTimeout)
			}
			assert.Equal(t, 2*time.Second, borrow.took)
			r.wantCounts(free, 14, 0)
		})
	}
}

func TestBorrowPastMaxWaitStartsABackgroundMakeAndDoesNotWaitForIt(t *testing.T) {
	withDeadIdleObjects(t, func(c *ThingPoolConfig) { c.BackgroundMakes = 1 }, func(t *testing.T, r *rig) {
		r.always("make", r.takes(time.Second))
		borrow := r.ask()
		pass(time.Minute)
		borrow.wantError(ErrThingPoolTimeout)
		assert.Equal(t, 2*time.Second, borrow.took)
		assert.Equal(t, []string{"make 17"}, r.callsOf("make"))
		r.wantCounts(0, 15, 0)
	})
}

func TestSlowDestroyOfABadObjectCountsTowardsMaxWait(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxWait = 3, time.Second }, func(_ *testing.T, r *rig) {
		r.fill(3)
		r.once("activate", fails)
		r.once("destroy", r.takes(time.Minute))
		r.borrow()
		r.wantCalls("activate 3, destroy 3, make 4, activate 4")
	})
}

func TestBorrowPastMaxWaitKeepsItsSlotFromAWaiter(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, time.Minute }, func(_ *testing.T, r *rig) {
		r.fill(1)
		resume := r.stall("activate")
		first := r.ask()
		pass(time.Hour)
		second := r.ask()
		resume(errScripted)
		first.wantObject(2)
		second.wantBlocked()
	})
}

func keepingFourYoung(c *ThingPoolConfig) {
	c.MinIdle, c.MaxLifetime, c.TimeBetweenEvictionRuns, c.NumTestsPerEvictionRun = 4, 5*time.Minute, time.Minute, -1
}

func TestStuckTopUpStopsNeitherEvictionNorLaterTopUps(t *testing.T) {
	for _, hook := range []string{"make", "passivate"} {
		for before := range 4 {
			t.Run(fmt.Sprint(hook, " ", before+1), func(t *testing.T) {
				withRig(t, keepingFourYoung, func(t *testing.T, r *rig) {
					r.times(before, hook, succeeds)
					resume := r.stall(hook)
					pass(2 * time.Minute)
					for range 24 * 60 {
						pass(time.Minute)
						require.Equal(t, 3, r.NumIdle(), "the stuck object counts as on its way")
					}
					assert.EqualValues(t, 3*24*60/6, r.Stats().DestroyedExpired, "each is replaced by the sixth run after its make")
					resume(nil)
					pass(time.Minute)
					r.wantCounts(0, 4, 0)
					r.wantReports()
				})
			})
		}
	}
}

func TestTopUpsThatAllHangStopAtMinIdle(t *testing.T) {
	withRig(t, keepingFourYoung, func(t *testing.T, r *rig) {
		r.always("make", awaitsContext)
		pass(24 * time.Hour)
		require.NoError(t, r.Close())
		assert.Len(t, r.callsOf("make"), 4)
	})
}

func TestCloseDoesNotReportItsOwnCancellation(t *testing.T) {
	for _, op := range slices.DeleteFunc(slices.Clone(operations), func(op operation) bool { return !op.background }) {
		for _, hook := range slices.DeleteFunc(hooksOf(op), func(hook string) bool { return hook == "destroy" }) {
			for _, limit := range []time.Duration{0, time.Hour} {
				t.Run(fmt.Sprint(op.name, "/", hook, "/", limit), func(t *testing.T) {
					withRig(t, func(c *ThingPoolConfig) {
						c.TestOnReturn, c.TestWhileIdle, c.MakeTimeout, c.HookTimeout = true, true, limit, limit
					}, func(t *testing.T, r *rig) {
						r.fill(op.idle)
						var ended error
						r.once(hook, func(ctx context.Context, id int) error {
							ended = awaitsContext(ctx, id)
							return fmt.Errorf("read: %w", ended)
						})
						op.begin(r)
						require.NoError(t, r.Shutdown(t.Context()))
						require.ErrorIs(t, ended, context.Canceled)
						r.wantReports()
					})
				})
			}
		}
	}
}

func TestCancellationThatIsNotClosesIsReported(t *testing.T) {
	for _, hook := range []string{"make", "passivate"} {
		withRig(t, keepingFourYoung, func(_ *testing.T, r *rig) {
			r.once(hook, gives(context.Canceled))
			pass(time.Minute)
			r.wantReports(context.Canceled)
		})
	}
	withRig(t, defaults, func(t *testing.T, r *rig) {
		r.fill(1)
		r.once("destroy", gives(context.Canceled))
		require.NoError(t, r.Shutdown(t.Context()))
		r.wantReports(context.Canceled)
	})
}

func TestCrowdOfLeaksIsReportedByOneGoroutine(t *testing.T) {
	const leaks = 500
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.LeakAfter = leaks, time.Minute }, func(t *testing.T, r *rig) {
		r.always("OnLeak", r.takes(time.Hour))
		leases := r.borrowMany(leaks)
		pass(time.Hour)
		assert.Len(t, goroutinesInThePool(), 1)
		assert.Len(t, r.leaksSoFar(), 1)

		returnAll(leases[:leaks/2]) // a blocked report holds up no return, and ended loans are not reported
		pass(year)
		assert.Len(t, r.leaksSoFar(), 1+leaks/2)
		assert.Empty(t, goroutinesInThePool())
	})
}
