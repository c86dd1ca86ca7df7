//go:build stepped

package pool

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/templates/internal/stepped"
	"github.com/poolgen/poolgen/templates/pool/internal/api"
)

// In these there are more objects than MaxIdle, and the caches are open. Each fails if too many end up idle.

var steppedCached = []steppedLayout{steppedShared, steppedSpread}

func TestInterleavedPassesStopAtMaxIdle(t *testing.T) {
	interleave(t, steppedCached, 3, func(p *steppedPool) stepped.Trial {
		a, b, c := p.take(), p.take(), p.take()
		p.crowd(2, steppedByCaches)

		return stepped.Trial{
			Threads: []func(){func() { p.giveBack(a); p.giveBack(b) }, func() { p.giveBack(c) }},
			Check:   func() { assert.Equal(p.t, 2, p.NumIdle()) },
		}
	})
}

func TestInterleavedPassWaitsForTheEntryThatLeavesTheRing(t *testing.T) {
	interleave(t, steppedCached, 3, func(p *steppedPool) stepped.Trial {
		a, b := p.take(), p.take()
		p.crowd(2, steppedByCaches) // the third is now in the ring

		return steppedThreads(func() { p.giveBack(a); p.giveBack(b) }, p.cycle)
	})
}

func TestInterleavedPassLapsesWhenTheCachesAreShut(t *testing.T) {
	interleave(t, steppedCached, 2, func(p *steppedPool) stepped.Trial {
		a, b := p.take(), p.take()
		p.crowd(1, steppedByCaches)
		p.giveBack(a)
		a = p.take() // with the only pass

		return stepped.Trial{
			Threads: []func(){func() { p.giveBack(a) }, func() { p.crowd(1, steppedByCaches); p.giveBack(b) }},
			Check:   func() { assert.Equal(p.t, 1, p.NumIdle()) },
		}
	})
}

func TestInterleavedRingTakesNoPutOnceTheCachesAreOpen(t *testing.T) {
	interleave(t, []steppedLayout{steppedShared}, 2, func(p *steppedPool) stepped.Trial {
		p.lendEachOnce()
		a, b := p.take(), p.take()
		p.crowd(1, steppedByRing)

		return steppedThreads(func() { p.giveBack(a) }, func() { p.crowd(1, steppedByCaches); p.giveBack(b) })
	})
}

// The ring shrinks while the caches stay open, and the old one is empty for a moment.
func TestInterleavedRingThatIsBeingEmptiedGivesNoPass(t *testing.T) {
	const size = 17 // so there are 32 channels, which is too many for two objects

	interleave(t, []steppedLayout{steppedShared}, size, func(p *steppedPool) stepped.Trial {
		p.set(func(c *api.ThingPoolConfig) { c.NumTestsPerEvictionRun = 0 }) // which moves all to the ring

		invalidate := func(loan steppedLoan) {
			delete(p.held, loan.id)
			assert.NoError(p.t, loan.Invalidate())
		}
		for range size - 3 {
			invalidate(p.take())
		}

		a, b := p.take(), p.take()
		p.set(func(c *api.ThingPoolConfig) { c.TestOnBorrow = true }) // for a table that need not shrink too
		p.crowd(1, steppedByCaches)

		return steppedThreads(func() { invalidate(a) }, func() { p.giveBack(b) })
	})
}

func TestInterleavedPassOfADestroyedObjectGoesToOneOther(t *testing.T) {
	interleave(t, []steppedLayout{steppedShared}, 3, func(p *steppedPool) stepped.Trial {
		a, b, c := p.take(), p.take(), p.take()
		p.crowd(1, steppedByCaches)
		p.giveBack(a)
		a = p.take() // with the only pass
		delete(p.held, a.id)

		return stepped.Trial{
			Threads: []func(){func() { assert.NoError(p.t, a.Invalidate()); p.giveBack(b) }, func() { p.giveBack(c) }},
			Check:   func() { assert.Equal(p.t, 1, p.NumIdle()) },
		}
	})
}
