package api

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// TestOnCreate, TestAfterIdle, MaxLifetime and its jitter.

func TestNewObjectThatFailsTestOnCreateIsNeitherLentNorKept(t *testing.T) {
	for _, background := range []int{0, 1} {
		rig.Run(t, func(c *thing.ThingPoolConfig) { c.TestOnCreate, c.BackgroundMakes, c.MinIdle = true, background, 1 }, func(t *testing.T, r *rig.Rig) {
			r.Always("validate", rig.Fails)
			assert.ErrorIs(t, r.BorrowError(), thing.ErrThingPoolInvalid)
			assert.NoError(t, r.Add(t.Context()))
			assert.ErrorIs(t, r.Prepare(t.Context()), rig.ErrScripted)
			r.WantCalls("make 1, activate 1, validate 1, destroy 1, make 2, validate 2, destroy 2, make 3, validate 3, destroy 3")
		})
	}
}

func TestTestAfterIdleValidatesOnlyWhatHasRestedThatLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := rig.New(t, func(c *thing.ThingPoolConfig) { c.TestAfterIdle = time.Minute }, "activate", "passivate")
		rig.Pass(time.Hour)
		lease := r.MustBorrow()
		rig.Pass(time.Hour)
		lease.Return()
		rig.Pass(time.Minute - 1)
		r.MustBorrow().Return()
		r.WantCalls("make 1")

		rig.Pass(time.Minute)
		r.MustBorrow().Return()
		r.WantCalls("validate 1")

		rig.Pass(time.Minute)
		r.Once("validate", rig.Fails)
		r.MustBorrow()
		r.WantCalls("validate 1, destroy 1, make 2")
	})
}

func TestTestAfterIdleAndTestOnBorrowValidateOnce(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.TestAfterIdle, c.TestOnBorrow = time.Minute, true }, func(_ *testing.T, r *rig.Rig) {
		r.Fill(1)
		rig.Pass(time.Hour)
		r.MustBorrow()
		r.WantCalls("activate 1, validate 1")
	})
}

func livingAnHour(c *thing.ThingPoolConfig) { c.MaxLifetime = time.Hour }

func TestExpiredIdleObjectIsNotLent(t *testing.T) {
	rig.InBothOrders(t, livingAnHour, func(t *testing.T, r *rig.Rig) {
		rig.Pass(rig.Year)
		r.Fill(2)
		rig.Pass(time.Hour)
		rig.ReturnAll(r.BorrowMany(2)) // at the limit, but not past it; a loan renews nothing
		r.Calls()
		rig.Pass(1)
		r.WantCounts(0, 2, 0)
		r.MustBorrow()
		assert.ElementsMatch(t, []string{"destroy 1", "destroy 2", "make 3", "activate 3"}, r.Calls())
		assert.EqualValues(t, 2, r.Stats().DestroyedExpired)
		r.WantReports()
	})
}

func TestMaxLifetimeCutsNoLoanShortAndEndsTheObjectOnReturn(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) {
		c.MaxActive, c.MaxLifetime, c.TimeBetweenEvictionRuns = 1, time.Hour, time.Hour
	}, func(t *testing.T, r *rig.Rig) {
		lease := r.MustBorrow()
		waiter := r.Ask()
		rig.Pass(3 * time.Hour)
		r.WantCalls("make 1, activate 1")
		assert.False(t, lease.Ended())
		lease.Return()
		r.WantCalls("passivate 1, destroy 1, make 2, activate 2")

		rig.Pass(3 * time.Hour)
		waiter.WantObject(2).Return()
		r.WantCounts(0, 0, 0)
	})
}

func TestRunChecksMaxLifetimeFirst(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxLifetime, c.MinIdle, c.TestWhileIdle = time.Hour, 8, true }, func(t *testing.T, r *rig.Rig) {
		r.Fill(1)
		rig.Pass(2 * time.Hour) // past the hard limit too
		r.MustEvict()
		r.WantCalls("destroy 1")
		assert.EqualValues(t, 1, r.Stats().DestroyedExpired)
	})
}

func TestBorrowThatMadeAnObjectLendsItWhateverItsAge(t *testing.T) {
	for _, background := range []int{0, 1} {
		rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxLifetime, c.BackgroundMakes = 1, background }, func(t *testing.T, r *rig.Rig) {
			r.Once("make", r.Takes(time.Second))
			r.Once("activate", r.Takes(time.Second))
			assert.Equal(t, 1, r.MustBorrow().Value().ID)
		})
	}
}

func TestLifetimeOfAnOlderObjectCountsFromWhenAgesBegan(t *testing.T) {
	rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		r.Fill(1)
		rig.Pass(rig.Year)
		r.Set(livingAnHour)
		rig.Pass(time.Hour)
		r.MustBorrow().Return()
		assert.Empty(t, r.CallsOf("destroy"))
		rig.Pass(1)
		assert.Equal(t, 2, r.MustBorrow().Value().ID)
	})
}

// With 100 objects, the chance that a quarter of the range has no expiry is below 1 in 10¹¹.
func TestJitterSpreadsExpiryAndIsDrawnOncePerObject(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) {
		c.MaxActive, c.MaxIdle, c.NumTestsPerEvictionRun, c.MinEvictableIdleTime = -1, -1, -1, 0
		c.MaxLifetime, c.MaxLifetimeJitter = time.Hour, 20*time.Minute
	}, func(t *testing.T, r *rig.Rig) {
		r.Fill(100)
		rig.Pass(40 * time.Minute)
		r.MustEvict()
		r.WantCounts(0, 100, 0)
		for range 4 {
			rig.Pass(5*time.Minute + 1)
			r.MustEvict()
			assert.NotEmpty(t, r.Calls())
			r.MustEvict()
			rig.ReturnAll(r.BorrowMany(r.NumIdle()))
			assert.Empty(t, r.CallsOf("destroy"), "a second look at the same instant")
		}
		r.WantCounts(0, 0, 0)
	})
}

func TestJitterWithoutMaxLifetimeDoesNothing(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxLifetimeJitter = time.Minute }, func(t *testing.T, r *rig.Rig) {
		r.Fill(1)
		rig.Pass(rig.Year)
		assert.Equal(t, 1, r.MustBorrow().Value().ID)
	})
}
