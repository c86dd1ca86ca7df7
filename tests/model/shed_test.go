package model

import (
	"slices"
	"time"
)

const (
	modelLoansToSpare   = 4 // a waiter must have time for so many recent loans, once half its time has gone
	modelLongestToSpare = 2 // and in an overload for so many of the longest, even before that

	// Each shed wears the pool's estimate down. It is trusted to keep half its value through so many.
	modelShedsOfTrust = 16
)

// modelShed is a waiter that was shed.
type modelShed struct {
	at       time.Duration
	patience int // 0 if it is not known, or the waiter was in a backlog
}

// modelTiming is a loan that has just ended, and that the pool has surely timed. The zero value is none.
type modelTiming struct {
	patience int // of its borrower. The pool need not judge others by it
	length   time.Duration
}

// modelTurn is what the first waiter is judged by.
type modelTurn struct {
	waited, timeLeft time.Duration
	isBacklog        bool // nobody behind it has much more time, so a margin would only shed those that could be served

	delay lengths // until its loan begins

	// These are of borrowers like it, and zero unless the loan of one has just ended.
	lastLoan, leastEstimate time.Duration

	followsShed     bool // at this very instant
	followsLikeShed bool // and of a waiter like it, which shows an overload
	mayBeInOverload bool
}

// shedFirst fails the first waiter, if it should not have the turn that has come.
func (m *modelPool) shedFirst(delay lengths, ended modelTiming) (wasShed bool) {
	first := m.waiters[0]
	if first.endsAt == 0 || len(m.waiters) == 1 {
		return false
	}

	// Between the two bounds it depends on the pool's estimates.
	turn := m.turnOfFirst(delay, ended)
	result := modelResult{Caller: first.caller, Error: "shed"}
	wasShed = turn.mustShed() || turn.mayShed(m.loanLengths.most) && slices.Contains(m.seen.Results, result)
	if !wasShed {
		return false
	}

	m.lastShed = modelShed{at: m.now}
	if !turn.isBacklog && !first.hasStalled {
		m.lastShed.patience = first.patience
	}

	m.stats.Shed++
	m.dismiss(0, result)

	return true
}

func (m *modelPool) turnOfFirst(delay lengths, ended modelTiming) modelTurn {
	first, last := m.waiters[0], m.waiters[len(m.waiters)-1]

	turn := modelTurn{waited: m.now - first.since, timeLeft: first.endsAt - m.now, delay: delay}
	turn.isBacklog = last.endsAt != 0 && last.endsAt-first.endsAt < min(turn.timeLeft, turn.waited/2)
	turn.mayBeInOverload = m.stats.Shed > 0
	turn.followsShed = m.lastShed.at == m.now
	turn.followsLikeShed = m.lastShed == modelShed{m.now, first.patience}

	if isAlike := ended.patience == first.patience && !first.hasStalled; isAlike {
		turn.lastLoan = ended.length
		if m.stats.Shed <= modelShedsOfTrust {
			turn.leastEstimate = m.loanLengths.least / 2
		}
	}

	return turn
}

// mustShed holds for the lowest estimate that the loans so far can justify.
func (t modelTurn) mustShed() bool {
	isPastHalf := t.timeLeft < t.waited
	if t.isBacklog { // where one goes at a time
		return isPastHalf && !t.followsShed && t.timeLeft < t.leastEstimate+t.delay.least
	}

	isLate := isPastHalf && t.timeLeft < modelLoansToSpare*t.leastEstimate+t.delay.least
	cannotFit := t.followsLikeShed && t.waited >= t.timeLeft/2 && t.timeLeft < t.lastLoan

	return isLate || cannotFit
}

// mayShed holds for the highest, which is the longest loan.
func (t modelTurn) mayShed(longest time.Duration) bool {
	isPastHalf := t.timeLeft < t.waited
	if t.isBacklog {
		return isPastHalf && t.timeLeft < longest+t.delay.most
	}

	isLate := isPastHalf && t.timeLeft < modelLoansToSpare*longest+t.delay.most
	mayNotFit := t.mayBeInOverload && t.waited > 0 && t.timeLeft < modelLongestToSpare*longest+t.delay.most

	return isLate || mayNotFit
}

// noteLoan follows the end of b's loan, which began at the given instant.
// The pool can time only a loan that followed a wait, and may count the checks as part of it.
func (m *modelPool) noteLoan(b modelBorrower, since time.Duration) modelTiming {
	if b.waits == 0 {
		return modelTiming{}
	}

	m.loanLengths.note(m.now - b.servedAt)

	// A brief wait is not worth the clock. And after a stall, nothing says how much time the borrower seemed to have.
	if isBrief := b.servedAt-b.since < time.Millisecond; isBrief || b.hasStalled {
		return modelTiming{}
	}

	return modelTiming{b.patience, m.now - since}
}
