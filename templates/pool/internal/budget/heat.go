//go:build go1.22

package budget

import "time"

// A key is hot if it lends its objects again more often than a slot could move away and back. They are idle for a
// moment between loans. If other hot keys took them, it would take them back, and slots would spend their time on makes.
type heat struct {
	isHot, wasHot bool // the second is of the last span
	isNew         bool // there has been none

	// The present span began at this instant, and with this total.
	since  time.Duration
	reuses uint64
}

// A span lasts at least as long as so many makes, and a hot key lends again at least once in that time.
const makesPerSpan = 4

// Open readies an account.
func (a *Account) Open(owner any, now time.Duration) {
	a.Owner = owner
	a.heat = heat{since: now, isNew: true}
}

// NoteReuses tells a of its key's total of loans that needed no make.
func (a *Account) NoteReuses(reuses uint64, now, makeLength time.Duration) {
	h := &a.heat

	if makeLength == 0 { // a move then costs nothing
		*h = heat{since: now, reuses: reuses}
		return
	}

	spans := uint64((now - h.since) / makesPerSpan / makeLength)
	if spans == 0 {
		h.isHot = h.wasHot || reuses > h.reuses
		return
	}

	isHot := reuses >= h.reuses+spans
	*h = heat{wasHot: isHot, isHot: isHot, since: now, reuses: reuses}
}

// Guards reports whether a keeps its idle objects from a taker, whose own objects will soon serve its waiter.
func (a *Account) Guards(taker *Account) bool {
	mayBeHot := a.heat.isHot || a.heat.isNew
	canServeItself := taker.heat.isHot && taker.holdings() > 0

	return mayBeHot && canServeItself && !taker.isPoorerThan(a)
}
