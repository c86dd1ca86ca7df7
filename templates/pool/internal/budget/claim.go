//go:build go1.22

package budget

import (
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

const (
	// A key that is no poorer than another waits so many makes for one of its slots. So where keys take turns at a
	// slot, it spends one part in so many on changing hands.
	patienceInMakes = 20

	// A slot that moves to a key with one object fewer would only turn the difference round.
	poorerBy = 2

	mostClaimsWeighed = 32 // so that a return stays quick. The earliest waiter is always among them
)

// MaySeek reports whether the waiter with the given arrival has its turn at an idle object, for a.
// While a slot is free it has not: that is another key's to take first, but more may be left.
func (l *Ledger) MaySeek(a *Account, arrival uint64) bool {
	if !l.IsFull() {
		return false
	}

	return !a.isBusy() && !a.status.IsResting && !l.seeking.hasOneBefore(arrival, l.curbsFailed())
}

// HasSeekers reports whether any account would take the next object that is idle.
func (l *Ledger) HasSeekers() bool { return l.seeking.first(l.curbsFailed()) != nil }

// IsClaimedBeside reports whether an account other than a is claiming, and is not curbed.
func (l *Ledger) IsClaimedBeside(a *Account) bool {
	others := len(l.claiming.sound)
	if !l.curbsFailed() {
		others += len(l.claiming.failed)
	}

	if a.asClaiming.heap != nil && !l.Curbs(a) {
		others--
	}

	return others > 0
}

// An Offer is an object that has come back to a key that has a waiter.
type Offer struct {
	From   *Account
	First  Want          // the first waiter of that key, whatever holds it up
	MadeAt time.Duration // an instant, as is Now
	Now    time.Duration

	MakeLength time.Duration // how long makes have taken lately
}

// Claimant returns the account for which the object must give up its slot, or nil if its own key keeps it.
func (l *Ledger) Claimant(o Offer) *Account {
	best := o.earliestClaim(l.claiming.sound, nil)
	if !l.curbsFailed() {
		best = o.earliestClaim(l.claiming.failed, best)
	}

	return best
}

// earliestClaim returns the earliest of best and those in h that have a claim.
func (o *Offer) earliestClaim(h accountHeap, best *Account) *Account {
	for _, place := range h[:minmax.Min(len(h), mostClaimsWeighed)] {
		a := place.account

		isEarliest := best == nil || a.status.Want.Arrival < best.status.Want.Arrival
		if isEarliest && a != o.From && o.isClaimedBy(a) {
			best = a
		}
	}

	return best
}

func (o *Offer) isClaimedBy(a *Account) bool {
	want := &a.status.Want
	isPoorer := a.isPoorerThan(o.From)
	timeLeft := want.Until - o.Now

	// Order gives way only to a poorer key that could not last out the queue, such as a quiet one beside a flood.
	// Where makes cost nothing, the order is strict.
	if want.Arrival >= o.First.Arrival {
		timeInQueue := o.Now - o.First.Since
		return isPoorer && o.MakeLength > 0 && timeLeft/2 <= timeInQueue+o.MakeLength
	}

	// A wait counts only from when the object was made. Once all waits are long, it would otherwise serve one loan.
	waited := o.Now - minmax.Max(want.Since, o.MadeAt)
	hasWaitedLong := waited/patienceInMakes >= o.MakeLength
	isStarving := a.holdings() == 0 && waited >= timeLeft

	return isPoorer || hasWaitedLong || isStarving
}

// holdings returns the number of objects that a has, or soon will have.
func (a *Account) holdings() int {
	return a.status.Counts.Slots - a.status.Counts.Condemned + a.expected
}

func (a *Account) isPoorerThan(other *Account) bool { return a.holdings()+poorerBy <= other.holdings() }
