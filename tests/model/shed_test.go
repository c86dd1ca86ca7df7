package model

import (
	"slices"
	"time"
)

// modelLoansToSpare is how many recent loans a waiter must have time for.
const modelLoansToSpare = 4

// shedFirst fails the first waiter, if it should not have the turn that has come.
// delay is how long it may be until its loan begins.
func (m *modelPool) shedFirst(delay lengths) (wasShed bool) {
	if !m.isTooLate(delay) {
		return false
	}

	m.stats.Shed++
	m.dismiss(0, modelResult{Error: "shed"})

	return true
}

func (m *modelPool) isTooLate(delay lengths) bool {
	first := m.waiters[0]
	if first.endsAt == 0 || len(m.waiters) == 1 {
		return false
	}

	timeLeft := first.endsAt - m.now
	switch {
	case timeLeft >= m.now-first.since:
		return false
	case timeLeft >= modelLoansToSpare*m.loanLengths.most+delay.most:
		return false
	case timeLeft < m.leastTimeNeeded(timeLeft)+delay.least:
		return true
	default: // it depends on the pool's estimates
		return slices.Contains(m.seen.Results, modelResult{Caller: first.caller, Error: "shed"})
	}
}

// leastTimeNeeded returns the time for its loan that the first waiter must have, by any estimate.
func (m *modelPool) leastTimeNeeded(timeLeft time.Duration) time.Duration {
	if !m.knowsLoans {
		return 0
	}

	// In a backlog that came at once, a margin would only shed waiters that can all be served.
	last := m.waiters[len(m.waiters)-1]
	if isBacklog := last.endsAt != 0 && last.endsAt-m.now < 2*timeLeft; isBacklog {
		return m.loanLengths.least
	}

	return modelLoansToSpare * m.loanLengths.least
}

// noteLoan follows the end of b's loan, which began at the given instant. It reports whether the pool could time it:
// only a wait reads the clock. The hooks between the wait and the loan may or may not count.
func (m *modelPool) noteLoan(b modelBorrower, since time.Duration) (isTimed bool) {
	if b.waits == 0 {
		return false
	}

	m.loanLengths.note(m.now - since)
	m.loanLengths.note(m.now - b.servedAt)

	return true
}
