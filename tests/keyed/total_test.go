package keyed

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

func TestKeyedBothCapsHoldAndErrorsNameThem(t *testing.T) {
	rig.RunKeyed(t, 3, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 2, time.Second }, func(t *testing.T, r *rig.Keyed) {
		for _, key := range []string{"a", "a", "b"} {
			r.MustBorrow(key)
		}
		for key, limit := range map[string]string{"a": "MaxActive 2", "b": "MaxTotal 3", "c": "MaxTotal 3"} {
			tried, waited := r.Try(key), r.Wait(key)
			rig.Pass(time.Second)
			tried.WantError(thing.ErrThingPoolExhausted)
			waited.WantError(thing.ErrThingPoolTimeout)
			added := r.Pool.Add(t.Context(), key)
			for _, err := range []error{tried.Err, waited.Err, added} {
				assert.ErrorIs(t, err, thing.ErrThingPoolExhausted)
				assert.ErrorContains(t, err, limit[:8], key)
				assert.NotContains(t, err.Error(), map[bool]string{true: "MaxTotal", false: "MaxActive"}[key == "a"], key)
			}
			assert.ErrorContains(t, tried.Err, limit, key)
		}
		s := r.Pool.Stats()
		assert.Equal(t, []uint64{3, 3}, []uint64{s.Waits, s.Timeouts}, "Waits, Timeouts")
		assert.Equal(t, 3*time.Second, s.WaitTime)
		r.WantKeys("a b")
	})
}

func TestKeyedMaxWaitersCountsForEachKey(t *testing.T) {
	rig.RunKeyed(t, 0, func(c *thing.ThingPoolConfig) { c.MaxWaiters = 1 }, func(t *testing.T, r *rig.Keyed) {
		r.Wait("a")
		r.Wait("b")
		c := r.Ask("a")
		c.WantError(thing.ErrThingPoolExhausted)
		assert.ErrorContains(t, c.Err, "MaxTotal 0, and MaxWaiters 1")
	})
}

func TestKeyedSlotIsHeldFromMakeToDestroy(t *testing.T) {
	rig.RunKeyed(t, 1, rig.Defaults, func(_ *testing.T, r *rig.Keyed) {
		resume := r.Stall("make")
		a := r.Wait("a")
		r.Try("b").WantError(thing.ErrThingPoolExhausted)
		resume(nil)

		resume = r.Stall("destroy")
		r.Spawn(func() { _ = a.Lease.Invalidate() })
		b := r.Wait("b")
		resume(nil)
		b.WantObject(2)
	})
}

func TestKeyedGetAndGrowPassMaxTotalOnlyWhenNothingIsIdle(t *testing.T) {
	rig.RunKeyed(t, 1, rig.Defaults, func(_ *testing.T, r *rig.Keyed) {
		r.Fill("a")
		b := r.TrackedGet("b")
		r.WantCalls("destroy 1, make 2")

		r.Set(func(c *thing.ThingPoolConfig) { c.WhenExhausted = thing.ThingPoolGrow })
		c := r.MustBorrow("c")
		b.Return()
		c.Return()
		r.WantCalls("make 3")
		r.WantCounts(0, 2, 0)
	})
}

func TestKeyedIdleObjectNeverBlocksAnotherKey(t *testing.T) {
	for name, edit := range map[string]func(*thing.ThingPoolConfig){
		"block":               rig.Defaults,
		"FIFO":                func(c *thing.ThingPoolConfig) { c.LIFO = false },
		"fail":                func(c *thing.ThingPoolConfig) { c.WhenExhausted = thing.ThingPoolFail },
		"background makes":    func(c *thing.ThingPoolConfig) { c.BackgroundMakes = 1 },
		"background destroys": func(c *thing.ThingPoolConfig) { c.BackgroundDestroys = 1 },
		"all": func(c *thing.ThingPoolConfig) {
			c.WhenExhausted, c.BackgroundMakes, c.BackgroundDestroys = thing.ThingPoolFail, 1, 1
		},
	} {
		t.Run(name, func(t *testing.T) {
			rig.RunKeyed(t, 2, edit, func(t *testing.T, r *rig.Keyed) {
				r.Fill("a a")
				r.Ask("b").WantObject(3)
				r.WantCalls("destroy 1, make 3")
				r.Try("c").WantObject(4)
				r.WantCalls("destroy 2, make 4")
				r.WantKeys("b c")
				assert.EqualValues(t, 2, r.Pool.Stats().DestroyedSurplus)
				assert.Equal(t, 2, r.Pool.Stats().Peak)
			})
		})
	}
}

func TestKeyedRoomComesFromAKeyThatIsNotInUse(t *testing.T) {
	for _, order := range []string{"hot cold", "cold hot"} {
		rig.RunKeyed(t, 2, rig.Defaults, func(t *testing.T, r *rig.Keyed) {
			r.Fill(order)
			for _, key := range []string{"cold", "hot", "hot", "hot"} {
				r.MustBorrow(key).Return()
			}
			for _, key := range []string{"a", "b", "c", "d"} {
				r.MustBorrow(key).Return()
				r.WantKeys("hot " + key)
				r.MustBorrow("hot").Return()
			}
			assert.EqualValues(t, 1, r.Pool.KeyStats("hot").Made)
		})
	}
}

func TestKeyedRoomComesFromTheOldestOfKeysThatAreAllInUse(t *testing.T) {
	rig.RunKeyed(t, 3, rig.Defaults, func(_ *testing.T, r *rig.Keyed) {
		for _, key := range []string{"a", "a", "b", "b", "c", "c", "d"} {
			r.MustBorrow(key).Return()
		}
		r.WantKeys("b c d")
	})
}

func TestKeyedNothingIsDestroyedInVain(t *testing.T) {
	rig.RunKeyed(t, 2, func(c *thing.ThingPoolConfig) {
		c.MaxActive, c.MinIdle, c.TimeBetweenEvictionRuns = 1, 1, time.Second
	}, func(t *testing.T, r *rig.Keyed) {
		r.Fill("a b")
		r.MustBorrow("a")
		r.Wait("a")
		assert.ErrorIs(t, r.Pool.Add(t.Context(), "c"), thing.ErrThingPoolExhausted)
		require.NoError(t, r.Pool.Prepare(t.Context(), "c"))
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		assert.ErrorIs(t, r.Pool.Do(ended, "d", nil), context.Canceled)
		rig.Pass(3 * time.Second)
		r.WantCalls("")
		r.WantKeys("a b c")
	})
}

func TestKeyedBorrowerKeepsTheSlotThatItEmpties(t *testing.T) {
	for _, background := range []int{0, 1} {
		rig.RunKeyed(t, 1, func(c *thing.ThingPoolConfig) { c.BackgroundDestroys = background }, func(_ *testing.T, r *rig.Keyed) {
			r.Fill("a")
			resume := r.Stall("destroy")
			b, a := r.Wait("b"), r.Wait("a")
			r.WantCalls("destroy 1")
			resume(rig.ErrScripted)
			b.WantObject(2)
			a.WantBlocked()
			r.WantReports(rig.ErrScripted)
			r.WantTold("a")
		})
	}
}

func TestKeyedFailureToMakeRoomOrToFillItLosesNoSlot(t *testing.T) {
	for name, fault := range map[string]rig.Cue{
		"destroy panics": {Hook: "destroy", Act: rig.Panics}, "destroy exits": {Hook: "destroy", Act: rig.Exits},
		"make fails": {Hook: "make", Act: rig.Fails}, "make panics": {Hook: "make", Act: rig.Panics},
	} {
		for background := range 4 {
			t.Run(name, func(t *testing.T) {
				rig.RunKeyed(t, 1, func(c *thing.ThingPoolConfig) {
					c.BackgroundMakes, c.BackgroundDestroys = background/2, background%2
				}, func(_ *testing.T, r *rig.Keyed) {
					r.Fill("a")
					r.Once(fault.Hook, fault.Act)
					r.Ask("b").Lease.Return()
					r.MustBorrow("c")
					rig.Pass(time.Minute) // for which a failed make is remembered
					r.WantKeys("c")
					r.Try("d").WantError(thing.ErrThingPoolExhausted)
				})
			})
		}
	}
}

// A destroy in the background is waited for as any slot is.
func TestKeyedWaitForRoomEndsAsAnyWaitDoes(t *testing.T) {
	for name, tc := range map[string]struct {
		end      func(*rig.Keyed, *rig.Pending)
		err      error
		timeouts uint64
	}{
		"MaxWait": {func(*rig.Keyed, *rig.Pending) { rig.Pass(time.Second) }, thing.ErrThingPoolTimeout, 1},
		"context": {func(_ *rig.Keyed, c *rig.Pending) { c.Cancel() }, context.Canceled, 1},
		"Close":   {func(r *rig.Keyed, _ *rig.Pending) { _ = r.Pool.Close() }, thing.ErrThingPoolClosed, 0},
	} {
		for makes, how := range []string{"", "/background makes"} {
			t.Run(name+how, func(t *testing.T) {
				rig.RunKeyed(t, 1, func(c *thing.ThingPoolConfig) {
					c.MaxWait, c.BackgroundDestroys, c.BackgroundMakes = time.Second, 1, makes
				}, func(t *testing.T, r *rig.Keyed) {
					r.Fill("a")
					resume := r.Stall("destroy")
					b := r.Wait("b")
					r.WantCounts(0, 0, 1)
					tc.end(r, b)
					b.WantError(tc.err)
					if name == "MaxWait" {
						assert.ErrorContains(t, b.Err, "MaxTotal 1")
					}
					r.WantCounts(0, 0, 0)
					s := r.Pool.Stats()
					assert.Equal(t, []uint64{1, tc.timeouts}, []uint64{s.Waits, s.Timeouts}, "Waits, Timeouts")
					assert.Error(t, r.Try("c").Err, "the object still fills its slot")
					resume(nil)
					r.WantReports()
				})
			})
		}
	}
}

func TestKeyedWaitersAreServedInOrderAcrossKeys(t *testing.T) {
	for background := range 4 {
		rig.RunKeyed(t, 1, func(c *thing.ThingPoolConfig) {
			c.BackgroundMakes, c.BackgroundDestroys = background/2, background%2
		}, func(_ *testing.T, r *rig.Keyed) {
			lease := r.MustBorrow("a")
			var waiters []*rig.Pending
			for _, key := range []string{"b", "a", "a", "c", "b"} {
				waiters = append(waiters, r.Wait(key))
			}
			for i, id := range []int{2, 3, 3, 4, 5} {
				r.WantCounts(1, 0, len(waiters)-i)
				lease.Return()
				lease = waiters[i].WantObject(id)
			}
		})
	}
}

func TestKeyedWaiterAtItsOwnCapHoldsUpNoOtherKey(t *testing.T) {
	rig.RunKeyed(t, 2, rig.Sized(1), func(_ *testing.T, r *rig.Keyed) {
		held := r.MustBorrow("a")
		a := r.Wait("a")
		r.MustBorrow("b").Return()
		b := r.Ask("b").WantObject(2)
		c := r.Wait("c")
		b.Return()
		c.WantObject(3)
		d := r.Wait("d")
		held.Return()
		a.WantObject(1)
		d.WantBlocked()
	})
}

// The waiter's goroutine has not yet run when the object comes back.
func TestKeyedWaiterThatHasGivenUpKeepsNoObjectFromAnotherKey(t *testing.T) {
	for _, tested := range []bool{false, true} {
		rig.RunKeyed(t, 1, func(c *thing.ThingPoolConfig) { c.TestWhileIdle = true }, func(t *testing.T, r *rig.Keyed) {
			r.Fill("a")
			var comeBack func(cancel func())
			if tested {
				resume := make(chan func())
				r.Once("validate", rig.Does(func() { (<-resume)() }))
				r.Spawn(func() { assert.NoError(t, r.Pool.Evict()) })
				comeBack = func(cancel func()) { resume <- cancel }
			} else {
				lease := r.MustBorrow("a")
				comeBack = func(cancel func()) { cancel(); lease.Return() }
			}
			gone, b, a := r.Wait("a"), r.Wait("b"), r.Wait("a")
			comeBack(gone.Cancel)
			gone.WantError(context.Canceled)
			b.WantObject(2)
			a.WantBlocked()
		})
	}
}

func TestKeyedEveryFreedSlotReachesAnotherKey(t *testing.T) {
	for name, free := range map[string]func(*rig.Keyed, thing.ThingPoolLease){
		"Return":     func(_ *rig.Keyed, l thing.ThingPoolLease) { l.Return() },
		"Invalidate": func(_ *rig.Keyed, l thing.ThingPoolLease) { _ = l.Invalidate() },
		"Detach":     func(r *rig.Keyed, l thing.ThingPoolLease) { r.Detach(l) },
		"Remove":     func(r *rig.Keyed, l thing.ThingPoolLease) { r.Pool.Remove("a"); l.Return() },
		"MaxTotal":   func(r *rig.Keyed, _ thing.ThingPoolLease) { r.SetMaxTotal(2) },
	} {
		t.Run(name, func(t *testing.T) {
			rig.RunKeyed(t, 1, rig.Defaults, func(_ *testing.T, r *rig.Keyed) {
				lease := r.MustBorrow("a")
				b, c := r.Wait("b"), r.Wait("c")
				free(r, lease)
				b.WantObject(2)
				c.WantBlocked()
			})
		})
	}
}

func TestKeyedSlotsFreedByClearReachOtherKeys(t *testing.T) {
	rig.RunKeyed(t, 2, rig.Defaults, func(_ *testing.T, r *rig.Keyed) {
		r.Fill("a a")
		resume := r.Stall("destroy")
		r.Spawn(r.Pool.Clear)
		b, c := r.Wait("b"), r.Wait("c")
		resume(nil)
		b.WantError(nil)
		c.WantError(nil)
	})
}

func TestKeyedRaisedMaxActiveMakesRoomForWaiters(t *testing.T) {
	rig.RunKeyed(t, 2, rig.Sized(1), func(_ *testing.T, r *rig.Keyed) {
		r.Fill("a b")
		r.MustBorrow("a")
		a := r.Wait("a")
		r.Set(rig.Sized(2))
		a.WantObject(3)
		r.WantCalls("destroy 2, make 3")
	})
}

func TestKeyedBorrowerOfABadObjectKeepsItsTurn(t *testing.T) {
	for _, background := range []int{0, 1} {
		rig.RunKeyed(t, 1, func(c *thing.ThingPoolConfig) {
			c.TestOnBorrow, c.BackgroundDestroys = true, background
		}, func(_ *testing.T, r *rig.Keyed) {
			r.Fill("a")
			resume := r.Stall("validate")
			a, b := r.Wait("a"), r.Wait("b")
			resume(rig.ErrScripted)
			a.WantObject(2)
			b.WantBlocked()
		})
	}
}

func TestKeyedLoweredMaxTotalMakesASurplus(t *testing.T) {
	rig.RunKeyed(t, 5, rig.Defaults, func(t *testing.T, r *rig.Keyed) {
		leases := []thing.ThingPoolLease{r.MustBorrow("a"), r.MustBorrow("b"), r.MustBorrow("b")}
		r.Fill("c d")
		r.SetMaxTotal(4)
		r.WantCalls("destroy 4")
		r.SetMaxTotal(1)
		r.WantCalls("destroy 5")
		r.Try("c").WantError(thing.ErrThingPoolExhausted)
		rig.ReturnAll(leases)
		r.WantCalls("destroy 1, destroy 2")
		assert.EqualValues(t, 4, r.Pool.Stats().DestroyedSurplus)

		rig.ReturnAll([]thing.ThingPoolLease{r.TrackedGet("a"), r.TrackedGet("a")}) // the surplus has ended
		r.WantCounts(0, 2, 0)
	})
}

func TestKeyedGrowthDuringASurplusLosesNoObject(t *testing.T) {
	rig.RunKeyed(t, 2, func(c *thing.ThingPoolConfig) {
		c.MaxIdle, c.WhenExhausted, c.BackgroundDestroys = 1, thing.ThingPoolGrow, 1
	}, func(t *testing.T, r *rig.Keyed) {
		r.Fill("a b")
		resume := r.Stall("destroy")
		r.SetMaxTotal(1)
		r.Fill("b")
		assert.Equal(t, 1, r.Pool.KeyStats("b").Idle, "Idle, against MaxIdle")
		resume(nil)
	})
}

func TestOverdueBorrowBlamesMaxTotalOnlyIfEverySlotIsTaken(t *testing.T) {
	for maxTotal, want := range map[int]string{1: "exhausted under MaxTotal 1: MaxWait passed", 2: "exhausted: MaxWait passed"} {
		rig.RunKeyed(t, maxTotal, func(c *thing.ThingPoolConfig) {
			c.BackgroundMakes, c.MaxWait, c.TestOnBorrow = 1, time.Second, true
		}, func(t *testing.T, r *rig.Keyed) {
			r.Fill("a")
			r.Once("validate", rig.RefusedAfter(r.Rig, 2*time.Second, "dead"))
			r.Always("make", r.Takes(time.Minute))
			overdue := r.Ask("a")
			if maxTotal > 1 {
				r.Ask("a") // its make is the only one allowed, so the slot that the other frees stays free
			}
			rig.Pass(2 * time.Second)
			overdue.WantError(thing.ErrThingPoolTimeout)
			assert.ErrorContains(t, overdue.Err, want)
		})
	}
}
