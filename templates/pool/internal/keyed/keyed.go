//go:build go1.22

// Package keyed is a pool for each key, under one cap. Each key has a core of the plain pool.
//
// It adds these words to the plain pool's:
//
//	member    one key, and its core
//	stocked   a member whose store may be open, and so may have an idle object
//	wanting   a member with a waiter that only MaxTotal holds up
package keyed

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/pool"
)

// KeyedThingPool is a [pool.ThingPool] for each key, with a cap on the objects of all keys together. It
// is modelled on GenericKeyedObjectPool in Apache commons-pool. Create one with [NewKeyedThingPool].
// All of its methods are safe for concurrent use.
//
// If only MaxTotal stands in a borrow's way, an idle object of another key is destroyed to make
// room. Waiters are served in order of arrival, across keys. A key with no object, no borrower
// and no Prepare is forgotten.
//
//poolgen:hooks
type KeyedThingPool struct {
	members sync.Map                             // by key. It changes only under the mutex
	config  atomic.Pointer[KeyedThingPoolConfig] // likewise
	factory KeyedThingPoolFactory
	group   pool.Group

	// The group's mutex guards the rest.
	maxTotal       int   // never negative
	errExhausted   error // names MaxTotal
	isOverMaxTotal bool  // MaxTotal was lowered, and more slots than that are still taken

	// A member that is not stocked has its store shut, and while any is wanting, none is stocked.
	// So each return then comes to the mutex, where Reclaim can pass its slot to the key that wants one.
	stocked list.List // of *member
	wanting wantingHeap

	// slotsAtReclaim is how many slots were taken when an object last gave way to a waiter, or zero. The waiter may
	// have that object's slot even past MaxTotal, which Grow can have passed, or the object would go for nothing.
	slotsAtReclaim int

	usage       pool.Usage         // the sums of all members
	peak        int                // of usage.Objects
	ofForgotten api.ThingPoolStats // the totals of the members that are gone
}

// NewKeyedThingPool returns an empty pool. Each option edits a config that starts as [DefaultKeyedThingPoolConfig].
// It fails on a value that has no meaning, or when there is no way to make an object.
func NewKeyedThingPool(f KeyedThingPoolFactory, options ...func(*KeyedThingPoolConfig)) (*KeyedThingPool, error) {
	config := DefaultKeyedThingPoolConfig()
	if err := config.edit(options...); err != nil {
		return nil, err
	}

	if f.Make == nil && bound.KeyedMakeBound {
		f.Make = bound.KeyedMake
	}

	var anyKey bound.Key
	existing := bound.Bound | hooks.HooksOf(f.of(anyKey))
	if !existing.Has(bound.HookMake) {
		return nil, errors.New("ThingPool: no way to make an object: " +
			"set KeyedThingPoolFactory.Make, or generate the pool with -make")
	}

	p := &KeyedThingPool{factory: f}

	p.group.LockWithoutCores()
	p.setConfigLocked(config)
	p.group.InitLocked(config.PerKey, existing)
	p.group.Unlock()

	return p, nil
}

// MustNewKeyedThingPool is [NewKeyedThingPool], but panics with its error.
func MustNewKeyedThingPool(f KeyedThingPoolFactory, options ...func(*KeyedThingPoolConfig)) *KeyedThingPool {
	return pool.Must(NewKeyedThingPool(f, options...))
}

// Borrow is [pool.ThingPool.Borrow] for one key. The caller must end the lease.
func (p *KeyedThingPool) Borrow(ctx context.Context, key bound.K) (pool.ThingPoolLease, error) {
	return p.borrow(ctx, key, api.ThingPoolBlock)
}

// TryBorrow is Borrow that never waits for another borrower. It may still destroy one object, and make one.
func (p *KeyedThingPool) TryBorrow(ctx context.Context, key bound.K) (pool.ThingPoolLease, error) {
	return p.borrow(ctx, key, api.ThingPoolFail)
}

// Get is Borrow that makes an object even past MaxActive and MaxTotal, and panics with Borrow's error.
func (p *KeyedThingPool) Get(key bound.K) pool.ThingPoolLease {
	return pool.Must(p.borrow(context.Background(), key, api.ThingPoolGrow))
}

func (p *KeyedThingPool) borrow(
	ctx context.Context, key bound.K, asked api.ThingPoolAction,
) (lease pool.ThingPoolLease, err error) {
	if m, ok := p.members.Load(key); ok {
		return m.(*member).core.Borrow(ctx, asked)
	}

	err = p.visit(key, func(c *pool.Core) (err error) {
		lease, err = c.Borrow(ctx, asked)
		return err
	})

	return lease, err
}

// Do is [pool.ThingPool.Do] for one key.
func (p *KeyedThingPool) Do(ctx context.Context, key bound.K, use func(bound.V) error) error {
	lease, err := p.Borrow(ctx, key)
	if err != nil {
		return err
	}

	return pool.Use(ctx, lease, use)
}

// Add is [pool.ThingPool.Add] for one key. It destroys nothing to make room.
func (p *KeyedThingPool) Add(ctx context.Context, key bound.K) error {
	return p.visit(key, func(c *pool.Core) error { return c.Add(ctx) })
}

// Prepare is [pool.ThingPool.Prepare] for one key, and has maintenance keep
// MinIdle for that key until Remove. It destroys nothing to make room.
func (p *KeyedThingPool) Prepare(ctx context.Context, key bound.K) error {
	return p.visit(key, func(c *pool.Core) error { return c.Prepare(ctx) })
}

// Remove is Retire for one key, and undoes its Prepare. Loans count against the
// key's MaxActive until they come back. A later borrow gets a new object.
func (p *KeyedThingPool) Remove(key bound.K) {
	m := p.find(key)
	if m == nil {
		return
	}

	c := m.core.LockCurrent()
	c.UnprepareLocked()
	condemned := c.RetireLocked()
	p.group.Unlock()

	pool.DropAll(condemned)
}

// Keys returns the keys that have an object, a borrower or a Prepare, in no order.
func (p *KeyedThingPool) Keys() (keys []bound.K) {
	p.group.LockWithoutCores()
	defer p.group.Unlock()

	p.eachLocked(func(m *member) { keys = append(keys, m.key) })

	return keys
}

// Evict makes one eviction run for each key, now.
func (p *KeyedThingPool) Evict() error { return p.group.Evict() }

// Clear destroys the idle objects of every key.
func (p *KeyedThingPool) Clear() { p.group.Clear() }

// Retire is Clear, and what is now on loan or being made is destroyed when it comes back.
func (p *KeyedThingPool) Retire() { p.group.Retire() }

// Config returns the current settings.
func (p *KeyedThingPool) Config() KeyedThingPoolConfig { return *p.config.Load() }

// Reconfigure is [pool.ThingPool.Reconfigure] for every key. Below a lowered
// MaxTotal, the idle objects of keys that have not been used lately go first.
func (p *KeyedThingPool) Reconfigure(edit func(*KeyedThingPoolConfig)) error {
	editor := pool.NewEditor()

	for {
		old := p.Config()
		config := old
		if err := config.edit(edit); err != nil {
			return err
		}

		p.group.LockAll()
		if p.Config() == old {
			surplus, err := p.reconfigureLocked(config)
			if p.Config() != old {
				editor.SignLocked(&p.group)
			}
			p.group.Unlock()
			pool.DropAll(surplus)

			return err
		}

		err := editor.RetryLocked(&p.group)
		p.group.Unlock()
		if err != nil {
			return err
		}
	}
}

// reconfigureLocked puts config in force, and condemns the idle objects that are over its limits.
func (p *KeyedThingPool) reconfigureLocked(config KeyedThingPoolConfig) ([]*pool.Object, error) {
	surplus, err := p.group.ReconfigureLocked(config.PerKey)
	if err != nil {
		return nil, err
	}

	p.eachLocked((*member).recount)
	p.setConfigLocked(config)

	for p.hasSurplusLocked() && p.stocked.Len() > 0 {
		if _, victim := p.shedLocked(); victim != nil {
			surplus = append(surplus, victim)
		}
	}

	return surplus, nil
}

func (p *KeyedThingPool) setConfigLocked(config KeyedThingPoolConfig) {
	p.config.Store(&config)

	limit := pool.Limit(config.MaxTotal)
	wasLowered := limit < p.maxTotal || p.isOverMaxTotal
	p.isOverMaxTotal = wasLowered && p.usage.Slots > limit
	p.maxTotal = limit

	text := fmt.Sprintf("ThingPool: exhausted under MaxTotal %d", limit)
	p.errExhausted = api.Reworded(text, api.ErrThingPoolExhausted)
}

// Close is [pool.ThingPool.Close] for every key.
func (p *KeyedThingPool) Close() error { return p.group.Close() }

// Shutdown is [pool.ThingPool.Shutdown] for every key.
func (p *KeyedThingPool) Shutdown(ctx context.Context) error { return p.group.Shutdown(ctx) }
