//go:build go1.22

// Package keyed is the API of a pool for each key, under one cap. Each key has a core of the plain pool.
package keyed

import (
	"context"
	"errors"
	"fmt"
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
// If only MaxTotal stands in a borrow's way, an idle object of another key is destroyed to make room. A key takes
// one such slot at a time. A returned object stays with its own key's waiters, unless a waiter of another key came
// first, and that key has fewer objects or has waited long. A key with no object, no borrower and no Prepare is
// forgotten.
//
//poolgen:hooks
type KeyedThingPool struct {
	roster  pool.Roster
	config  atomic.Pointer[KeyedThingPoolConfig] // it changes only under the mutex
	factory KeyedThingPoolFactory
}

// NewKeyedThingPool returns an empty pool. Each option edits a config that starts as [DefaultKeyedThingPoolConfig].
// It fails on a value that has no meaning, or when there is no way to make an object.
func NewKeyedThingPool(f KeyedThingPoolFactory, options ...func(*KeyedThingPoolConfig)) (*KeyedThingPool, error) {
	config := DefaultKeyedThingPoolConfig()
	if err := config.edit(options...); err != nil {
		return nil, err
	}

	makeTakesContext := f.Make != nil || bound.MakeTakesContext
	if f.Make == nil && bound.KeyedMakeBound {
		f.Make = bound.KeyedMake
	}

	var anyKey bound.Key
	ofFactory := hooks.HooksOf(f.of(anyKey))
	existing := bound.Bound | ofFactory
	if !existing.Has(bound.HookMake) {
		return nil, errors.New("ThingPool: no way to make an object: " +
			"set KeyedThingPoolFactory.Make, or generate the pool with -make")
	}

	p := &KeyedThingPool{factory: f}

	p.roster.Group.LockWithoutCores()
	p.setConfigLocked(config)
	p.roster.Group.InitLocked(config.PerKey, existing, ofFactory, makeTakesContext)
	p.roster.Group.Unlock()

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

// Get is Borrow that makes an object even past MaxActive, and past MaxTotal if no key has an idle one.
// It panics with Borrow's error.
func (p *KeyedThingPool) Get(key bound.K) pool.ThingPoolLease {
	if c, ok := p.roster.Cores.Load(key); ok {
		return c.(*pool.Core).Get()
	}

	return pool.Must(p.borrow(context.Background(), key, api.ThingPoolGrow))
}

func (p *KeyedThingPool) borrow(
	ctx context.Context, key bound.K, asked api.ThingPoolAction,
) (lease pool.ThingPoolLease, err error) {
	if c, ok := p.roster.Cores.Load(key); ok { // a method of the roster would not be inlined
		return c.(*pool.Core).Borrow(ctx, asked)
	}

	err = p.visit(key, func(c *pool.Core) (err error) {
		lease, err = c.Borrow(ctx, asked)
		return err
	})

	return lease, err
}

// visit makes a call on the core of a key, which is forgotten again if the call leaves nothing in it.
func (p *KeyedThingPool) visit(key bound.K, call func(*pool.Core) error) error {
	// A NaN would never be found again. This comes before the mutex, as comparing an interface can panic.
	if same := key; same != key {
		return fmt.Errorf("ThingPool: the key %v is not equal to itself", key)
	}

	factory := p.factory.of(key)

	p.roster.Group.LockWithoutCores()
	c := p.roster.FindOrAddLocked(key, factory)
	p.roster.Group.Unlock()

	// The call may return before it takes the mutex, and only settling forgets a key.
	defer c.Settle()

	return call(c)
}

// Do is [pool.ThingPool.Do] for one key.
func (p *KeyedThingPool) Do(ctx context.Context, key bound.K, use func(bound.V) error) error {
	if c, ok := p.roster.Cores.Load(key); ok {
		return c.(*pool.Core).Do(ctx, use)
	}

	return p.visit(key, func(c *pool.Core) error { return c.Do(ctx, use) })
}

// Add is [pool.ThingPool.Add] for one key. It destroys nothing to make room.
func (p *KeyedThingPool) Add(ctx context.Context, key bound.K) error {
	return p.visit(key, func(c *pool.Core) error { return c.Add(ctx) })
}

// Prepare is [pool.ThingPool.Prepare] for one key, and has the pool keep MinIdle
// for that key until Remove, even while it is not in use. It destroys nothing to make room.
func (p *KeyedThingPool) Prepare(ctx context.Context, key bound.K) error {
	return p.visit(key, func(c *pool.Core) error { return c.Prepare(ctx) })
}

// Remove is Retire for one key, and undoes its Prepare. Loans count against the key's MaxActive until they come back.
// A borrow that begins after Remove has returned gets a new object. One that overlaps it may get an old one.
func (p *KeyedThingPool) Remove(key bound.K) { p.roster.Remove(key) }

// Keys returns the keys that have an object, a borrower or a Prepare, in no order. Under MaxTotal or MakeBackoff,
// a key whose last make failed stays for a minute after its last call, though only about a thousand do.
func (p *KeyedThingPool) Keys() []bound.K { return p.roster.Keys() }

// NumActive returns the number of objects on loan, of all keys.
func (p *KeyedThingPool) NumActive() int { return p.Stats().Active }

// NumIdle returns the number of idle objects, of all keys.
func (p *KeyedThingPool) NumIdle() int { return p.Stats().Idle }

// Stats returns the gauges and totals of all keys, forgotten ones included. Its cost follows the number of keys.
func (p *KeyedThingPool) Stats() api.ThingPoolStats { return p.roster.Stats() }

// KeyStats returns the gauges and totals of one key, which start again from zero once it is forgotten.
func (p *KeyedThingPool) KeyStats(key bound.K) api.ThingPoolStats { return p.roster.KeyStats(key) }

// Evict makes one eviction run for each key, now.
func (p *KeyedThingPool) Evict() error { return p.roster.Group.Evict() }

// Clear destroys the idle objects of every key.
func (p *KeyedThingPool) Clear() { p.roster.Group.Clear() }

// Retire is Clear, and what is now on loan or being made is destroyed when it comes back.
func (p *KeyedThingPool) Retire() { p.roster.Group.Retire() }

// Config returns the current settings.
func (p *KeyedThingPool) Config() KeyedThingPoolConfig { return *p.config.Load() }

// Reconfigure is [pool.ThingPool.Reconfigure] for every key, though over more than a hundred keys it reaches some
// before others. Below a lowered MaxTotal, the idle objects of keys that have not been used lately go first.
func (p *KeyedThingPool) Reconfigure(edit func(*KeyedThingPoolConfig)) error {
	editor := pool.NewEditor()

	for {
		old := p.Config()
		config := old
		if err := config.edit(edit); err != nil {
			return err
		}

		p.roster.Group.LockWithoutCores()
		if p.Config() == old {
			surplus, err := p.reconfigureLocked(config, &editor)
			p.roster.Group.Unlock()
			pool.DropAll(surplus)

			return err
		}

		err := editor.RetryLocked(&p.roster.Group)
		p.roster.Group.Unlock()
		if err != nil {
			return err
		}
	}
}

// reconfigureLocked puts config in force, and condemns the idle objects that are over its limits.
// It may release the mutex meanwhile.
func (p *KeyedThingPool) reconfigureLocked(config KeyedThingPoolConfig, by *pool.Editor) ([]*pool.Object, error) {
	if err := p.roster.Group.ReconfigureLocked(config.PerKey); err != nil {
		return nil, err
	}

	if config != p.Config() {
		by.SignLocked(&p.roster.Group)
	}
	p.setConfigLocked(config)

	return p.roster.FitLimitsLocked(), nil
}

func (p *KeyedThingPool) setConfigLocked(config KeyedThingPoolConfig) {
	p.config.Store(&config)
	p.roster.SetMaxTotalLocked(config.MaxTotal)
}

// Close is [pool.ThingPool.Close] for every key.
func (p *KeyedThingPool) Close() error { return p.roster.Group.Close() }

// Shutdown is [pool.ThingPool.Shutdown] for every key.
func (p *KeyedThingPool) Shutdown(ctx context.Context) error { return p.roster.Group.Shutdown(ctx) }
