package api

import (
	"context"
	"maps"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
	"testing/synctest"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// raceDetectorIsOn matters because sync.Pool then drops a part of what it is given.
func raceDetectorIsOn() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestWarmLoansAllocateNothing(t *testing.T) {
	hook := func(context.Context, *thing.Thing) error { return nil }
	allHooks := thing.ThingPoolFactory{Activate: hook, Validate: hook, Passivate: hook}
	for name, tc := range map[string]struct {
		factory thing.ThingPoolFactory
		edit    func(*thing.ThingPoolConfig)
	}{
		"defaults": {thing.ThingPoolFactory{}, rig.Defaults},
		"FIFO":     {thing.ThingPoolFactory{}, func(c *thing.ThingPoolConfig) { c.LIFO = false }},
		"hooks":    {allHooks, func(c *thing.ThingPoolConfig) { c.TestOnBorrow, c.TestOnReturn = true, true }},
		"ages":     {allHooks, func(c *thing.ThingPoolConfig) { c.MaxLifetime, c.TestAfterIdle = rig.Year, 1 }},
		"limits":   {thing.ThingPoolFactory{}, func(c *thing.ThingPoolConfig) { c.MaxWait, c.MaxWaiters, c.BackgroundMakes = rig.Year, 1, 1 }},
	} {
		t.Run(name, func(t *testing.T) {
			ctx := t.Context()
			p := thing.MustNewThingPool(tc.factory, rig.Sized(300), tc.edit)
			defer p.Close()
			leases := make([]thing.ThingPoolLease, 300)
			burst := func(n int) func() {
				return func() {
					for i := range n {
						leases[i] = p.Get()
					}
					rig.ReturnAll(leases[:n])
				}
			}
			loans := map[string]func(){
				"Borrow":       func() { lease, _ := p.Borrow(ctx); lease.Return() },
				"TryBorrow":    func() { lease, _ := p.TryBorrow(ctx); lease.Return() },
				"Do":           func() { _ = p.Do(ctx, func(v *thing.Thing) error { v.Data++; return nil }) },
				"Stats":        func() { p.Stats() },
				"Get":          burst(1),
				"burst of 8":   burst(8),
				"burst of 64":  burst(64),
				"burst of 300": burst(300),
			}
			burst(300)()
			for _, name := range slices.Sorted(maps.Keys(loans)) {
				for range 10 { // a new pattern of use may need more room at first
					loans[name]()
				}
				assert.Zero(t, testing.AllocsPerRun(5, loans[name]), name)
			}
		})
	}
}

// mallocsOf is testing.AllocsPerRun for one run, with none before it to warm up.
func mallocsOf(f func()) uint64 {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)

	return after.Mallocs - before.Mallocs
}

func TestLoansAfterAnEvictionRunAllocateNothing(t *testing.T) {
	const size, rounds = 8, 20

	for _, lifo := range []bool{true, false} {
		p := thing.MustNewThingPool(thing.ThingPoolFactory{}, func(c *thing.ThingPoolConfig) { c.LIFO = lifo })
		leases := make([]thing.ThingPoolLease, size)
		burst := func() {
			for i := range leases {
				leases[i] = p.Get()
			}
			rig.ReturnAll(leases)
		}

		roundsThatAllocate := 0 // the first few may, and the runtime has a few of its own
		for range rounds {
			require.NoError(t, p.Evict())
			if mallocsOf(burst) > 0 {
				roundsThatAllocate++
			}
		}
		assert.Less(t, roundsThatAllocate, rounds/4, "with LIFO %t", lifo)
	}
}

func TestLoansBesideAnIdleTestAllocateNothingAtMaxIdle(t *testing.T) {
	const maxIdle = 100

	for _, lifo := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			resume := make(chan struct{})
			factory := thing.ThingPoolFactory{Validate: func(context.Context, *thing.Thing) error { <-resume; return nil }}
			p := thing.MustNewThingPool(factory, func(c *thing.ThingPoolConfig) {
				c.MaxActive, c.MaxIdle, c.LIFO, c.TestWhileIdle = maxIdle+1, maxIdle, lifo, true
			})
			for range maxIdle {
				require.NoError(t, p.Add(t.Context()))
			}

			go func() { assert.NoError(t, p.Evict()) }()
			synctest.Wait()
			require.NoError(t, p.Add(t.Context()))
			require.Equal(t, maxIdle, p.NumIdle())

			assert.Zero(t, testing.AllocsPerRun(100, func() { p.Get().Return() }), "with LIFO %t", lifo)
			close(resume)
		})
	}
}

func TestRefusalAllocatesNothing(t *testing.T) {
	p := thing.MustNewThingPool(thing.ThingPoolFactory{}, rig.Sized(0))
	assert.Zero(t, testing.AllocsPerRun(100, func() { _, _ = p.TryBorrow(t.Context()) })) //poolgen:ignore the borrow fails
}

func TestWarmWaitsAllocateNothing(t *testing.T) {
	if raceDetectorIsOn() {
		t.Skip("the race detector disturbs sync.Pool")
	}
	for _, maxWait := range []time.Duration{0, time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			p := thing.MustNewThingPool(thing.ThingPoolFactory{}, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, maxWait })
			ctx := t.Context()
			lease := p.Get()
			go func() {
				for {
					lease, err := p.Borrow(ctx)
					if err != nil {
						return
					}
					lease.Return()
				}
			}()
			const runs = 100
			assert.Zero(t, testing.AllocsPerRun(runs, func() {
				synctest.Wait()
				lease.Return()
				lease, _ = p.Borrow(ctx)
			}))
			assert.Greater(t, p.Stats().Waits, uint64(runs))
			require.NoError(t, p.Close())
		})
	}
}

func TestMemoryDoesNotFollowTheLimits(t *testing.T) {
	bytesFor := func(limit int) uint64 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for range 20 {
			p := thing.MustNewThingPool(thing.ThingPoolFactory{}, rig.Sized(limit), func(c *thing.ThingPoolConfig) {
				c.MaxWaiters, c.BackgroundMakes, c.NumTestsPerEvictionRun = limit, limit, limit
			})
			p.Get().Return()
			require.NoError(t, p.Evict())
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	assert.Less(t, bytesFor(math.MaxInt), 2*bytesFor(1))
}

func TestPoolKeepsNoObjectThatHasLeftIt(t *testing.T) {
	for _, lifo := range []bool{true, false} {
		var objects []weak.Pointer[thing.Thing]
		p := thing.MustNewThingPool(thing.ThingPoolFactory{Make: func(context.Context) (*thing.Thing, error) {
			v := &thing.Thing{}
			objects = append(objects, weak.Make(v))
			return v, nil
		}}, rig.Sized(200), func(c *thing.ThingPoolConfig) { c.LIFO = lifo })
		for range 200 {
			require.NoError(t, p.Add(t.Context()))
		}
		require.NoError(t, p.Evict())
		p.Get().Detach()
		require.NoError(t, p.Get().Invalidate())
		p.Get().Return()
		p.Clear()

		runtime.GC()
		assert.Empty(t, slices.DeleteFunc(objects, func(v weak.Pointer[thing.Thing]) bool { return v.Value() == nil }))
		runtime.KeepAlive(p)
	}
}
