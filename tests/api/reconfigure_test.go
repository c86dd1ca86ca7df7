package api

import (
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

func TestReconfigureAppliesToIdleObjectsAndCallsNoHook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := rig.New(t, rig.Defaults, "activate", "passivate")
		r.Fill(1)
		r.MustBorrow().Return()
		r.Set(func(c *thing.ThingPoolConfig) { c.TestOnBorrow = true })
		r.WantCalls("")
		lease := r.MustBorrow()
		r.WantCalls("validate 1")

		r.Set(func(c *thing.ThingPoolConfig) { c.TestOnBorrow, c.TestOnReturn = false, true })
		lease.Return()
		r.WantCalls("validate 1")
		r.MustBorrow()
		r.WantCalls("")
	})
}

func TestNewAgeLimitAppliesToTimeAlreadySpentIdle(t *testing.T) {
	rig.Run(t, aging(rig.Defaults), func(_ *testing.T, r *rig.Rig) {
		r.Fill(1)
		rig.Pass(2 * time.Minute)
		r.Set(func(c *thing.ThingPoolConfig) { c.MinEvictableIdleTime = time.Minute })
		r.WantCalls("")
		r.MustEvict()
		r.WantCalls("destroy 1")
	})
}

func TestBorrowKeepsTheActionAndMaxWaitThatItStartedWith(t *testing.T) {
	rig.Run(t, rig.Sized(0), func(t *testing.T, r *rig.Rig) {
		waiters := map[time.Duration]*rig.Pending{}
		for _, maxWait := range []time.Duration{0, time.Hour, time.Second, time.Minute, 2 * time.Second} {
			r.Set(func(c *thing.ThingPoolConfig) { c.MaxWait = maxWait })
			waiters[maxWait] = r.Ask()
		}
		for _, action := range []thing.ThingPoolAction{thing.ThingPoolGrow, thing.ThingPoolFail} {
			r.Set(func(c *thing.ThingPoolConfig) { c.WhenExhausted = action })
			r.WantCounts(0, 0, 5)
		}
		r.Ask().WantError(thing.ErrThingPoolExhausted)
		rig.Pass(rig.Year)
		waiters[0].WantBlocked()
		delete(waiters, 0)
		for maxWait, w := range waiters {
			w.WantError(thing.ErrThingPoolTimeout)
			assert.Equal(t, maxWait, w.Took)
		}
	})
}

func TestSurplusEndsOnceThePoolIsBackUnderItsLimit(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.WhenExhausted = thing.ThingPoolGrow }, func(_ *testing.T, r *rig.Rig) {
		leases := r.BorrowMany(4)
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 2 })
		rig.ReturnAll(leases)
		r.WantCounts(0, 2, 0)

		rig.ReturnAll(r.BorrowMany(5))
		r.Set(func(c *thing.ThingPoolConfig) { c.MinIdle = 1 })
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 3 })
		r.WantCounts(0, 5, 0) // grown, and no limit has been lowered since
	})
}

func TestFirstCapCountsAsALoweredOne(t *testing.T) {
	rig.Run(t, rig.Sized(-1), func(_ *testing.T, r *rig.Rig) {
		r.Fill(20)
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 10 })
		r.WantCounts(0, 10, 0)
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxIdle = 3 })
		r.WantCounts(0, 3, 0)
	})
}

func TestConfigIsACopy(t *testing.T) {
	p := thing.MustNewThingPool(thing.ThingPoolFactory{})
	var kept *thing.ThingPoolConfig
	require.NoError(t, p.Reconfigure(func(c *thing.ThingPoolConfig) { kept, c.MaxActive = c, 5 }))
	kept.MaxActive = 6
	assert.Equal(t, 5, p.Config().MaxActive)
}

func TestOverlappingReconfiguresLoseNoEdit(t *testing.T) {
	p := thing.MustNewThingPool(thing.ThingPoolFactory{})
	overlap := sync.OnceFunc(func() {
		assert.NoError(t, p.Reconfigure(func(c *thing.ThingPoolConfig) { c.MaxActive += 10 }))
	})
	require.NoError(t, p.Reconfigure(func(c *thing.ThingPoolConfig) {
		c.MaxActive++
		overlap()
	}))
	assert.Equal(t, 8+10+1, p.Config().MaxActive)
}

func TestEditThatKeepsChangingTheConfigItselfIsRefused(t *testing.T) {
	rig.PlainAndKeyed(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		err := r.Reconfigure(func(c *thing.ThingPoolConfig) {
			c.MaxActive = 50
			r.Set(func(c *thing.ThingPoolConfig) { c.MaxIdle++ })
		})

		assert.ErrorContains(t, err, "the edit passed to Reconfigure calls Reconfigure itself")
		assert.Equal(t, 8, r.Config().MaxActive)
		assert.Equal(t, 8+2, r.Config().MaxIdle, "the inner calls succeeded")
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 5 })
	})
}

func TestEditThatOthersKeepOvertakingIsNeverRefused(t *testing.T) {
	const overtakes = 5000
	rig.PlainAndKeyed(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxIdle = 0 }) // so this goroutine was the last to change it

		r.Set(func(c *thing.ThingPoolConfig) {
			c.MaxActive++
			if c.MaxIdle < overtakes {
				r.Spawn(func() { r.Set(func(c *thing.ThingPoolConfig) { c.MaxIdle++ }) })
			}
			r.Set(rig.Defaults) // a call that changes nothing overtakes nobody
		})

		assert.Equal(t, 9, r.Config().MaxActive)
		assert.Equal(t, overtakes, r.Config().MaxIdle)
	})
}

func TestConcurrentReconfiguresAllApply(t *testing.T) {
	const callers, calls = 16, 100
	rig.PlainAndKeyed(t, rig.Sized(0), func(t *testing.T, r *rig.Rig) {
		var all sync.WaitGroup
		for range callers {
			all.Go(func() {
				for range calls {
					assert.NoError(t, r.Reconfigure(func(c *thing.ThingPoolConfig) {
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
	rig.Run(t, rig.Sized(2), func(t *testing.T, r *rig.Rig) {
		first, second := r.MustBorrow(), r.MustBorrow()
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive, c.WhenExhausted = 1, thing.ThingPoolGrow })
		r.Stall("destroy")
		r.Spawn(first.Return).WantBlocked()
		second.Return() // kept, as the first is on its way out
		assert.Equal(t, 1, r.NumIdle())

		again := r.MustBorrow()
		r.Stall("make")
		r.Start(r.Add).WantBlocked() // takes a slot, and seals no front
		again.Return()
		assert.Equal(t, []string{"destroy 1", "destroy 2"}, r.CallsOf("destroy"))
	})
}

func TestBorrowerThatKeepsItsTurnDelaysNoTimeoutBehindIt(t *testing.T) {
	rig.Run(t, rig.Sized(1), func(t *testing.T, r *rig.Rig) {
		r.Fill(1)
		r.Once("activate", rig.Fails)
		resume := r.Stall("destroy")
		patient := r.Ask()
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 0, time.Second })
		limited := r.Ask()
		resume(nil)
		r.WantCounts(0, 0, 2)

		rig.Pass(time.Minute)
		patient.WantBlocked()
		limited.WantError(thing.ErrThingPoolTimeout)
		assert.Equal(t, time.Second, limited.Took)
	})
}
