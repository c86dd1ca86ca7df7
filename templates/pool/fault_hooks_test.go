package pool

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Ways in which time limits and hooks go wrong.

func TestMaxWaitCountsAcrossASecondWait(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxWait = 2, 10*time.Second }, func(t *testing.T, r *rig) {
		leases := r.borrowMany(2)
		waiter := r.ask()
		pass(6 * time.Second)
		resume := r.stall("activate")
		leases[0].Return()
		r.set(func(c *ThingPoolConfig) { c.MaxActive = 1 }) // so its slot goes with the bad object
		resume(errScripted)
		waiter.wantBlocked()
		pass(time.Minute)
		waiter.wantError(ErrThingPoolTimeout)
		assert.Equal(t, 10*time.Second, waiter.took)
		assert.ErrorContains(t, waiter.err, "waited 10s")
		assert.EqualValues(t, 1, r.Stats().Timeouts)
	})
}

func TestMaxWaitCountsTheTimeSpentOnABadIdleObject(t *testing.T) {
	for _, slow := range []string{"activate", "destroy"} {
		t.Run(slow, func(t *testing.T) {
			withRig(t, func(c *ThingPoolConfig) {
				c.MaxActive, c.MaxWait, c.TestOnBorrow = 1, 10*time.Second, true
			}, func(t *testing.T, r *rig) {
				r.fill(1)
				r.once(slow, r.takes(6*time.Second))
				r.once("validate", fails)
				borrower := r.ask()
				r.set(func(c *ThingPoolConfig) { c.MaxActive = 0 })
				pass(time.Minute)
				borrower.wantError(ErrThingPoolTimeout)
				assert.Equal(t, 10*time.Second, borrower.took)
			})
		})
	}
}

func TestTrafficAheadOfAWaiterDoesNotRestartMaxWait(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, 10*time.Second }, func(t *testing.T, r *rig) {
		lease := r.borrow()
		waiters := r.queue(4)
		for _, w := range waiters[:3] {
			pass(3 * time.Second)
			lease.Return()
			lease = w.wantObject(1)
			r.set(func(c *ThingPoolConfig) { c.MinIdle++ })
			r.Clear()
		}
		pass(time.Minute)
		waiters[3].wantError(ErrThingPoolTimeout)
		assert.Equal(t, 10*time.Second, waiters[3].took)
	})
}

func TestMaxWaitCutsNoHookShortAndEndsNoLaterWait(t *testing.T) {
	for _, hook := range []string{"make", "activate"} {
		t.Run(hook, func(t *testing.T) {
			withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, 10*time.Second }, func(t *testing.T, r *rig) {
				lease := r.borrow()
				first := r.ask()
				pass(5 * time.Second)
				r.once(hook, func(ctx context.Context, _ int) error {
					time.Sleep(time.Minute)
					return ctx.Err()
				})
				require.NoError(t, lease.Invalidate())
				during := r.ask()
				pass(time.Minute)
				first.wantObject(2)
				after := r.ask()
				pass(time.Minute)
				for _, w := range []*pending{during, after} {
					w.wantError(ErrThingPoolTimeout)
					assert.Equal(t, 10*time.Second, w.took)
				}
			})
		})
	}
}

// useEverything calls each method that leaves a pool open.
func useEverything(t *testing.T, r *rig) {
	ctx := t.Context()
	orClosed := func(err error) {
		if !errors.Is(err, ErrThingPoolClosed) {
			assert.NoError(t, err)
		}
	}
	assert.NoError(t, r.Reconfigure(func(c *ThingPoolConfig) { c.BackgroundMakes, c.MaxIdle = 0, 8 }))
	orClosed(r.Do(ctx, func(*Thing) error { return nil }))
	lease, err := r.track(r.TryBorrow(ctx))
	orClosed(err)
	if err == nil {
		assert.NoError(t, lease.Invalidate())
	}
	orClosed(r.Add(ctx))
	orClosed(r.Evict())
	orClosed(r.Prepare(ctx))
	r.Clear()
	r.Retire()
	assert.Zero(t, r.Stats().Waiting)
}

func TestOneHungHookHoldsUpNoOtherCall(t *testing.T) {
	forEachHookCall(t, func(t *testing.T, r *rig, hook string, op operation) {
		resume := r.stall(hook)
		call := op.begin(r)
		r.spawn(func() { useEverything(t, r) }).wantError(nil)
		resume(nil)
		assert.True(t, call.ended() && call.returned)
	})
}

func TestHookMayCallItsOwnPool(t *testing.T) {
	for name, use := range map[string]func(*testing.T, *rig){
		"everything": useEverything,
		"Close":      func(t *testing.T, r *rig) { assert.NoError(t, r.Close()) },
	} {
		t.Run(name, func(t *testing.T) {
			forEachHookCall(t, func(t *testing.T, r *rig, hook string, op operation) {
				var used atomic.Bool
				r.once(hook, does(func() { use(t, r); used.Store(true) }))
				call := op.begin(r)
				assert.True(t, call.ended() && call.returned)
				assert.True(t, used.Load())
			})
		})
	}
}

func TestCallbackMayCallItsOwnPool(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.LeakAfter = time.Second }, func(t *testing.T, r *rig) {
		var used atomic.Int32
		use := does(func() { useEverything(t, r); used.Add(1) })
		r.once("OnError", use)
		r.once("OnLeak", use)
		lease := r.borrow()
		pass(time.Minute)
		r.once("passivate", fails)
		lease.Return()
		assert.EqualValues(t, 2, used.Load())
	})
}

func TestHookThatPanicsOrExitsLosesItsObjectAndNotItsSlot(t *testing.T) {
	for name, tc := range map[string]struct {
		act   act
		cause any
	}{"panic": {panics, errScripted}, "Goexit": {exits, nil}} {
		t.Run(name, func(t *testing.T) {
			forEachHookCall(t, func(t *testing.T, r *rig, hook string, op operation) {
				victim := -1
				r.once(hook, func(ctx context.Context, id int) error { victim = id; return tc.act(ctx, id) })
				call := op.begin(r)
				require.True(t, call.ended())
				if hook == "make" {
					assert.EqualValues(t, 1, r.Stats().MakeFailed)
				} else {
					assert.Contains(t, r.calls(), fmt.Sprint("destroy ", victim))
				}
				assert.Zero(t, r.NumActive())

				reports := r.reports()
				if !op.background {
					assert.False(t, call.returned)
					assert.Equal(t, tc.cause, call.panicked)
					assert.Empty(t, reports)
					return
				}
				assert.True(t, call.returned)
				require.Len(t, reports, 1)
				assert.ErrorContains(t, reports[0], name)
				if r.Config().TimeBetweenEvictionRuns > 0 {
					r.Clear()
					pass(time.Second)
					assert.Equal(t, 2, r.NumIdle(), "maintenance goes on")
				}
			})
		})
	}
}

func TestSlotOfAHookThatPanicsGoesToTheNextWaiter(t *testing.T) {
	for _, hook := range []string{"activate", "passivate", "reset"} {
		withRig(t, sized(1), func(t *testing.T, r *rig) {
			lease := r.borrow()
			waiters := r.queue(2)
			r.once(hook, panics)
			r.once("destroy", panics)
			giver := r.spawn(lease.Return)
			if hook == "activate" {
				require.True(t, waiters[0].ended())
				assert.Equal(t, errScripted, waiters[0].panicked)
				waiters[1].wantObject(2)
			} else {
				assert.Equal(t, errScripted, giver.panicked)
				waiters[0].wantObject(2)
			}
		})
	}
}

func TestResetThatPanicsOnTheShortestPathLosesNoSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, sized(1), "activate", "passivate")
		r.borrow().Return()
		r.once("reset", panics)
		assert.PanicsWithValue(t, errScripted, r.borrow().Return)
		r.wantCalls("make 1, destroy 1")
		r.wantCounts(0, 0, 0)
	})
}

func TestResetThatFailsOnTheShortestPathHasItsObjectDestroyedAsBad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, sized(1), "activate", "passivate")
		lease := r.borrow()
		waiter := r.ask()
		r.once("reset", fails)

		lease.Return()

		waiter.wantObject(2)
		r.wantCalls("make 1, destroy 1, make 2")
		assert.EqualValues(t, 1, r.Stats().DestroyedBad)
		reports := r.reports()
		require.Len(t, reports, 1)
		assert.Same(t, errScripted, wantHookError(t, reports[0], "reset", 1).Err)
	})
}

func TestEndedContextSparesTheOtherIdleObjects(t *testing.T) {
	inBothOrders(t, func(c *ThingPoolConfig) { c.TestOnBorrow = true }, func(t *testing.T, r *rig) {
		r.fill(5)
		r.always("validate", awaitsContext)
		borrower := r.ask()
		borrower.cancel()
		borrower.wantError(context.Canceled)
		assert.Len(t, r.callsOf("validate"), 1)
		r.wantCounts(0, 4, 0)
	})
}

func TestFailingDestroyDoesNotSpareTheRest(t *testing.T) {
	for name, destroyAll := range map[string]func(*rig){
		"Clear":       func(r *rig) { r.Clear() },
		"Retire":      func(r *rig) { r.Retire() },
		"Close":       func(r *rig) { require.NoError(r.t, r.Close()) },
		"Reconfigure": func(r *rig) { r.set(sized(0)) },
		"a run":       func(*rig) { pass(time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(c *ThingPoolConfig) { c.LIFO, c.TimeBetweenEvictionRuns = false, time.Hour }, func(_ *testing.T, r *rig) {
				r.fill(3)
				r.always("destroy", fails)
				destroyAll(r)
				r.wantCalls("destroy 1, destroy 2, destroy 3")
				r.wantReports(errScripted, errScripted, errScripted)
			})
		})
	}
}

func TestNilFromMakeIsAMakeError(t *testing.T) {
	for name, call := range map[string]func(*rig) error{
		"Borrow":          (*rig).borrowError,
		"Add":             func(r *rig) error { return r.Add(r.t.Context()) },
		"Prepare":         func(r *rig) error { return r.Prepare(r.t.Context()) },
		"background make": func(r *rig) error { r.set(func(c *ThingPoolConfig) { c.BackgroundMakes = 1 }); return r.borrowError() },
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(c *ThingPoolConfig) { c.MinIdle = 1 }, func(t *testing.T, r *rig) {
				r.once("make", gives(errGiveNil))
				assert.ErrorContains(t, call(r), "nil")
				r.wantCalls("make failed")
				assert.EqualValues(t, 1, r.Stats().MakeFailed)
			})
		})
	}
}
