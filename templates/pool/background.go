//go:build go1.22

package pool

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
)

// work is the body of each of the pool's own goroutines, which p.workers already counts.
func (p *ThingPool) work(job func()) {
	defer func() {
		p.lock()
		defer p.unlock()
		p.workers--
		p.checkDrainedLocked()
	}()
	returned := false
	defer p.shield(func() {
		if !returned {
			p.report(errors.New("ThingPool: a hook called runtime.Goexit"))
		}
	})
	p.shield(job)
	returned = true
}

// shield runs job where there is no caller for a panic to reach, and tells OnError instead.
func (p *ThingPool) shield(job func()) {
	defer func() { _ = recover() }() // a panic of OnError itself has nowhere to go
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case error:
			p.report(fmt.Errorf("ThingPool: panic: %w\n%s", cause, debug.Stack()))
		default:
			p.report(fmt.Errorf("ThingPool: panic: %v\n%s", cause, debug.Stack()))
		}
	}()
	job()
}

// scheduleMaintenanceLocked sets the next run for one period after an instant.
func (p *ThingPool) scheduleMaintenanceLocked(from time.Duration) {
	at := thingPoolNever
	if period := p.settings.Load().TimeBetweenEvictionRuns; period > 0 && !p.slots.closed() {
		at = thingPoolLater(from, period)
	}
	p.setAlarmLocked(&p.maintenanceAlarm, at)
}

// maintain makes an eviction run and tops up, and then sets the next run, so that runs do not pile up.
func (p *ThingPool) maintain() {
	start := p.now()
	defer func() {
		p.lock()
		defer p.unlock()
		if !p.maintenanceAlarm.set {
			p.scheduleMaintenanceLocked(start)
		}
	}()
	defer p.shield(func() { // deferred, to run even after a Goexit
		if _, err := p.topUp(p.lifetime); !p.slots.closed() {
			p.report(err)
		}
	})
	p.shield(func() { _ = p.evict(p.lifetime) }) // fails only once closed
}

// errThingPoolMakeDied fails a waiter when a background make does not return. OnError is told the cause.
var errThingPoolMakeDied = errors.New("ThingPool: make panicked or called runtime.Goexit")

// makeInBackground fills a slot that serveLocked took, for whoever is first in the queue by then.
func (p *ThingPool) makeInBackground() {
	if p.slots.closed() { // so nobody waits, and p.making no longer matters
		p.release()
		return
	}
	g := thingPoolGrant{err: errThingPoolMakeDied}
	defer func() {
		p.lock()
		p.making--
		if g.err == nil {
			p.endMakeLocked(g.entry, false)
			p.deliverAndUnlock(p.lifetime, g.entry)
			return
		}
		w := p.firstWaiterLocked()
		if w != nil {
			p.grantLocked(w, g)
		}
		p.endMakeLocked(nil, false)
		p.unlock()
		if w == nil && !p.slots.closed() && !errors.Is(g.err, errThingPoolMakeDied) {
			p.report(g.err)
		}
	}()
	g.entry, g.err = p.callMake(p.lifetime)
}

// deliverAndUnlock gives a new object to the first waiter, or else takes it in as Add would.
func (p *ThingPool) deliverAndUnlock(ctx context.Context, e *thingPoolEntry) {
	w := p.firstWaiterLocked()
	wanted := p.wantedLocked(e, w != nil && w.action == ThingPoolGrow)
	served := wanted && p.handOverLocked(e, true)
	p.serveLocked()
	p.unlock()
	if !wanted {
		p.drop(ctx, e, nil)
	} else if !served {
		_ = p.stock(ctx, e) // OnError has been told
	}
}
