package stress

import (
	"context"
	"errors"
	"runtime"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// manyKeys is enough that a pass over them releases the mutex twice.
const manyKeys = 300

// A keyedPool is a stressPool's hooks and counts, on a keyed pool whose every make is checked against MaxTotal.
type keyedPool struct {
	*thing.KeyedThingPool
	counts *stressPool
	t      *testing.T
	live   atomic.Int64
}

// keyedEachSeed is stressEachSeed for a keyed pool. The test must open it.
func keyedEachSeed(t *testing.T, quick uint64, test func(p *keyedPool, d rig.Dice)) {
	t.Helper()
	rig.EachSeed(t, quick, func(seed uint64) {
		synctest.Test(t, func(t *testing.T) {
			p := &keyedPool{counts: &stressPool{t: t}, t: t}
			test(p, rig.Seeded(seed, 0))

			require.NoError(t, p.Shutdown(context.Background()))
			assert.Zero(t, p.live.Load(), "objects after Shutdown")
			assert.Empty(t, p.Keys(), "Keys after Shutdown")

			stats := p.Stats()
			assert.Equal(t, p.counts.borrowed.Load(), stats.Borrowed, "Borrowed")
			assert.Equal(t, p.counts.made.Load(), stats.Destroyed, "Destroyed")
		})
	})
}

func (p *keyedPool) open(d rig.Dice, maxTotal int) {
	f := thing.KeyedThingPoolFactory{
		Make: func(ctx context.Context, _ string) (*thing.Thing, error) {
			if live := p.live.Add(1); live > int64(rig.Limit(maxTotal)) {
				p.t.Errorf("%d objects are live under MaxTotal %d", live, maxTotal)
			}

			return p.counts.make(ctx)
		},
		Destroy: func(ctx context.Context, v *thing.Thing) error {
			defer p.live.Add(-1)

			return p.counts.destroy(ctx, v)
		},
	}

	p.KeyedThingPool = thing.MustNewKeyedThingPool(f, func(c *thing.KeyedThingPoolConfig) {
		c.MaxTotal = maxTotal
		c.PerKey.LIFO, c.PerKey.BackgroundDestroys = d.OneIn(2), d(2)
		c.PerKey.TrimAfter = 0 // its timer would hide a deadlock
	})
}

// fill gives each of so many keys an idle object.
func (p *keyedPool) fill(keys int) {
	for key := range keys {
		require.NoError(p.t, p.Add(context.Background(), strconv.Itoa(key)))
	}
}

// cycle makes one loan, and returns the ID of its object, or zero once the pool is closed.
func (p *keyedPool) cycle(key int) (id int) {
	lease, err := p.Borrow(context.Background(), strconv.Itoa(key))
	defer lease.Return()

	if errors.Is(err, thing.ErrThingPoolClosed) || !assert.NoError(p.t, err) {
		return 0
	}

	p.counts.claim(lease.Value())
	p.counts.borrowed.Add(1)

	return lease.Value().ID
}

// workers returns n goroutines' work: so many loans in all, of random keys.
func (p *keyedPool) workers(d rig.Dice, n, loans, keys int) (workers []func()) {
	for i := range n {
		own := rig.Seeded(uint64(d(1<<30)), i)

		workers = append(workers, func() {
			for range loans / n {
				p.cycle(own(keys))
			}
		})
	}

	return workers
}

func TestStressEveryKeyIsServedUnderMaxTotal(t *testing.T) {
	keyedEachSeed(t, 10, func(p *keyedPool, d rig.Dice) {
		maxTotal := rig.OneOf(d, 1, 2, 3, 9)
		p.open(d, maxTotal)

		stressRace(d, p.workers(d, rig.OneOf(d, 2, 4, 16), stressLoans/8, maxTotal+1+d(3))...)
	})
}

// There are fewer slots than keys, so keys are forgotten and added again in the midst of each pass.
func TestStressTotalsOfManyKeysNeverGoDown(t *testing.T) {
	keyedEachSeed(t, 4, func(p *keyedPool, d rig.Dice) {
		p.open(d, manyKeys)
		p.fill(manyKeys)

		watch := func() {
			var last thing.ThingPoolStats

			for range 20 * stressScale {
				now := p.Stats()
				hasFallen := now.Borrowed < last.Borrowed || now.Made < last.Made || now.Destroyed < last.Destroyed
				if hasFallen || now.Made > p.counts.made.Load() {
					p.t.Errorf("Stats went from %+v to %+v, with %d made", last, now, p.counts.made.Load())
					return
				}

				last = now
				runtime.Gosched()
			}
		}

		stressRace(d, append(p.workers(d, 2, stressLoans/8, 2*manyKeys), watch)...)
	})
}

// Removing keys reorders the rest, while the pass has released the mutex.
func TestStressPassOverManyKeysMissesNone(t *testing.T) {
	for name, pass := range map[string]func(*keyedPool){
		"Retire": (*keyedPool).Retire,
		"Close":  func(p *keyedPool) { assert.NoError(p.t, p.Close()) },
		"Reconfigure": func(p *keyedPool) {
			assert.NoError(p.t, p.Reconfigure(func(c *thing.KeyedThingPoolConfig) { c.PerKey.MaxIdle = 0 }))
		},
	} {
		t.Run(name, func(t *testing.T) {
			keyedEachSeed(t, 10, func(p *keyedPool, d rig.Dice) {
				p.open(d, -1)
				p.fill(manyKeys)

				removeSome := func() {
					for key := range manyKeys / 3 {
						p.Remove(strconv.Itoa(key))
					}
				}
				stressRace(d, append(p.workers(d, 1, manyKeys, manyKeys), func() { pass(p) }, removeSome)...)

				for key := range manyKeys {
					id := p.cycle(key)
					assert.False(p.t, 0 < id && id <= manyKeys, "key %d still lends its first object", key)
				}
			})
		})
	}
}
