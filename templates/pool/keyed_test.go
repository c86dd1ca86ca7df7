package pool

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
)

func TestKeyedConfig(t *testing.T) {
	c := DefaultKeyedThingPoolConfig()
	assert.Equal(t, KeyedThingPoolConfig{PerKey: DefaultThingPoolConfig(), MaxTotal: -1}, c)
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
	bad := func(c *KeyedThingPoolConfig) { c.MaxTotal, c.PerKey.MaxWaiters = 1, -1 }
	_, err := NewKeyedThingPool(KeyedThingPoolFactory{}, bad)
	assert.ErrorContains(t, err, "MaxWaiters")
	assert.Panics(t, func() { MustNewKeyedThingPool(KeyedThingPoolFactory{}, nil) })

	p := MustNewKeyedThingPool(KeyedThingPoolFactory{})
	assert.ErrorContains(t, p.Reconfigure(bad), "MaxWaiters")
	assert.ErrorContains(t, p.Reconfigure(nil), "nil")
	assert.ErrorContains(t, p.Reconfigure(func(c *KeyedThingPoolConfig) { c.MaxTotal, c.PerKey.LIFO = 1, false }), "LIFO")
	assert.Equal(t, DefaultKeyedThingPoolConfig(), p.Config())
}

func TestKeyedReconfigureLosesNoEdit(t *testing.T) {
	p := MustNewKeyedThingPool(KeyedThingPoolFactory{})
	require.NoError(t, p.Reconfigure(func(c *KeyedThingPoolConfig) {
		require.NoError(t, p.Reconfigure(func(c *KeyedThingPoolConfig) { c.MaxTotal = 7 }))
		c.PerKey.MaxIdle = 2
	}))
	assert.Equal(t, []int{7, 2}, []int{p.Config().MaxTotal, p.Config().PerKey.MaxIdle})
}

func TestKeyedSlowHookDelaysNoOtherKey(t *testing.T) {
	for _, hook := range []string{"make", "validate", "reset", "destroy", "OnError"} {
		t.Run(hook, func(t *testing.T) {
			withKeyedRig(t, 2, func(c *ThingPoolConfig) { c.TestOnBorrow = true }, func(t *testing.T, r *keyedRig) {
				r.stall(hook)
				r.once("destroy", fails)
				r.spawn(func() {
					_ = r.pool.Do(t.Context(), "slow", func(*Thing) error { return nil })
					r.pool.Remove("slow")
				}).wantBlocked()
				for _, key := range []string{"a", "b", "a"} {
					r.borrow(key).Return()
					r.pool.Clear()
				}
			})
		})
	}
}

func TestKeyedHookMayCallThePoolWithAnyKey(t *testing.T) {
	for _, hook := range []string{"make", "validate", "reset", "destroy"} {
		t.Run(hook, func(t *testing.T) {
			withKeyedRig(t, 3, func(c *ThingPoolConfig) { c.TestOnBorrow = true }, func(t *testing.T, r *keyedRig) {
				called := 0
				r.once(hook, does(func() {
					for _, key := range []string{"a", "b", "c", "d"} {
						assert.NoError(t, r.pool.Do(t.Context(), key, func(*Thing) error { called++; return nil }))
						assert.Contains(t, r.pool.Keys(), key)
					}
					r.pool.Remove("a")
				}))
				r.borrow("a").Return()
				r.pool.Clear()
				assert.Equal(t, 4, called)
			})
		})
	}
}

func TestKeyedForgetsAKeyThatHoldsNothing(t *testing.T) {
	withKeyedRig(t, 1, defaults, func(t *testing.T, r *keyedRig) {
		r.once("make", fails)
		r.ask("failed").wantError(errScripted)
		r.pool.Remove("unknown")
		assert.Zero(t, r.pool.KeyStats("unknown"))
		r.wantKeys("")

		r.borrow("a").Return()
		lease, b := r.borrow("a"), r.wait("b")
		r.wantKeys("a b")
		assert.Equal(t, ThingPoolStats{Active: 1, Peak: 1, Borrowed: 2, Made: 1}, r.pool.KeyStats("a"))
		b.cancel()
		r.wantKeys("a")
		require.NoError(t, lease.Invalidate())
		r.wantKeys("")
		assert.Zero(t, r.pool.KeyStats("a"))

		r.borrow("a").Return()
		assert.Equal(t, ThingPoolStats{Idle: 1, Peak: 1, Borrowed: 1, Made: 1}, r.pool.KeyStats("a"))
		assert.Equal(t, ThingPoolStats{
			Idle: 1, Peak: 1, Borrowed: 3, Made: 2, MakeFailed: 1, Destroyed: 1, DestroyedInvalidated: 1,
			Waits: 1, Timeouts: 1, WaitBuckets: [14]uint64{1},
		}, r.pool.Stats())
	})
}

func TestKeyedForgottenKeyIsCollected(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := MustNewKeyedThingPool(KeyedThingPoolFactory{}, func(c *KeyedThingPoolConfig) {
			c.MaxTotal, c.PerKey.MaxWait, c.PerKey.LeakAfter, c.PerKey.TimeBetweenEvictionRuns = 1, time.Minute, year, year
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
		pass(time.Hour) // the runtime may keep a stopped timer until it is due
		for range 3 {   // a sync.Pool lasts for two collections
			runtime.GC()
		}
		for i, key := range keys {
			assert.Nil(t, key.Value(), "key %d", i)
		}
		require.NoError(t, p.Close())
	})
}

func TestKeyedForgottenKeyLeavesNoTimer(t *testing.T) {
	withKeyedRig(t, 0, func(c *ThingPoolConfig) { c.MaxWait = year }, func(_ *testing.T, r *keyedRig) {
		r.wait("a").cancel()
		r.wantKeys("")
		r.start(r.pool.Shutdown).wantError(nil)
	})
}

func TestKeyedWarmLoansAllocateNothing(t *testing.T) {
	for _, lifo := range []bool{true, false} {
		p := MustNewKeyedThingPool(KeyedThingPoolFactory{}, func(c *KeyedThingPoolConfig) { c.MaxTotal, c.PerKey.LIFO = 3, lifo })
		ctx, keys := t.Context(), strings.Fields("one two three")
		loans := func() {
			for _, key := range keys {
				lease, _ := p.Borrow(ctx, key)
				lease.Return()
				lease, _ = p.TryBorrow(ctx, key)
				lease.Return()
				p.Get(key).Return()
				_ = p.Do(ctx, key, func(v *Thing) error { v.Data++; return nil })
			}
		}
		loans()
		assert.Zero(t, testing.AllocsPerRun(20, loans))
		assert.EqualValues(t, 22*3*4, p.Stats().Borrowed)
	}
}

func TestKeyedRemoveRetiresOneKey(t *testing.T) {
	withKeyedRig(t, -1, sized(2), func(t *testing.T, r *keyedRig) {
		old := r.borrow("a")
		r.fill("a b")
		r.pool.Remove("a")
		r.wantCalls("destroy 2")
		fresh := r.ask("a").wantObject(4)
		waiter := r.wait("a") // the old loan still counts
		r.pool.Remove("a")
		waiter.wantBlocked()
		old.Return()
		waiter.wantObject(5).Return()
		fresh.Return()
		r.wantCalls("make 4, destroy 1, make 5, destroy 4")
		r.ask("a").wantObject(5)
		r.ask("b").wantObject(3)
		assert.EqualValues(t, 3, r.pool.Stats().DestroyedCleared)
	})
}

func TestKeyedRemoveFailsNoBorrowThatIsMaking(t *testing.T) {
	for background := range 2 {
		withKeyedRig(t, 1, func(c *ThingPoolConfig) { c.BackgroundMakes = background }, func(_ *testing.T, r *keyedRig) {
			resume := r.stall("make")
			a := r.wait("a")
			r.pool.Remove("a")
			resume(nil)
			a.wantObject(1 + background).Return()
			r.wantCounts(0, background, 0)
		})
	}
}

func TestKeyedClearRetireAndEvictReachEveryKey(t *testing.T) {
	withKeyedRig(t, -1, func(c *ThingPoolConfig) { c.MinEvictableIdleTime = time.Second }, func(t *testing.T, r *keyedRig) {
		a, b := r.borrow("a"), r.borrow("b")
		r.fill("b c")
		r.pool.Clear()
		a.Return()
		r.wantCounts(1, 1, 0)
		r.pool.Retire()
		b.Return()
		r.wantKeys("")

		require.NoError(t, r.pool.Evict())
		r.fill("a b")
		pass(2 * time.Second)
		r.fill("c")
		require.NoError(t, r.pool.Evict())
		r.wantKeys("c")
	})
}

func TestKeyedMaintenanceKeepsMinIdleFromPrepareToRemove(t *testing.T) {
	withKeyedRig(t, -1, func(c *ThingPoolConfig) {
		c.MinIdle, c.TimeBetweenEvictionRuns, c.MinEvictableIdleTime = 2, time.Second, time.Second
	}, func(t *testing.T, r *keyedRig) {
		require.NoError(t, r.pool.Prepare(t.Context(), "kept"))
		r.fill("other")
		pass(2 * time.Second)
		r.wantKeys("kept")
		assert.Equal(t, ThingPoolStats{Idle: 2, Peak: 2, Made: 4, Destroyed: 2, DestroyedEvicted: 2}, r.pool.KeyStats("kept"))

		r.pool.Retire()
		r.wantKeys("kept")
		r.once("make", fails)
		pass(2 * time.Second)
		r.wantTold("kept")
		r.wantCounts(0, 2, 0)

		r.pool.Remove("kept")
		pass(2 * time.Second)
		r.wantKeys("")
	})
}

func TestKeyedMaintenanceOfOneKeyWaitsForNoOther(t *testing.T) {
	withKeyedRig(t, -1, func(c *ThingPoolConfig) {
		c.TestWhileIdle, c.TimeBetweenEvictionRuns = true, time.Second
	}, func(t *testing.T, r *keyedRig) {
		r.fill("a b c")
		r.stall("validate")
		pass(3 * time.Second)
		assert.Len(t, r.callsOf("validate"), 1+2*3)
	})
}

func TestKeyedLeaksAreReportedWithTheirKey(t *testing.T) {
	withKeyedRig(t, -1, func(c *ThingPoolConfig) { c.LeakAfter = time.Minute }, func(t *testing.T, r *keyedRig) {
		r.fill("known")
		r.get("new")
		r.get("known")
		r.get("returned").Return()
		pass(time.Hour)
		r.wantTold("new known")
		for _, leak := range r.leaksSoFar() {
			assert.Contains(t, leak.Stack, "(*keyedRig).get")
		}
	})
}

func TestKeyedPanicOfDestroyIsReportedWithItsKey(t *testing.T) {
	panicsOn := func(id int) act {
		return func(_ context.Context, got int) error {
			if got == id {
				panic(errScripted)
			}
			return nil
		}
	}
	for i, key := range []string{"a", "b"} {
		withKeyedRig(t, -1, defaults, func(t *testing.T, r *keyedRig) {
			r.fill("a b")
			r.always("destroy", panicsOn(i+1))
			require.NoError(t, r.pool.Shutdown(t.Context()))
			r.wantTold(key)
		})
	}
	withKeyedRig(t, 1, func(c *ThingPoolConfig) { c.BackgroundMakes = 1 }, func(_ *testing.T, r *keyedRig) {
		r.fill("a")
		r.always("destroy", panicsOn(1))
		r.ask("b").wantObject(2)
		r.wantTold("a")
	})
}

func TestKeyedShutdownWaitsForEveryKey(t *testing.T) {
	withKeyedRig(t, 3, sized(1), func(t *testing.T, r *keyedRig) {
		a, b := r.borrow("a"), r.borrow("b")
		r.fill("c")
		require.NoError(t, r.pool.Prepare(t.Context(), "prepared"))
		waiter := r.wait("a")
		impatient, patient := r.start(r.pool.Shutdown), r.start(r.pool.Shutdown)
		waiter.wantError(ErrThingPoolClosed)
		r.wantCalls("destroy 3")
		for _, key := range []string{"a", "new"} {
			r.ask(key).wantError(ErrThingPoolClosed)
			assert.ErrorIs(t, r.pool.Add(t.Context(), key), ErrThingPoolClosed)
			assert.ErrorIs(t, r.pool.Prepare(t.Context(), key), ErrThingPoolClosed)
		}
		r.wantKeys("a b")

		impatient.cancel()
		impatient.wantError(context.Canceled)
		a.Return()
		patient.wantBlocked()
		b.Return()
		patient.wantError(nil)
		r.wantKeys("")
	})
}
