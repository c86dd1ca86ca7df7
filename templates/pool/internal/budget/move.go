//go:build go1.22

package budget

// ExpectsSlot reports whether a slot is on its way to a.
func (a *Account) ExpectsSlot() bool { return a.expected+a.reserved > 0 }

// BeginMove records that an object has been condemned, so that a can have its slot.
func (l *Ledger) BeginMove(a *Account) {
	a.expected++
	l.refile(a)
}

// EndMove reserves for a the slot that has just been freed for it. It must precede the Update that tells of that.
//
// The slot is a's even past the limit, which Grow can have passed, or its object would have gone for nothing.
// But a lowered limit comes first.
func (l *Ledger) EndMove(a *Account) {
	a.expected--

	if !l.isOverLimit {
		a.reserved++
		l.reserved++
	}

	l.refile(a)
}

// Unreserve ends one of a's reservations, if it has any: the slot has been taken, or else is free for any key.
// It reports whether there was one.
func (l *Ledger) Unreserve(a *Account) bool {
	if a.reserved == 0 {
		return false
	}

	a.reserved--
	l.reserved--
	l.refile(a)

	return true
}
