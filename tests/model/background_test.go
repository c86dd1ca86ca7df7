package model

import (
	"slices"
	"time"

	"github.com/poolgen/poolgen/tests/thing"
)

// modelMake is a make that has begun.
type modelMake struct {
	retires  int
	deadline time.Duration
	grows    bool // it is for a borrower that may pass MaxActive, so its object is not surplus
	step     int  // at which it began
	unsure   bool // a make that differs in grows began with it, and nothing tells the two apart
}

func (m *modelPool) beginMake() modelMake {
	return modelMake{retires: m.retires, deadline: m.after(m.MakeTimeout), step: m.steps}
}

// startMakes starts a make for each waiter that counts on none. A later borrower
// does not count on a make that was left over, which may have hung.
func (m *modelPool) startMakes() {
	for m.awaited < len(m.waiters) && len(m.makes) < m.BackgroundMakes && m.admits(m.waiters[m.awaited].action, 0) {
		begun := m.beginMake()
		begun.grows = m.waiters[m.awaited].action == thing.ThingPoolGrow
		m.makes = append(m.makes, begun)
		m.total++
		m.awaited++
		if slices.ContainsFunc(m.makes, func(other modelMake) bool { return other.step == m.steps && other.grows != begun.grows }) {
			for i, other := range m.makes {
				m.makes[i].unsure = other.unsure || other.step == m.steps
			}
		}
	}
}

// eachMake returns a copy of m for each kind that the oldest background make may be of.
func (m *modelPool) eachMake() []*modelPool {
	if !m.makes[0].unsure {
		return []*modelPool{m.clone()}
	}
	other := m.clone()
	other.makes[0].grows = !other.makes[0].grows
	return []*modelPool{m.clone(), other}
}

// finishMake ends the oldest background make.
func (m *modelPool) finishMake() {
	begun := m.makes[0]
	m.makes, m.awaited, m.cursors = m.makes[1:], max(m.awaited-1, 0), nil
	defer m.reportDeath()
	switch o, fault := m.make(begun); {
	case fault.failed() && len(m.waiters) > 0:
		m.dismiss(0, fault.as("failed"))
	case fault.failed():
		if !m.closed {
			m.report(fault)
		}
	case m.closed || o.retires != m.retires:
		m.startMakes() // the next make does not wait for this destroy
		m.drop(o, &m.stats.DestroyedCleared)
	case m.hasSurplus() && !begun.grows:
		m.startMakes()
		m.drop(o, &m.stats.DestroyedSurplus)
	case len(m.waiters) > 0:
		m.grant(o, true)
	default:
		m.takeIn(o, m.TestOnReturn || m.TestOnCreate)
	}
}

// modelDestroy is an object that is left to the pool's own goroutines.
type modelDestroy struct {
	object   modelObject
	cause    modelFault
	reason   int // its place in reasons, which serves in a clone too
	deadline time.Duration
}

func (m *modelPool) reasons() []*uint64 {
	s := &m.stats
	return []*uint64{&s.DestroyedBad, &s.DestroyedInvalidated, &s.DestroyedEvicted, &s.DestroyedExpired, &s.DestroyedSurplus, &s.DestroyedCleared}
}

// finishDestroy ends one of the background destroys.
func (m *modelPool) finishDestroy(i int) {
	d := m.doomed[i]
	m.doomed = slices.Delete(m.doomed, i, i+1)
	fault := m.call(modelCall{Hook: "destroy", Object: d.object.id, Deadline: d.deadline, Ended: d.deadline != 0 && d.deadline <= m.now})
	*m.reasons()[d.reason]++
	m.stats.Destroyed++
	m.freeSlot()
	m.report(d.cause)
	m.report(fault)
	m.reportDeath()
}
