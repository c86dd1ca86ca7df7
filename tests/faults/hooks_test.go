package faults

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

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// Ways in which time limits and hooks go wrong.

func TestMaxWaitCountsAcrossASecondWait(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 2, 10*time.Second }, func(t *testing.T, r *rig.Rig) {
		leases := r.BorrowMany(2)
		waiter := r.Ask()
		rig.Pass(6 * time.Second)
		resume := r.Stall("activate")
		leases[0].Return()
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 1 }) // so its slot goes with the bad object
		resume(rig.ErrScripted)
		waiter.WantBlocked()
		rig.Pass(time.Minute)
		waiter.WantError(thing.ErrThingPoolTimeout)
		assert.Equal(t, 10*time.Second, waiter.Took)
		assert.ErrorContains(t, waiter.Err, "waited 10s")
		assert.EqualValues(t, 1, r.Stats().Timeouts)
	})
}

func TestMaxWaitCountsTheTimeSpentOnABadIdleObject(t *testing.T) {
	for _, slow := range []string{"activate", "destroy"} {
		t.Run(slow, func(t *testing.T) {
			rig.Run(t, func(c *thing.ThingPoolConfig) {
				c.MaxActive, c.MaxWait, c.TestOnBorrow = 1, 10*time.Second, true
			}, func(t *testing.T, r *rig.Rig) {
				r.Fill(1)
				r.Once(slow, r.Takes(6*time.Second))
				r.Once("validate", rig.Fails)
				borrower := r.Ask()
				r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 0 })
				rig.Pass(time.Minute)
				borrower.WantError(thing.ErrThingPoolTimeout)
				assert.Equal(t, 10*time.Second, borrower.Took)
			})
		})
	}
}

func TestTrafficAheadOfAWaiterDoesNotRestartMaxWait(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, 10*time.Second }, func(t *testing.T, r *rig.Rig) {
		lease := r.MustBorrow()
		waiters := r.Queue(4)
		for _, w := range waiters[:3] {
			rig.Pass(3 * time.Second)
			lease.Return()
			lease = w.WantObject(1)
			r.Set(func(c *thing.ThingPoolConfig) { c.MinIdle++ })
			r.Clear()
		}
		rig.Pass(time.Minute)
		waiters[3].WantError(thing.ErrThingPoolTimeout)
		assert.Equal(t, 10*time.Second, waiters[3].Took)
	})
}

func TestMaxWaitCutsNoHookShortAndEndsNoLaterWait(t *testing.T) {
	for _, hook := range []string{"make", "activate"} {
		t.Run(hook, func(t *testing.T) {
			rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, 10*time.Second }, func(t *testing.T, r *rig.Rig) {
				lease := r.MustBorrow()
				first := r.Ask()
				rig.Pass(5 * time.Second)
				r.Once(hook, func(ctx context.Context, _ int) error {
					time.Sleep(time.Minute)
					return ctx.Err()
				})
				require.NoError(t, lease.Invalidate())
				during := r.Ask()
				rig.Pass(time.Minute)
				first.WantObject(2)
				after := r.Ask()
				rig.Pass(time.Minute)
				for _, w := range []*rig.Pending{during, after} {
					w.WantError(thing.ErrThingPoolTimeout)
					assert.Equal(t, 10*time.Second, w.Took)
				}
			})
		})
	}
}

// useEverything calls each method that leaves a pool open.
func useEverything(t *testing.T, r *rig.Rig) {
	ctx := t.Context()
	orClosed := func(err error) {
		if !errors.Is(err, thing.ErrThingPoolClosed) {
			assert.NoError(t, err)
		}
	}
	assert.NoError(t, r.Reconfigure(func(c *thing.ThingPoolConfig) { c.BackgroundMakes, c.MaxIdle = 0, 8 }))
	orClosed(r.Do(ctx, func(*thing.Thing) error { return nil }))
	lease, err := r.Track(r.TryBorrow(ctx))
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
	rig.ForEachHookCall(t, func(t *testing.T, r *rig.Rig, hook string, op rig.Operation) {
		resume := r.Stall(hook)
		call := op.Begin(r)
		r.Spawn(func() { useEverything(t, r) }).WantError(nil)
		resume(nil)
		assert.True(t, call.Ended() && call.Returned)
	})
}

func TestHookMayCallItsOwnPool(t *testing.T) {
	for name, use := range map[string]func(*testing.T, *rig.Rig){
		"everything": useEverything,
		"Close":      func(t *testing.T, r *rig.Rig) { assert.NoError(t, r.Close()) },
	} {
		t.Run(name, func(t *testing.T) {
			rig.ForEachHookCall(t, func(t *testing.T, r *rig.Rig, hook string, op rig.Operation) {
				var used atomic.Bool
				r.Once(hook, rig.Does(func() { use(t, r); used.Store(true) }))
				call := op.Begin(r)
				assert.True(t, call.Ended() && call.Returned)
				assert.True(t, used.Load())
			})
		})
	}
}

func TestCallbackMayCallItsOwnPool(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.LeakAfter = time.Second }, func(t *testing.T, r *rig.Rig) {
		var used atomic.Int32
		use := rig.Does(func() { useEverything(t, r); used.Add(1) })
		r.Once("OnError", use)
		r.Once("OnLeak", use)
		lease := r.MustBorrow()
		rig.Pass(time.Minute)
		r.Once("passivate", rig.Fails)
		lease.Return()
		assert.EqualValues(t, 2, used.Load())
	})
}

func TestHookThatPanicsOrExitsLosesItsObjectAndNotItsSlot(t *testing.T) {
	for name, tc := range map[string]struct {
		act   rig.Act
		cause any
	}{"panic": {rig.Panics, rig.ErrScripted}, "Goexit": {rig.Exits, nil}} {
		t.Run(name, func(t *testing.T) {
			rig.ForEachHookCall(t, func(t *testing.T, r *rig.Rig, hook string, op rig.Operation) {
				victim := -1
				r.Once(hook, func(ctx context.Context, id int) error { victim = id; return tc.act(ctx, id) })
				call := op.Begin(r)
				require.True(t, call.Ended())
				if hook == "make" {
					assert.EqualValues(t, 1, r.Stats().MakeFailed)
				} else {
					assert.Contains(t, r.Calls(), fmt.Sprint("destroy ", victim))
				}
				assert.Zero(t, r.NumActive())

				reports := r.Reports()
				if !op.Background {
					assert.False(t, call.Returned)
					assert.Equal(t, tc.cause, call.Panicked)
					assert.Empty(t, reports)
					return
				}
				assert.True(t, call.Returned)
				require.Len(t, reports, 1)
				assert.ErrorContains(t, reports[0], name)
				if r.Config().TimeBetweenEvictionRuns > 0 {
					r.Clear()
					rig.Pass(time.Second)
					assert.Equal(t, 2, r.NumIdle(), "maintenance goes on")
				}
			})
		})
	}
}

func TestSlotOfAHookThatPanicsGoesToTheNextWaiter(t *testing.T) {
	for _, hook := range []string{"activate", "passivate", "reset"} {
		rig.Run(t, rig.Sized(1), func(t *testing.T, r *rig.Rig) {
			lease := r.MustBorrow()
			waiters := r.Queue(2)
			r.Once(hook, rig.Panics)
			r.Once("destroy", rig.Panics)
			giver := r.Spawn(lease.Return)
			if hook == "activate" {
				require.True(t, waiters[0].Ended())
				assert.Equal(t, rig.ErrScripted, waiters[0].Panicked)
				waiters[1].WantObject(2)
			} else {
				assert.Equal(t, rig.ErrScripted, giver.Panicked)
				waiters[0].WantObject(2)
			}
		})
	}
}

func TestResetThatPanicsOnTheShortestPathLosesNoSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := rig.New(t, rig.Sized(1), "activate", "passivate")
		r.MustBorrow().Return()
		r.Once("reset", rig.Panics)
		assert.PanicsWithValue(t, rig.ErrScripted, r.MustBorrow().Return)
		r.WantCalls("make 1, destroy 1")
		r.WantCounts(0, 0, 0)
	})
}

func TestResetThatFailsOnTheShortestPathHasItsObjectDestroyedAsBad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := rig.New(t, rig.Sized(1), "activate", "passivate")
		lease := r.MustBorrow()
		waiter := r.Ask()
		r.Once("reset", rig.Fails)

		lease.Return()

		waiter.WantObject(2)
		r.WantCalls("make 1, destroy 1, make 2")
		assert.EqualValues(t, 1, r.Stats().DestroyedBad)
		reports := r.Reports()
		require.Len(t, reports, 1)
		assert.Same(t, rig.ErrScripted, wantHookError(t, reports[0], "reset", 1).Err)
	})
}

func TestEndedContextSparesTheOtherIdleObjects(t *testing.T) {
	rig.InBothOrders(t, func(c *thing.ThingPoolConfig) { c.TestOnBorrow = true }, func(t *testing.T, r *rig.Rig) {
		r.Fill(5)
		r.Always("validate", rig.AwaitsContext)
		borrower := r.Ask()
		borrower.Cancel()
		borrower.WantError(context.Canceled)
		assert.Len(t, r.CallsOf("validate"), 1)
		r.WantCounts(0, 4, 0)
	})
}

func TestFailingDestroyDoesNotSpareTheRest(t *testing.T) {
	for name, destroyAll := range map[string]func(*rig.Rig){
		"Clear":       func(r *rig.Rig) { r.Clear() },
		"Retire":      func(r *rig.Rig) { r.Retire() },
		"Close":       func(r *rig.Rig) { require.NoError(r.T, r.Close()) },
		"Reconfigure": func(r *rig.Rig) { r.Set(rig.Sized(0)) },
		"a run":       func(*rig.Rig) { rig.Pass(time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, func(c *thing.ThingPoolConfig) { c.LIFO, c.TimeBetweenEvictionRuns = false, time.Hour }, func(_ *testing.T, r *rig.Rig) {
				r.Fill(3)
				r.Always("destroy", rig.Fails)
				destroyAll(r)
				r.WantCalls("destroy 1, destroy 2, destroy 3")
				r.WantReports(rig.ErrScripted, rig.ErrScripted, rig.ErrScripted)
			})
		})
	}
}

func TestNilFromMakeIsAMakeError(t *testing.T) {
	for name, call := range map[string]func(*rig.Rig) error{
		"Borrow":  (*rig.Rig).BorrowError,
		"Add":     func(r *rig.Rig) error { return r.Add(r.T.Context()) },
		"Prepare": func(r *rig.Rig) error { return r.Prepare(r.T.Context()) },
		"background make": func(r *rig.Rig) error {
			r.Set(func(c *thing.ThingPoolConfig) { c.BackgroundMakes = 1 })
			return r.BorrowError()
		},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, func(c *thing.ThingPoolConfig) { c.MinIdle = 1 }, func(t *testing.T, r *rig.Rig) {
				r.Once("make", rig.Gives(rig.ErrGiveNil))
				assert.ErrorContains(t, call(r), "nil")
				r.WantCalls("make failed")
				assert.EqualValues(t, 1, r.Stats().MakeFailed)
			})
		})
	}
}
