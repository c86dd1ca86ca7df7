package api

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// MaxIdleTime.

func idleForAMinute(c *thing.ThingPoolConfig) { c.MaxIdleTime = time.Minute }

func TestObjectIdleForLongerThanMaxIdleTimeIsNotLent(t *testing.T) {
	for name, borrow := range map[string]func(*rig.Rig) thing.ThingPoolLease{
		"Borrow": (*rig.Rig).MustBorrow,
		"Get":    (*rig.Rig).TrackedGet,
		"TryBorrow": func(r *rig.Rig) thing.ThingPoolLease {
			lease, _ := r.Track(r.TryBorrow(r.T.Context()))
			return lease
		},
	} {
		t.Run(name, func(t *testing.T) {
			rig.InBothOrders(t, idleForAMinute, func(t *testing.T, r *rig.Rig) {
				r.Fill(1)
				rig.Pass(time.Minute)
				borrow(r).Return()
				r.WantCalls("activate 1, passivate 1")
				rig.Pass(time.Minute + 1)
				r.WantCounts(0, 1, 0)
				borrow(r)
				r.WantCalls("destroy 1, make 2, activate 2")
				assert.EqualValues(t, 1, r.Stats().DestroyedEvicted)
				r.WantReports()
			})
		})
	}
}

func TestMaxIdleTimeCountsFromTheLastReturnWithNoHookToRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := rig.New(t, idleForAMinute, "activate", "passivate")
		for range 5 {
			lease := r.MustBorrow()
			rig.Pass(time.Hour)
			lease.Return()
			rig.Pass(time.Minute)
		}
		r.WantCalls("make 1")
		rig.Pass(1)
		r.MustBorrow()
		r.WantCalls("destroy 1, make 2")
	})
}

func TestBorrowPassesOverStaleObjectsToOneThatIsNot(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxIdleTime, c.LIFO = time.Minute, false }, func(_ *testing.T, r *rig.Rig) {
		r.Fill(2)
		rig.Pass(time.Minute)
		r.Fill(1)
		rig.Pass(time.Second)
		r.MustBorrow()
		r.WantCalls("destroy 1, destroy 2, activate 3")
	})
}

func TestObjectThatGoesStaleDuringABorrowIsNotLent(t *testing.T) {
	rig.Run(t, idleForAMinute, func(_ *testing.T, r *rig.Rig) {
		r.Fill(2)
		r.Once("activate", rig.Fails)
		r.Once("destroy", r.Takes(time.Hour))
		r.MustBorrow()
		r.WantCalls("activate 2, destroy 2, destroy 1, make 3, activate 3")
	})
}

func TestRunEvictsPastMaxIdleTimeWhateverMinIdleAndItsTestsSay(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) {
		c.MaxIdleTime, c.MinIdle, c.TestWhileIdle, c.MinEvictableIdleTime = time.Minute, 2, true, 0
	}, func(t *testing.T, r *rig.Rig) {
		r.Fill(2)
		rig.Pass(time.Minute)
		require.NoError(t, r.Evict())
		assert.Len(t, r.CallsOf("validate"), 2)
		rig.Pass(1)
		require.NoError(t, r.Evict())
		r.WantCalls("destroy 1, destroy 2")
		assert.EqualValues(t, 2, r.Stats().DestroyedEvicted)
	})
}

func TestWaiterIsNotLentAnObjectThatWentStaleUnderItsIdleTest(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxIdleTime, c.TestWhileIdle = 1, time.Minute, true }, func(_ *testing.T, r *rig.Rig) {
		r.Fill(1)
		r.Once("validate", r.Takes(time.Hour))
		r.Spawn(func() { _ = r.Evict() })
		waiter := r.Ask()
		rig.Pass(time.Hour)
		waiter.WantObject(2)
	})
}

func TestMaxIdleTimeFollowsReconfigure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := rig.New(t, rig.Defaults, "activate", "passivate")
		rig.ReturnAll(r.BorrowMany(3))
		rig.Pass(rig.Year)
		r.Set(idleForAMinute)
		assert.Equal(t, 3, r.MustBorrow().Value().ID, "ages begin now")
		rig.Pass(time.Minute + time.Second)
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxIdleTime = 0 })
		assert.Equal(t, 2, r.MustBorrow().Value().ID)
		r.Set(idleForAMinute)
		assert.Equal(t, 4, r.MustBorrow().Value().ID)
	})
}
