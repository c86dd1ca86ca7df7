//go:build go1.22

package pool

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Borrow lends an idle object, or else a new one. If MaxActive allows neither,
// it does as WhenExhausted says; waiters are served in order of arrival. An idle
// object that fails activate or validate is destroyed, and the next is tried. A
// borrow makes at most one object.
//
// The caller must end the lease, or its slot stays taken for good. The error is
// ctx's, make's, or one of the pool's own.
func (p *ThingPool) Borrow(ctx context.Context) (ThingPoolLease, error) {
	return p.borrow(ctx, thingPoolAsConfigured)
}

// TryBorrow is Borrow that never waits for another borrower: where Borrow would,
// it gives [ErrThingPoolExhausted]. It may still make an object.
func (p *ThingPool) TryBorrow(ctx context.Context) (ThingPoolLease, error) {
	return p.borrow(ctx, thingPoolNeverQueue)
}

// Get is Borrow for pools of memory: if nothing is idle it makes an object, even
// past MaxActive. It panics with Borrow's error. The caller must end the lease.
func (p *ThingPool) Get() ThingPoolLease {
	lease, err := p.borrow(context.Background(), thingPoolAlwaysGrow)
	if err != nil {
		panic(err)
	}
	return lease
}

// Do borrows an object, calls use, returns the object and gives use's error. It
// destroys the object instead if use panics, or its error matches [ErrThingPoolDiscard].
func (p *ThingPool) Do(ctx context.Context, use func(V) error) error {
	lease, err := p.Borrow(ctx)
	if err != nil {
		return err
	}
	keep := false
	defer func() {
		if keep {
			lease.Return()
		} else if lease.end() {
			p.drop(context.Background(), p.invalidate(lease.entry), nil)
		}
	}()
	err = use(lease.entry.value)
	keep = !errors.Is(err, ErrThingPoolDiscard)
	return err
}

// thingPoolManner tells Borrow, TryBorrow and Get apart.
type thingPoolManner uint8

const (
	thingPoolAsConfigured thingPoolManner = iota
	thingPoolNeverQueue
	thingPoolAlwaysGrow
)

func (p *ThingPool) borrow(ctx context.Context, manner thingPoolManner) (ThingPoolLease, error) {
	if err := ctx.Err(); err != nil {
		return ThingPoolLease{}, err
	}
	f := p.currentFront()
	s := p.settings.Load()
	if s.quickBorrow {
		if e := f.popTop(); e != nil {
			return ThingPoolLease{e, e.generation.Load()}, nil
		}
	}
	e := f.pop(s.quickBorrow)
	if e != nil && s.quickBorrow {
		return ThingPoolLease{e, e.generation.Load()}, nil
	}
	return p.borrowSlowly(ctx, manner, s, f.lane, e)
}

// thingPoolBorrower is the state of a borrow that a front could not serve at once.
type thingPoolBorrower struct {
	lane    *thingPoolLane
	action  ThingPoolAction
	queues  bool // false for TryBorrow and Get
	maxWait time.Duration
	timed   bool // start is set
	start   time.Duration
	spent   *thingPoolEntry // a destroyed object whose slot, and so whose turn, it still holds
	arrival uint64          // its number in the queue; 0 if it found an object without queueing
	waited  bool
	ending  thingPoolWaitEnding // of its last wait
}

// thingPoolGrant is what a borrower is given: an entry, an error, or, with
// neither, a slot in which to make an object.
type thingPoolGrant struct {
	entry *thingPoolEntry
	fresh bool // entry was made for this borrow
	lent  bool // entry needs no check, and its loan has been counted
	err   error
}

// borrowSlowly tries objects until one is fit to lend. The first is e, unless that is nil.
func (p *ThingPool) borrowSlowly(ctx context.Context, manner thingPoolManner, s *thingPoolSettings, lane *thingPoolLane, e *thingPoolEntry) (ThingPoolLease, error) {
	b := thingPoolBorrower{lane: lane, action: s.WhenExhausted, queues: manner == thingPoolAsConfigured, maxWait: s.MaxWait}
	if manner == thingPoolAlwaysGrow {
		b.action = ThingPoolGrow
	} else if !b.queues && b.action == ThingPoolBlock {
		b.action = ThingPoolFail
	}
	if s.BackgroundMakes > 0 {
		p.startClock(&b) // a wait may follow a slow hook
	}

	for g := (thingPoolGrant{entry: e}); ; g = (thingPoolGrant{}) {
		if g.entry == nil {
			g = p.acquire(ctx, &b)
		}
		if g.lent {
			g.entry.lane = lane
			return ThingPoolLease{g.entry, g.entry.generation.Load()}, nil
		}
		if g.entry == nil && g.err == nil {
			g.entry, g.err = p.makeObject(ctx, true)
			g.fresh = true
		}
		if g.err == nil {
			g.err = p.ready(ctx, &b, g)
		}
		if g.err != nil {
			return ThingPoolLease{}, b.explain(g.err)
		}
		if b.spent == nil {
			return p.lend(g.entry, lane), nil
		}
	}
}

// ready runs the checks that come before a loan, and destroys an object that
// fails them. That is an error if it is new; an old one is left in b.spent.
func (p *ThingPool) ready(ctx context.Context, b *thingPoolBorrower, g thingPoolGrant) error {
	s, e := p.settings.Load(), g.entry
	hooks := s.onBorrow
	if g.fresh {
		hooks |= thingPoolValidateIf(s.TestOnCreate)
	} else if s.MaxLifetime > 0 || s.TestAfterIdle > 0 {
		now := p.now()
		if s.expired(e, now) {
			return p.spend(ctx, b, p.condemn(e, &p.totals.DestroyedExpired), nil)
		}
		hooks |= thingPoolValidateIf(s.TestAfterIdle > 0 && s.age(e.idleSince, now) >= s.TestAfterIdle)
	}
	err := p.runHooks(ctx, e, hooks)
	if err == nil {
		return nil
	}
	if g.fresh {
		p.drop(ctx, e, nil)
		return fmt.Errorf("%w: %w", ErrThingPoolInvalid, err)
	}
	return p.spend(ctx, b, e, err)
}

// spend destroys a condemned object, but keeps its slot for b, unless ctx has ended.
func (p *ThingPool) spend(ctx context.Context, b *thingPoolBorrower, e *thingPoolEntry, cause error) error {
	defer func() {
		if b.spent == nil {
			p.free(e)
		}
	}()
	p.startClock(b)
	func() {
		var err error
		defer func() { p.report(cause, err) }() // even if destroy panics
		err = p.callDestroy(ctx, e.value)
	}()
	if err := ctx.Err(); err != nil {
		return err
	}
	b.spent = e
	return nil
}

// acquire finds an idle object or a slot for b, and waits for one if b may.
func (p *ThingPool) acquire(ctx context.Context, b *thingPoolBorrower) thingPoolGrant {
	done := ctx.Done()
	p.lock()
	hasTurn := b.spent != nil
	if hasTurn {
		p.forgetLocked(b.spent)
		b.spent = nil
	}
	g, mustWait := p.claimLocked(b, hasTurn)
	var w *thingPoolWaiter
	if mustWait {
		w = p.enqueueLocked(b, done, hasTurn)
	}
	if hasTurn || p.settings.Load().BackgroundMakes > 0 { // a slot is free, or w needs a make
		p.serveLocked()
	}
	p.unlock()
	if mustWait {
		return p.await(ctx, b, w)
	}
	return g
}

// claimLocked gives b what it can have now, unless it must wait.
func (p *ThingPool) claimLocked(b *thingPoolBorrower, hasTurn bool) (g thingPoolGrant, mustWait bool) {
	if p.slots.closed() {
		return thingPoolGrant{err: ErrThingPoolClosed}, false
	}
	if p.waiters.len == 0 {
		if e := p.takeIdleLocked(b.lane.front.Load()); e != nil {
			return p.offerLocked(e, false), false
		}
	}
	s := p.settings.Load()
	ahead := p.waiters.len
	if hasTurn {
		ahead = 0
	}
	background := b.queues && s.BackgroundMakes > 0
	if last := p.waiters.last; b.action == ThingPoolGrow && last != nil && last.action != ThingPoolGrow {
		background = false // it must not queue behind a borrower that waits for a slot
	}
	switch {
	case !background && p.admitLocked(b.action, ahead):
		return thingPoolGrant{}, false
	case b.action == ThingPoolFail && (!background || thingPoolOver(p.slots.taken()-p.makes.slots+ahead+1, s.MaxActive)):
		return thingPoolGrant{err: s.exhausted}, false
	case s.MaxWaiters > 0 && ahead >= s.MaxWaiters:
		return thingPoolGrant{err: fmt.Errorf("%w, and MaxWaiters %d are waiting", s.exhausted, s.MaxWaiters)}, false
	}
	return thingPoolGrant{}, true
}

// offerLocked grants e to a borrower. If no check can refuse it, that begins the loan.
func (p *ThingPool) offerLocked(e *thingPoolEntry, fresh bool) thingPoolGrant {
	lent := !fresh && p.settings.Load().quickBorrow
	if lent {
		p.borrowed++
	}
	return thingPoolGrant{entry: e, fresh: fresh, lent: lent}
}

// lend begins a loan of e.
func (p *ThingPool) lend(e *thingPoolEntry, lane *thingPoolLane) ThingPoolLease {
	e.lane = lane
	lane.count(1)
	if p.settings.Load().LeakAfter > 0 && p.factory.OnLeak != nil {
		p.watch(e)
	}
	return ThingPoolLease{e, e.generation.Load()}
}

// startClock fixes the instant that MaxWait counts from.
func (p *ThingPool) startClock(b *thingPoolBorrower) {
	if b.maxWait > 0 && !b.timed {
		b.timed, b.start = true, p.now()
	}
}

// explain adds the circumstances to an error that follows a wait.
func (b *thingPoolBorrower) explain(err error) error {
	if !b.waited {
		return err
	}
	return fmt.Errorf("%w (waited %v; %d active, %d waiting)", err, b.ending.waited, b.ending.active, b.ending.waiting)
}
