//go:build go1.22

package pool

import "context"

// Clear destroys every idle object, in lending order. Loans are untouched.
func (p *ThingPool) Clear() {
	p.lock()
	idle := p.clearLocked()
	p.unlock()
	p.destroyAll(idle)
}

// Retire is Clear, and what is now on loan or being made is destroyed when it
// comes back. Use it when every object has gone stale, as after a failover.
func (p *ThingPool) Retire() {
	p.lock()
	p.epoch.Add(1)
	idle := p.clearLocked()
	p.replaceFrontsLocked()
	p.unlock()
	p.destroyAll(idle)
}

// Close destroys the idle objects, stops maintenance, and fails every waiting and
// later borrow with [ErrThingPoolClosed]. It does not wait for loans, which stay
// usable and are destroyed on return. Its error is always nil; destroy's go to OnError.
// A second call is harmless. A pool with maintenance on is not collected until it is closed.
func (p *ThingPool) Close() error {
	p.lock()
	p.slots.shut()
	idle := p.clearLocked()
	for p.waiters.first != nil {
		p.grantLocked(p.waiters.first, thingPoolGrant{err: ErrThingPoolClosed})
	}
	p.setAlarmLocked(&p.waitAlarm, thingPoolNever)
	p.setAlarmLocked(&p.maintenanceAlarm, thingPoolNever)
	p.scheduleLeakCheckLocked()
	p.checkDrainedLocked()
	p.unlock()
	p.cancel()
	p.destroyAll(idle)
	return nil
}

// Shutdown calls Close, and then waits until every loan has ended, every object is
// destroyed, OnError has been told, and the pool has no goroutine left. It gives ctx's
// error if that ends first. Only HookTimeout limits Close's own calls of destroy.
func (p *ThingPool) Shutdown(ctx context.Context) error {
	_ = p.Close()
	select {
	case <-p.drained:
	case <-ctx.Done():
	}
	if p.isDrained() {
		return nil
	}
	return ctx.Err()
}

// clearLocked condemns every idle object.
func (p *ThingPool) clearLocked() []*thingPoolEntry {
	p.sealAllLocked()
	idle := make([]*thingPoolEntry, p.idle.len)
	for i := range idle {
		idle[i] = p.condemnLocked(p.idle.take(p.settings.Load().LIFO), &p.totals.DestroyedCleared)
	}
	return idle
}

func (p *ThingPool) checkDrainedLocked() {
	if p.slots.closed() && p.slots.taken() == 0 && p.workers == 0 && !p.isDrained() {
		close(p.drained)
	}
}

func (p *ThingPool) isDrained() bool {
	select {
	case <-p.drained:
		return true
	default:
		return false
	}
}
