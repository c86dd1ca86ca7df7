package api

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// Eviction runs, and the maintenance that makes them.

// aging keeps ages, with no run but the test's own, and has each run examine everything.
func aging(edit func(*thing.ThingPoolConfig)) func(*thing.ThingPoolConfig) {
	return func(c *thing.ThingPoolConfig) {
		c.TimeBetweenEvictionRuns, c.NumTestsPerEvictionRun = 100*rig.Year, -1
		edit(c)
	}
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
		rig.Run(t, func(c *thing.ThingPoolConfig) { c.NumTestsPerEvictionRun, c.TestWhileIdle = n, true }, func(t *testing.T, r *rig.Rig) {
			r.MustEvict() // an empty pool
			r.Fill(7)
			r.MustEvict()
			assert.Len(t, r.CallsOf("validate"), examined, "NumTestsPerEvictionRun %d", n)
		})
	}
}

func TestRunsGoFromOlderToNewerAndWrapRound(t *testing.T) {
	rig.InBothOrders(t, func(c *thing.ThingPoolConfig) { c.TestWhileIdle = true }, func(t *testing.T, r *rig.Rig) {
		r.Fill(5)
		for _, ids := range [][]int{{1, 2, 3}, {4, 5, 1}, {2, 3, 4}} {
			r.MustEvict()
			assert.Equal(t, numbered("validate", ids...), r.CallsOf("validate"))
		}
	})
}

func TestRunsReachEveryObjectOfALargePoolInOrder(t *testing.T) {
	rig.InBothOrders(t, func(c *thing.ThingPoolConfig) {
		c.MaxActive, c.MaxIdle, c.NumTestsPerEvictionRun, c.TestWhileIdle = 150, 150, 7, true
	}, func(t *testing.T, r *rig.Rig) {
		rig.ReturnAll(r.BorrowMany(150))
		var want []int
		for i := range 7 * 30 {
			want = append(want, i%150+1)
		}
		for range 30 {
			r.MustEvict()
		}
		assert.Equal(t, numbered("validate", want...), r.CallsOf("validate"))
	})
}

func TestRunsReachEveryObjectThatStaysIdleAfterANewArrival(t *testing.T) {
	rig.InBothOrders(t, func(c *thing.ThingPoolConfig) {
		c.MaxActive, c.MaxIdle, c.NumTestsPerEvictionRun, c.TestWhileIdle = -1, -1, 2, true
	}, func(t *testing.T, r *rig.Rig) {
		r.Fill(6)
		var validated []string
		for range 8 {
			r.MustEvict()
			validated = append(validated, r.CallsOf("validate")...)
			r.Fill(1)
		}
		assert.Subset(t, validated, numbered("validate", 1, 2, 3, 4, 5, 6))
	})
}

// Each run would destroy as many as the top-up adds, and so never come to the newest.
func TestRunsComeBackToTheOldestThoughTheNewestAreAlwaysLent(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) {
		c.MinIdle, c.TimeBetweenEvictionRuns, c.MinEvictableIdleTime = 8, time.Minute, 20*time.Second
	}, func(t *testing.T, r *rig.Rig) {
		rig.Pass(50 * time.Second)
		r.Fill(8) // the first run passes three of these while they are young
		rig.Pass(40 * time.Second)

		for range 3 {
			rig.ReturnAll(r.BorrowMany(6))
			rig.Pass(time.Minute)
		}

		assert.True(t, r.Gone(1) && r.Gone(2))
	})
}

func TestRunStartsFromTheOldestAfterRetire(t *testing.T) {
	rig.InBothOrders(t, func(c *thing.ThingPoolConfig) { c.TestWhileIdle = true }, func(t *testing.T, r *rig.Rig) {
		r.Fill(8)
		r.MustEvict()
		r.Retire()
		r.Fill(8)
		r.Calls()

		r.MustEvict()
		assert.Equal(t, numbered("validate", 9, 10, 11), r.CallsOf("validate"))
	})
}

func TestHardLimitIgnoresMinIdle(t *testing.T) {
	rig.Run(t, aging(func(c *thing.ThingPoolConfig) { c.MinIdle, c.TestWhileIdle = 8, false }), func(t *testing.T, r *rig.Rig) {
		r.Fill(2)
		rig.Pass(time.Minute)
		r.Fill(1)
		rig.Pass(29 * time.Minute)
		r.MustEvict()
		r.WantCalls("") // at the limit, but not past it
		rig.Pass(1)
		r.MustEvict()
		r.WantCalls("destroy 1, destroy 2")
		assert.EqualValues(t, 2, r.Stats().DestroyedEvicted)
	})
}

func TestSoftLimitLeavesMinIdleUntilTheHardLimit(t *testing.T) {
	rig.InBothOrders(t, aging(func(c *thing.ThingPoolConfig) { c.MinIdle, c.SoftMinEvictableIdleTime = 2, time.Minute }), func(_ *testing.T, r *rig.Rig) {
		r.Fill(5)
		rig.Pass(time.Minute)
		r.MustEvict()
		r.WantCalls("")
		rig.Pass(1)
		r.MustEvict()
		r.WantCalls("destroy 1, destroy 2, destroy 3")
		rig.Pass(time.Hour)
		r.MustEvict()
		r.WantCalls("destroy 4, destroy 5")
	})
}

func TestAgeLimitsAreOffAtZeroOrBelow(t *testing.T) {
	for _, limit := range []time.Duration{0, -1} {
		rig.Run(t, aging(func(c *thing.ThingPoolConfig) { c.MinEvictableIdleTime, c.SoftMinEvictableIdleTime = limit, limit }), func(_ *testing.T, r *rig.Rig) {
			r.Fill(1)
			rig.Pass(rig.Year)
			r.MustEvict()
			r.WantCounts(0, 1, 0)
		})
	}
}

func TestAgeCountsFromTheLastReturnAndOnlyARunActsOnIt(t *testing.T) {
	rig.Run(t, aging(rig.Defaults), func(t *testing.T, r *rig.Rig) {
		r.Fill(1)
		rig.Pass(time.Hour)
		lease := r.MustBorrow()
		assert.Equal(t, 1, lease.Value().ID)
		rig.Pass(time.Hour)
		lease.Return()
		rig.Pass(29 * time.Minute)
		r.MustEvict()
		r.WantCounts(0, 1, 0)
	})
}

func TestTestWhileIdleDropsAnObjectAtItsFirstFailure(t *testing.T) {
	rig.Run(t, aging(func(c *thing.ThingPoolConfig) { c.TestWhileIdle = true }), func(_ *testing.T, r *rig.Rig) {
		r.Fill(1)
		rig.Pass(time.Hour)
		r.Fill(4)
		for _, hook := range []string{"activate", "validate", "passivate"} {
			r.Once(hook, rig.Fails)
		}
		r.MustEvict()
		r.WantCalls("destroy 1, activate 2, destroy 2, activate 3, validate 3, destroy 3, " +
			"activate 4, validate 4, passivate 4, destroy 4, activate 5, validate 5, passivate 5")
	})
}

func TestSurvivorKeepsItsAgeAndItsPlace(t *testing.T) {
	rig.InBothOrders(t, aging(func(c *thing.ThingPoolConfig) { c.TestWhileIdle, c.NumTestsPerEvictionRun = true, 2 }), func(t *testing.T, r *rig.Rig) {
		r.Fill(4)
		rig.Pass(20 * time.Minute)
		r.MustEvict()
		r.MustEvict()
		rig.Pass(20 * time.Minute)
		r.Fill(1)
		r.Set(func(c *thing.ThingPoolConfig) { c.NumTestsPerEvictionRun = -1 })
		r.MustEvict()
		assert.ElementsMatch(t, numbered("destroy", 1, 2, 3, 4), r.CallsOf("destroy"))

		r.Fill(3)
		r.Set(func(c *thing.ThingPoolConfig) { c.NumTestsPerEvictionRun = 2 })
		r.MustEvict()
		want := []int{5, 6, 7, 8}
		if r.Config().LIFO {
			slices.Reverse(want)
		}
		assert.Equal(t, want, rig.IDsOf(r.BorrowMany(4)))
	})
}

func TestAgesBeginWhenTheyAreFirstNeeded(t *testing.T) {
	for name, begin := range map[string]func(*rig.Rig){
		"Evict":         (*rig.Rig).MustEvict,
		"maintenance":   func(r *rig.Rig) { r.Set(aging(rig.Defaults)) },
		"TestAfterIdle": func(r *rig.Rig) { r.Set(func(c *thing.ThingPoolConfig) { c.TestAfterIdle = rig.Year }) },
		"MaxLifetime":   func(r *rig.Rig) { r.Set(func(c *thing.ThingPoolConfig) { c.MaxLifetime = rig.Year }) },
		"maintenance that is turned off again": func(r *rig.Rig) {
			r.Set(aging(rig.Defaults))
			r.Set(func(c *thing.ThingPoolConfig) { c.TimeBetweenEvictionRuns = 0 })
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := rig.New(t, rig.Defaults, "activate", "passivate")
				leases := r.BorrowMany(2)
				leases[0].Return()
				rig.Pass(time.Hour)
				begin(r)
				rig.Pass(time.Minute)
				leases[1].Return()
				r.Calls()
				rig.Pass(29 * time.Minute)
				r.MustEvict()
				r.WantCalls("")
				rig.Pass(time.Second)
				r.MustEvict()
				r.WantCalls("destroy 1")
			})
		})
	}
}

// examining starts a run, and stalls it in the validate of the oldest object.
func examining(r *rig.Rig) (run *rig.Pending, resume func(error)) {
	r.Set(func(c *thing.ThingPoolConfig) { c.TestWhileIdle = true })
	resume = r.Stall("validate")
	run = r.Start(func(context.Context) error { return r.Evict() })
	r.Calls()
	return run, resume
}

func TestObjectUnderExaminationIsNotPutBackWhereItIsNoLongerWanted(t *testing.T) {
	for name, meanwhile := range map[string]func(*rig.Rig){
		"Close":             func(r *rig.Rig) { _ = r.Close() },
		"Retire":            func(r *rig.Rig) { r.Retire() },
		"MaxIdle lowered":   func(r *rig.Rig) { r.Set(func(c *thing.ThingPoolConfig) { c.MaxIdle = 0 }) },
		"MaxActive lowered": func(r *rig.Rig) { r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 0 }) },
		"MaxIdle reached":   func(r *rig.Rig) { r.Fill(1) },
	} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxIdle = 1 }, func(_ *testing.T, r *rig.Rig) {
				r.Fill(1)
				run, resume := examining(r)
				meanwhile(r)
				resume(nil)
				run.WantError(nil)
				r.WantCalls("passivate 1, destroy 1")
			})
		})
	}
}

func TestRunEndsQuietlyWhenBorrowersEmptyThePool(t *testing.T) {
	rig.InBothOrders(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		r.Fill(3)
		run, resume := examining(r)
		assert.ElementsMatch(t, []int{2, 3, 4}, rig.IDsOf(r.BorrowMany(3)), "never the one under examination")
		resume(rig.ErrScripted)
		run.WantError(nil)
		r.WantCounts(3, 0, 0)
	})
}

func TestRunExaminesNoObjectTwice(t *testing.T) {
	rig.InBothOrders(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		r.Fill(3)
		run, resume := examining(r)
		r.BorrowMany(2)
		resume(nil)
		run.WantError(nil)
		assert.Empty(t, r.CallsOf("validate"))
	})
}

func TestRunFreesEachSlotBeforeItGoesOn(t *testing.T) {
	rig.Run(t, rig.Sized(2), func(t *testing.T, r *rig.Rig) {
		r.Fill(2)
		run, resume := examining(r)
		resumeSecond := r.Stall("validate")
		resume(rig.ErrScripted)
		run.WantBlocked()
		assert.NoError(t, r.TryBorrowError())
		waiter := r.Queue(1)[0]
		resumeSecond(nil)
		waiter.WantObject(2)
	})
}

func TestMaintenanceEvictsAndThenTopsUpOncePerPeriod(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MinIdle, c.TimeBetweenEvictionRuns = 1, time.Hour }, func(_ *testing.T, r *rig.Rig) {
		rig.Pass(time.Hour - 1)
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxIdle = 7 }) // does not move the run
		r.WantCalls("")
		rig.Pass(1)
		r.WantCalls("make 1, passivate 1")
		rig.Pass(time.Hour)
		r.WantCalls("destroy 1, make 2, passivate 2")
	})
}

func TestWithoutMaintenanceNothingIsEvictedOrToppedUp(t *testing.T) {
	for _, period := range []time.Duration{0, -1} {
		rig.Run(t, func(c *thing.ThingPoolConfig) {
			c.MinIdle, c.TestWhileIdle, c.TimeBetweenEvictionRuns = 3, true, period
		}, func(_ *testing.T, r *rig.Rig) {
			r.Fill(1)
			rig.Pass(rig.Year)
			r.WantCalls("")
		})
	}
}

func TestSlowMaintenanceRunsDoNotPileUp(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.TestWhileIdle, c.TimeBetweenEvictionRuns = true, time.Second }, func(t *testing.T, r *rig.Rig) {
		r.Fill(3)
		resume := r.Stall("validate")
		rig.Pass(time.Minute)
		assert.Len(t, r.CallsOf("validate"), 1)
		resume(nil)
		assert.Len(t, r.CallsOf("validate"), 2+3, "the rest of this run, and one that is overdue")
	})
}

func TestEachPoolHasItsOwnMaintenance(t *testing.T) {
	edit := func(c *thing.ThingPoolConfig) { c.MinIdle, c.TimeBetweenEvictionRuns = 1, time.Second }
	rig.Run(t, edit, func(t *testing.T, stuck *rig.Rig) {
		stuck.Stall("make")
		rig.Pass(time.Second)
		other := rig.New(t, edit)
		rig.Pass(time.Second)
		stuck.WantCounts(0, 0, 0)
		other.WantCounts(0, 1, 0)
	})
}

func TestBorrowsKeepTheirOrderAroundAnObjectUnderExamination(t *testing.T) {
	const n = 17
	for _, examined := range []int{1, 8, 9, n} {
		rig.InBothOrders(t, aging(func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxIdle, c.TestWhileIdle = n, n, true }), func(t *testing.T, r *rig.Rig) {
			r.Fill(n)
			r.Times(examined-1, "validate", rig.Succeeds)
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
			assert.Equal(t, want, rig.IDsOf(r.BorrowMany(n-1)))
			resume(nil)
			assert.Equal(t, examined, r.MustBorrow().Value().ID)
		})
	}
}

func TestRunSeesAnObjectThatIsReturnedBetweenTwoExaminations(t *testing.T) {
	rig.InBothOrders(t, aging(rig.Defaults), func(t *testing.T, r *rig.Rig) {
		r.Fill(3)
		rig.Pass(time.Hour)
		r.Once("destroy", rig.Does(func() { r.MustBorrow().Return() })) // takes the others into a front
		r.MustEvict()
		assert.Len(t, r.CallsOf("destroy"), 2)
		r.WantCounts(0, 1, 0)
	})
}
