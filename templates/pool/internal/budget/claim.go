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

	mostClaimsWeighed = 32 // so that a return stays quick. The earliest claim is always among them
)

// MayClaim reports whether the waiter with the given arrival may take an idle object's slot for a.
func (l *Ledger) MayClaim(a *Account, arrival uint64) bool {
	return a.counts.Making == 0 && !a.ExpectsSlot() && !l.claiming.hasOneBefore(arrival)
}

// HasClaims reports whether any account is claiming.
func (l *Ledger) HasClaims() bool { return len(l.claiming) > 0 }

// An Offer is an object that has come back to its key.
type Offer struct {
	From   *Account
	First  Want          // the first waiter of that key, whatever holds it up
	MadeAt time.Duration // an instant, as is Now
	Now    time.Duration

	MakeLength time.Duration // how long makes have taken lately
}

// Claimant returns the account for which the object must give up its slot, or nil if its own key keeps it.
func (l *Ledger) Claimant(o Offer) (best *Account) {
	for _, place := range l.claiming[:minmax.Min(len(l.claiming), mostClaimsWeighed)] {
		a := place.account

		isEarliest := best == nil || a.want.Arrival < best.want.Arrival
		if isEarliest && a != o.From && o.isClaimedBy(a) {
			best = a
		}
	}

	return best
}

func (o *Offer) isClaimedBy(a *Account) bool {
	if !o.First.Exists { // it would only be idle
		return true
	}

	isPoorer := a.holdings()+poorerBy <= o.From.holdings()
	timeLeft := a.want.Until - o.Now

	// Order gives way only to a poorer key that could not last out the queue, such as a quiet one beside a flood.
	// Where makes cost nothing, the order is strict.
	if a.want.Arrival >= o.First.Arrival {
		timeInQueue := o.Now - o.First.Since
		return isPoorer && o.MakeLength > 0 && timeLeft/2 <= timeInQueue+o.MakeLength
	}

	// A wait counts only from when the object was made. Once all waits are long, it would otherwise serve one loan.
	waited := o.Now - minmax.Max(a.want.Since, o.MadeAt)
	hasWaitedLong := waited/patienceInMakes >= o.MakeLength
	isStarving := a.holdings() == 0 && waited >= timeLeft

	return isPoorer || hasWaitedLong || isStarving
}

// holdings returns the number of objects that a has, or soon will have.
func (a *Account) holdings() int { return a.counts.Slots - a.counts.Condemned + a.expected }
