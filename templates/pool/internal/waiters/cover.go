//go:build go1.22

package waiters

// Cover covers the first waiter that is not yet covered, which must exist.
//
// A waiter is covered if something is already on its way to serve it. Whatever arrives goes to the first waiter, so
// it is always the first few that are covered. Their number stays the same as waiters come and go,
// unless fewer are left.
func (q *Queue) Cover() {
	q.firstUncovered.covered = true
	q.firstUncovered = q.firstUncovered.next
}

// Uncover leaves one waiter fewer covered, if any is.
func (q *Queue) Uncover() {
	lastCovered := q.last
	if q.firstUncovered != nil {
		lastCovered = q.before(q.firstUncovered)
	}

	if lastCovered != nil {
		lastCovered.covered = false
		q.firstUncovered = lastCovered
	}
}

// FirstUncovered returns the first waiter that is not covered, or nil.
func (q *Queue) FirstUncovered() *Waiter { return q.firstUncovered }

// fitCoverToInsertion follows the linking of w. If w went in among the covered, the last of them loses its cover to w.
func (q *Queue) fitCoverToInsertion(w *Waiter) {
	w.covered = w.next != nil && w.next.covered

	switch {
	case w.covered:
		q.Uncover()
	case w.next == q.firstUncovered:
		q.firstUncovered = w
	}
}

// fitCoverToRemoval precedes the unlinking of w. If w is covered, its cover passes to the first that has none.
func (q *Queue) fitCoverToRemoval(w *Waiter) {
	switch {
	case w == q.firstUncovered:
		q.firstUncovered = w.next
	case w.covered && q.firstUncovered != nil:
		q.Cover()
	}
}
