package model

import "time"

const (
	modelMostDoublings = 6           // from a 64th of MakeBackoff to all of it
	modelLongQuiet     = time.Minute // after which a failure says little of the next make
)

// modelFailure is the last make, if it failed.
type modelFailure struct {
	modelFault
	at          time.Duration
	wasCutShort bool // by the pool, which then gives others a timeout in place of its error

	// Of the pause that follows. They differ if MakeBackoff has changed under a make.
	leastDoublings, mostDoublings int

	retry modelMake // the latest that has been admitted since
}

// result is that of a call that may not make.
func (f modelFailure) result() modelResult {
	if f.wasCutShort {
		return modelResult{Error: "ended"}
	}

	return f.as("failed")
}

// pauseEnds returns the first and last instants at which the pause may end. Jitter takes off up to half.
func (m *modelPool) pauseEnds() (earliest, latest time.Duration) {
	f := m.failure
	shortest := m.MakeBackoff >> (modelMostDoublings - f.leastDoublings) / 2
	longest := m.MakeBackoff >> (modelMostDoublings - f.mostDoublings)

	return f.at + shortest, f.at + longest
}

func (m *modelPool) isPausing() bool {
	earliest, latest := m.pauseEnds()
	if m.now < earliest || m.now >= latest {
		return m.now < earliest
	}

	// One step gets one answer.
	if !m.jitter.isChosen {
		m.jitter.isChosen = true
		m.jitter.pauses = m.either()
	}

	return m.jitter.pauses
}

func (m *modelPool) remembersFailure() bool { return m.MakeBackoff > 0 && m.failure.failed() }

// backsOff reports whether MakeBackoff forbids a make, to a caller with so many waiters ahead of it.
func (m *modelPool) backsOff(ahead int) bool {
	if !m.remembersFailure() {
		return false
	}

	isAnothersTurn := m.total > m.objects() || ahead > 0

	return isAnothersTurn || m.isPausing()
}

// failsFast reports whether a borrower that may not make has nothing to wait for either.
func (m *modelPool) failsFast(ahead int) bool {
	if mayGetReturn := m.objects() > len(m.doomed); mayGetReturn || !m.backsOff(ahead) {
		return false
	}

	// The first calls after a long quiet wait for the one make.
	retry := m.failure.retry
	if isYetToBegin := m.total == m.objects(); isYetToBegin {
		retry = modelMake{began: m.now, backoff: m.MakeBackoff}
	}

	earliest, latest := m.pauseEnds()
	quietFrom := retry.began - modelLongQuiet

	return !m.within(quietFrom > latest && retry.backoff > 0, quietFrom > earliest)
}

// refusal is the result of a borrow that can have no slot, and may not wait.
func (m *modelPool) refusal() modelResult {
	if m.backsOff(0) {
		return modelResult{Error: "exhausted", Cause: m.failure.result().Cause}
	}

	return modelResult{Error: "exhausted"}
}

// noteFailure starts a pause, which is twice the last if this make was its retry.
func (m *modelPool) noteFailure(begun modelMake, fault modelFault) {
	next := modelFailure{modelFault: fault, at: m.now}

	if m.remembersFailure() {
		earliest, latest := m.pauseEnds()
		wasLetThrough := begun.follows == m.failure.number && begun.backoff == m.MakeBackoff

		next.leastDoublings = modelDoubleIf(m.failure.leastDoublings, wasLetThrough || begun.began >= latest)
		next.mostDoublings = modelDoubleIf(m.failure.mostDoublings, begun.began >= earliest)
	}

	m.failure = next
}

func modelDoubleIf(doublings int, wasRetry bool) int {
	if wasRetry {
		return min(doublings+1, modelMostDoublings)
	}

	return doublings
}
