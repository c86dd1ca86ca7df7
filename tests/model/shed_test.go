package model

import (
	"slices"
	"time"
)

// modelLoansToSpare is how many recent loans a waiter must have time for, once half its time has gone.
const modelLoansToSpare = 4

// modelTiming is a loan that has just ended, and that the pool has surely timed. The zero value is none.
type modelTiming struct {
	patience int // of its borrower. The pool need not judge others by it
	length   time.Duration
}

// modelTurn is what the first waiter is judged by.
type modelTurn struct {
	waited, timeLeft time.Duration
	isBacklog        bool // nobody behind it has much more time, so a margin would only shed those that could be served

	delay    lengths       // until its loan begins
	lastLoan time.Duration // of a borrower like it, if that has just ended
}

// shedFirst fails the first waiter, if it should not have the turn that has come.
func (m *modelPool) shedFirst(delay lengths, ended modelTiming) (wasShed bool) {
	first, last := m.waiters[0], m.waiters[len(m.waiters)-1]
	if first.endsAt == 0 || len(m.waiters) == 1 {
		return false
	}

	turn := modelTurn{waited: m.now - first.since, timeLeft: first.endsAt - m.now, delay: delay}
	turn.isBacklog = last.endsAt != 0 && last.endsAt-first.endsAt < turn.waited/2
	if ended.patience != 0 && ended.patience == first.patience && !first.hasStalled {
		turn.lastLoan = ended.length
	}

	// Between the two bounds it depends on the pool's estimates.
	result := modelResult{Caller: first.caller, Error: "shed"}
	wasShed = turn.mustShed() || turn.mayShed(m.loanLengths) && slices.Contains(m.seen.Results, result)

	if wasShed {
		m.stats.Shed++
		m.dismiss(0, result)
	}

	return wasShed
}

// mustShed holds for any estimate that is at least half the last loan.
func (t modelTurn) mustShed() bool {
	switch {
	case t.timeLeft >= t.waited:
		return !t.isBacklog && t.waited >= t.timeLeft/2 && t.timeLeft < t.lastLoan
	case t.isBacklog:
		return t.timeLeft < t.delay.least
	default:
		return t.timeLeft < modelLoansToSpare*t.lastLoan/2+t.delay.least
	}
}

// mayShed holds for the highest estimate that the loans so far can justify.
func (t modelTurn) mayShed(loans lengths) bool {
	switch {
	case t.timeLeft >= t.waited:
		return !t.isBacklog && t.waited > 0 && t.timeLeft < 2*loans.most
	case t.isBacklog:
		return t.timeLeft < loans.most+t.delay.most
	default:
		return t.timeLeft < modelLoansToSpare*loans.most+t.delay.most
	}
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
