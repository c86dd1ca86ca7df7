//go:build go1.22

package budget

// IsStocked reports whether a is stocked.
func (a *Account) IsStocked() bool { return a.inStocked != nil }

// HasStocked reports whether any account is stocked.
func (l *Ledger) HasStocked() bool { return l.stocked.Len() > 0 }

// Stock records that a may have an idle object.
func (l *Ledger) Stock(a *Account) {
	if !a.IsStocked() {
		a.inStocked = l.stocked.PushBack(a)
	}
}

// Unstock records that a has no idle object, and will have none until the next Stock.
func (l *Ledger) Unstock(a *Account) {
	if a.IsStocked() {
		l.stocked.Remove(a.inStocked)
		a.inStocked = nil
	}
}

// FirstStocked returns the account that is next to be asked for an idle object. One must be stocked.
func (l *Ledger) FirstStocked() *Account { return l.stocked.Front().Value.(*Account) }

// Spare sends a stocked account to the back, if its total of loans has grown since it was last asked.
// So a loan need not note when its key was used.
func (l *Ledger) Spare(a *Account, loans uint64) (spared bool) {
	if showsNoHabit := loans <= 1; showsNoHabit || loans == a.loansWhenAsked {
		return false
	}

	a.loansWhenAsked = loans
	l.PassOver(a)

	return true
}

// PassOver sends a stocked account to the back.
func (l *Ledger) PassOver(a *Account) { l.stocked.MoveToBack(a.inStocked) }
