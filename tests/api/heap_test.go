package api

import (
	"context"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"weak"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

const kB = 1000

// liveHeap gives the bytes that are reachable. It takes two collections to empty a sync.Pool.
func liveHeap() int {
	runtime.GC()
	runtime.GC()

	return heapInUse()
}

func heapInUse() int {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)

	return int(stats.HeapAlloc)
}

// barePool has no hook but make. Unlike a rig.Rig, it keeps no object reachable.
type barePool struct {
	rig.Lender

	mu      sync.Mutex
	made    int
	watches bool // new objects go into watched
	watched []weak.Pointer[thing.Thing]
}

// onBarePools runs test in a bubble, on a plain pool and on one key of a keyed pool.
func onBarePools(t *testing.T, edit func(*thing.ThingPoolConfig), test func(*testing.T, *barePool)) {
	t.Helper()

	for name, open := range map[string]rig.Opener{"plain": rig.OpenPlain, "keyed": rig.OpenOneKey} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := &barePool{}
				p.Lender = open(thing.ThingPoolFactory{Make: p.make}, edit)
				defer p.Close()

				test(t, p)
			})
		})
	}
}

// onBarePoolsInBothOrders is onBarePools under LIFO and under FIFO.
func onBarePoolsInBothOrders(t *testing.T, edit func(*thing.ThingPoolConfig), test func(*testing.T, *barePool)) {
	t.Helper()

	t.Run("lifo", func(t *testing.T) { onBarePools(t, edit, test) })
	t.Run("fifo", func(t *testing.T) {
		onBarePools(t, func(c *thing.ThingPoolConfig) { edit(c); c.LIFO = false }, test)
	})
}

func (p *barePool) make(context.Context) (*thing.Thing, error) {
	p.mu.Lock()
	defer p.mu.Unlock()

	p.made++
	v := &thing.Thing{ID: p.made}
	if p.watches {
		p.watched = append(p.watched, weak.Make(v))
	}

	return v, nil
}

// survivors gives the number of watched objects that the collector cannot free.
func (p *barePool) survivors() int {
	synctest.Wait()
	runtime.GC()

	n := 0
	for _, v := range p.watched {
		if v.Value() != nil {
			n++
		}
	}

	return n
}

func (p *barePool) getMany(n int) []thing.ThingPoolLease {
	leases := make([]thing.ThingPoolLease, n)
	for i := range leases {
		leases[i] = p.Get()
	}

	return leases
}

// burst has n objects on loan at once, and returns them.
func (p *barePool) burst(n int) { rig.ReturnAll(p.getMany(n)) }

// drop begins n loans that never end.
func (p *barePool) drop(n int) { p.getMany(n) }
