//go:build go1.22

// Package budget decides which key gets the next slot of MaxTotal. It is told counts, and returns decisions.
// Its owner acts on those, and guards it with a mutex.
//
// To move a slot from one key to another costs a destroy and a make. So a slot stays where it is, unless another key
// has a claim, and a key takes only one at a time. An account may be:
//
//	wanting     it has a waiter that only MaxTotal holds up. Free slots go to these, in order of arrival
//	claiming    it is wanting, and has no make running and no slot on its way. It may take a slot from another
//	stocked     it may have an idle object
package budget

import (
	"container/list"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// A Ledger holds the accounts of all keys. The zero Ledger has a limit of zero.
type Ledger struct {
	limit       int
	isOverLimit bool // the limit was lowered, and more slots than that are still taken

	total    Counts // the sums of all accounts
	reserved int    // likewise
	peak     int    // the most objects that have existed at once

	wanting, claiming accountHeap
	stocked           list.List // of *Account, those that have gone unused for longest first
}

// An Account is what the ledger knows of one key.
type Account struct {
	Owner any // the record that this account is a field of. The ledger only carries it

	counts Counts
	want   Want

	// A slot that moves here is expected while its old object is being destroyed. It is then reserved, so that no other
	// key can have it, but only until the mutex is released.
	expected, reserved int

	asWanting, asClaiming heapPlace
	inStocked             *list.Element // or nil
	loansWhenAsked        uint64        // its total of loans when it was last asked for an idle object
}

// Counts says how many slots are taken, what for, and how many borrowers wait.
type Counts struct {
	Slots                      int
	Making, Condemned, Testing int // each of these is some of the slots. The rest hold active or idle objects
	Waiting                    int
}

// A Want is a waiter that only MaxTotal holds up. The zero Want is none.
type Want struct {
	Exists       bool
	Arrival      uint64
	Since, Until time.Duration // the instants at which its wait began, and at which it will give up
}

// Update records how things now stand with a key.
func (l *Ledger) Update(a *Account, counts Counts, want Want) {
	l.total.Slots += counts.Slots - a.counts.Slots
	l.total.Making += counts.Making - a.counts.Making
	l.total.Condemned += counts.Condemned - a.counts.Condemned
	l.total.Testing += counts.Testing - a.counts.Testing
	l.total.Waiting += counts.Waiting - a.counts.Waiting
	l.peak = minmax.Max(l.peak, l.total.Slots-l.total.Making)

	if l.total.Slots <= l.limit {
		l.isOverLimit = false
	}

	a.counts = counts
	a.want = want
	l.refile(a)
}

// refile puts a in the heaps in which it now belongs, and takes it out of the others.
func (l *Ledger) refile(a *Account) {
	isBusy := a.counts.Making > 0 || a.ExpectsSlot()

	l.wanting.file(a, &a.asWanting, a.want.Exists)
	l.claiming.file(a, &a.asClaiming, a.want.Exists && !isBusy)
}

// SetLimit changes the limit, which must not be negative.
func (l *Ledger) SetLimit(limit int) {
	wasLowered := limit < l.limit || l.isOverLimit

	l.limit = limit
	l.isOverLimit = wasLowered && l.total.Slots > limit
}

func (l *Ledger) Limit() int    { return l.limit }
func (l *Ledger) Total() Counts { return l.total }
func (l *Ledger) Peak() int     { return l.peak }

// IsFull reports whether no slot is free.
func (l *Ledger) IsFull() bool { return l.total.Slots+l.reserved >= l.limit }

// HasSurplus reports whether a lowered limit needs one more object condemned.
// Slots that Grow has taken past the limit are no surplus.
func (l *Ledger) HasSurplus() bool { return l.isOverLimit && l.total.Slots-l.total.Condemned > l.limit }

// HasSlotFor reports whether the caller with the given arrival may take a slot for a. Nobody overtakes, even across keys.
func (l *Ledger) HasSlotFor(a *Account, arrival uint64) bool {
	return a.reserved > 0 || (!l.IsFull() && !l.wanting.hasOneBefore(arrival))
}

// IsWantedBeside reports whether an account other than a is wanting.
func (l *Ledger) IsWantedBeside(a *Account) bool {
	if a.want.Exists {
		return len(l.wanting) > 1
	}

	return len(l.wanting) > 0
}

// NextToServe returns the account that can now have a slot, free or of an idle object, or nil if there is none.
func (l *Ledger) NextToServe() *Account {
	switch {
	case len(l.wanting) > 0 && !l.IsFull():
		return l.wanting[0].account
	case len(l.claiming) > 0 && l.HasStocked():
		return l.claiming[0].account
	default:
		return nil
	}
}
