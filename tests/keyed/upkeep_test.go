package keyed

import (
	"context"
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

func TestMaintenanceKeepsMinIdleWhileAKeyIsInUse(t *testing.T) {
	rig.RunKeyed(t, -1, func(c *thing.ThingPoolConfig) {
		c.MaxActive, c.MaxIdle, c.MinIdle = 20, 20, 10
		c.TimeBetweenEvictionRuns, c.MinEvictableIdleTime = time.Minute, 0
	}, func(t *testing.T, r *rig.Keyed) {
		require.NoError(t, r.Pool.Prepare(t.Context(), "prepared"))

		for range 20 {
			r.MustBorrow("busy").Return()
			rig.Pass(10 * time.Minute)
			assert.Equal(t, 10, r.Pool.KeyStats("busy").Idle)
		}
		assert.EqualValues(t, 10, r.Pool.KeyStats("busy").Made)

		rig.Pass(50 * time.Minute)
		r.WantKeys("prepared")
		assert.Equal(t, 10, r.Pool.NumIdle())
	})
}

func TestRemovedKeyIsNotToppedUpForItsOldLoans(t *testing.T) {
	rig.RunKeyed(t, -1, func(c *thing.ThingPoolConfig) { c.MinIdle, c.TimeBetweenEvictionRuns = 2, time.Minute }, func(_ *testing.T, r *rig.Keyed) {
		r.MustBorrow("a")
		rig.Pass(time.Minute)
		r.WantCounts(1, 2, 0)

		r.Pool.Remove("a")
		rig.Pass(time.Hour)
		r.WantCounts(1, 0, 0)
	})
}

func TestUpkeepOfManyKeysTakesAFewGoroutines(t *testing.T) {
	const keys = 5000

	synctest.Test(t, func(t *testing.T) {
		before := runtime.NumGoroutine()

		// The hook takes no lock, as one that had to wait would count as slow.
		var calls atomic.Int64
		goroutines := make([]int, 2*keys)
		count := func(context.Context, *thing.Thing) error {
			goroutines[calls.Add(1)-1] = runtime.NumGoroutine() - before
			return nil
		}

		p := thing.MustNewKeyedThingPool(thing.KeyedThingPoolFactory{Validate: count, Destroy: count}, func(c *thing.KeyedThingPoolConfig) {
			c.PerKey.TestWhileIdle, c.PerKey.TimeBetweenEvictionRuns = true, 29*time.Minute
		})
		for i := range keys {
			p.Get(strconv.Itoa(i)).Return()
		}

		rig.Pass(50 * time.Minute)
		assert.EqualValues(t, 2*keys, calls.Load())
		assert.Less(t, slices.Max(goroutines), keys/10)
		assert.Empty(t, p.Keys())
		assert.NoError(t, p.Shutdown(t.Context()))
	})
}

// Keys are forgotten while Stats has released the mutex.
func TestStatsOfManyKeysCountsEachOnce(t *testing.T) {
	const keys = 2000

	p := thing.MustNewKeyedThingPool(thing.KeyedThingPoolFactory{})
	for i := range keys {
		p.Get(strconv.Itoa(i)).Return()
	}

	var removed atomic.Bool
	go func() {
		defer removed.Store(true)

		for i := range keys {
			p.Remove(strconv.Itoa(i))
			runtime.Gosched()
		}
	}()

	for !removed.Load() {
		require.EqualValues(t, keys, p.Stats().Made)
	}
	assert.EqualValues(t, keys, p.Stats().Destroyed)
}

func TestPassesOverManyKeysMissNone(t *testing.T) {
	const keys = 1000

	for name, tc := range map[string]struct {
		pass func(*thing.KeyedThingPool)
		left int
	}{
		"Clear":  {(*thing.KeyedThingPool).Clear, 0},
		"Retire": {(*thing.KeyedThingPool).Retire, 0},
		"Close":  {func(p *thing.KeyedThingPool) { _ = p.Close() }, 0},
		"MaxIdle": {func(p *thing.KeyedThingPool) {
			_ = p.Reconfigure(func(c *thing.KeyedThingPoolConfig) { c.PerKey.MaxIdle = 0 })
		}, 0},
		"MaxTotal": {func(p *thing.KeyedThingPool) {
			_ = p.Reconfigure(func(c *thing.KeyedThingPoolConfig) { c.MaxTotal = 7 })
		}, 7},
	} {
		t.Run(name, func(t *testing.T) {
			p := thing.MustNewKeyedThingPool(thing.KeyedThingPoolFactory{})
			defer p.Close()

			for i := range keys {
				p.Get(strconv.Itoa(i)).Return()
			}

			tc.pass(p)
			assert.Len(t, p.Keys(), tc.left)
			assert.EqualValues(t, keys-tc.left, p.Stats().Destroyed)
		})
	}
}
