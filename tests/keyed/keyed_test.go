package keyed

import (
	"context"
	"encoding/json"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

func TestKeyedConfig(t *testing.T) {
	c := thing.DefaultKeyedThingPoolConfig()
	perKey := thing.DefaultThingPoolConfig()
	perKey.TrimAfter = 30 * time.Minute
	assert.Equal(t, thing.KeyedThingPoolConfig{PerKey: perKey, MaxTotal: -1}, c)
	require.NoError(t, c.Apply(map[string]any{"max_total": "12", "maxActive": 3.0}))
	assert.Equal(t, []int{12, 3}, []int{c.MaxTotal, c.PerKey.MaxActive})

	before := c
	assert.ErrorContains(t, c.Apply(map[string]any{"maxTotal": 1, "maxIdle": "many"}), "maxIdle")
	assert.ErrorContains(t, c.Apply(map[string]any{"maxTotal": "many", "maxIdle": 1}), "maxTotal")
	assert.Equal(t, before, c)

	require.NoError(t, json.Unmarshal([]byte(`{"maxTotal": 4, "perKey": {"maxIdle": 2}}`), &c))
	assert.Equal(t, []int{4, 3, 2}, []int{c.MaxTotal, c.PerKey.MaxActive, c.PerKey.MaxIdle})
}

func TestKeyedRefusesABadConfigWhole(t *testing.T) {
	bad := func(c *thing.KeyedThingPoolConfig) { c.MaxTotal, c.PerKey.MaxWaiters = 1, -1 }
	_, err := thing.NewKeyedThingPool(thing.KeyedThingPoolFactory{}, bad)
	assert.ErrorContains(t, err, "MaxWaiters")
	assert.Panics(t, func() { thing.MustNewKeyedThingPool(thing.KeyedThingPoolFactory{}, nil) })

	p := thing.MustNewKeyedThingPool(thing.KeyedThingPoolFactory{})
	assert.ErrorContains(t, p.Reconfigure(bad), "MaxWaiters")
	assert.ErrorContains(t, p.Reconfigure(nil), "nil")
	assert.ErrorContains(t, p.Reconfigure(func(c *thing.KeyedThingPoolConfig) { c.MaxTotal, c.PerKey.LIFO = 1, false }), "LIFO")
	assert.Equal(t, thing.DefaultKeyedThingPoolConfig(), p.Config())
}

func TestKeyedReconfigureLosesNoEdit(t *testing.T) {
	p := thing.MustNewKeyedThingPool(thing.KeyedThingPoolFactory{})
	require.NoError(t, p.Reconfigure(func(c *thing.KeyedThingPoolConfig) {
		require.NoError(t, p.Reconfigure(func(c *thing.KeyedThingPoolConfig) { c.MaxTotal = 7 }))
		c.PerKey.MaxIdle = 2
	}))
	assert.Equal(t, []int{7, 2}, []int{p.Config().MaxTotal, p.Config().PerKey.MaxIdle})
}

func TestKeyedSlowHookDelaysNoOtherKey(t *testing.T) {
	for _, hook := range []string{"make", "validate", "reset", "destroy", "OnError"} {
		t.Run(hook, func(t *testing.T) {
			rig.RunKeyed(t, 2, func(c *thing.ThingPoolConfig) { c.TestOnBorrow = true }, func(t *testing.T, r *rig.Keyed) {
				r.Stall(hook)
				r.Once("destroy", rig.Fails)
				r.Spawn(func() {
					_ = r.Pool.Do(t.Context(), "slow", func(*thing.Thing) error { return nil })
					r.Pool.Remove("slow")
				}).WantBlocked()
				for _, key := range []string{"a", "b", "a"} {
					r.MustBorrow(key).Return()
					r.Pool.Clear()
				}
			})
		})
	}
}

func TestKeyedHookMayCallThePoolWithAnyKey(t *testing.T) {
	for _, hook := range []string{"make", "validate", "reset", "destroy"} {
		t.Run(hook, func(t *testing.T) {
			rig.RunKeyed(t, 3, func(c *thing.ThingPoolConfig) { c.TestOnBorrow = true }, func(t *testing.T, r *rig.Keyed) {
				called := 0
				r.Once(hook, rig.Does(func() {
					for _, key := range []string{"a", "b", "c", "d"} {
						assert.NoError(t, r.Pool.Do(t.Context(), key, func(*thing.Thing) error { called++; return nil }))
						assert.Contains(t, r.Pool.Keys(), key)
					}
					r.Pool.Remove("a")
				}))
				r.MustBorrow("a").Return()
				r.Pool.Clear()
				assert.Equal(t, 4, called)
			})
		})
	}
}

func TestKeyedForgetsAKeyThatHoldsNothing(t *testing.T) {
	rig.RunKeyed(t, 1, rig.Defaults, func(t *testing.T, r *rig.Keyed) {
		r.Once("make", rig.Fails)
		r.Ask("failed").WantError(rig.ErrScripted)
		rig.Pass(time.Minute)
		r.Pool.Remove("unknown")
		assert.Zero(t, r.Pool.KeyStats("unknown"))
		r.WantKeys("")

		r.MustBorrow("a").Return()
		lease, b := r.MustBorrow("a"), r.Wait("b")
		r.WantKeys("a b")
		assert.Equal(t, thing.ThingPoolStats{Active: 1, Peak: 1, Borrowed: 2, Made: 1}, r.Pool.KeyStats("a"))
		b.Cancel()
		r.WantKeys("a")
		require.NoError(t, lease.Invalidate())
		r.WantKeys("")
		assert.Zero(t, r.Pool.KeyStats("a"))

		r.MustBorrow("a").Return()
		assert.Equal(t, thing.ThingPoolStats{Idle: 1, Peak: 1, Borrowed: 1, Made: 1}, r.Pool.KeyStats("a"))
		assert.Equal(t, thing.ThingPoolStats{
			Idle: 1, Peak: 1, Borrowed: 3, Made: 2, MakeFailed: 1, Destroyed: 1, DestroyedInvalidated: 1,
			Waits: 1, Timeouts: 1, WaitBuckets: [14]uint64{1},
		}, r.Pool.Stats())
	})
}

func TestKeyedForgottenKeyIsCollected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := thing.MustNewKeyedThingPool(thing.KeyedThingPoolFactory{}, func(c *thing.KeyedThingPoolConfig) {
			c.MaxTotal, c.PerKey.MaxWait, c.PerKey.LeakAfter, c.PerKey.TimeBetweenEvictionRuns = 1, time.Minute, rig.Year, rig.Year
		})
		var keys []weak.Pointer[byte]
		lease := p.Get("first")
		for i := range 50 {
			key := strings.Repeat("-", 64) + strconv.Itoa(i)
			keys = append(keys, weak.Make(unsafe.StringData(key)))
			time.AfterFunc(time.Second, lease.Return)
			var err error
			lease, err = p.Borrow(t.Context(), key)
			require.NoError(t, err)
		}
		require.NoError(t, lease.Invalidate())
		rig.Pass(time.Hour) // the runtime may keep a stopped timer until it is due
		for range 3 {       // a sync.Pool lasts for two collections
			runtime.GC()
		}
		for i, key := range keys {
			assert.Nil(t, key.Value(), "key %d", i)
		}
		require.NoError(t, p.Close())
	})
}

func TestKeyedForgottenKeyLeavesNoTimer(t *testing.T) {
	rig.RunKeyed(t, 0, func(c *thing.ThingPoolConfig) { c.MaxWait = rig.Year }, func(_ *testing.T, r *rig.Keyed) {
		r.Wait("a").Cancel()
		r.WantKeys("")
		r.Start(r.Pool.Shutdown).WantError(nil)
	})
}

func TestKeyedWarmLoansAllocateNothing(t *testing.T) {
	for _, lifo := range []bool{true, false} {
		p := thing.MustNewKeyedThingPool(thing.KeyedThingPoolFactory{}, func(c *thing.KeyedThingPoolConfig) { c.MaxTotal, c.PerKey.LIFO = 3, lifo })
		ctx, keys := t.Context(), strings.Fields("one two three")
		loans := func() {
			for _, key := range keys {
				lease, _ := p.Borrow(ctx, key)
				lease.Return()
				lease, _ = p.TryBorrow(ctx, key)
				lease.Return()
				p.Get(key).Return()
				_ = p.Do(ctx, key, func(v *thing.Thing) error { v.Data++; return nil })
			}
		}
		loans()
		assert.Zero(t, testing.AllocsPerRun(20, loans))
		assert.EqualValues(t, 22*3*4, p.Stats().Borrowed)
	}
}

func TestKeyedRemoveRetiresOneKey(t *testing.T) {
	rig.RunKeyed(t, -1, rig.Sized(2), func(t *testing.T, r *rig.Keyed) {
		old := r.MustBorrow("a")
		r.Fill("a b")
		r.Pool.Remove("a")
		r.WantCalls("destroy 2")
		fresh := r.Ask("a").WantObject(4)
		waiter := r.Wait("a") // the old loan still counts
		r.Pool.Remove("a")
		waiter.WantBlocked()
		old.Return()
		waiter.WantObject(5).Return()
		fresh.Return()
		r.WantCalls("make 4, destroy 1, make 5, destroy 4")
		r.Ask("a").WantObject(5)
		r.Ask("b").WantObject(3)
		assert.EqualValues(t, 3, r.Pool.Stats().DestroyedCleared)
	})
}

func TestKeyedRemoveFailsNoBorrowThatIsMaking(t *testing.T) {
	for background := range 2 {
		rig.RunKeyed(t, 1, func(c *thing.ThingPoolConfig) { c.BackgroundMakes = background }, func(_ *testing.T, r *rig.Keyed) {
			resume := r.Stall("make")
			a := r.Wait("a")
			r.Pool.Remove("a")
			resume(nil)
			a.WantObject(1 + background).Return()
			r.WantCounts(0, background, 0)
		})
	}
}

func TestKeyedClearRetireAndEvictReachEveryKey(t *testing.T) {
	rig.RunKeyed(t, -1, func(c *thing.ThingPoolConfig) { c.MinEvictableIdleTime = time.Second }, func(t *testing.T, r *rig.Keyed) {
		a, b := r.MustBorrow("a"), r.MustBorrow("b")
		r.Fill("b c")
		r.Pool.Clear()
		a.Return()
		r.WantCounts(1, 1, 0)
		r.Pool.Retire()
		b.Return()
		r.WantKeys("")

		require.NoError(t, r.Pool.Evict())
		r.Fill("a b")
		rig.Pass(2 * time.Second)
		r.Fill("c")
		require.NoError(t, r.Pool.Evict())
		r.WantKeys("c")
	})
}

func TestKeyedMaintenanceKeepsMinIdleFromPrepareToRemove(t *testing.T) {
	rig.RunKeyed(t, -1, func(c *thing.ThingPoolConfig) {
		c.MinIdle, c.TimeBetweenEvictionRuns, c.MinEvictableIdleTime = 2, time.Second, time.Second
	}, func(t *testing.T, r *rig.Keyed) {
		require.NoError(t, r.Pool.Prepare(t.Context(), "kept"))
		r.Fill("other")
		rig.Pass(2 * time.Second)
		r.WantKeys("kept")
		assert.Equal(t, thing.ThingPoolStats{Idle: 2, Peak: 2, Made: 4, Destroyed: 2, DestroyedEvicted: 2}, r.Pool.KeyStats("kept"))

		r.Pool.Retire()
		r.WantKeys("kept")
		r.Once("make", rig.Fails)
		rig.Pass(2 * time.Second)
		r.WantTold("kept")
		r.WantCounts(0, 2, 0)

		r.Pool.Remove("kept")
		rig.Pass(2 * time.Second)
		r.WantKeys("")
	})
}

func TestKeyedMaintenanceOfOneKeyWaitsForNoOther(t *testing.T) {
	rig.RunKeyed(t, -1, func(c *thing.ThingPoolConfig) {
		c.TestWhileIdle, c.TimeBetweenEvictionRuns = true, time.Second
	}, func(t *testing.T, r *rig.Keyed) {
		r.Fill("a b c")
		r.Stall("validate")
		rig.Pass(3 * time.Second)
		assert.Len(t, r.CallsOf("validate"), 1+2*3)
	})
}

func TestKeyedLeaksAreReportedWithTheirKey(t *testing.T) {
	rig.RunKeyed(t, -1, func(c *thing.ThingPoolConfig) { c.LeakAfter = time.Minute }, func(t *testing.T, r *rig.Keyed) {
		r.Fill("known")
		r.TrackedGet("new")
		r.TrackedGet("known")
		r.TrackedGet("returned").Return()
		rig.Pass(time.Hour)
		r.WantTold("new known")
		for _, leak := range r.LeaksSoFar() {
			assert.Contains(t, leak.Stack, "(*Keyed).TrackedGet")
		}
	})
}

func TestKeyedPanicOfDestroyIsReportedWithItsKey(t *testing.T) {
	panicsOn := func(id int) rig.Act {
		return func(_ context.Context, got int) error {
			if got == id {
				panic(rig.ErrScripted)
			}
			return nil
		}
	}
	for i, key := range []string{"a", "b"} {
		rig.RunKeyed(t, -1, rig.Defaults, func(t *testing.T, r *rig.Keyed) {
			r.Fill("a b")
			r.Always("destroy", panicsOn(i+1))
			require.NoError(t, r.Pool.Shutdown(t.Context()))
			r.WantTold(key)
		})
	}
	rig.RunKeyed(t, 1, func(c *thing.ThingPoolConfig) { c.BackgroundMakes = 1 }, func(_ *testing.T, r *rig.Keyed) {
		r.Fill("a")
		r.Always("destroy", panicsOn(1))
		r.Ask("b").WantObject(2)
		r.WantTold("a")
	})
}

func TestKeyedShutdownWaitsForEveryKey(t *testing.T) {
	rig.RunKeyed(t, 3, rig.Sized(1), func(t *testing.T, r *rig.Keyed) {
		a, b := r.MustBorrow("a"), r.MustBorrow("b")
		r.Fill("c")
		require.NoError(t, r.Pool.Prepare(t.Context(), "prepared"))
		waiter := r.Wait("a")
		impatient, patient := r.Start(r.Pool.Shutdown), r.Start(r.Pool.Shutdown)
		waiter.WantError(thing.ErrThingPoolClosed)
		r.WantCalls("destroy 3")
		for _, key := range []string{"a", "new"} {
			r.Ask(key).WantError(thing.ErrThingPoolClosed)
			assert.ErrorIs(t, r.Pool.Add(t.Context(), key), thing.ErrThingPoolClosed)
			assert.ErrorIs(t, r.Pool.Prepare(t.Context(), key), thing.ErrThingPoolClosed)
		}
		r.WantKeys("a b")

		impatient.Cancel()
		impatient.WantError(context.Canceled)
		a.Return()
		patient.WantBlocked()
		b.Return()
		patient.WantError(nil)
		r.WantKeys("")
	})
}
