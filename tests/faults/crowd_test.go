package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// Many objects, or many borrowers. These check the outcome; what it costs is for the benchmarks.

const crowdSize = 300

func TestCrowdThatFindsDeadObjectsAtOnceIsServedByFourMakesAtATime(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { rig.Sized(crowdSize)(c); c.BackgroundMakes = 4 }, func(t *testing.T, r *rig.Rig) {
		r.Fill(crowdSize)
		r.Times(crowdSize, "activate", rig.RefusedAfter(r, time.Second, "connection reset"))
		r.Always("make", r.Takes(time.Second))
		borrows := r.Queue(crowdSize)
		rig.Pass(time.Second)
		for served := 0; served <= crowdSize; served += 4 {
			r.WantCounts(served, 0, crowdSize-served)
			rig.Pass(time.Second)
		}
		for _, borrow := range borrows {
			borrow.WantError(nil)
		}
		assert.EqualValues(t, 2*crowdSize, r.Stats().Made)
	})
}

func TestCrowdThatWaitsOnBlockedMakesGetsOneEachAndIsServedInOrder(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { rig.Sized(-1)(c); c.BackgroundMakes = 1 << 30 }, func(t *testing.T, r *rig.Rig) {
		var resumes []func(error)
		for range crowdSize {
			resumes = append(resumes, r.Stall("make"))
		}
		for i, waiter := range r.Queue(crowdSize) {
			waiter.WantBlocked()
			resumes[crowdSize-1-i](nil)
			waiter.WantObject(i + 1)
		}
		assert.EqualValues(t, crowdSize, r.Stats().Made)
	})
}

func TestCrowdWhoseDeadlinesAreOutOfOrderTimesOutOnTime(t *testing.T) {
	rig.Run(t, rig.Sized(0), func(t *testing.T, r *rig.Rig) {
		waits := map[*rig.Pending]time.Duration{}
		for _, n := range rand.New(rand.NewPCG(1, 1)).Perm(crowdSize) {
			maxWait := time.Duration(1+n/2) * time.Second
			r.Set(func(c *thing.ThingPoolConfig) { c.MaxWait = maxWait })
			waits[r.Ask()] = maxWait
			rig.Pass(time.Duration(n%3) * time.Second / 2)
		}
		rig.Pass(time.Hour)
		for waiter, maxWait := range waits {
			waiter.WantError(thing.ErrThingPoolTimeout)
			require.Equal(t, maxWait, waiter.Took)
		}
		assert.EqualValues(t, crowdSize, r.Stats().Timeouts)
	})
}

func TestDestroysThatAllPanicDoNotGrowTheStack(t *testing.T) {
	const objects = 2000
	defer debug.SetMaxStack(debug.SetMaxStack(256 << 10)) // less than 132 bytes for each, and an overflow is fatal
	for name, drop := range map[string]func(*thing.ThingPool){
		"Close":       func(p *thing.ThingPool) { _ = p.Close() },
		"Clear":       (*thing.ThingPool).Clear,
		"Reconfigure": func(p *thing.ThingPool) { _ = p.Reconfigure(rig.Sized(0)) },
		"Shutdown":    nil,
	} {
		t.Run(name, func(t *testing.T) {
			var reports atomic.Int64
			p := thing.MustNewThingPool(thing.ThingPoolFactory{
				Destroy: func(context.Context, *thing.Thing) error { panic(rig.ErrScripted) },
				OnError: func(error) { reports.Add(1) },
			}, rig.Sized(objects))
			for range objects {
				require.NoError(t, p.Add(t.Context()))
			}
			if drop != nil {
				assert.PanicsWithValue(t, rig.ErrScripted, func() { drop(p) })
				assert.EqualValues(t, objects, p.Stats().Destroyed)
				reports.Add(1)
			}
			require.NoError(t, p.Shutdown(t.Context()))
			assert.EqualValues(t, objects, reports.Load(), "each panic reaches the caller or OnError")
		})
	}
}

// numberedPool has no limits, and numbers its objects from 0.
func numberedPool(lifo bool, edit func(*thing.ThingPoolConfig)) *thing.ThingPool {
	made := 0
	return thing.MustNewThingPool(thing.ThingPoolFactory{
		Make:    func(context.Context) (*thing.Thing, error) { made++; return &thing.Thing{ID: made - 1}, nil },
		Destroy: func(context.Context, *thing.Thing) error { return nil },
	}, rig.Sized(-1), edit, func(c *thing.ThingPoolConfig) { c.LIFO = lifo })
}

func getMany(p *thing.ThingPool, n int) []thing.ThingPoolLease {
	leases := make([]thing.ThingPoolLease, n)
	for i := range leases {
		leases[i] = p.Get()
	}
	return leases
}

func TestPoolLendsInOrderAsItGrowsPastSixteenBitsAndShrinks(t *testing.T) {
	for _, lifo := range []bool{true, false} {
		p := numberedPool(lifo, rig.Defaults)
		var idle []int // oldest first
		var borrowed, made int
		for _, size := range []int{100, 1<<15 - 1, 1 << 15, 1<<16 + 1, 1<<15 - 1, 100, 3, 100} {
			for ; len(idle) < size; made++ {
				require.NoError(t, p.Add(t.Context()))
				idle = append(idle, made)
			}
			require.NoError(t, p.Reconfigure(rig.Sized(size)))
			require.NoError(t, p.Reconfigure(rig.Sized(-1)))
			idle = idle[len(idle)-size:]
			for range 2 {
				if lifo {
					slices.Reverse(idle)
				}
				leases := getMany(p, size)
				require.True(t, slices.Equal(idle, rig.IDsOf(leases)), "the order of %d objects, with LIFO %t", size, lifo)
				rig.ReturnAll(leases)
				borrowed += size
			}
			s := p.Stats()
			require.Equal(t, []int{0, size, borrowed}, []int{s.Active, s.Idle, int(s.Borrowed)})
		}
		assert.Equal(t, 1<<16+1, p.Stats().Peak)
	}
}

func liveHeap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // the first leaves what a sync.Pool holds
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}

func TestObjectThatStaysIdleKeepsNothingOfAPoolThatWasLarge(t *testing.T) {
	before := liveHeap()
	p := numberedPool(true, rig.Defaults)
	leases := getMany(p, 20_000)
	rig.ReturnAll(leases[:4]) // so that the store is fitted to them all
	copy(leases, getMany(p, 4))
	leases[0].Return()
	full := liveHeap() - before
	for _, lease := range leases[1:] {
		lease.Detach()
	}
	assert.Less(t, liveHeap()-before, full/100, "of %d bytes", full)
	assert.Equal(t, 1, p.NumIdle())
}

func TestPoolThatShrinksGivesItsMemoryBack(t *testing.T) {
	for _, tc := range []struct {
		lifo              bool
		objects, destroys int
	}{{true, 20_000, 0}, {true, 33_000, 0}, {false, 20_000, 0}, {false, 20_000, 1}} {
		t.Run(fmt.Sprintf("%+v", tc), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				before := liveHeap()
				p := numberedPool(tc.lifo, func(c *thing.ThingPoolConfig) { c.BackgroundDestroys = tc.destroys })
				rig.ReturnAll(getMany(p, tc.objects))
				full := liveHeap() - before
				require.NoError(t, p.Reconfigure(rig.Sized(4)))
				synctest.Wait()
				assert.Less(t, liveHeap()-before, full/100, "of %d bytes", full)
				assert.Equal(t, 4, p.NumIdle())
			})
		})
	}
}
