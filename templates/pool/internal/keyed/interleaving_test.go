//go:build stepped

package keyed

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/templates/internal/stepped"
	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/pool"
)

// These run under TestInterleavings, in the templates folder. Besides its own checks, each
// scenario fails if a thread hangs, a cap is passed, an object has two users, or a count or Keys is off.

func TestInterleavedReturnFindsTheWaiterOfAnotherKey(t *testing.T) {
	interleave(t, 1, func(p *steppedPool) stepped.Trial {
		loan := p.borrow("a")
		return stepped.Trial{Threads: []func(){loan.giveBack, func() { p.borrow("b") }}}
	})
}

func TestInterleavedBorrowAndShedShareOneIdleObject(t *testing.T) {
	interleave(t, 1, func(p *steppedPool) stepped.Trial {
		p.borrow("a").giveBack()
		return stepped.Trial{Threads: []func(){p.cycle("a"), p.cycle("b")}}
	})
}

func TestInterleavedBorrowOutlivesItsKey(t *testing.T) {
	interleave(t, 2, func(p *steppedPool) stepped.Trial {
		loan := p.borrow("a")
		loan.object.held = false
		return stepped.Trial{Threads: []func(){
			func() { assert.NoError(p.t, loan.Invalidate()) },
			func() { p.borrow("a") },
		}}
	})
}

func TestInterleavedFirstCallersShareTheirKey(t *testing.T) {
	interleave(t, 2, func(p *steppedPool) stepped.Trial {
		return stepped.Trial{Threads: []func(){p.cycle("a"), func() { assert.NotErrorIs(p.t, p.Add(context.Background(), "a"), api.ErrThingPoolClosed) }}}
	})
}

func TestInterleavedRemoveSparesNoObjectAndFailsNoBorrow(t *testing.T) {
	for name, idle := range map[string]bool{"idle": true, "on loan": false} {
		t.Run(name, func(t *testing.T) {
			interleave(t, 2, func(p *steppedPool) stepped.Trial {
				loan := p.borrow("a")
				if idle {
					loan.giveBack()
				}
				removed := false
				return stepped.Trial{Threads: []func(){
					func() { p.Remove("a"); removed = true },
					func() {
						loan.giveBack()
						after := removed
						next := p.borrow("a")
						assert.False(p.t, after && next.object == loan.object, "a borrow after Remove got the old object")
						next.giveBack()
					},
				}, Check: func() { assert.True(p.t, loan.object.destroyed, "the old object is destroyed") }}
			})
		})
	}
}

// steppedPool allows one object for each key, and notes what becomes of every object.
type steppedPool struct {
	*KeyedThingPool
	t       *testing.T
	objects []*steppedObject // by ID
	loans   uint64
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
	for name, lifo := range map[string]bool{"cache": true, "ring": false} {
		t.Run(name, func(t *testing.T) {
			stepped.Search(t, func(t *testing.T) (stepped.Trial, func()) {
				p := &steppedPool{t: t}
				p.KeyedThingPool = MustNewKeyedThingPool(KeyedThingPoolFactory{Make: p.make, Destroy: p.destroy}, func(c *KeyedThingPoolConfig) {
					c.MaxTotal, c.PerKey.MaxActive, c.PerKey.LIFO = maxTotal, 1, lifo
				})
				return scenario(p), p.checkAtRest
			})
		})
	}
}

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
	maxTotal := p.Config().MaxTotal
	keys, _ := p.live()
	assert.NotContains(p.t, keys, key, "a make passes MaxActive")
	assert.Less(p.t, len(keys), maxTotal, "a make passes MaxTotal")
	p.objects = append(p.objects, &steppedObject{key: key})
	return &bound.Thing{ID: len(p.objects) - 1}, nil
}

func (p *steppedPool) destroy(_ context.Context, v *bound.Thing) error {
	p.touch(v).destroyed = true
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
	assert.ElementsMatch(p.t, keys, p.Keys(), "Keys")
	assert.Equal(p.t, []int{held, len(keys) - held, 0, 0}, []int{s.Active, s.Idle, s.Waiting, s.Destroying}, "active, idle, waiting, destroying")
	assert.Equal(p.t, p.loans, s.Borrowed, "Borrowed")
	assert.NoError(p.t, p.Close())
	keys, _ = p.live()
	assert.Len(p.t, keys, held, "objects after Close")
}
