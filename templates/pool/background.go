//go:build go1.22

package pool

import (
	"context"
	"errors"
)

// thingPoolMakes counts the background makes. It is guarded by pool.mu.
type thingPoolMakes struct {
	running int // in the make hook
	awaited int // the first so many waiters count on one. A make that is left over may have hung
	slots   int // running, or with an object that has not yet been lent, kept or destroyed
}

// errThingPoolMakeDied fails a waiter when a background make does not return. OnError is told the cause.
var errThingPoolMakeDied = errors.New("ThingPool: make panicked or called runtime.Goexit")

// startMakesLocked starts a make for each waiter that counts on none, as far as the limits allow.
func (p *ThingPool) startMakesLocked(limit int) {
	w := p.waiters.first
	for range p.makes.awaited {
		w = w.next
	}
	for ; w != nil && p.makes.running < limit && p.admitLocked(w.action, 0); w = w.next {
		p.makes.running++
		p.makes.awaited++
		p.makes.slots++
		p.workers++
		grows := w.action == ThingPoolGrow
		go p.work(func() { p.makeInBackground(grows) })
	}
}

// makeInBackground fills a slot that has been taken, for whoever is first in the queue by then.
func (p *ThingPool) makeInBackground(grows bool) {
	if p.slots.closed() { // so nobody waits, and p.makes no longer matters
		p.release()
		return
	}
	g := thingPoolGrant{err: errThingPoolMakeDied}
	defer func() {
		p.lock()
		p.makes.running--
		if p.makes.awaited > 0 {
			p.makes.awaited--
		}
		if g.err == nil {
			p.endMakeLocked(g.entry, false)
			defer p.settleMake()
			p.deliverAndUnlock(p.lifetime, g.entry, grows)
			return
		}
		w := p.firstWaiterLocked()
		if w != nil {
			p.grantLocked(w, g)
		}
		p.makes.slots--
		p.endMakeLocked(nil, false)
		p.unlock()
		if w == nil && !p.slots.closed() && !errors.Is(g.err, errThingPoolMakeDied) {
			p.report(g.err)
		}
	}()
	g.entry, g.err = p.callMake(p.lifetime)
}

// settleMake ends the hopes of waiters that may not block, now that a new object has its place.
func (p *ThingPool) settleMake() {
	p.lock()
	defer p.unlock()
	p.makes.slots--
	p.serveLocked()
}

// deliverAndUnlock gives a new object to the first waiter, or else takes it in as Add would.
func (p *ThingPool) deliverAndUnlock(ctx context.Context, e *thingPoolEntry, grows bool) {
	wanted := p.wantedLocked(e, grows)
	served := wanted && p.handOverLocked(e, true)
	p.serveLocked()
	p.unlock()
	if !wanted {
		p.drop(ctx, e, nil)
	} else if !served {
		_ = p.stock(ctx, e) // OnError has been told
	}
}
