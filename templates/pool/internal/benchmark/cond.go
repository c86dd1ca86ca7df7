//go:build go1.22

package benchmark

import (
	"context"
	"errors"
	"math/bits"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// The sync.Cond version: the classic design that the benchmarks compare the
// pool with. It is tuned to win, and does the same work for each borrow.

// thingPoolCond is a bounded pool under one mutex. A newcomer may overtake
// those who wait, which is unfair but saves a goroutine switch.
type thingPoolCond struct {
	thingPoolCondConfig
	hooks thingPoolCondHooks
	epoch time.Time // times are durations since then, which take one clock read

	mu         sync.Mutex
	idle       []*thingPoolCondEntry // a ring; its length is a power of two
	head, tail int                   // of the ring: the oldest entry, and one past the newest
	objects    int                   // from before make until after destroy
	waiters    int
	available  sync.Cond

	// Wait has no time limit, so one timer wakes all waiters when the earliest is due.
	alarm    *time.Timer
	alarmSet bool
	alarmFor time.Duration // when that earliest wait began
	wokenAt  time.Duration // the last wakeAll
}

type thingPoolCondConfig struct {
	maxActive int
	maxWait   time.Duration // no limit unless positive
	broadcast bool          // a return wakes every waiter, not just one
	fifo      bool
	keepAges  bool // note when each object became idle, as an evictor needs
}

type thingPoolCondEntry struct {
	generation atomic.Uint64 // loans ended so far
	pool       *thingPoolCond
	value      bound.V
	idleSince  time.Duration
	_          [24]byte // gives each entry a cache line of its own
}

// thingPoolCondLease is safe to copy: the first Return on any copy ends the loan.
type thingPoolCondLease struct {
	entry      *thingPoolCondEntry
	generation uint64
}

func openThingPoolCond(f api.ThingPoolFactory, allowed bound.Hooks, config thingPoolCondConfig) *thingPoolCond {
	p := &thingPoolCond{
		thingPoolCondConfig: config,
		hooks:               bindThingPoolCondHooks(f, allowed),
		epoch:               time.Now(),
		idle:                make([]*thingPoolCondEntry, 1<<bits.Len(uint(config.maxActive-1))),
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
	if p.head == p.tail {
		if err := p.waitLocked(ctx); err != nil {
			p.mu.Unlock()
			return thingPoolCondLease{}, err
		}
		if p.head == p.tail {
			p.objects++
			p.mu.Unlock()
			return p.ready(ctx, nil)
		}
	}
	var at int
	if p.fifo {
		at = p.head
		p.head++
	} else {
		p.tail--
		at = p.tail
	}
	e := p.idle[at&(len(p.idle)-1)]
	p.mu.Unlock()
	if p.hooks.activates {
		return p.ready(ctx, e)
	}
	return thingPoolCondLease{e, e.generation.Load()}, nil
}

// waitLocked returns once an object is idle or a slot is free. It gives up
// only while there is neither, so it never swallows a Signal that another needs.
func (p *thingPoolCond) waitLocked(ctx context.Context) error {
	if p.objects < p.maxActive {
		return nil
	}
	if ctx.Done() != nil {
		stop := context.AfterFunc(ctx, p.wakeAll)
		defer stop()
	}
	var began time.Duration
	if p.maxWait > 0 {
		began = time.Since(p.epoch)
	}
	for p.head == p.tail && p.objects == p.maxActive {
		if err := ctx.Err(); err != nil {
			return err
		}
		if p.maxWait > 0 {
			if p.wokenAt-began >= p.maxWait {
				return context.DeadlineExceeded
			}
			if !p.alarmSet || began < p.alarmFor {
				p.setAlarmLocked(began)
			}
		}
		p.waiters++
		p.available.Wait()
		p.waiters--
	}
	return nil
}

func (p *thingPoolCond) setAlarmLocked(began time.Duration) {
	p.alarmSet, p.alarmFor = true, began
	left := p.maxWait - (time.Since(p.epoch) - began)
	if p.alarm == nil {
		p.alarm = time.AfterFunc(left, p.wakeAll)
	} else {
		p.alarm.Reset(left)
	}
}

// wakeAll has every waiter check its context and its time limit. Those that
// wait on set the alarm again.
func (p *thingPoolCond) wakeAll() {
	p.mu.Lock()
	p.alarmSet, p.wokenAt = false, time.Since(p.epoch)
	p.mu.Unlock()
	p.available.Broadcast()
}

// ready activates e for a borrower. If e is nil or bad, it makes an object in its slot.
func (p *thingPoolCond) ready(ctx context.Context, e *thingPoolCondEntry) (lease thingPoolCondLease, err error) {
	defer func() {
		if lease.entry == nil {
			p.drop(e)
		}
	}()
	if e != nil {
		if p.hooks.activate(ctx, e.value) == nil {
			return thingPoolCondLease{e, e.generation.Load()}, nil
		}
		bad := e.value
		e = nil // so that a panic in destroy does not destroy it again
		p.hooks.destroy(bad)
	}
	v, err := p.hooks.create(ctx)
	if err != nil {
		return lease, err
	}
	e = &thingPoolCondEntry{pool: p, value: v}
	if err := p.hooks.activate(ctx, v); err != nil {
		return lease, err
	}
	return thingPoolCondLease{entry: e}, nil
}

// Value gives the object, and panics once the loan has ended.
func (l thingPoolCondLease) Value() bound.V {
	if l.entry == nil || l.entry.generation.Load() != l.generation {
		panic("the loan has ended")
	}
	return l.entry.value
}

// Return ends the loan, and does nothing if it has ended.
func (l thingPoolCondLease) Return() {
	e := l.entry
	if e == nil || !e.generation.CompareAndSwap(l.generation, l.generation+1) {
		return
	}
	p := e.pool
	if (p.hooks.resets || p.hooks.passivates) && !p.rest(e) {
		return
	}
	if p.keepAges {
		e.idleSince = time.Since(p.epoch)
	}
	p.mu.Lock()
	p.idle[p.tail&(len(p.idle)-1)] = e
	p.tail++
	waiters := p.waiters
	p.mu.Unlock()
	if waiters > 0 {
		p.wake()
	}
}

// rest passivates and resets e, and drops it if a hook fails or panics.
func (p *thingPoolCond) rest(e *thingPoolCondEntry) (kept bool) {
	defer func() {
		if !kept {
			p.drop(e)
		}
	}()
	if p.hooks.passivates && p.hooks.passivate(e.value) != nil {
		return false
	}
	return !p.hooks.resets || bound.Reset(e.value) == nil
}

// drop destroys e, if there is one, and frees its slot even if destroy panics.
func (p *thingPoolCond) drop(e *thingPoolCondEntry) {
	defer func() {
		p.mu.Lock()
		p.objects--
		p.mu.Unlock()
		p.wake()
	}()
	if e != nil {
		p.hooks.destroy(e.value)
	}
}

func (p *thingPoolCond) wake() {
	if p.broadcast {
		p.available.Broadcast()
	} else {
		p.available.Signal()
	}
}

// Close destroys the idle objects. Call it when every other call has finished.
func (p *thingPoolCond) Close() {
	if p.alarm != nil {
		p.alarm.Stop()
	}
	for ; p.head != p.tail; p.head++ {
		p.drop(p.idle[p.head&(len(p.idle)-1)])
	}
}

// thingPoolCondHooks runs the hooks for the pool's rivals, as the pool does:
// through the factory's field if it is set, and otherwise by a direct call.
type thingPoolCondHooks struct {
	activates, passivates, resets bool // whether that step has anything to run
	allowed                       bound.Hooks
	factory                       api.ThingPoolFactory
}

func bindThingPoolCondHooks(f api.ThingPoolFactory, allowed bound.Hooks) thingPoolCondHooks {
	return thingPoolCondHooks{
		activates:  f.Activate != nil || allowed&(bound.HookActivate|bound.HookValidate) != 0,
		passivates: f.Passivate != nil || allowed&bound.HookPassivate != 0,
		resets:     allowed&bound.HookReset != 0,
		allowed:    allowed,
		factory:    f,
	}
}

func (h *thingPoolCondHooks) create(ctx context.Context) (v bound.V, err error) {
	if h.factory.Make != nil {
		v, err = h.factory.Make(ctx)
	} else if h.allowed&bound.HookMake != 0 {
		v, err = bound.Make(ctx)
	}
	if err == nil && v == nil {
		err = errors.New("make gave no object")
	}
	return v, err
}

// activate also validates if validate is bound, as that turns TestOnBorrow on.
func (h *thingPoolCondHooks) activate(ctx context.Context, v bound.V) (err error) {
	if h.factory.Activate != nil {
		err = h.factory.Activate(ctx, v)
	} else if h.allowed&bound.HookActivate != 0 {
		err = bound.Activate(ctx, v)
	}
	if err != nil || h.allowed&bound.HookValidate == 0 {
		return err
	}
	if h.factory.Validate != nil {
		return h.factory.Validate(ctx, v)
	}
	return bound.Validate(ctx, v)
}

// passivate is for use only if passivates is set.
func (h *thingPoolCondHooks) passivate(v bound.V) error {
	if h.factory.Passivate != nil {
		return h.factory.Passivate(context.Background(), v)
	}
	return bound.Passivate(context.Background(), v)
}

// destroy drops the hook's error: the object is gone either way.
func (h *thingPoolCondHooks) destroy(v bound.V) {
	if h.factory.Destroy != nil {
		_ = h.factory.Destroy(context.Background(), v)
	} else if h.allowed&bound.HookDestroy != 0 {
		_ = bound.Destroy(context.Background(), v)
	}
}
