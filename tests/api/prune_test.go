package api

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// limitsOfAnHour are the settings that destroy idle objects by themselves.
var limitsOfAnHour = map[string]func(*thing.ThingPoolConfig){
	"TrimAfter":   func(c *thing.ThingPoolConfig) { c.TrimAfter = time.Hour },
	"MaxIdleTime": func(c *thing.ThingPoolConfig) { c.MaxIdleTime = time.Hour },
	"MaxLifetime": func(c *thing.ThingPoolConfig) { c.MaxLifetime = time.Hour },
}

func TestIdleObjectGoesAfterItsLimitAndWithinTwiceThat(t *testing.T) {
	for name, edit := range limitsOfAnHour {
		t.Run(name, func(t *testing.T) {
			rig.PlainAndKeyed(t, edit, func(t *testing.T, r *rig.Rig) {
				for range 3 { // the timer must start again
					rig.ReturnAll(r.BorrowMany(3))
					rig.Pass(time.Hour - 1)
					r.WantCounts(0, 3, 0)

					rig.Pass(time.Hour + 1)
					r.WantCounts(0, 0, 0)
					rig.Pass(rig.Year)
				}

				want := []uint64{9, 0}
				if name == "MaxLifetime" {
					want = []uint64{0, 9}
				}
				s := r.Stats()
				assert.Equal(t, want, []uint64{s.DestroyedEvicted, s.DestroyedExpired}, "evicted, expired")
			})
		})
	}
}

func TestObjectThatComesBackFromALongLoanIsStillTrimmed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := rig.New(t, limitsOfAnHour["TrimAfter"], "activate", "passivate")
		lease := r.MustBorrow()
		rig.Pass(rig.Year)

		lease.Return()
		rig.Pass(time.Hour - 1)
		r.WantCounts(0, 1, 0)
		rig.Pass(time.Hour + 1)
		r.WantCounts(0, 0, 0)
	})
}

func TestTrimmingLeavesWhatIsUsedAndMinIdle(t *testing.T) {
	for minIdle, want := range map[int]int{0: 2, 3: 3} {
		rig.Run(t, func(c *thing.ThingPoolConfig) { c.TrimAfter, c.MinIdle = time.Hour, minIdle }, func(t *testing.T, r *rig.Rig) {
			r.Fill(8)
			for range 10 {
				leases := r.BorrowMany(2)
				assert.ElementsMatch(t, []int{7, 8}, rig.IDsOf(leases))
				rig.ReturnAll(leases)
				rig.Pass(59 * time.Minute)
			}
			r.WantCounts(0, want, 0)

			rig.Pass(rig.Year)
			r.WantCounts(0, minIdle, 0)
		})
	}
}

func TestPruningKeepsTheOrderOfLendingAndOfEviction(t *testing.T) {
	rig.InBothOrders(t, func(c *thing.ThingPoolConfig) {
		c.TrimAfter, c.TestWhileIdle, c.NumTestsPerEvictionRun = time.Hour, true, 2
	}, func(t *testing.T, r *rig.Rig) {
		r.Fill(5)
		r.MustEvict()
		r.Calls()

		rig.Pass(45 * time.Minute)
		r.Set(func(c *thing.ThingPoolConfig) { c.MinEvictableIdleTime = 0 })
		r.MustEvict()
		assert.Equal(t, []string{"validate 3", "validate 4"}, r.CallsOf("validate"))

		want := map[bool][]int{true: {5, 4, 3, 2, 1}, false: {1, 2, 3, 4, 5}}[r.Config().LIFO]
		assert.Equal(t, want, rig.IDsOf(r.BorrowMany(5)))
	})
}

func TestDestroyThatHangsHoldsUpNoOtherPruning(t *testing.T) {
	rig.Run(t, limitsOfAnHour["TrimAfter"], func(t *testing.T, r *rig.Rig) {
		r.Fill(5)
		r.Stall("destroy")
		r.Once("destroy", rig.Exits)
		r.Once("destroy", rig.Panics)

		rig.Pass(2 * time.Hour)
		s := r.Stats()
		assert.Equal(t, []int{4, 1}, []int{int(s.Destroyed), s.Destroying}, "Destroyed, Destroying")
		assert.Len(t, r.Reports(), 2)
	})
}

// Only a timer could keep such a pool in memory.
func TestPoolWithNothingToPruneIsCollected(t *testing.T) {
	for name, edit := range limitsOfAnHour {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := thing.MustNewThingPool(thing.ThingPoolFactory{}, edit, func(c *thing.ThingPoolConfig) { c.MinIdle = 1 })
				dropped := p.Get() //poolgen:ignore it never comes back
				require.False(t, dropped.Ended())
				require.NoError(t, p.Add(t.Context()))
				require.NoError(t, p.Add(t.Context()))

				pool := weak.Make(p)
				rig.Pass(3 * time.Hour)
				for range 3 { // a sync.Pool lasts for two collections
					runtime.GC()
				}
				assert.Nil(t, pool.Value())
			})
		})
	}
}

func TestEvictionReachesTheOldestThoughTopUpsReplaceAllThatItDestroys(t *testing.T) {
	rig.InBothOrders(t, func(c *thing.ThingPoolConfig) {
		c.MaxActive, c.MaxIdle, c.MinIdle, c.TimeBetweenEvictionRuns = 200, 200, 200, time.Minute
	}, func(t *testing.T, r *rig.Rig) {
		r.Fill(200)
		rig.Pass(4 * time.Hour)

		for id := 1; id <= 200; id++ {
			require.True(t, r.Gone(id), "object %d", id)
		}
	})
}
