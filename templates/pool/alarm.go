//go:build go1.22

package pool

import (
	"math"
	"time"
)

const thingPoolNever = time.Duration(math.MaxInt64)

// thingPoolLater adds a positive duration to an instant, without overflow.
func thingPoolLater(instant, d time.Duration) time.Duration {
	if instant > 0 && d > thingPoolNever-instant {
		return thingPoolNever
	}
	return instant + d
}

// thingPoolAlarm calls ring in a new goroutine, so the pool keeps none between
// times. It is guarded by pool.mu.
type thingPoolAlarm struct {
	ring  func()
	timer *time.Timer
	set   bool
	at    time.Duration
}

// setAlarmLocked sets or moves an alarm; thingPoolNever stops it. A pending timer
// counts as a worker.
func (p *ThingPool) setAlarmLocked(a *thingPoolAlarm, at time.Duration) {
	if a.timer != nil && a.timer.Stop() {
		p.workers--
	}
	a.set, a.at = at != thingPoolNever, at
	if !a.set {
		return
	}
	p.workers++
	switch left := at - p.now(); {
	case left <= 0: // in a synctest bubble, a timer that is due when set can crash the race detector
		go p.ringAlarm(a)
	case a.timer == nil:
		a.timer = time.AfterFunc(left, func() { p.ringAlarm(a) })
	default:
		a.timer.Reset(left)
	}
}

func (p *ThingPool) ringAlarm(a *thingPoolAlarm) {
	p.work(func() {
		if p.takeAlarm(a) {
			a.ring()
		}
	})
}

// takeAlarm reports whether a is due: it may have been moved just as its timer fired.
func (p *ThingPool) takeAlarm(a *thingPoolAlarm) bool {
	p.lock()
	defer p.unlock()
	due := a.set && a.at <= p.now()
	if due {
		p.setAlarmLocked(a, thingPoolNever)
	}
	return due
}
