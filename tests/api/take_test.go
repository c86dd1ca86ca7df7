package api

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// A taker is a ThingPool, or one key of a KeyedThingPool.
type taker interface {
	rig.Lender
	Take() *thing.Thing
	Put(*thing.Thing)
}

type keyTaker struct{ rig.OneKey }

func (p keyTaker) Take() *thing.Thing { return p.KeyedThingPool.Take(p.Key) }

func openTakers(t *testing.T) map[string]taker {
	keyed := thing.MustNewKeyedThingPool(thing.KeyedThingPoolFactory{})
	takers := map[string]taker{
		"plain": thing.MustNewThingPool(thing.ThingPoolFactory{}),
		"keyed": keyTaker{rig.OneKey{KeyedThingPool: keyed, Key: "a"}},
	}

	for _, p := range takers {
		t.Cleanup(func() { assert.NoError(t, p.Close()) })
	}
	return takers
}

func withEachTaker(t *testing.T, test func(*testing.T, taker)) {
	for name, p := range openTakers(t) {
		t.Run(name, func(t *testing.T) { test(t, p) })
	}
}

func wantActiveAndIdle(t *testing.T, p taker, active, idle int) {
	t.Helper()
	assert.Equal(t, [2]int{active, idle}, [2]int{p.NumActive(), p.NumIdle()}, "active and idle")
}

func wipeLeaseOnReset(v *thing.Thing) {
	v.OnReset = func() { v.Lease = thing.ThingPoolLease{} }
}

func TestPutResetsAndReturnsWhatTakeLent(t *testing.T) {
	withEachTaker(t, func(t *testing.T, p taker) {
		v := p.Take()
		v.Data = 7
		assert.Same(t, v, v.Lease.Value())
		wantActiveAndIdle(t, p, 1, 0)

		p.Put(v)
		wantActiveAndIdle(t, p, 0, 1)

		require.Same(t, v, p.Take())
		assert.Zero(t, v.Data)
	})
}

func TestTakeGrowsAndPanicsAsGetDoes(t *testing.T) {
	withEachTaker(t, func(t *testing.T, p taker) {
		pastTheLimit := p.Config().MaxActive + 1
		for range pastTheLimit {
			p.Take()
		}
		wantActiveAndIdle(t, p, pastTheLimit, 0)

		require.NoError(t, p.Close())
		assert.PanicsWithError(t, thing.ErrThingPoolClosed.Error(), func() { p.Take() })
	})
}

func TestASecondPutDoesNothing(t *testing.T) {
	for name, prepare := range map[string]func(*thing.Thing){
		"reset leaves the field": func(*thing.Thing) {},
		"reset wipes the field":  wipeLeaseOnReset,
	} {
		t.Run(name, func(t *testing.T) {
			withEachTaker(t, func(t *testing.T, p taker) {
				v := p.Take()
				prepare(v)

				p.Put(v)
				p.Put(v) //poolgen:ignore the second is what is tested
				wantActiveAndIdle(t, p, 0, 1)

				assert.Same(t, v, p.Take())
				assert.NotSame(t, v, p.Take())
			})
		})
	}
}

func TestPutIgnoresWhatThePoolDidNotLendByTake(t *testing.T) {
	withEachTaker(t, func(t *testing.T, p taker) {
		taken, got := p.Take(), p.Get()
		defer got.Return()
		copied := *taken

		for _, v := range []*thing.Thing{nil, new(thing.Thing), &copied, got.Value()} {
			p.Put(v)
			wantActiveAndIdle(t, p, 2, 0)
		}

		for _, other := range openTakers(t) {
			p.Put(other.Take())
			wantActiveAndIdle(t, p, 2, 0)
			wantActiveAndIdle(t, other, 1, 0)
		}

		p.Put(taken)
		wantActiveAndIdle(t, p, 1, 1)
	})
}

func TestPutDoesNothingOnceTheKeptLeaseHasEnded(t *testing.T) {
	withEachTaker(t, func(t *testing.T, p taker) {
		invalidated, detached := p.Take(), p.Take()
		require.NoError(t, invalidated.Lease.Invalidate())
		detached.Lease.Detach()

		p.Put(invalidated)
		p.Put(detached)
		wantActiveAndIdle(t, p, 0, 0)
	})
}

func TestWipingTheFieldDuringTheLoanDropsTheLease(t *testing.T) {
	withEachTaker(t, func(t *testing.T, p taker) {
		v := p.Take()
		*v = thing.Thing{}

		p.Put(v)
		wantActiveAndIdle(t, p, 1, 0)
	})
}

func TestPutReturnsAnObjectToItsOwnKey(t *testing.T) {
	p := thing.MustNewKeyedThingPool(thing.KeyedThingPoolFactory{})
	defer p.Close()

	a, b := p.Take("a"), p.Take("b")
	p.Put(a)
	p.Put(b)

	assert.Same(t, a, p.Take("a"))
	assert.Same(t, b, p.Take("b"))
}

// The race detector sees a Put that touches the field once the object may be another goroutine's.
func TestTakeLendsToOneGoroutineAtATime(t *testing.T) {
	const goroutines, loans = 16, 500

	withEachTaker(t, func(t *testing.T, p taker) {
		var borrowers sync.WaitGroup
		for id := range goroutines {
			borrowers.Go(func() {
				for range loans {
					v := p.Take()
					assert.Zero(t, v.Data)
					v.Data = id + 1
					if id%2 == 0 {
						wipeLeaseOnReset(v)
					}
					p.Put(v)
				}
			})
		}
		borrowers.Wait()

		assert.Zero(t, p.NumActive())
	})
}

func TestAWarmTakeAndPutAllocateNothing(t *testing.T) {
	withEachTaker(t, func(t *testing.T, p taker) {
		assert.Zero(t, testing.AllocsPerRun(100, func() { p.Put(p.Take()) }))
	})
}
