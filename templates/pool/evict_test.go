package pool

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Eviction runs, and the maintenance that makes them.

// aging keeps ages, with no run but the test's own, and has each run examine everything.
func aging(edit func(*ThingPoolConfig)) func(*ThingPoolConfig) {
	return func(c *ThingPoolConfig) {
		c.TimeBetweenEvictionRuns, c.NumTestsPerEvictionRun = 100*year, -1
		edit(c)
	}
}

func (r *rig) evict() {
	r.t.Helper()
	require.NoError(r.t, r.Evict())
}

// numbered gives the calls of a hook on these objects.
func numbered(hook string, ids ...int) []string {
	calls := make([]string, len(ids))
	for i, id := range ids {
		calls[i] = fmt.Sprint(hook, " ", id)
	}
	return calls
}

func TestRunExaminesNumTestsPerEvictionRunObjects(t *testing.T) {
	for n, examined := range map[int]int{0: 0, 3: 3, 7: 7, 100: 7, -1: 7, -2: 4, -3: 3, -7: 1, -100: 1, math.MinInt: 1} {
		withRig(t, func(c *ThingPoolConfig) { c.NumTestsPerEvictionRun, c.TestWhileIdle = n, true }, func(t *testing.T, r *rig) {
			r.evict() // an empty pool
			r.fill(7)
			r.evict()
			assert.Len(t, r.callsOf("validate"), examined, "NumTestsPerEvictionRun %d", n)
		})
	}
}

func TestRunsGoFromOlderToNewerAndWrapRound(t *testing.T) {
	inBothOrders(t, func(c *ThingPoolConfig) { c.TestWhileIdle = true }, func(t *testing.T, r *rig) {
		r.fill(5)
		for _, ids := range [][]int{{1, 2, 3}, {4, 5, 1}, {2, 3, 4}} {
			r.evict()
			assert.Equal(t, numbered("validate", ids...), r.callsOf("validate"))
		}
	})
}

func TestRunsReachEveryObjectOfALargePoolInOrder(t *testing.T) {
	inBothOrders(t, func(c *ThingPoolConfig) {
		c.MaxActive, c.MaxIdle, c.NumTestsPerEvictionRun, c.TestWhileIdle = 150, 150, 7, true
	}, func(t *testing.T, r *rig) {
		returnAll(r.borrowMany(150))
		var want []int
		for i := range 7 * 30 {
			want = append(want, i%150+1)
		}
		for range 30 {
			r.evict()
		}
		assert.Equal(t, numbered("validate", want...), r.callsOf("validate"))
	})
}

func TestRunsReachEveryObjectThatStaysIdleAfterANewArrival(t *testing.T) {
	inBothOrders(t, func(c *ThingPoolConfig) {
		c.MaxActive, c.MaxIdle, c.NumTestsPerEvictionRun, c.TestWhileIdle = -1, -1, 2, true
	}, func(t *testing.T, r *rig) {
		r.fill(6)
		var validated []string
		for range 8 {
			r.evict()
			validated = append(validated, r.callsOf("validate")...)
			r.fill(1)
		}
		assert.Subset(t, validated, numbered("validate", 1, 2, 3, 4, 5, 6))
	})
}

func TestHardLimitIgnoresMinIdle(t *testing.T) {
	withRig(t, aging(func(c *ThingPoolConfig) { c.MinIdle, c.TestWhileIdle = 8, false }), func(t *testing.T, r *rig) {
		r.fill(2)
		pass(time.Minute)
		r.fill(1)
		pass(29 * time.Minute)
		r.evict()
		r.wantCalls("") // at the limit, but not past it
		pass(1)
		r.evict()
		r.wantCalls("destroy 1, destroy 2")
		assert.EqualValues(t, 2, r.Stats().DestroyedEvicted)
	})
}

func TestSoftLimitLeavesMinIdleUntilTheHardLimit(t *testing.T) {
	inBothOrders(t, aging(func(c *ThingPoolConfig) { c.MinIdle, c.SoftMinEvictableIdleTime = 2, time.Minute }), func(_ *testing.T, r *rig) {
		r.fill(5)
		pass(time.Minute)
		r.evict()
		r.wantCalls("")
		pass(1)
		r.evict()
		r.wantCalls("destroy 1, destroy 2, destroy 3")
		pass(time.Hour)
		r.evict()
		r.wantCalls("destroy 4, destroy 5")
	})
}

func TestAgeLimitsAreOffAtZeroOrBelow(t *testing.T) {
	for _, limit := range []time.Duration{0, -1} {
		withRig(t, aging(func(c *ThingPoolConfig) { c.MinEvictableIdleTime, c.SoftMinEvictableIdleTime = limit, limit }), func(_ *testing.T, r *rig) {
			r.fill(1)
			pass(year)
			r.evict()
			r.wantCounts(0, 1, 0)
		})
	}
}

func TestAgeCountsFromTheLastReturnAndOnlyARunActsOnIt(t *testing.T) {
	withRig(t, aging(defaults), func(t *testing.T, r *rig) {
		r.fill(1)
		pass(time.Hour)
		lease := r.borrow()
		assert.Equal(t, 1, lease.Value().ID)
		pass(time.Hour)
		lease.Return()
		pass(29 * time.Minute)
		r.evict()
		r.wantCounts(0, 1, 0)
	})
}

func TestTestWhileIdleDropsAnObjectAtItsFirstFailure(t *testing.T) {
	withRig(t, aging(func(c *ThingPoolConfig) { c.TestWhileIdle = true }), func(_ *testing.T, r *rig) {
		r.fill(1)
		pass(time.Hour)
		r.fill(4)
		for _, hook := range []string{"activate", "validate", "passivate"} {
			r.once(hook, fails)
		}
		r.evict()
		r.wantCalls("destroy 1, activate 2, destroy 2, activate 3, validate 3, destroy 3, " +
			"activate 4, validate 4, passivate 4, destroy 4, activate 5, validate 5, passivate 5")
	})
}

func TestSurvivorKeepsItsAgeAndItsPlace(t *testing.T) {
	inBothOrders(t, aging(func(c *ThingPoolConfig) { c.TestWhileIdle, c.NumTestsPerEvictionRun = true, 2 }), func(t *testing.T, r *rig) {
		r.fill(4)
		pass(20 * time.Minute)
		r.evict()
		r.evict()
		pass(20 * time.Minute)
		r.fill(1)
		r.set(func(c *ThingPoolConfig) { c.NumTestsPerEvictionRun = -1 })
		r.evict()
		assert.ElementsMatch(t, numbered("destroy", 1, 2, 3, 4), r.callsOf("destroy"))

		r.fill(3)
		r.set(func(c *ThingPoolConfig) { c.NumTestsPerEvictionRun = 2 })
		r.evict()
		want := []int{5, 6, 7, 8}
		if r.Config().LIFO {
			slices.Reverse(want)
		}
		assert.Equal(t, want, idsOf(r.borrowMany(4)))
	})
}

func TestAgesBeginWhenTheyAreFirstNeeded(t *testing.T) {
	for name, begin := range map[string]func(*rig){
		"Evict":         (*rig).evict,
		"maintenance":   func(r *rig) { r.set(aging(defaults)) },
		"TestAfterIdle": func(r *rig) { r.set(func(c *ThingPoolConfig) { c.TestAfterIdle = year }) },
		"MaxLifetime":   func(r *rig) { r.set(func(c *ThingPoolConfig) { c.MaxLifetime = year }) },
		"maintenance that is turned off again": func(r *rig) {
			r.set(aging(defaults))
			r.set(func(c *ThingPoolConfig) { c.TimeBetweenEvictionRuns = 0 })
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t, defaults, "activate", "passivate")
				leases := r.borrowMany(2)
				leases[0].Return()
				pass(time.Hour)
				begin(r)
				pass(time.Minute)
				leases[1].Return()
				r.calls()
				pass(29 * time.Minute)
				r.evict()
				r.wantCalls("")
				pass(time.Second)
				r.evict()
				r.wantCalls("destroy 1")
			})
		})
	}
}

// examining starts a run, and stalls it in the validate of the oldest object.
func examining(r *rig) (run *pending, resume func(error)) {
	r.set(func(c *ThingPoolConfig) { c.TestWhileIdle = true })
	resume = r.stall("validate")
	run = r.start(func(context.Context) error { return r.Evict() })
	r.calls()
	return run, resume
}

func TestObjectUnderExaminationIsNotPutBackWhereItIsNoLongerWanted(t *testing.T) {
	for name, meanwhile := range map[string]func(*rig){
		"Close":             func(r *rig) { _ = r.Close() },
		"Retire":            func(r *rig) { r.Retire() },
		"MaxIdle lowered":   func(r *rig) { r.set(func(c *ThingPoolConfig) { c.MaxIdle = 0 }) },
		"MaxActive lowered": func(r *rig) { r.set(func(c *ThingPoolConfig) { c.MaxActive = 0 }) },
		"MaxIdle reached":   func(r *rig) { r.fill(1) },
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(c *ThingPoolConfig) { c.MaxIdle = 1 }, func(_ *testing.T, r *rig) {
				r.fill(1)
				run, resume := examining(r)
				meanwhile(r)
				resume(nil)
				run.wantError(nil)
				r.wantCalls("passivate 1, destroy 1")
			})
		})
	}
}

func TestRunEndsQuietlyWhenBorrowersEmptyThePool(t *testing.T) {
	inBothOrders(t, defaults, func(t *testing.T, r *rig) {
		r.fill(3)
		run, resume := examining(r)
		assert.ElementsMatch(t, []int{2, 3, 4}, idsOf(r.borrowMany(3)), "never the one under examination")
		resume(errScripted)
		run.wantError(nil)
		r.wantCounts(3, 0, 0)
	})
}

func TestRunExaminesNoObjectTwice(t *testing.T) {
	inBothOrders(t, defaults, func(t *testing.T, r *rig) {
		r.fill(3)
		run, resume := examining(r)
		r.borrowMany(2)
		resume(nil)
		run.wantError(nil)
		assert.Empty(t, r.callsOf("validate"))
	})
}

func TestRunFreesEachSlotBeforeItGoesOn(t *testing.T) {
	withRig(t, sized(2), func(t *testing.T, r *rig) {
		r.fill(2)
		run, resume := examining(r)
		resumeSecond := r.stall("validate")
		resume(errScripted)
		run.wantBlocked()
		assert.NoError(t, r.tryBorrowError())
		waiter := r.queue(1)[0]
		resumeSecond(nil)
		waiter.wantObject(2)
	})
}

func TestMaintenanceEvictsAndThenTopsUpOncePerPeriod(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MinIdle, c.TimeBetweenEvictionRuns = 1, time.Hour }, func(_ *testing.T, r *rig) {
		pass(time.Hour - 1)
		r.set(func(c *ThingPoolConfig) { c.MaxIdle = 7 }) // does not move the run
		r.wantCalls("")
		pass(1)
		r.wantCalls("make 1, passivate 1")
		pass(time.Hour)
		r.wantCalls("destroy 1, make 2, passivate 2")
	})
}

func TestWithoutMaintenanceNothingIsEvictedOrToppedUp(t *testing.T) {
	for _, period := range []time.Duration{0, -1} {
		withRig(t, func(c *ThingPoolConfig) {
			c.MinIdle, c.TestWhileIdle, c.TimeBetweenEvictionRuns = 3, true, period
		}, func(_ *testing.T, r *rig) {
			r.fill(1)
			pass(year)
			r.wantCalls("")
		})
	}
}

func TestSlowMaintenanceRunsDoNotPileUp(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.TestWhileIdle, c.TimeBetweenEvictionRuns = true, time.Second }, func(t *testing.T, r *rig) {
		r.fill(3)
		resume := r.stall("validate")
		pass(time.Minute)
		assert.Len(t, r.callsOf("validate"), 1)
		resume(nil)
		assert.Len(t, r.callsOf("validate"), 2+3, "the rest of this run, and one that is overdue")
	})
}

func TestEachPoolHasItsOwnMaintenance(t *testing.T) {
	edit := func(c *ThingPoolConfig) { c.MinIdle, c.TimeBetweenEvictionRuns = 1, time.Second }
	withRig(t, edit, func(t *testing.T, stuck *rig) {
		stuck.stall("make")
		pass(time.Second)
		other := newRig(t, edit)
		pass(time.Second)
		stuck.wantCounts(0, 0, 0)
		other.wantCounts(0, 1, 0)
	})
}

func TestBorrowsKeepTheirOrderAroundAnObjectUnderExamination(t *testing.T) {
	const n = 17
	for _, examined := range []int{1, 8, 9, n} {
		inBothOrders(t, aging(func(c *ThingPoolConfig) { c.MaxActive, c.MaxIdle, c.TestWhileIdle = n, n, true }), func(t *testing.T, r *rig) {
			r.fill(n)
			r.times(examined-1, "validate", succeeds)
			_, resume := examining(r)
			var want []int
			for id := 1; id <= n; id++ {
				if id != examined {
					want = append(want, id)
				}
			}
			if r.Config().LIFO {
				slices.Reverse(want)
			}
			assert.Equal(t, want, idsOf(r.borrowMany(n-1)))
			resume(nil)
			assert.Equal(t, examined, r.borrow().Value().ID)
		})
	}
}

func TestRunSeesAnObjectThatIsReturnedBetweenTwoExaminations(t *testing.T) {
	inBothOrders(t, aging(defaults), func(t *testing.T, r *rig) {
		r.fill(3)
		pass(time.Hour)
		r.once("destroy", does(func() { r.borrow().Return() })) // takes the others into a front
		r.evict()
		assert.Len(t, r.callsOf("destroy"), 2)
		r.wantCounts(0, 1, 0)
	})
}
