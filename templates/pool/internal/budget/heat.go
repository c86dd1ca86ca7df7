//go:build go1.22

package budget

import "time"

// A key is hot if it lends more often than a slot could move away and back. Its objects are idle for a moment between
// loans. If other hot keys took those, it would take them back, and the slots would spend their time on makes.
type heat struct {
	isHot bool

	// The start of the span that the next judgement covers.
	since time.Duration
	loans uint64
}

const (
	makesPerSpan = 4 // a span lasts at least as long as so many makes
	loansPerSpan = 2 // and a hot key has so many loans in that time
)

// NoteLoans tells a of its key's total of loans.
func (a *Account) NoteLoans(loans uint64, now, makeLength time.Duration) {
	h := &a.heat

	elapsed := now - h.since
	if elapsed/makesPerSpan < makeLength {
		return
	}

	isHot := false
	if makeLength > 0 {
		spans := uint64(elapsed / makesPerSpan / makeLength)
		isHot = loans-h.loans >= loansPerSpan*spans
	}

	*h = heat{isHot: isHot, since: now, loans: loans}
}

// Guards reports whether a keeps its idle objects from a taker, whose own objects will soon serve its waiter.
func (a *Account) Guards(taker *Account) bool {
	canServeItself := taker.heat.isHot && taker.holdings() > 0

	return a.heat.isHot && canServeItself && !taker.isPoorerThan(a)
}
