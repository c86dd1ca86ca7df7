//go:build go1.22

// Package pool is the API, and commons-pool's rules. It joins the other parts, which know nothing of it.
//
// A loan usually takes no lock. Idle objects are in the store, and the admission counter says whether another may be
// made. Both work by compare-and-swap while they are open. The holder of the pool's mutex can shut them, and then
// they refuse everyone, and whoever is refused comes to the mutex. So every decision has three steps: shut, decide, and
// open again. The last is part of unlocking: see [Group.Unlock].
//
// The code keeps to these words:
//
//	core        one set of objects and its waiters. A keyed pool has one for each key
//	group       what a pool's cores share: the mutex, the settings and the clock
//	slot        the right to have one object, of which there are MaxActive
//	hook        the user's make, destroy, or one of the checks
//	check       activate, validate, passivate or reset. An object that fails one is destroyed
//	crash       a panic or a runtime.Goexit in the user's code
//	waiter      a borrower in the queue
//	grant       what a borrower is given: an object, or a slot to make one in
//	hand-over   an object that goes straight to a waiter, and is never idle in between
//	settle      to act on all that has changed under the mutex, and open what may be open
//	take in     to run the checks of a return on an object, old or new, and then place it
//	place       to hand an object over, or make it idle, or else condemn it
//	condemn     to decide under the mutex that an object is to be destroyed
//	drop        to have a condemned object destroyed, outside the mutex, and then free its slot
//	surplus     an object that is over a limit
//	shed        to fail a waiter whose turn has come, as it has too little time left
//	errand      hooks that run in a goroutine of the pool's own, so that their borrower can leave
//	prune       to destroy the idle objects that are past MaxLifetime, MaxIdleTime or TrimAfter
//	crew        the goroutines that do maintenance, and the destroys of pruning
//	move        in a keyed pool, the passing of a slot from one key to another, by way of a destroy
//	idle test   the checks that an eviction run makes under TestWhileIdle. The store hides the object meanwhile
//	top-up      making objects for no borrower, until MinIdle are idle
//
// The caller of a method whose name ends in Locked must hold the mutex. No code of the user's ever runs under it.
package pool

import (
	"context"
	"errors"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
)

// ThingPool lends objects to one borrower at a time, and limits how many exist. It is configured, and behaves, like
// GenericObjectPool in Apache commons-pool 1.6. Create one with [NewThingPool]. It is safe for concurrent use.
//
// An object holds one of MaxActive slots, from the start of make to the end of destroy. Maintenance, which is off
// by default, is an eviction run over the idle objects and then a top-up to MinIdle.
//
// A pool that was created outside any bubble of testing/synctest can be used in one after another.
// For plain memory, see [api.ThingPoolConfig.ForMemory].
//
//poolgen:hooks
type ThingPool struct {
	core  Core
	group Group
}

// NewThingPool returns an empty pool. Each option edits a config that starts as [api.DefaultThingPoolConfig];
// a field that it sets to zero stays zero.
// It fails on a value that has no meaning, or when there is no way to make an object.
func NewThingPool(f api.ThingPoolFactory, options ...func(*api.ThingPoolConfig)) (*ThingPool, error) {
	return Open(f, bound.Bound, options...)
}

// MustNewThingPool is [NewThingPool], but panics with its error.
func MustNewThingPool(f api.ThingPoolFactory, options ...func(*api.ThingPoolConfig)) *ThingPool {
	return Must(NewThingPool(f, options...))
}

// Must returns result, or panics with err.
func Must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}

	return result
}

// Open returns a pool that runs only the given bound hooks, besides those of f.
func Open(f api.ThingPoolFactory, allowed bound.Hooks, options ...func(*api.ThingPoolConfig)) (*ThingPool, error) {
	config, err := api.Edited(api.DefaultThingPoolConfig(), options...)
	if err != nil {
		return nil, err
	}

	existing := allowed | hooks.HooksOf(f)
	if !existing.Has(bound.HookMake) {
		return nil, errors.New("ThingPool: no way to make an object: " +
			"set ThingPoolFactory.Make, or generate the pool with -make and a function that takes no key")
	}

	p := &ThingPool{}

	p.group.LockWithoutCores()
	p.group.InitLocked(config, existing, hooks.HooksOf(f), f.Make != nil || bound.MakeTakesContext)
	p.group.addCoreLocked(&p.core, f, nil)
	p.group.includeLocked(&p.core) // so that Unlock opens it
	p.group.Unlock()

	return p, nil
}

// Borrow lends an idle object, or else a new one. If MaxActive allows neither, it does as WhenExhausted says; waiters
// are served in order of arrival. An idle object that fails activate or validate is destroyed, and the next is tried,
// until MaxWait has passed. A borrow makes at most one object. The error is ctx's, make's, or one of the pool's own.
// A waiter is shed, with [api.ErrThingPoolTimeout], if its turn comes too near ctx's deadline and others are waiting.
// The caller must end the lease, or its slot stays taken for good. Return cannot know that a use was cut short, so
// for a connection prefer [ThingPool.Do].
func (p *ThingPool) Borrow(ctx context.Context) (ThingPoolLease, error) {
	return p.core.Borrow(ctx, api.ThingPoolBlock)
}

// TryBorrow is Borrow that gives [api.ErrThingPoolExhausted] where Borrow would wait. It may still make an object.
func (p *ThingPool) TryBorrow(ctx context.Context) (ThingPoolLease, error) {
	return p.core.Borrow(ctx, api.ThingPoolFail)
}

// Get is Borrow for pools of memory: if nothing is idle it makes an object, even past MaxActive.
// It waits only for MakeBackoff, and panics with Borrow's error. The caller must end the lease.
func (p *ThingPool) Get() ThingPoolLease { return p.core.Get() }

// Do borrows an object, calls use, returns the object and gives use's error.
//
// It destroys the object instead if use panics, if its error matches [api.ErrThingPoolDiscard], or if use fails and may
// have been cut short, so that no late reply reaches the next borrower. That is so when:
//   - ctx has ended, or its deadline has passed;
//   - the error matches [context.Canceled]; or
//   - an error in its chain has a Timeout method, as those of the network and the system do, whatever that returns.
//
// Success keeps the object, and so does any other error, io.EOF included.
func (p *ThingPool) Do(ctx context.Context, use func(bound.V) error) error {
	return p.core.Do(ctx, use)
}

// Add makes an object and takes it in as Return would, so one that fails a hook, or is over MaxIdle, is destroyed with
// no error. At MaxActive it gives [api.ErrThingPoolExhausted], except under ThingPoolGrow. If the pool is closed, or
// closes before the object is in, it gives [api.ErrThingPoolClosed], and any object is destroyed.
// Its other errors are ctx's and make's.
func (p *ThingPool) Add(ctx context.Context) error { return p.core.Add(ctx) }

// Prepare adds objects until MinIdle are idle, as far as MaxActive allows.
// It gives an error if it ends short because a hook failed, MaxIdle is lower or the pool has closed.
func (p *ThingPool) Prepare(ctx context.Context) error { return p.core.Prepare(ctx) }

// Evict makes one eviction run now, and does not top up. It goes from older to newer, from where the last run stopped.
// If no setting has had the pool keep ages, they count from the first Evict.
// Its only error is [api.ErrThingPoolClosed].
func (p *ThingPool) Evict() error { return p.group.Evict() }

// Clear destroys every idle object, in lending order. Loans are untouched, and so is an object in an idle test.
func (p *ThingPool) Clear() { p.group.Clear() }

// Retire is Clear, and what is now on loan or being made is destroyed when it comes back. Use it after a failover.
func (p *ThingPool) Retire() { p.group.Retire() }

// NumActive returns the number of objects on loan.
func (p *ThingPool) NumActive() int { return p.Stats().Active }

// NumIdle returns the number of idle objects.
func (p *ThingPool) NumIdle() int { return p.Stats().Idle }

// Stats returns the pool's gauges and totals. Its cost does not depend on the number of objects.
func (p *ThingPool) Stats() api.ThingPoolStats { return p.core.stats() }

// Config returns the current settings.
func (p *ThingPool) Config() api.ThingPoolConfig { return p.core.settings.Load().ThingPoolConfig }

// Reconfigure applies all of edit's changes at once, or none and gives an error. LIFO cannot change. Below a lowered
// limit, idle objects are destroyed now, oldest first, and those on loan as they come back. A borrow in progress keeps
// its WhenExhausted and MaxWait.
//
// If another call changes the config while edit runs, edit runs again on the result, so it should do nothing but edit.
// One that calls Reconfigure itself, and changes the config in two runs, is refused. Those inner changes stand.
// It must not have another goroutine make that call for it: that looks like any concurrent call, and is retried
// without end.
func (p *ThingPool) Reconfigure(edit func(*api.ThingPoolConfig)) error {
	editor := NewEditor()

	for {
		old := p.Config()
		config, err := api.Edited(old, edit)
		if err != nil {
			return err
		}

		p.core.lock()
		if p.Config() == old {
			err := p.group.ReconfigureLocked(config)
			surplus := p.core.adoptSettingsLocked()
			if p.Config() != old {
				editor.SignLocked(&p.group)
			}
			p.group.Unlock()
			DropAll(surplus)

			return err
		}

		err = editor.RetryLocked(&p.group)
		p.group.Unlock()
		if err != nil {
			return err
		}
	}
}

// Close destroys the idle objects, stops maintenance, and fails every waiting and later borrow with
// [api.ErrThingPoolClosed]. It does not wait for loans, which stay usable and are destroyed on return. Its error is
// always nil; destroy's go to OnError. A second call is harmless.
// Until then, a pool is not collected if it has maintenance, or an idle object that a time limit will destroy.
func (p *ThingPool) Close() error { return p.group.Close() }

// Shutdown closes the pool, and waits until every loan has ended, every object is destroyed, OnError has been told, and
// no goroutine is left. If ctx ends first, it gives ctx's error, whatever the hooks are doing, and the destroys go on.
func (p *ThingPool) Shutdown(ctx context.Context) error { return p.group.Shutdown(ctx) }
