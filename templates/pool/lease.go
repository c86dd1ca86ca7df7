//go:build go1.22

package pool

import (
	"container/list"
	"context"
	"sync/atomic"
	"time"
)

// ThingPoolLease is the right to use one object. It is a small value, safe to
// copy: the first Return, Invalidate or Detach on any copy ends the loan. The
// zero lease has ended. After Return or Invalidate, the object must not be used.
type ThingPoolLease struct {
	entry      *thingPoolEntry
	generation uint64
}

// thingPoolEntry wraps one object for all of its life. It is always in exactly
// one place: in a front, in the idle set, on loan, or held by the one goroutine
// that is moving it. Whoever has it there owns the plain fields, but shelf,
// examined, out and run are guarded by pool.mu.
type thingPoolEntry struct {
	generation atomic.Uint64 // counts ended loans
	value      V             // never changes
	pool       *ThingPool
	front      *thingPoolFront // where it has a seat, which it keeps while on loan
	lane       *thingPoolLane  // of its last borrower
	shelf      *thingPoolShelf // where it is in the idle set
	loan       *list.Element   // in pool.loans
	seat       uint8
	examined   bool   // by an eviction run, which holds it although it keeps its place
	out        bool   // counted in pool.out
	epoch      uint32 // the pool's, when make began

	idleSince, born time.Duration
	jitter          float64  // its part of MaxLifetimeJitter, from 0 to 1
	fate            *uint64  // the total that will count its destruction
	run             uint32   // the eviction run that examined it last
	_               [20]byte // to the size of two cache lines, so that entries share none
}

// Value returns the object. It panics once the lease has ended.
func (l ThingPoolLease) Value() V {
	if l.Ended() {
		panic(ErrThingPoolReturned)
	}
	return l.entry.value
}

// Ended reports whether the loan is over.
func (l ThingPoolLease) Ended() bool {
	return l.entry == nil || l.entry.generation.Load() != l.generation
}

// Return gives the object back. It is validated under TestOnReturn, passivated
// and reset, and is destroyed if that fails or the pool has no room for it.
// Return does nothing once the lease has ended, so it is safe to defer.
func (l ThingPoolLease) Return() {
	if !l.end() {
		return
	}
	e := l.entry
	s := e.pool.settings.Load()
	if !s.quickReturn || e.loan != nil {
		e.pool.unwatch(e)
		_ = e.pool.takeBack(context.Background(), e, s.onReturn) // OnError has been told
		return
	}
	if thingPoolBound&thingPoolHookReset != 0 {
		resetting := e // as runHooks does, without the cost of a call
		defer func() {
			if resetting != nil {
				resetting.pool.lose(context.Background(), resetting)
			}
		}()
		if s.onReturn&thingPoolHookReset != 0 {
			thingPoolReset(e.value)
		}
		resetting = nil
	}
	if s.keepsAges {
		e.idleSince = e.pool.now()
	}
	if f := e.front; f != nil && f.lifo && f.pushTop(e.seat) {
		return
	}
	if e.front == nil || !e.front.push(e.seat) {
		e.pool.put(context.Background(), e)
	}
}

// Invalidate destroys the object, frees its slot, and gives destroy's error.
// It gives [ErrThingPoolReturned] once the lease has ended.
func (l ThingPoolLease) Invalidate() error {
	if !l.end() {
		return ErrThingPoolReturned
	}
	p := l.entry.pool
	return p.destroy(context.Background(), p.invalidate(l.entry))
}

// invalidate condemns an object whose loan has just ended.
func (p *ThingPool) invalidate(e *thingPoolEntry) *thingPoolEntry {
	p.unwatch(e)
	return p.condemn(e, &p.totals.DestroyedInvalidated)
}

// Detach ends the loan and frees the slot, and the caller keeps the object. No
// hook runs. It panics once the lease has ended.
func (l ThingPoolLease) Detach() V {
	if !l.end() {
		panic(ErrThingPoolReturned)
	}
	p := l.entry.pool
	p.unwatch(l.entry)
	p.free(p.condemn(l.entry, &p.totals.Detached))
	return l.entry.value
}

// end makes every copy of l stale. The one caller that gets true holds the entry.
func (l ThingPoolLease) end() bool {
	return l.entry != nil && l.entry.generation.CompareAndSwap(l.generation, l.generation+1)
}
