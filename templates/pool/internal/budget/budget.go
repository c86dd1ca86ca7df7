//go:build go1.22

// Package budget decides which key gets the next slot of MaxTotal. It is told counts, and returns decisions.
// Its owner acts on those, and guards it with a mutex.
//
// To move a slot from one key to another costs a destroy and a make. So a slot stays where it is, unless another key
// has a claim, and a key takes only one at a time. An account may be:
//
//	wanting     it has a waiter that only MaxTotal holds up. Free slots go to these: see [standing]
//	claiming    it is wanting, and has no make running and no slot on its way. It may take a slot from another
//	seeking     it is claiming, and is not resting after a search in which every idle object was guarded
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
	retrying int    // likewise
	peak     int    // the most objects that have existed at once

	wanting, claiming, seeking line
	stocked                    list.List // of *Account, those that have gone unused for longest first
}

// An Account is what the ledger knows of one key.
type Account struct {
	Owner any // the record that this account is a field of. The ledger only carries it

	status Status

	// A slot that moves here is expected while its old object is being destroyed. It is then reserved, so that no other
	// key can have it, but only until the mutex is released.
	expected, reserved int

	retrying int // if its last make failed, the slots that hold a make or are on their way to one

	asWanting, asClaiming, asSeeking linePlace
	inStocked                        *list.Element // or nil
	loansWhenAsked                   uint64        // its total of loans when it was last asked for an idle object
	heat                             heat
}

// A Status is how things stand with a key.
type Status struct {
	Counts    Counts
	Want      Want
	HasFailed bool // its last make has
	IsResting bool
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

// Update records a key's status.
func (l *Ledger) Update(a *Account, status Status) {
	now, old := &status.Counts, &a.status.Counts

	l.total.Slots += now.Slots - old.Slots
	l.total.Making += now.Making - old.Making
	l.total.Condemned += now.Condemned - old.Condemned
	l.total.Testing += now.Testing - old.Testing
	l.total.Waiting += now.Waiting - old.Waiting
	l.peak = minmax.Max(l.peak, l.total.Slots-l.total.Making)

	if l.total.Slots <= l.limit {
		l.isOverLimit = false
	}

	a.status = status
	l.refile(a)
}

// refile follows any change to a. It puts a in the lines in which it now belongs, and takes it out of the others.
func (l *Ledger) refile(a *Account) {
	l.retrying -= a.retrying
	a.retrying = 0
	if a.status.HasFailed {
		a.retrying = a.status.Counts.Making + a.expected + a.reserved
	}
	l.retrying += a.retrying

	isWanting := a.status.Want.Exists
	isClaiming := isWanting && !a.isBusy()

	l.wanting.file(a, &a.asWanting, isWanting)
	l.claiming.file(a, &a.asClaiming, isClaiming)
	l.seeking.file(a, &a.asSeeking, isClaiming && !a.status.IsResting)
}

func (a *Account) isBusy() bool { return a.status.Counts.Making > 0 || a.ExpectsSlot() }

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

// NextToServe returns the account that can now have a slot, free or of an idle object, or nil if there is none.
func (l *Ledger) NextToServe() *Account {
	switch {
	case !l.IsFull():
		return l.firstForFreeSlot()
	case l.HasStocked():
		return l.seeking.first(l.curbsFailed())
	default:
		return nil
	}
}
