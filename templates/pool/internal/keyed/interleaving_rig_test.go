//go:build stepped

package keyed

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/templates/internal/stepped"
	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/pool"
)

// steppedPool allows one object for each key unless a scenario raises that, and notes what becomes of every object.
type steppedPool struct {
	*KeyedThingPool
	t       *testing.T
	objects []*steppedObject // by ID
	loans   uint64

	mostLive     int    // that a make may leave. It begins as MaxTotal
	afterDestroy func() // if it is set, it is the last step of each destroy
}

type steppedObject struct {
	key             string
	held, destroyed bool
}

type steppedLoan struct {
	pool.ThingPoolLease
	object *steppedObject
}

// interleave runs a scenario in every order, under LIFO and under FIFO.
func interleave(t *testing.T, maxTotal int, scenario func(*steppedPool) stepped.Trial) {
	t.Run("cache", func(t *testing.T) { interleaveUnder(t, true, maxTotal, scenario) })
	t.Run("ring", func(t *testing.T) { interleaveUnder(t, false, maxTotal, scenario) })
}

// interleaveLocks is for a scenario that is decided under the mutex. It interrupts no critical section, and uses LIFO.
func interleaveLocks(t *testing.T, maxTotal int, scenario func(*steppedPool) stepped.Trial) {
	interleaveUnder(t, true, maxTotal, func(p *steppedPool) stepped.Trial {
		trial := scenario(p)
		trial.WholeLocks = true

		return trial
	})
}

func interleaveUnder(t *testing.T, lifo bool, maxTotal int, scenario func(*steppedPool) stepped.Trial) {
	stepped.Search(t, func(t *testing.T) (stepped.Trial, func()) {
		p := &steppedPool{t: t, mostLive: maxTotal}
		p.KeyedThingPool = MustNewKeyedThingPool(KeyedThingPoolFactory{Make: p.make, Destroy: p.destroy}, func(c *KeyedThingPoolConfig) {
			c.MaxTotal, c.PerKey.MaxActive, c.PerKey.LIFO = maxTotal, 1, lifo
		})

		return scenario(p), p.checkAtRest
	})
}

func (p *steppedPool) set(edit func(*KeyedThingPoolConfig)) { assert.NoError(p.t, p.Reconfigure(edit)) }

// live returns the key of each object that exists.
func (p *steppedPool) live() (keys []string, held int) {
	for _, o := range p.objects {
		if !o.destroyed {
			keys = append(keys, o.key)
		}
		if o.held {
			held++
		}
	}
	return keys, held
}

func (p *steppedPool) make(_ context.Context, key string) (*bound.Thing, error) {
	maxActive := p.Config().PerKey.MaxActive
	keys, _ := p.live()
	assert.Less(p.t, len(keys), p.mostLive, "a make passes MaxTotal")

	own := slices.DeleteFunc(keys, func(other string) bool { return other != key })
	assert.Less(p.t, len(own), maxActive, "a make passes MaxActive")

	p.objects = append(p.objects, &steppedObject{key: key})
	return &bound.Thing{ID: len(p.objects) - 1}, nil
}

func (p *steppedPool) destroy(_ context.Context, v *bound.Thing) error {
	p.touch(v).destroyed = true
	if p.afterDestroy != nil {
		p.afterDestroy()
	}

	return nil
}

// touch is a use of an object that nobody else may have.
func (p *steppedPool) touch(v *bound.Thing) *steppedObject {
	stepped.Step()
	o := p.objects[v.ID]
	assert.False(p.t, o.held || o.destroyed, "object %d is used while on loan or destroyed", v.ID)
	return o
}

func (p *steppedPool) borrow(key string) steppedLoan {
	lease, err := p.Borrow(context.Background(), key)
	require.NoError(p.t, err)

	return p.hold(key, lease)
}

// tryBorrow keeps what it borrows, and reports whether there was a slot.
func (p *steppedPool) tryBorrow(key string) bool {
	lease, err := p.TryBorrow(context.Background(), key)
	if err != nil {
		assert.ErrorIs(p.t, err, api.ErrThingPoolExhausted)
		return false
	}

	p.hold(key, lease)

	return true
}

func (p *steppedPool) hold(key string, lease pool.ThingPoolLease) steppedLoan {
	o := p.touch(lease.Value())
	assert.Equal(p.t, key, o.key)

	o.held = true
	p.loans++

	return steppedLoan{lease, o}
}

func (l steppedLoan) giveBack() {
	l.object.held = false
	l.Return()
}

func (p *steppedPool) cycle(key string) func() { return func() { p.borrow(key).giveBack() } }

// checkAtRest checks the counts, and that closing finds every object that is not on loan.
func (p *steppedPool) checkAtRest() {
	keys, held := p.live()
	s := p.Stats()
	assert.Equal(p.t, []int{held, len(keys) - held, 0, 0, 0}, []int{s.Active, s.Idle, s.Waiting, s.Making, s.Destroying},
		"active, idle, waiting, making, destroying")
	assert.Equal(p.t, p.loans, s.Borrowed, "Borrowed")

	slices.Sort(keys)
	assert.ElementsMatch(p.t, slices.Compact(keys), p.Keys(), "Keys")

	p.set(func(c *KeyedThingPoolConfig) { c.PerKey.BackgroundDestroys = 0 }) // no goroutine may run outside a trial
	p.checkFreeSlots()

	assert.NoError(p.t, p.Close())
	keys, _ = p.live()
	assert.Len(p.t, keys, held, "objects after Close")
}

// checkFreeSlots checks that no slot of MaxTotal was lost or gained, unless the pool is closed.
func (p *steppedPool) checkFreeSlots() {
	p.mostLive = p.Config().MaxTotal

	var err error
	for key := "new"; err == nil && !p.t.Failed(); key += "er" {
		err = p.Add(context.Background(), key)
	}

	if keys, _ := p.live(); !errors.Is(err, api.ErrThingPoolClosed) {
		assert.Len(p.t, keys, p.mostLive, "objects, once Add has given: %v", err)
	}
}
