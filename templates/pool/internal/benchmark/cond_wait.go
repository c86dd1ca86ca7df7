//go:build go1.22

package benchmark

import (
	"context"
	"time"
)

// A thingPoolCondAlarm stands in for the time limit that sync.Cond's Wait lacks.
// Its one timer wakes all waiters when the earliest wait has lasted maxWait.
type thingPoolCondAlarm struct {
	timer     *time.Timer // nil until a wait needs it
	isSet     bool
	waitBegan time.Duration // when the wait that it is set for began
}

// covers reports whether the alarm will ring in time for a wait that began at that instant.
func (a *thingPoolCondAlarm) covers(began time.Duration) bool {
	return a.isSet && a.waitBegan <= began
}

// isExhaustedLocked reports whether there is neither an idle object nor a free slot.
func (p *thingPoolCond) isExhaustedLocked() bool {
	return p.idle.isEmpty() && p.slotsTaken == p.config.maxActive
}

// waitLocked returns nil once an object is idle or a slot is free. It gives up
// only while there is neither, so it never swallows a Signal that another needs.
// It releases p.mu while it sleeps.
func (p *thingPoolCond) waitLocked(ctx context.Context) error {
	if !p.isExhaustedLocked() {
		return nil
	}

	cancellable := ctx.Done() != nil
	if cancellable {
		stop := context.AfterFunc(ctx, p.wakeAll)
		defer stop()
	}

	hasTimeLimit := p.config.maxWait > 0
	var began time.Duration
	if hasTimeLimit {
		began = p.now()
	}

	for p.isExhaustedLocked() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if hasTimeLimit {
			// The alarm brings wokenAt up to date, so no waiter has to read the clock here.
			waited := p.wokenAt - began
			if waited >= p.config.maxWait {
				return context.DeadlineExceeded
			}
			if !p.alarm.covers(began) {
				p.setAlarmLocked(began)
			}
		}

		p.waiters++
		p.available.Wait()
		p.waiters--
	}
	return nil
}

// setAlarmLocked has wakeAll run when the wait that began at that instant has lasted maxWait.
func (p *thingPoolCond) setAlarmLocked(began time.Duration) {
	p.alarm.isSet = true
	p.alarm.waitBegan = began

	waited := p.now() - began
	left := p.config.maxWait - waited
	if p.alarm.timer == nil {
		p.alarm.timer = time.AfterFunc(left, p.wakeAll)
	} else {
		p.alarm.timer.Reset(left)
	}
}

// wakeAll has every waiter check its context and its time limit. Those that
// go on waiting set the alarm again.
func (p *thingPoolCond) wakeAll() {
	p.mu.Lock()
	p.alarm.isSet = false
	p.wokenAt = p.now()
	p.mu.Unlock()

	p.available.Broadcast()
}

// signalAvailable tells the waiters that an object has become idle, or a slot free.
func (p *thingPoolCond) signalAvailable() {
	if p.config.broadcast {
		p.available.Broadcast()
	} else {
		p.available.Signal()
	}
}
