//go:build stepped

package pool

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/templates/internal/stepped"
	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// steppedPool is a pool that notes who holds each object, and what has become of it.
type steppedPool struct {
	*ThingPool
	t               *testing.T
	made, unfit     int // unfit is the object that fails validate
	loans           uint64
	held, validated map[int]bool
	destroyed       map[int]int
	reported        []error                     // to OnError
	beforeMake      func(context.Context) error // if it is set, it may hold up a make or fail it
}

// steppedLoan is a lease that remembers its object.
type steppedLoan struct {
	ThingPoolLease
	id int
}

// steppedLayout is one way that idle objects travel.
type steppedLayout struct {
	name         string
	lifo, spread bool
}

var (
	steppedShared  = steppedLayout{"one cache", true, false}
	steppedSpread  = steppedLayout{"a cache each", true, true}
	steppedFIFO    = steppedLayout{"ring", false, false}
	steppedLayouts = []steppedLayout{steppedShared, steppedSpread, steppedFIFO}
)

// interleave runs a scenario in every order. Its pool starts with size idle objects,
// numbered from 1, oldest first, which is also all that it may have.
func interleave(t *testing.T, layouts []steppedLayout, size int, scenario func(*steppedPool) stepped.Trial) {
	for _, layout := range layouts {
		t.Run(layout.name, func(t *testing.T) {
			stepped.Search(t, func(t *testing.T) (stepped.Trial, func()) {
				p := newSteppedPool(t, layout, size)
				return scenario(p), p.checkAtRest
			})
		})
	}
}

func newSteppedPool(t *testing.T, layout steppedLayout, size int) *steppedPool {
	p := &steppedPool{t: t, held: map[int]bool{}, validated: map[int]bool{}, destroyed: map[int]int{}}
	p.ThingPool = MustNewThingPool(api.ThingPoolFactory{
		Make: func(ctx context.Context) (*bound.Thing, error) {
			if p.beforeMake != nil {
				if err := p.beforeMake(ctx); err != nil {
					return nil, err
				}
			}

			p.made++
			id := p.made
			assert.LessOrEqual(t, p.made-len(p.destroyed), size, "live objects")
			return &bound.Thing{ID: id, OnReset: func() { p.touch(id, "reset") }}, nil
		},
		Validate: func(_ context.Context, v *bound.Thing) error {
			p.touch(v.ID, "validated")
			p.validated[v.ID] = true
			if v.ID == p.unfit {
				return api.ErrThingPoolDiscard
			}
			return nil
		},
		Destroy: func(_ context.Context, v *bound.Thing) error {
			p.touch(v.ID, "destroyed")
			p.destroyed[v.ID]++
			return nil
		},
		OnError: func(err error) { p.reported = append(p.reported, err) },
	}, func(c *api.ThingPoolConfig) { c.MaxActive, c.MaxIdle, c.LIFO = size, size, layout.lifo })
	for range size {
		require.NoError(t, p.Add(context.Background()))
	}
	if layout.spread {
		p.core.store.Spread()
		p.core.Settle() // opens the new caches
	}
	return p
}

// touch is a use of an object that nobody else may have.
func (p *steppedPool) touch(id int, how string) {
	stepped.Step()
	if p.held[id] || p.destroyed[id] > 0 {
		p.t.Errorf("object %d is %s while on loan (%t) or destroyed (%d)", id, how, p.held[id], p.destroyed[id])
	}
}

// hold notes a loan, if err allows that there is one.
func (p *steppedPool) hold(lease ThingPoolLease, err error) (steppedLoan, error) {
	if err != nil {
		return steppedLoan{}, err
	}
	id := lease.value.ID
	p.touch(id, "lent")
	p.held[id] = true
	p.loans++
	return steppedLoan{lease, id}, nil
}

// take borrows an object that must be there without a wait.
func (p *steppedPool) take() steppedLoan {
	loan, err := p.hold(p.TryBorrow(context.Background()))
	assert.NoError(p.t, err)
	return loan
}

func (p *steppedPool) wait(ctx context.Context) (steppedLoan, error) { return p.hold(p.Borrow(ctx)) }

func (p *steppedPool) giveBack(loan steppedLoan) {
	delete(p.held, loan.id)
	loan.Return()
}

// cycle is a borrow that must not wait, and its return.
func (p *steppedPool) cycle() { p.giveBack(p.take()) }

// patientCycle is a borrow that may wait, and its return.
func (p *steppedPool) patientCycle() {
	loan, err := p.wait(context.Background())
	assert.NoError(p.t, err)
	p.giveBack(loan)
}

func (p *steppedPool) set(edit func(*api.ThingPoolConfig)) { assert.NoError(p.t, p.Reconfigure(edit)) }

// do is a loan through Do, which may wait.
func (p *steppedPool) do() (id int, err error) {
	err = p.Do(context.Background(), func(v *bound.Thing) error {
		id = v.ID
		p.touch(id, "lent")
		p.loans++

		p.held[id] = true
		stepped.Step()
		delete(p.held, id)

		return nil
	})

	return id, err
}

// lendEachOnce leaves the order as it was. The next returns are then not those at which the store tries its caches.
func (p *steppedPool) lendEachOnce() {
	p.set(func(*api.ThingPoolConfig) {}) // which gives the ring a channel for each

	var loans []steppedLoan
	for p.NumIdle() > 0 {
		loans = append(loans, p.take())
	}

	slices.SortFunc(loans, func(a, b steppedLoan) int { return a.id - b.id })
	for _, loan := range loans {
		p.giveBack(loan)
	}
}

// crowd sets MaxIdle below the number of objects, and says whether returns then go by the caches or by the ring.
func (p *steppedPool) crowd(maxIdle int, byCaches bool) {
	p.core.lock()
	p.core.store.Shut() // which could end a trial
	p.core.store.SetTrial(byCaches)
	p.core.unlock()

	p.set(func(c *api.ThingPoolConfig) { c.MaxIdle = maxIdle })
}

const (
	steppedByCaches = true
	steppedByRing   = false
)

// checkAtRest checks the counts, and that closing finds every object that is not on loan.
func (p *steppedPool) checkAtRest() {
	t, s := p.t, p.Stats()
	assert.Equal(t, len(p.held), s.Active, "Active")
	assert.Equal(t, p.made-len(p.destroyed)-len(p.held), s.Idle, "Idle")
	assert.Equal(t, p.loans, s.Borrowed, "Borrowed")
	assert.Zero(t, s.Waiting+s.Making+s.Destroying, "Waiting, Making and Destroying")
	assert.LessOrEqual(t, s.Idle, p.Config().MaxIdle, "Idle")
	assert.LessOrEqual(t, p.made-len(p.destroyed), s.Peak, "Peak")
	assert.Equal(t, p.made-len(p.destroyed), p.core.slots.Taken(), "slots")
	p.set(func(c *api.ThingPoolConfig) { c.BackgroundDestroys = 0 })
	assert.NoError(t, p.Close())
	assert.Len(t, p.destroyed, p.made-len(p.held), "destroyed")

	if len(p.held) == 0 {
		ended, cancel := context.WithCancel(context.Background())
		cancel()
		assert.NoError(t, p.Shutdown(ended), "a task is left")
	}
}
