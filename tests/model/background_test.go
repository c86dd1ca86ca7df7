package model

import (
	"slices"
	"time"

	"github.com/poolgen/poolgen/tests/thing"
)

// startMakes starts a make for each waiter that counts on none. A later borrower
// does not count on a make that was left over, which may have hung.
func (m *modelPool) startMakes() {
	for m.awaited < len(m.waiters) && len(m.makes) < m.BackgroundMakes && m.admits(m.waiters[m.awaited].action, 0) {
		begun := m.takeSlot()
		begun.grows = m.waiters[m.awaited].action == thing.ThingPoolGrow
		m.makes = append(m.makes, begun)
		m.awaited++

		isUnlike := func(other modelMake) bool { return other.step == m.steps && other.grows != begun.grows }
		if slices.ContainsFunc(m.makes, isUnlike) {
			for i, other := range m.makes {
				m.makes[i].unsure = other.unsure || other.step == m.steps
			}
		}
	}
}

// finishMake ends the oldest background make.
func (m *modelPool) finishMake() {
	m.becomePool()
	defer m.reportDeath()

	begun := m.makes[0]
	o, fault := m.make(begun, m.closed)

	m.makes = m.makes[1:]
	m.awaited = max(m.awaited-1, 0)
	m.cursor = 0

	switch {
	case fault.failed() && len(m.waiters) > 0:
		m.dismiss(0, fault.as("failed"))
	case fault.failed():
		m.reportMake(fault)
	case m.closed || o.retires != m.retires:
		m.startMakes() // the next make does not wait for this destroy
		m.drop(o, &m.stats.DestroyedCleared)
	case m.hasSurplus() && !m.within(begun.grows && !begun.unsure, begun.unsure):
		m.startMakes()
		m.drop(o, &m.stats.DestroyedSurplus)
	case len(m.waiters) > 0:
		m.handOver(o, true, modelTiming{})
	default:
		m.takeInNew(o)
	}
}

// modelDestroy is an object that is left to the pool's own goroutines.
type modelDestroy struct {
	object   modelObject
	cause    modelFault
	reasons  []int // under which it may be counted, by their places in modelPool.reasons, which serve in a clone too
	deadline time.Duration
}

func (m *modelPool) reasons() []*uint64 {
	s := &m.stats

	return []*uint64{
		&s.DestroyedBad, &s.DestroyedInvalidated, &s.DestroyedEvicted,
		&s.DestroyedExpired, &s.DestroyedSurplus, &s.DestroyedCleared,
	}
}

// doom begins a destroy in the background.
func (m *modelPool) doom(cause modelFault, o modelObject, reasons ...*uint64) {
	d := modelDestroy{object: o, cause: cause, deadline: m.after(m.HookTimeout)}
	for _, reason := range reasons {
		d.reasons = append(d.reasons, slices.Index(m.reasons(), reason))
	}

	m.doomed = append(m.doomed, d)
	slices.SortFunc(m.doomed, func(a, b modelDestroy) int { return a.object.id - b.object.id })
	m.trace.Doomed = append(m.trace.Doomed, o.id)
}

// finishDestroy ends one of the background destroys.
func (m *modelPool) finishDestroy(i int) {
	d := m.doomed[i]
	m.doomed = slices.Delete(m.doomed, i, i+1)

	call := modelCall{Hook: "destroy", Object: d.object.id, Deadline: d.deadline, Ended: m.hasPassed(d.deadline)}
	fault := m.call(call)

	reason := d.reasons[m.choose(len(d.reasons))]
	*m.reasons()[reason]++
	m.stats.Destroyed++
	m.freeSlot()

	m.report(d.cause)
	m.report(fault)
	m.reportDeath()
}
