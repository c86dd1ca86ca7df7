//go:build go1.22

package budget

// Free slots go out in order of arrival, but for while some key is retrying a failed make. Hosts that never answer are
// then about, each of whose makes holds a slot for long, and their waiters are the ones that have waited longest.

// A standing is how soon an account has a free slot. Those of one standing have them in order of arrival.
type standing int

const (
	standingUsual  standing = iota
	standingBusy            // it has a make running, which may be the first of a dead host
	standingCurbed          // see curbsFailed
)

func (l *Ledger) standingOf(a *Account) standing {
	switch {
	case l.Curbs(a):
		return standingCurbed
	case a.isBusy() && l.retrying > 0:
		return standingBusy
	default:
		return standingUsual
	}
}

// curbsFailed reports whether keys whose last make failed must claim nothing, and come last for free slots.
// With only one make each, enough hosts that never answer would still take every slot, and then keep them.
func (l *Ledger) curbsFailed() bool { return l.retrying > 0 && l.retrying >= l.limit-l.retrying }

// Curbs reports whether a is among the keys of curbsFailed.
func (l *Ledger) Curbs(a *Account) bool { return a.status.HasFailed && l.curbsFailed() }

// firstForFreeSlot returns the wanting account that comes first, or nil.
func (l *Ledger) firstForFreeSlot() *Account {
	curbs := l.curbsFailed()

	if a := l.claiming.first(curbs); a != nil && l.retrying > 0 {
		return a
	}

	return l.wanting.first(curbs && len(l.wanting.sound) > 0)
}

// HasSlotFor reports whether the caller with the given arrival may take a slot for a.
func (l *Ledger) HasSlotFor(a *Account, arrival uint64) bool {
	if a.reserved > 0 {
		return true
	}
	if l.IsFull() {
		return false
	}

	first := l.firstForFreeSlot()
	switch {
	case first == nil:
		return true
	case l.standingOf(a) != l.standingOf(first):
		return l.standingOf(a) < l.standingOf(first)
	default:
		return arrival <= first.status.Want.Arrival
	}
}
