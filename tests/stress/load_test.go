package stress

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

var stressLoans = 4000 * stressScale // for each seed

// stressSize draws a number of objects, often near to a multiple of what the pool moves or caches at once.
func stressSize(d rig.Dice) int {
	return rig.OneOf(d, 1, 2, 3, 7, 8, 9, 17, 64, 127, 128, 129, 300, 1000)
}

// under runs the workers, while another goroutine watches Stats and makes the disturbances.
func (p *stressPool) under(d rig.Dice, workers []func(), disturbances ...func()) {
	var done atomic.Bool
	var watcher sync.WaitGroup
	own := rig.Seeded(uint64(d(1<<30)), 0)
	watcher.Go(func() {
		var last thing.ThingPoolStats
		for i := 0; i < 400 && !done.Load(); i++ {
			now := p.Stats()
			if now.Active < 0 || now.Idle < 0 || now.Waiting < 0 || now.Borrowed < last.Borrowed {
				p.t.Errorf("Stats went from %+v to %+v", last, now)
				return
			}
			last = now
			rig.OneOf(own, disturbances...)()
			runtime.Gosched() // lets the workers undo it
		}
	})
	stressRace(d, workers...)
	done.Store(true)
	watcher.Wait()
}

// harmless lists calls that look at every idle object, but destroy none.
func (p *stressPool) harmless() []func() {
	return []func(){
		func() {},
		func() { p.set(func(c *thing.ThingPoolConfig) { c.MinIdle++ }) },
		func() { assert.NoError(p.t, p.Evict()) },
	}
}

func TestStressExhaustionIsReal(t *testing.T) {
	stressEachSeed(t, 16, func(p *stressPool, d rig.Dice) {
		size := stressSize(d)
		n := min(size, rig.OneOf(d, 2, 3, 8, 32))
		p.limit(size, rig.OneOf(d, -1, size), thing.ThingPoolFail)
		workers := make([]func(), n)
		for i := range workers {
			share := (size + i) / n // the shares add up to size
			workers[i] = func() { p.cycle(stressLoans/n, share) }
		}
		p.under(d, workers, p.harmless()[:1+d(3)]...)
		assert.LessOrEqual(p.t, p.made.Load(), uint64(size), "objects made")
		assert.Zero(p.t, p.destroyed.Load(), "objects destroyed")
	})
}

func TestStressEveryBorrowerIsServed(t *testing.T) {
	stressEachSeed(t, 12, func(p *stressPool, d rig.Dice) {
		size := rig.OneOf(d, 1, 2, 3, 9)
		n := size + rig.OneOf(d, 1, 2, 20)
		p.limit(size, rig.OneOf(d, -1, size, size/2), thing.ThingPoolBlock)
		resize := func() { p.set(func(c *thing.ThingPoolConfig) { c.MaxActive = c.MaxActive%size + 1 }) }
		disturbances := append(p.harmless(), p.Clear, p.Retire, resize)
		p.under(d, slices.Repeat([]func(){func() { p.cycle(stressLoans/2/n, 1) }}, n), disturbances[:1+d(6)]...)
		assert.LessOrEqual(p.t, p.NumIdle(), p.Config().MaxActive, "idle objects, against MaxActive")
	})
}

func TestStressIdleObjectsAreDestroyedUnderLoad(t *testing.T) {
	stressEachSeed(t, 12, func(p *stressPool, d rig.Dice) {
		size, n := stressSize(d), rig.OneOf(d, 2, 4, 8)
		p.limit(rig.OneOf(d, -1, size), rig.OneOf(d, size, size/2, size+1), thing.ThingPoolGrow)
		resize := func() { p.set(func(c *thing.ThingPoolConfig) { c.MaxIdle = (c.MaxIdle + 5) % (size + 1) }) }
		work := func() { p.cycle(stressLoans/2/n, 1+size/n) }
		p.under(d, slices.Repeat([]func(){work}, n), func() {}, rig.OneOf(d, func() {}, p.Clear, p.Retire, resize))
	})
}

func TestStressAnotherGoroutineMayReturn(t *testing.T) {
	stressEachSeed(t, 10, func(p *stressPool, d rig.Dice) {
		size, pairs := stressSize(d), rig.OneOf(d, 1, 2, 4)
		loans := stressLoans / 2 / pairs
		p.limit(size, size, thing.ThingPoolBlock)
		leases := make(chan thing.ThingPoolLease, size)
		borrower := func() {
			for range loans {
				leases <- p.take()
			}
			p.borrowed.Add(uint64(loans))
		}
		returner := func() {
			for range loans {
				(<-leases).Return()
			}
		}
		p.under(d, slices.Repeat([]func(){borrower, returner}, pairs), p.harmless()[:1+d(3)]...)
		assert.LessOrEqual(p.t, p.made.Load(), uint64(size), "objects made")
	})
}

// One goroutine returns objects in the order in which another borrows them, so they must go round in a ring.
func TestStressFIFOStaysExact(t *testing.T) {
	stressEachSeed(t, 8, func(p *stressPool, d rig.Dice) {
		p.reopen(func(c *thing.ThingPoolConfig) { c.LIFO = false })
		size := stressSize(d)
		p.limit(size, size, thing.ThingPoolBlock)
		stressReturn(p.hold(size))
		leases := make(chan thing.ThingPoolLease, d(size+1))
		borrower := func() {
			defer close(leases)
			for i := range stressLoans {
				lease := p.hold(1)[0]
				if got, want := lease.Value().ID, i%size+1; got != want {
					p.t.Errorf("loan %d is of object %d, not %d", i, got, want)
					lease.Return()
					return
				}
				leases <- lease
			}
		}
		returner := func() {
			for lease := range leases {
				lease.Return()
			}
		}
		p.under(d, []func(){borrower, returner}, p.harmless()[:1+d(3)]...)
	})
}

// A long quiet spell lets the pool go back from a lane for each processor to one for all.
func TestStressContentionComesAndGoes(t *testing.T) {
	stressEachSeed(t, 2, func(p *stressPool, d rig.Dice) {
		for range 2 {
			p.contend(d)
			p.cycle(25000, 1+d(4))
			p.checkAtRest()
		}
		assert.LessOrEqual(p.t, p.made.Load(), uint64(4), "objects made")
	})
}
