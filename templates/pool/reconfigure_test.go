package pool

import (
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReconfigureAppliesToIdleObjectsAndCallsNoHook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, defaults, "activate", "passivate")
		r.fill(1)
		r.borrow().Return()
		r.set(func(c *ThingPoolConfig) { c.TestOnBorrow = true })
		r.wantCalls("")
		lease := r.borrow()
		r.wantCalls("validate 1")

		r.set(func(c *ThingPoolConfig) { c.TestOnBorrow, c.TestOnReturn = false, true })
		lease.Return()
		r.wantCalls("validate 1")
		r.borrow()
		r.wantCalls("")
	})
}

func TestNewAgeLimitAppliesToTimeAlreadySpentIdle(t *testing.T) {
	withRig(t, aging(defaults), func(_ *testing.T, r *rig) {
		r.fill(1)
		pass(2 * time.Minute)
		r.set(func(c *ThingPoolConfig) { c.MinEvictableIdleTime = time.Minute })
		r.wantCalls("")
		r.evict()
		r.wantCalls("destroy 1")
	})
}

func TestBorrowKeepsTheActionAndMaxWaitThatItStartedWith(t *testing.T) {
	withRig(t, sized(0), func(t *testing.T, r *rig) {
		waiters := map[time.Duration]*pending{}
		for _, maxWait := range []time.Duration{0, time.Hour, time.Second, time.Minute, 2 * time.Second} {
			r.set(func(c *ThingPoolConfig) { c.MaxWait = maxWait })
			waiters[maxWait] = r.ask()
		}
		for _, action := range []ThingPoolAction{ThingPoolGrow, ThingPoolFail} {
			r.set(func(c *ThingPoolConfig) { c.WhenExhausted = action })
			r.wantCounts(0, 0, 5)
		}
		r.ask().wantError(ErrThingPoolExhausted)
		pass(year)
		waiters[0].wantBlocked()
		delete(waiters, 0)
		for maxWait, w := range waiters {
			w.wantError(ErrThingPoolTimeout)
			assert.Equal(t, maxWait, w.took)
		}
	})
}

func TestSurplusEndsOnceThePoolIsBackUnderItsLimit(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.WhenExhausted = ThingPoolGrow }, func(_ *testing.T, r *rig) {
		leases := r.borrowMany(4)
		r.set(func(c *ThingPoolConfig) { c.MaxActive = 2 })
		returnAll(leases)
		r.wantCounts(0, 2, 0)

		returnAll(r.borrowMany(5))
		r.set(func(c *ThingPoolConfig) { c.MinIdle = 1 })
		r.set(func(c *ThingPoolConfig) { c.MaxActive = 3 })
		r.wantCounts(0, 5, 0) // grown, and no limit has been lowered since
	})
}

func TestFirstCapCountsAsALoweredOne(t *testing.T) {
	withRig(t, sized(-1), func(_ *testing.T, r *rig) {
		r.fill(20)
		r.set(func(c *ThingPoolConfig) { c.MaxActive = 10 })
		r.wantCounts(0, 10, 0)
		r.set(func(c *ThingPoolConfig) { c.MaxIdle = 3 })
		r.wantCounts(0, 3, 0)
	})
}

func TestConfigIsACopy(t *testing.T) {
	p := MustNewThingPool(ThingPoolFactory{})
	var kept *ThingPoolConfig
	require.NoError(t, p.Reconfigure(func(c *ThingPoolConfig) { kept, c.MaxActive = c, 5 }))
	kept.MaxActive = 6
	assert.Equal(t, 5, p.Config().MaxActive)
}

func TestOverlappingReconfiguresLoseNoEdit(t *testing.T) {
	p := MustNewThingPool(ThingPoolFactory{})
	overlap := sync.OnceFunc(func() {
		assert.NoError(t, p.Reconfigure(func(c *ThingPoolConfig) { c.MaxActive += 10 }))
	})
	require.NoError(t, p.Reconfigure(func(c *ThingPoolConfig) {
		c.MaxActive++
		overlap()
	}))
	assert.Equal(t, 8+10+1, p.Config().MaxActive)
}

func TestEditThatKeepsChangingTheConfigItselfIsRefused(t *testing.T) {
	plainAndKeyed(t, defaults, func(t *testing.T, r *rig) {
		err := r.Reconfigure(func(c *ThingPoolConfig) {
			c.MaxActive = 50
			r.set(func(c *ThingPoolConfig) { c.MaxIdle++ })
		})

		assert.ErrorContains(t, err, "the edit passed to Reconfigure calls Reconfigure itself")
		assert.Equal(t, 8, r.Config().MaxActive)
		assert.Equal(t, 8+2, r.Config().MaxIdle, "the inner calls succeeded")
		r.set(func(c *ThingPoolConfig) { c.MaxActive = 5 })
	})
}

func TestEditThatOthersKeepOvertakingIsNeverRefused(t *testing.T) {
	const overtakes = 5000
	plainAndKeyed(t, defaults, func(t *testing.T, r *rig) {
		r.set(func(c *ThingPoolConfig) { c.MaxIdle = 0 }) // so this goroutine was the last to change it

		r.set(func(c *ThingPoolConfig) {
			c.MaxActive++
			if c.MaxIdle < overtakes {
				r.spawn(func() { r.set(func(c *ThingPoolConfig) { c.MaxIdle++ }) })
			}
			r.set(defaults) // a call that changes nothing overtakes nobody
		})

		assert.Equal(t, 9, r.Config().MaxActive)
		assert.Equal(t, overtakes, r.Config().MaxIdle)
	})
}

func TestConcurrentReconfiguresAllApply(t *testing.T) {
	const callers, calls = 16, 100
	plainAndKeyed(t, sized(0), func(t *testing.T, r *rig) {
		var all sync.WaitGroup
		for range callers {
			all.Go(func() {
				for range calls {
					assert.NoError(t, r.Reconfigure(func(c *ThingPoolConfig) {
						runtime.Gosched()
						c.MaxIdle++
					}))
				}
			})
		}
		all.Wait()

		assert.Equal(t, callers*calls, r.Config().MaxIdle)
	})
}

func TestReturnIsJudgedUntilThePoolIsUnderALoweredMaxActive(t *testing.T) {
	withRig(t, sized(2), func(t *testing.T, r *rig) {
		first, second := r.borrow(), r.borrow()
		r.set(func(c *ThingPoolConfig) { c.MaxActive, c.WhenExhausted = 1, ThingPoolGrow })
		r.stall("destroy")
		r.spawn(first.Return).wantBlocked()
		second.Return() // kept, as the first is on its way out
		assert.Equal(t, 1, r.NumIdle())

		again := r.borrow()
		r.stall("make")
		r.start(r.Add).wantBlocked() // takes a slot, and seals no front
		again.Return()
		assert.Equal(t, []string{"destroy 1", "destroy 2"}, r.callsOf("destroy"))
	})
}

func TestBorrowerThatKeepsItsTurnDelaysNoTimeoutBehindIt(t *testing.T) {
	withRig(t, sized(1), func(t *testing.T, r *rig) {
		r.fill(1)
		r.once("activate", fails)
		resume := r.stall("destroy")
		patient := r.ask()
		r.set(func(c *ThingPoolConfig) { c.MaxActive, c.MaxWait = 0, time.Second })
		limited := r.ask()
		resume(nil)
		r.wantCounts(0, 0, 2)

		pass(time.Minute)
		patient.wantBlocked()
		limited.wantError(ErrThingPoolTimeout)
		assert.Equal(t, time.Second, limited.took)
	})
}
