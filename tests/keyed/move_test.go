package keyed

import (
	"context"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

const dialTime = 30 * time.Millisecond

// dialSlowly has every make take dialTime, and borrows an object for each of the keys.
func dialSlowly(r *rig.Keyed, keys ...string) (leases []thing.ThingPoolLease) {
	r.Always("make", r.Takes(dialTime))

	for i, key := range keys {
		borrower := r.Ask(key)
		rig.Pass(dialTime)
		leases = append(leases, borrower.WantObject(i+1))
	}

	return leases
}

func TestReturnedObjectStaysWithItsKeyUntilAnotherHasWaitedTwentyMakes(t *testing.T) {
	rig.RunKeyed(t, 2, rig.Defaults, func(_ *testing.T, r *rig.Keyed) {
		lease := dialSlowly(r, "a", "b")[0]
		b := r.Wait("b")

		for range 19 {
			a := r.Wait("a")
			rig.Pass(dialTime)
			lease.Return()
			lease = a.WantObject(1)
		}

		r.Wait("a")
		rig.Pass(dialTime)
		lease.Return()
		rig.Pass(dialTime)
		b.WantObject(3)
	})
}

func TestReturnedObjectGoesToAnEarlierKeyThatHasTwoFewer(t *testing.T) {
	rig.RunKeyed(t, 3, rig.Defaults, func(_ *testing.T, r *rig.Keyed) {
		leases := dialSlowly(r, "a", "a", "a")
		earlier, b1, b2, later := r.Wait("a"), r.Wait("b"), r.Wait("b"), r.Wait("a")

		leases[0].Return()
		earlier.WantObject(1)

		leases[1].Return()
		rig.Pass(dialTime)
		b1.WantObject(4)

		leases[2].Return() // two against one
		later.WantObject(3)
		b2.WantBlocked()
	})
}

func TestObjectServesItsKeyForAWhileHoweverLongOthersHaveWaited(t *testing.T) {
	rig.RunKeyed(t, 1, rig.Defaults, func(_ *testing.T, r *rig.Keyed) {
		lease := dialSlowly(r, "a")[0]
		b1, a, b2 := r.Wait("b"), r.Wait("a"), r.Wait("b")

		rig.Pass(time.Hour)
		lease.Return()
		rig.Pass(dialTime)

		b1.WantObject(2).Return()
		b2.WantObject(2)
		a.WantBlocked()
	})
}

func TestKeyWithNoObjectGetsOneBeforeItsTimeIsUp(t *testing.T) {
	rig.RunKeyed(t, 1, rig.Defaults, func(_ *testing.T, r *rig.Keyed) {
		lease := dialSlowly(r, "a")[0]
		b := r.AskWithin("b", 6*dialTime)
		r.Wait("a")

		rig.Pass(3 * dialTime)
		lease.Return()
		rig.Pass(dialTime)
		b.WantObject(2)
	})
}

func TestQuietKeyPassesAFloodThatItCouldNotOutwait(t *testing.T) {
	rig.RunKeyed(t, 2, rig.Defaults, func(_ *testing.T, r *rig.Keyed) {
		leases := dialSlowly(r, "flood", "flood")
		first, second := r.Wait("flood"), r.Wait("flood")
		rig.Pass(time.Second)

		patient := r.AskWithin("patient", time.Minute)
		leases[0].Return()
		first.WantObject(1)

		quiet := r.AskWithin("quiet", 500*time.Millisecond)
		leases[1].Return()
		rig.Pass(dialTime)
		quiet.WantObject(3)
		second.WantBlocked()
		patient.WantBlocked()
	})
}

func TestKeyTakesOneSlotAtATime(t *testing.T) {
	for _, hook := range []string{"destroy", "make"} {
		for background := range 4 {
			rig.RunKeyed(t, 5, func(c *thing.ThingPoolConfig) {
				c.BackgroundMakes, c.BackgroundDestroys = background/2, background%2
			}, func(t *testing.T, r *rig.Keyed) {
				r.Fill("a b c d e")
				resume := r.Stall(hook)
				first, second := r.Wait("x"), r.Wait("x")
				assert.Equal(t, 4, r.Pool.NumIdle())

				r.Try("x").WantError(nil)
				r.TrackedGet("x")
				assert.Equal(t, 2, r.Pool.NumIdle(), "TryBorrow and Get take one at once")

				resume(nil)
				first.WantError(nil)
				second.WantError(nil)
				assert.Equal(t, 5, r.Pool.Stats().Peak)
			})
		}
	}
}

func TestOneWaiterCostsOneObjectHoweverManyComeBack(t *testing.T) {
	rig.RunKeyed(t, 64, func(c *thing.ThingPoolConfig) { c.BackgroundDestroys = 1 }, func(t *testing.T, r *rig.Keyed) {
		var leases []thing.ThingPoolLease
		for i := range 64 {
			leases = append(leases, r.MustBorrow(strconv.Itoa(i)))
		}

		r.Always("destroy", r.Takes(10*time.Millisecond))
		waiter := r.Wait("late")
		rig.ReturnAll(leases)
		rig.Pass(time.Second)

		waiter.WantObject(65)
		assert.EqualValues(t, 1, r.Pool.Stats().Destroyed)
	})
}

func TestBorrowerThatWaitsForAnotherKeysDestroyTakesItsOwnKeysReturn(t *testing.T) {
	rig.RunKeyed(t, 2, rig.Defaults, func(_ *testing.T, r *rig.Keyed) {
		held := r.MustBorrow("b")
		r.Fill("a")
		resume := r.Stall("destroy")
		b := r.Wait("b")

		held.Return()
		b.WantObject(1)

		resume(nil)
		r.Try("c").WantObject(3)
	})
}

func TestCapHoldsWhenAWaitForADestroyEndsAsALoanReturns(t *testing.T) {
	for range 50 { // either may reach the mutex first
		rig.RunKeyed(t, 2, func(c *thing.ThingPoolConfig) { c.BackgroundDestroys = 1 }, func(t *testing.T, r *rig.Keyed) {
			held := r.MustBorrow("held")
			r.Fill("idle")
			resume := r.Stall("destroy")
			leaver, c, d := r.Wait("b"), r.Wait("c"), r.Wait("d")

			leaver.Cancel()
			held.Return()
			leaver.WantError(context.Canceled)
			c.WantObject(3)
			d.WantBlocked()

			resume(nil)
			d.WantObject(4)
			assert.Equal(t, 2, r.Pool.Stats().Peak)
		})
	}
}

func TestGetAndGrowOnManyKeysStayWithinMaxTotal(t *testing.T) {
	for name, destroy := range map[string]func(context.Context, *thing.Thing) error{
		"no destroy":   nil,
		"slow destroy": func(ctx context.Context, _ *thing.Thing) error { time.Sleep(time.Second); return ctx.Err() },
	} {
		for background := range 4 {
			t.Run(name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					p := thing.MustNewKeyedThingPool(thing.KeyedThingPoolFactory{Destroy: destroy}, func(c *thing.KeyedThingPoolConfig) {
						c.MaxTotal, c.PerKey.WhenExhausted = 4, thing.ThingPoolGrow
						c.PerKey.BackgroundMakes, c.PerKey.BackgroundDestroys = background/2, background%2
					})

					for i := range 200 {
						p.Get("get " + strconv.Itoa(i)).Return()
						require.NoError(t, p.Do(t.Context(), strconv.Itoa(i), func(*thing.Thing) error { return nil }))
					}

					assert.Equal(t, 4, p.Stats().Peak)
					assert.Len(t, p.Keys(), 4)
					assert.NoError(t, p.Shutdown(t.Context()))
				})
			})
		}
	}
}

func TestGetOutwaitsMaxWaitForAnotherKeysDestroy(t *testing.T) {
	rig.RunKeyed(t, 1, func(c *thing.ThingPoolConfig) { c.MaxWait = time.Second }, func(t *testing.T, r *rig.Keyed) {
		r.Fill("a")
		r.Once("destroy", r.Takes(time.Minute))

		assert.NotPanics(t, func() { r.TrackedGet("b") })
	})
}

func TestWaiterIsShedForOneOfAnotherKey(t *testing.T) {
	rig.RunKeyed(t, 1, rig.Defaults, func(_ *testing.T, r *rig.Keyed) {
		lease := dialSlowly(r, "a")[0]
		doomed, behind := r.AskWithin("b", time.Second), r.Wait("c")

		rig.Pass(time.Second - dialTime/2)
		lease.Return()
		doomed.WantError(thing.ErrThingPoolTimeout)

		rig.Pass(dialTime)
		behind.WantObject(2)
	})
}

func TestErrorUnderMaxTotalCountsAllKeys(t *testing.T) {
	rig.RunKeyed(t, 4, func(c *thing.ThingPoolConfig) { c.MaxWait = time.Second }, func(t *testing.T, r *rig.Keyed) {
		for _, key := range []string{"a", "a", "b"} {
			r.MustBorrow(key)
		}
		r.Stall("make")
		r.Wait("c")

		waiter := r.Wait("d")
		rig.Pass(time.Second)
		assert.EqualError(t, waiter.Err,
			"ThingPool: exhausted under MaxTotal 4: MaxWait passed (waited 1s; 3 active, 1 waiting, 1 making, over all keys)")
	})
}

func TestBorrowThatOverlapsRemoveMayGetAnOldObjectWhichThenGoes(t *testing.T) {
	rig.RunKeyed(t, -1, func(c *thing.ThingPoolConfig) { c.TestOnBorrow = true }, func(t *testing.T, r *rig.Keyed) {
		r.Fill("a")
		resume := r.Stall("validate")
		overlapping := r.Wait("a")

		r.Pool.Remove("a")
		r.Ask("a").WantObject(2)

		resume(nil)
		overlapping.WantObject(1).Return()
		assert.True(t, r.Gone(1))
	})
}

func TestHotKeyKeepsItsIdleObjectFromAnotherForAsLongAsBothLend(t *testing.T) {
	rig.RunKeyed(t, 2, rig.Defaults, func(_ *testing.T, r *rig.Keyed) {
		leases := dialSlowly(r, "a", "b")
		leases[0].Return()
		held := leases[1]
		held.Return()
		held = r.MustBorrow("b")

		for range 100 {
			r.MustBorrow("a").Return()
			next := r.Wait("b")
			rig.Pass(dialTime / 2)
			held.Return()
			held = next.WantObject(2)
		}

		// Its own object no longer comes back.
		last := r.Wait("b")
		for range 30 {
			r.Try("a").Lease.Return()
			rig.Pass(dialTime / 2)
		}
		last.WantError(nil)
	})
}

func TestWaiterIsNotShedForAKeyThatCouldNotHaveItsObject(t *testing.T) {
	rig.RunKeyed(t, 2, rig.Defaults, func(_ *testing.T, r *rig.Keyed) {
		held := r.MustBorrow("a")
		r.Stall("make")
		r.Wait("slow")
		r.Wait("slow")

		first, second := r.AskWithin("a", time.Second), r.AskWithin("a", time.Second)
		rig.Pass(100 * time.Millisecond)
		held.Return()
		rig.Pass(700 * time.Millisecond)
		first.WantObject(1).Return()
		second.WantObject(1)
	})
}

func TestBorrowerThatIsOutOfTimeDestroysNothingOfAnotherKey(t *testing.T) {
	rig.RunKeyed(t, 2, func(c *thing.ThingPoolConfig) {
		c.MaxWait, c.TestOnBorrow, c.BackgroundDestroys = time.Second, true, 1
	}, func(t *testing.T, r *rig.Keyed) {
		r.Fill("a b")
		r.Once("validate", rig.RefusedAfter(r.Rig, 2*time.Second, "dead"))
		r.Stall("destroy")

		late := r.Wait("a")
		rig.Pass(2 * time.Second)
		late.WantError(thing.ErrThingPoolTimeout)
		assert.Equal(t, 1, r.Pool.KeyStats("b").Idle)
	})
}

func TestRaisedLimitsDestroyNothingForWaitersThatFindFreeSlots(t *testing.T) {
	for _, order := range [][]string{{"a", "b"}, {"b", "a"}} { // in which the keys are settled
		rig.RunKeyed(t, 6, rig.Sized(2), func(t *testing.T, r *rig.Keyed) {
			for _, key := range order {
				r.MustBorrow(key)
			}
			r.MustBorrow("b")
			r.Fill("c c")
			r.Stall("make")
			r.Wait("a")
			a, b := r.Wait("a"), r.Wait("b")

			require.NoError(t, r.Pool.Reconfigure(func(c *thing.KeyedThingPoolConfig) { c.MaxTotal, c.PerKey.MaxActive = -1, 4 }))
			a.WantError(nil)
			b.WantError(nil)
			assert.Zero(t, r.Pool.Stats().Destroyed)
		})
	}
}
