package model

import (
	"slices"
	"time"
)

// borrowers returns those that are waiting, or whose work has stalled.
func (m *modelPool) borrowers() []modelBorrower {
	all := slices.Clone(m.waiters)
	for _, w := range m.stalled {
		all = append(all, w.borrower)
	}

	return all
}

// timers returns the instants at which something is due, among others that have passed.
func (m *modelPool) timers() []time.Duration {
	// Maintenance has a nanosecond to itself, so that its hooks are known from those of other timers.
	instants := []time.Duration{m.nextRun - time.Nanosecond, m.nextRun}

	for _, b := range m.borrowers() {
		instants = append(instants, b.deadline, b.endsAt)
	}
	for _, loan := range m.loans {
		instants = append(instants, loan.since+m.LeakAfter)
	}
	if m.remembersFailure() {
		_, latest := m.pauseEnds()
		instants = append(instants, latest)
	}

	return instants
}

// wake does what is due by now. The end of a pause needs nothing but the serve that ends each step.
func (m *modelPool) wake() {
	m.timeOut()
	m.endContexts(func(b modelBorrower) bool { return m.hasPassed(b.endsAt) })

	if m.hasPassed(m.nextRun) {
		m.maintain()
	} else {
		m.prune()
	}
}
