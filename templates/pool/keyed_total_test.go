package pool

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKeyedBothCapsHoldAndErrorsNameThem(t *testing.T) {
	withKeyedRig(t, 3, func(c *ThingPoolConfig) { c.MaxActive, c.MaxWait = 2, time.Second }, func(t *testing.T, r *keyedRig) {
		for _, key := range []string{"a", "a", "b"} {
			r.borrow(key)
		}
		for key, limit := range map[string]string{"a": "MaxActive 2", "b": "MaxTotal 3", "c": "MaxTotal 3"} {
			tried, waited := r.try(key), r.wait(key)
			pass(time.Second)
			tried.wantError(ErrThingPoolExhausted)
			waited.wantError(ErrThingPoolTimeout)
			added := r.pool.Add(t.Context(), key)
			for _, err := range []error{tried.err, waited.err, added} {
				assert.ErrorIs(t, err, ErrThingPoolExhausted)
				assert.ErrorContains(t, err, limit[:8], key)
				assert.NotContains(t, err.Error(), map[bool]string{true: "MaxTotal", false: "MaxActive"}[key == "a"], key)
			}
			assert.ErrorContains(t, tried.err, limit, key)
		}
		s := r.pool.Stats()
		assert.Equal(t, []uint64{3, 3}, []uint64{s.Waits, s.Timeouts}, "Waits, Timeouts")
		assert.Equal(t, 3*time.Second, s.WaitTime)
		r.wantKeys("a b")
	})
}

func TestKeyedMaxWaitersCountsForEachKey(t *testing.T) {
	withKeyedRig(t, 0, func(c *ThingPoolConfig) { c.MaxWaiters = 1 }, func(t *testing.T, r *keyedRig) {
		r.wait("a")
		r.wait("b")
		c := r.ask("a")
		c.wantError(ErrThingPoolExhausted)
		assert.ErrorContains(t, c.err, "MaxTotal 0, and MaxWaiters 1")
	})
}

func TestKeyedSlotIsHeldFromMakeToDestroy(t *testing.T) {
	withKeyedRig(t, 1, defaults, func(_ *testing.T, r *keyedRig) {
		resume := r.stall("make")
		a := r.wait("a")
		r.try("b").wantError(ErrThingPoolExhausted)
		resume(nil)

		resume = r.stall("destroy")
		r.spawn(func() { _ = a.lease.Invalidate() })
		b := r.wait("b")
		resume(nil)
		b.wantObject(2)
	})
}

func TestKeyedGetAndGrowPassMaxTotal(t *testing.T) {
	withKeyedRig(t, 1, defaults, func(_ *testing.T, r *keyedRig) {
		r.fill("a")
		b := r.get("b")
		r.set(func(c *ThingPoolConfig) { c.WhenExhausted = ThingPoolGrow })
		c := r.borrow("c")
		b.Return()
		c.Return()
		r.wantCalls("make 2, make 3")
		r.wantCounts(0, 3, 0)
	})
}

func TestKeyedIdleObjectNeverBlocksAnotherKey(t *testing.T) {
	for name, edit := range map[string]func(*ThingPoolConfig){
		"block":               defaults,
		"FIFO":                func(c *ThingPoolConfig) { c.LIFO = false },
		"fail":                func(c *ThingPoolConfig) { c.WhenExhausted = ThingPoolFail },
		"background makes":    func(c *ThingPoolConfig) { c.BackgroundMakes = 1 },
		"background destroys": func(c *ThingPoolConfig) { c.BackgroundDestroys = 1 },
		"all": func(c *ThingPoolConfig) {
			c.WhenExhausted, c.BackgroundMakes, c.BackgroundDestroys = ThingPoolFail, 1, 1
		},
	} {
		t.Run(name, func(t *testing.T) {
			withKeyedRig(t, 2, edit, func(t *testing.T, r *keyedRig) {
				r.fill("a a")
				r.ask("b").wantObject(3)
				r.wantCalls("destroy 1, make 3")
				r.try("c").wantObject(4)
				r.wantCalls("destroy 2, make 4")
				r.wantKeys("b c")
				assert.EqualValues(t, 2, r.pool.Stats().DestroyedSurplus)
				assert.Equal(t, 2, r.pool.Stats().Peak)
			})
		})
	}
}

func TestKeyedRoomComesFromAKeyThatIsNotInUse(t *testing.T) {
	for _, order := range []string{"hot cold", "cold hot"} {
		withKeyedRig(t, 2, defaults, func(t *testing.T, r *keyedRig) {
			r.fill(order)
			for _, key := range []string{"cold", "hot", "hot", "hot"} {
				r.borrow(key).Return()
			}
			for _, key := range []string{"a", "b", "c", "d"} {
				r.borrow(key).Return()
				r.wantKeys("hot " + key)
				r.borrow("hot").Return()
			}
			assert.EqualValues(t, 1, r.pool.KeyStats("hot").Made)
		})
	}
}

func TestKeyedRoomComesFromTheOldestOfKeysThatAreAllInUse(t *testing.T) {
	withKeyedRig(t, 3, defaults, func(_ *testing.T, r *keyedRig) {
		for _, key := range []string{"a", "a", "b", "b", "c", "c", "d"} {
			r.borrow(key).Return()
		}
		r.wantKeys("b c d")
	})
}

func TestKeyedNothingIsDestroyedInVain(t *testing.T) {
	withKeyedRig(t, 2, func(c *ThingPoolConfig) {
		c.MaxActive, c.MinIdle, c.TimeBetweenEvictionRuns = 1, 1, time.Second
	}, func(t *testing.T, r *keyedRig) {
		r.fill("a b")
		r.borrow("a")
		r.wait("a")
		assert.ErrorIs(t, r.pool.Add(t.Context(), "c"), ErrThingPoolExhausted)
		require.NoError(t, r.pool.Prepare(t.Context(), "c"))
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		assert.ErrorIs(t, r.pool.Do(ended, "d", nil), context.Canceled)
		pass(3 * time.Second)
		r.wantCalls("")
		r.wantKeys("a b c")
	})
}

func TestKeyedBorrowerKeepsTheSlotThatItEmpties(t *testing.T) {
	for _, background := range []int{0, 1} {
		withKeyedRig(t, 1, func(c *ThingPoolConfig) { c.BackgroundDestroys = background }, func(_ *testing.T, r *keyedRig) {
			r.fill("a")
			resume := r.stall("destroy")
			b, a := r.wait("b"), r.wait("a")
			r.wantCalls("destroy 1")
			resume(errScripted)
			b.wantObject(2)
			a.wantBlocked()
			r.wantReports(errScripted)
			r.wantTold("a")
		})
	}
}

func TestKeyedFailureToMakeRoomOrToFillItLosesNoSlot(t *testing.T) {
	for name, fault := range map[string]cue{
		"destroy panics": {hook: "destroy", act: panics}, "destroy exits": {hook: "destroy", act: exits},
		"make fails": {hook: "make", act: fails}, "make panics": {hook: "make", act: panics},
	} {
		for background := range 4 {
			t.Run(name, func(t *testing.T) {
				withKeyedRig(t, 1, func(c *ThingPoolConfig) {
					c.BackgroundMakes, c.BackgroundDestroys = background/2, background%2
				}, func(_ *testing.T, r *keyedRig) {
					r.fill("a")
					r.once(fault.hook, fault.act)
					r.ask("b").lease.Return()
					r.borrow("c")
					r.wantKeys("c")
					r.try("d").wantError(ErrThingPoolExhausted)
				})
			})
		}
	}
}

// A destroy in the background is waited for as any slot is.
func TestKeyedWaitForRoomEndsAsAnyWaitDoes(t *testing.T) {
	for name, tc := range map[string]struct {
		end      func(*keyedRig, *pending)
		err      error
		timeouts uint64
	}{
		"MaxWait": {func(*keyedRig, *pending) { pass(time.Second) }, ErrThingPoolTimeout, 1},
		"context": {func(_ *keyedRig, c *pending) { c.cancel() }, context.Canceled, 1},
		"Close":   {func(r *keyedRig, _ *pending) { _ = r.pool.Close() }, ErrThingPoolClosed, 0},
	} {
		for makes, how := range []string{"", "/background makes"} {
			t.Run(name+how, func(t *testing.T) {
				withKeyedRig(t, 1, func(c *ThingPoolConfig) {
					c.MaxWait, c.BackgroundDestroys, c.BackgroundMakes = time.Second, 1, makes
				}, func(t *testing.T, r *keyedRig) {
					r.fill("a")
					resume := r.stall("destroy")
					b := r.wait("b")
					r.wantCounts(0, 0, 1)
					tc.end(r, b)
					b.wantError(tc.err)
					if name == "MaxWait" {
						assert.ErrorContains(t, b.err, "MaxTotal 1")
					}
					r.wantCounts(0, 0, 0)
					s := r.pool.Stats()
					assert.Equal(t, []uint64{1, tc.timeouts}, []uint64{s.Waits, s.Timeouts}, "Waits, Timeouts")
					assert.Error(t, r.try("c").err, "the object still fills its slot")
					resume(nil)
					r.wantReports()
				})
			})
		}
	}
}

func TestKeyedWaitersAreServedInOrderAcrossKeys(t *testing.T) {
	for background := range 4 {
		withKeyedRig(t, 1, func(c *ThingPoolConfig) {
			c.BackgroundMakes, c.BackgroundDestroys = background/2, background%2
		}, func(_ *testing.T, r *keyedRig) {
			lease := r.borrow("a")
			var waiters []*pending
			for _, key := range []string{"b", "a", "a", "c", "b"} {
				waiters = append(waiters, r.wait(key))
			}
			for i, id := range []int{2, 3, 3, 4, 5} {
				r.wantCounts(1, 0, len(waiters)-i)
				lease.Return()
				lease = waiters[i].wantObject(id)
			}
		})
	}
}

func TestKeyedWaiterAtItsOwnCapHoldsUpNoOtherKey(t *testing.T) {
	withKeyedRig(t, 2, sized(1), func(_ *testing.T, r *keyedRig) {
		held := r.borrow("a")
		a := r.wait("a")
		r.borrow("b").Return()
		b := r.ask("b").wantObject(2)
		c := r.wait("c")
		b.Return()
		c.wantObject(3)
		d := r.wait("d")
		held.Return()
		a.wantObject(1)
		d.wantBlocked()
	})
}

// The waiter's goroutine has not yet run when the object comes back.
func TestKeyedWaiterThatHasGivenUpKeepsNoObjectFromAnotherKey(t *testing.T) {
	for _, tested := range []bool{false, true} {
		withKeyedRig(t, 1, func(c *ThingPoolConfig) { c.TestWhileIdle = true }, func(t *testing.T, r *keyedRig) {
			r.fill("a")
			var comeBack func(cancel func())
			if tested {
				resume := make(chan func())
				r.once("validate", does(func() { (<-resume)() }))
				r.spawn(func() { assert.NoError(t, r.pool.Evict()) })
				comeBack = func(cancel func()) { resume <- cancel }
			} else {
				lease := r.borrow("a")
				comeBack = func(cancel func()) { cancel(); lease.Return() }
			}
			gone, b, a := r.wait("a"), r.wait("b"), r.wait("a")
			comeBack(gone.cancel)
			gone.wantError(context.Canceled)
			b.wantObject(2)
			a.wantBlocked()
		})
	}
}

func TestKeyedEveryFreedSlotReachesAnotherKey(t *testing.T) {
	for name, free := range map[string]func(*keyedRig, ThingPoolLease){
		"Return":     func(_ *keyedRig, l ThingPoolLease) { l.Return() },
		"Invalidate": func(_ *keyedRig, l ThingPoolLease) { _ = l.Invalidate() },
		"Detach":     func(r *keyedRig, l ThingPoolLease) { r.detach(l) },
		"Remove":     func(r *keyedRig, l ThingPoolLease) { r.pool.Remove("a"); l.Return() },
		"MaxTotal":   func(r *keyedRig, _ ThingPoolLease) { r.setMaxTotal(2) },
	} {
		t.Run(name, func(t *testing.T) {
			withKeyedRig(t, 1, defaults, func(_ *testing.T, r *keyedRig) {
				lease := r.borrow("a")
				b, c := r.wait("b"), r.wait("c")
				free(r, lease)
				b.wantObject(2)
				c.wantBlocked()
			})
		})
	}
}

func TestKeyedSlotsFreedByClearReachOtherKeys(t *testing.T) {
	withKeyedRig(t, 2, defaults, func(_ *testing.T, r *keyedRig) {
		r.fill("a a")
		resume := r.stall("destroy")
		r.spawn(r.pool.Clear)
		b, c := r.wait("b"), r.wait("c")
		resume(nil)
		b.wantError(nil)
		c.wantError(nil)
	})
}

func TestKeyedRaisedMaxActiveMakesRoomForWaiters(t *testing.T) {
	withKeyedRig(t, 2, sized(1), func(_ *testing.T, r *keyedRig) {
		r.fill("a b")
		r.borrow("a")
		a := r.wait("a")
		r.set(sized(2))
		a.wantObject(3)
		r.wantCalls("destroy 2, make 3")
	})
}

func TestKeyedBorrowerOfABadObjectKeepsItsTurn(t *testing.T) {
	for _, background := range []int{0, 1} {
		withKeyedRig(t, 1, func(c *ThingPoolConfig) {
			c.TestOnBorrow, c.BackgroundDestroys = true, background
		}, func(_ *testing.T, r *keyedRig) {
			r.fill("a")
			resume := r.stall("validate")
			a, b := r.wait("a"), r.wait("b")
			resume(errScripted)
			a.wantObject(2)
			b.wantBlocked()
		})
	}
}

func TestKeyedLoweredMaxTotalMakesASurplus(t *testing.T) {
	withKeyedRig(t, 5, defaults, func(t *testing.T, r *keyedRig) {
		leases := []ThingPoolLease{r.borrow("a"), r.borrow("b"), r.borrow("b")}
		r.fill("c d")
		r.setMaxTotal(4)
		r.wantCalls("destroy 4")
		r.setMaxTotal(1)
		r.wantCalls("destroy 5")
		r.try("c").wantError(ErrThingPoolExhausted)
		returnAll(leases)
		r.wantCalls("destroy 1, destroy 2")
		assert.EqualValues(t, 4, r.pool.Stats().DestroyedSurplus)

		r.get("a").Return() // the surplus has ended
		r.wantCounts(0, 2, 0)
	})
}

func TestKeyedGrowthDuringASurplusLosesNoObject(t *testing.T) {
	withKeyedRig(t, 2, func(c *ThingPoolConfig) {
		c.MaxIdle, c.WhenExhausted, c.BackgroundDestroys = 1, ThingPoolGrow, 1
	}, func(t *testing.T, r *keyedRig) {
		r.fill("a b")
		resume := r.stall("destroy")
		r.setMaxTotal(1)
		r.fill("b")
		assert.Equal(t, 1, r.pool.KeyStats("b").Idle, "Idle, against MaxIdle")
		resume(nil)
	})
}

func TestOverdueBorrowBlamesMaxTotalOnlyIfEverySlotIsTaken(t *testing.T) {
	for maxTotal, want := range map[int]string{1: "exhausted under MaxTotal 1: MaxWait passed", 2: "exhausted: MaxWait passed"} {
		withKeyedRig(t, maxTotal, func(c *ThingPoolConfig) {
			c.BackgroundMakes, c.MaxWait, c.TestOnBorrow = 1, time.Second, true
		}, func(t *testing.T, r *keyedRig) {
			r.fill("a")
			r.once("validate", refusedAfter(r.rig, 2*time.Second, "dead"))
			r.always("make", r.takes(time.Minute))
			overdue := r.ask("a")
			if maxTotal > 1 {
				r.ask("a") // its make is the only one allowed, so the slot that the other frees stays free
			}
			pass(2 * time.Second)
			overdue.wantError(ErrThingPoolTimeout)
			assert.ErrorContains(t, overdue.err, want)
		})
	}
}
