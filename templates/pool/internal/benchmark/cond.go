//go:build go1.22

package benchmark

import (
	"context"
	"sync"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// thingPoolCond is the sync.Cond version: the classic bounded pool under one mutex,
// which the benchmarks compare the generated pool with. It is tuned to win, and does
// the same work for each borrow.
//
// A newcomer may overtake those who wait, which is unfair but saves a goroutine switch.
// No hook runs under the mutex.
type thingPoolCond struct {
	config thingPoolCondConfig
	hooks  thingPoolBenchHooks
	epoch  time.Time // instants are durations since then, which take one clock read

	mu         sync.Mutex // guards the fields below
	idle       thingPoolCondRing
	slotsTaken int       // an object has a slot from before its make until after its destroy
	waiters    int       // goroutines in available.Wait
	available  sync.Cond // signalled when an object becomes idle or a slot becomes free
	alarm      thingPoolCondAlarm
	wokenAt    time.Duration // the instant of the last wakeAll
}

type thingPoolCondConfig struct {
	maxActive int           // the number of slots
	maxWait   time.Duration // no limit unless positive
	broadcast bool          // a return wakes every waiter, not just one
	fifo      bool          // lend the object that has been idle longest, not the last one returned
	keepAges  bool          // note when each object became idle, as an evictor needs
}

func openThingPoolCond(
	f api.ThingPoolFactory, allowed bound.Hooks, config thingPoolCondConfig,
) *thingPoolCond {
	p := &thingPoolCond{
		config: config,
		hooks:  newThingPoolBenchHooks(f, allowed),
		epoch:  time.Now(),
		idle:   newThingPoolCondRing(config.maxActive),
	}
	p.available.L = &p.mu
	return p
}

// Borrow lends an idle object, or makes one, or waits until it can do either.
func (p *thingPoolCond) Borrow(ctx context.Context) (thingPoolCondLease, error) {
	if err := ctx.Err(); err != nil {
		return thingPoolCondLease{}, err
	}

	p.mu.Lock()
	if p.idle.isEmpty() {
		if err := p.waitLocked(ctx); err != nil {
			p.mu.Unlock()
			return thingPoolCondLease{}, err
		}
		if p.idle.isEmpty() { // then the wait ended for a free slot
			p.slotsTaken++
			p.mu.Unlock()
			return p.ready(ctx, nil)
		}
	}

	var e *thingPoolCondEntry
	if p.config.fifo {
		e = p.idle.popOldest()
	} else {
		e = p.idle.popNewest()
	}
	p.mu.Unlock()

	if p.hooks.activates {
		return p.ready(ctx, e)
	}
	return e.lease(), nil
}

// ready activates and lends e, the entry in a slot that the caller has taken. If e is
// nil or fails, it makes an object in that slot. If it lends nothing, it frees the slot.
func (p *thingPoolCond) ready(
	ctx context.Context, e *thingPoolCondEntry,
) (lease thingPoolCondLease, err error) {
	// This runs if a hook panics, too. So e is always what the slot holds, or nil.
	defer func() {
		lent := lease.entry != nil
		if !lent {
			p.drop(e)
		}
	}()

	if e != nil {
		if err := p.hooks.activate(ctx, e.value); err == nil {
			return e.lease(), nil
		}
		bad := e.value
		e = nil // first, or a panic in destroy would have the object destroyed again
		p.hooks.destroy(bad)
	}

	v, err := p.hooks.create(ctx)
	if err != nil {
		return thingPoolCondLease{}, err
	}
	e = &thingPoolCondEntry{pool: p, value: v}

	if err := p.hooks.activate(ctx, v); err != nil {
		return thingPoolCondLease{}, err
	}
	return e.lease(), nil
}

// rest passivates and resets e. If a hook fails or panics, it drops e.
func (p *thingPoolCond) rest(e *thingPoolCondEntry) (kept bool) {
	defer func() {
		if !kept {
			p.drop(e)
		}
	}()

	if p.hooks.passivates {
		if err := p.hooks.passivate(e.value); err != nil {
			return false
		}
	}
	if p.hooks.resets {
		if err := bound.Reset(e.value); err != nil {
			return false
		}
	}
	return true
}

// drop destroys the object of e, unless e is nil. It then frees the slot, even if the hook panics.
func (p *thingPoolCond) drop(e *thingPoolCondEntry) {
	defer func() {
		p.mu.Lock()
		p.slotsTaken--
		p.mu.Unlock()
		p.signalAvailable()
	}()

	if e != nil {
		p.hooks.destroy(e.value)
	}
}

// Close destroys the idle objects. Call it when every other call has finished.
func (p *thingPoolCond) Close() {
	if p.alarm.timer != nil {
		p.alarm.timer.Stop()
	}

	for !p.idle.isEmpty() {
		p.drop(p.idle.popOldest())
	}
}

// now gives the present instant.
func (p *thingPoolCond) now() time.Duration {
	return time.Since(p.epoch)
}
