package pool

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// TestOnCreate, TestAfterIdle, MaxLifetime and its jitter.

func TestNewObjectThatFailsTestOnCreateIsNeitherLentNorKept(t *testing.T) {
	for _, background := range []int{0, 1} {
		withRig(t, func(c *ThingPoolConfig) { c.TestOnCreate, c.BackgroundMakes, c.MinIdle = true, background, 1 }, func(t *testing.T, r *rig) {
			r.always("validate", fails)
			assert.ErrorIs(t, r.borrowError(), ErrThingPoolInvalid)
			assert.NoError(t, r.Add(t.Context()))
			assert.ErrorIs(t, r.Prepare(t.Context()), errScripted)
			r.wantCalls("make 1, activate 1, validate 1, destroy 1, make 2, validate 2, destroy 2, make 3, validate 3, destroy 3")
		})
	}
}

func TestTestAfterIdleValidatesOnlyWhatHasRestedThatLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, func(c *ThingPoolConfig) { c.TestAfterIdle = time.Minute }, "activate", "passivate")
		pass(time.Hour)
		lease := r.borrow()
		pass(time.Hour)
		lease.Return()
		pass(time.Minute - 1)
		r.borrow().Return()
		r.wantCalls("make 1")

		pass(time.Minute)
		r.borrow().Return()
		r.wantCalls("validate 1")

		pass(time.Minute)
		r.once("validate", fails)
		r.borrow()
		r.wantCalls("validate 1, destroy 1, make 2")
	})
}

func TestTestAfterIdleAndTestOnBorrowValidateOnce(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.TestAfterIdle, c.TestOnBorrow = time.Minute, true }, func(_ *testing.T, r *rig) {
		r.fill(1)
		pass(time.Hour)
		r.borrow()
		r.wantCalls("activate 1, validate 1")
	})
}

func livingAnHour(c *ThingPoolConfig) { c.MaxLifetime = time.Hour }

func TestExpiredIdleObjectIsNotLent(t *testing.T) {
	inBothOrders(t, livingAnHour, func(t *testing.T, r *rig) {
		pass(year)
		r.fill(2)
		pass(time.Hour)
		returnAll(r.borrowMany(2)) // at the limit, but not past it; a loan renews nothing
		r.calls()
		pass(1)
		r.wantCounts(0, 2, 0)
		r.borrow()
		assert.ElementsMatch(t, []string{"destroy 1", "destroy 2", "make 3", "activate 3"}, r.calls())
		assert.EqualValues(t, 2, r.Stats().DestroyedExpired)
		r.wantReports()
	})
}

func TestMaxLifetimeCutsNoLoanShortAndEndsTheObjectOnReturn(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) {
		c.MaxActive, c.MaxLifetime, c.TimeBetweenEvictionRuns = 1, time.Hour, time.Hour
	}, func(t *testing.T, r *rig) {
		lease := r.borrow()
		waiter := r.ask()
		pass(3 * time.Hour)
		r.wantCalls("make 1, activate 1")
		assert.False(t, lease.Ended())
		lease.Return()
		r.wantCalls("passivate 1, destroy 1, make 2, activate 2")

		pass(3 * time.Hour)
		waiter.wantObject(2).Return()
		r.wantCounts(0, 0, 0)
	})
}

func TestRunChecksMaxLifetimeFirst(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxLifetime, c.MinIdle, c.TestWhileIdle = time.Hour, 8, true }, func(t *testing.T, r *rig) {
		r.fill(1)
		pass(2 * time.Hour) // past the hard limit too
		r.evict()
		r.wantCalls("destroy 1")
		assert.EqualValues(t, 1, r.Stats().DestroyedExpired)
	})
}

func TestBorrowThatMadeAnObjectLendsItWhateverItsAge(t *testing.T) {
	for _, background := range []int{0, 1} {
		withRig(t, func(c *ThingPoolConfig) { c.MaxLifetime, c.BackgroundMakes = 1, background }, func(t *testing.T, r *rig) {
			r.once("make", r.takes(time.Second))
			r.once("activate", r.takes(time.Second))
			assert.Equal(t, 1, r.borrow().Value().ID)
		})
	}
}

func TestLifetimeOfAnOlderObjectCountsFromWhenAgesBegan(t *testing.T) {
	withRig(t, defaults, func(t *testing.T, r *rig) {
		r.fill(1)
		pass(year)
		r.set(livingAnHour)
		pass(time.Hour)
		r.borrow().Return()
		assert.Empty(t, r.callsOf("destroy"))
		pass(1)
		assert.Equal(t, 2, r.borrow().Value().ID)
	})
}

// With 100 objects, the chance that a quarter of the range has no expiry is below 1 in 10¹¹.
func TestJitterSpreadsExpiryAndIsDrawnOncePerObject(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) {
		c.MaxActive, c.MaxIdle, c.NumTestsPerEvictionRun, c.MinEvictableIdleTime = -1, -1, -1, 0
		c.MaxLifetime, c.MaxLifetimeJitter = time.Hour, 20*time.Minute
	}, func(t *testing.T, r *rig) {
		r.fill(100)
		pass(40 * time.Minute)
		r.evict()
		r.wantCounts(0, 100, 0)
		for range 4 {
			pass(5*time.Minute + 1)
			r.evict()
			assert.NotEmpty(t, r.calls())
			r.evict()
			returnAll(r.borrowMany(r.NumIdle()))
			assert.Empty(t, r.callsOf("destroy"), "a second look at the same instant")
		}
		r.wantCounts(0, 0, 0)
	})
}

func TestJitterWithoutMaxLifetimeDoesNothing(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxLifetimeJitter = time.Minute }, func(t *testing.T, r *rig) {
		r.fill(1)
		pass(year)
		assert.Equal(t, 1, r.borrow().Value().ID)
	})
}
