//go:build go1.22

package pool

import "time"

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
	if p.maintaining.Swap(true) { // a new period set the alarm during a run
		return
	}
	start := p.now()
	defer func() {
		p.lock()
		defer p.unlock()
		p.maintaining.Store(false)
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
