package pool

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// MaxIdleTime.

func idleForAMinute(c *ThingPoolConfig) { c.MaxIdleTime = time.Minute }

func TestObjectIdleForLongerThanMaxIdleTimeIsNotLent(t *testing.T) {
	for name, borrow := range map[string]func(*rig) ThingPoolLease{
		"Borrow": (*rig).borrow,
		"Get":    (*rig).get,
		"TryBorrow": func(r *rig) ThingPoolLease {
			lease, _ := r.track(r.TryBorrow(r.t.Context()))
			return lease
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBothOrders(t, idleForAMinute, func(t *testing.T, r *rig) {
				r.fill(1)
				pass(time.Minute)
				borrow(r).Return()
				r.wantCalls("activate 1, passivate 1")
				pass(time.Minute + 1)
				r.wantCounts(0, 1, 0)
				borrow(r)
				r.wantCalls("destroy 1, make 2, activate 2")
				assert.EqualValues(t, 1, r.Stats().DestroyedEvicted)
				r.wantReports()
			})
		})
	}
}

func TestMaxIdleTimeCountsFromTheLastReturnWithNoHookToRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, idleForAMinute, "activate", "passivate")
		for range 5 {
			lease := r.borrow()
			pass(time.Hour)
			lease.Return()
			pass(time.Minute)
		}
		r.wantCalls("make 1")
		pass(1)
		r.borrow()
		r.wantCalls("destroy 1, make 2")
	})
}

func TestBorrowPassesOverStaleObjectsToOneThatIsNot(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxIdleTime, c.LIFO = time.Minute, false }, func(_ *testing.T, r *rig) {
		r.fill(2)
		pass(time.Minute)
		r.fill(1)
		pass(time.Second)
		r.borrow()
		r.wantCalls("destroy 1, destroy 2, activate 3")
	})
}

func TestObjectThatGoesStaleDuringABorrowIsNotLent(t *testing.T) {
	withRig(t, idleForAMinute, func(_ *testing.T, r *rig) {
		r.fill(2)
		r.once("activate", fails)
		r.once("destroy", r.takes(time.Hour))
		r.borrow()
		r.wantCalls("activate 2, destroy 2, destroy 1, make 3, activate 3")
	})
}

func TestRunEvictsPastMaxIdleTimeWhateverMinIdleAndItsTestsSay(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) {
		c.MaxIdleTime, c.MinIdle, c.TestWhileIdle, c.MinEvictableIdleTime = time.Minute, 2, true, 0
	}, func(t *testing.T, r *rig) {
		r.fill(2)
		pass(time.Minute)
		require.NoError(t, r.Evict())
		assert.Len(t, r.callsOf("validate"), 2)
		pass(1)
		require.NoError(t, r.Evict())
		r.wantCalls("destroy 1, destroy 2")
		assert.EqualValues(t, 2, r.Stats().DestroyedEvicted)
	})
}

func TestWaiterIsNotLentAnObjectThatWentStaleUnderItsIdleTest(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxIdleTime, c.TestWhileIdle = 1, time.Minute, true }, func(_ *testing.T, r *rig) {
		r.fill(1)
		r.once("validate", r.takes(time.Hour))
		r.spawn(func() { _ = r.Evict() })
		waiter := r.ask()
		pass(time.Hour)
		waiter.wantObject(2)
	})
}

func TestMaxIdleTimeFollowsReconfigure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, defaults, "activate", "passivate")
		returnAll(r.borrowMany(3))
		pass(year)
		r.set(idleForAMinute)
		assert.Equal(t, 3, r.borrow().Value().ID, "ages begin now")
		pass(time.Hour)
		r.set(func(c *ThingPoolConfig) { c.MaxIdleTime = 0 })
		assert.Equal(t, 2, r.borrow().Value().ID)
		r.set(idleForAMinute)
		assert.Equal(t, 4, r.borrow().Value().ID)
	})
}
