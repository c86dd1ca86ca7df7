//go:build go1.22

package store

// A shelf is a linked list of the oldest entries of the store. The mutex guards it.
//
// An eviction run visits the idle entries from older to newer, and may remove any. But a ring is open only at its ends.
// So a visit moves the ring's oldest entry to the shelf, where it keeps its place in the order:
//
//	shelf: a b c    ring: d e    a, b and c have had their visits, and d is next. The cursor is nil
//
// When e has had its visit too, startAgain points the cursor at a, and nothing moves yet. Entries that are still to be
// visited have no need of the shelf, so each Open of the store sends some of them back to the ring, by unshelve.
type shelf struct {
	oldest, newest *Entry
	cursor         *Entry // the first entry here that is still to be visited, or nil if all have been
	idle, hidden   int    // each entry is one or the other
}

// Visit shuts the store, and returns the first idle entry from the cursor on, or nil if none is idle.
// Another call gives the same entry, unless the caller has hidden it.
func (s *Store) Visit() *Entry {
	s.Shut()

	r, sh := s.ring.Load(), &s.shelf
	if sh.idle+r.length() == 0 {
		return nil
	}

	for {
		switch {
		case sh.allAreVisited() && r.length() > 0:
			sh.cursor = r.removeOldest()
			sh.add(sh.cursor)
		case sh.allAreVisited():
			sh.startAgain()
		case sh.cursor.hidden:
			sh.cursor = sh.cursor.newer
		default:
			return sh.cursor
		}
	}
}

// Hide passes the entry that Visit has just returned to the caller, and moves the cursor on.
// A hidden entry is not idle, so it is neither lent nor counted, but it keeps its place until Add, Unhide or Vacate.
func (s *Store) Hide(e *Entry) {
	sh := &s.shelf

	e.hidden = true
	sh.hidden++
	sh.idle--

	sh.cursor = e.newer
	if wasNewest := sh.allAreVisited() && s.ring.Load().length() == 0; wasNewest {
		sh.startAgain() // now, or entries that keep arriving could keep the visits from the oldest
	}
}

// Hidden returns the number of hidden entries.
func (s *Store) Hidden() int { return s.shelf.hidden }

// Unhide shuts the store, and makes a hidden entry idle again. The caller must know that this is within the limit.
func (s *Store) Unhide(e *Entry) {
	s.Shut()

	e.hidden = false
	s.shelf.hidden--
	s.shelf.idle++
}

// Vacate gives up e's place, if e is hidden.
func (s *Store) Vacate(e *Entry) {
	if e.hidden {
		s.shelf.remove(e)
	}
}

// unshelve moves entries that are still to be visited back to the ring. To keep the order, it takes them from the
// shelf's newest end, which adjoins the ring's oldest. So it cannot get past one that is hidden.
func (s *Store) unshelve() {
	const mostAtOnce = 32 // so that a large shelf holds the mutex no longer than a small one

	sh := &s.shelf
	for range mostAtOnce {
		if sh.allAreVisited() || sh.newest.hidden {
			return
		}

		e := sh.newest
		sh.remove(e) // if the cursor was on e, that was the last to move

		s.ring.Load().shut()
		s.ringWithFreeCell().addOldest(e)
	}
}

// allAreVisited reports whether the next visit is for the ring.
func (sh *shelf) allAreVisited() bool { return sh.cursor == nil }

// startAgain makes every entry one that is still to be visited.
func (sh *shelf) startAgain() { sh.cursor = sh.oldest }

// removeNewest takes the newest idle entry, if there is one. The ring must be empty.
func (sh *shelf) removeNewest() *Entry {
	if sh.idle == 0 {
		return nil
	}

	e := sh.newest
	wasVisited := sh.allAreVisited()
	for ; e.hidden; e = e.older {
		wasVisited = wasVisited || e == sh.cursor // all before the cursor were
	}
	sh.remove(e)

	// Then all that were still to be visited have been lent, and so are fresh. If the visits went on with those
	// as they came back, a busy LIFO pool might never come round to its oldest entries again.
	if wasVisited {
		sh.startAgain()
	}

	return e
}

// removeOldest takes the oldest idle entry, which must exist.
func (sh *shelf) removeOldest() *Entry {
	e := sh.oldest
	for e.hidden {
		e = e.newer
	}
	sh.remove(e)

	return e
}

// add links e as the newest.
func (sh *shelf) add(e *Entry) {
	sh.join(sh.newest, e)
	sh.join(e, nil)
	sh.idle++
}

// remove unlinks e. If the cursor is on it, that moves to the next, or to nil.
func (sh *shelf) remove(e *Entry) {
	if e == sh.cursor {
		sh.cursor = e.newer
	}

	if e.hidden {
		sh.hidden--
	} else {
		sh.idle--
	}

	sh.join(e.older, e.newer)
	e.older, e.newer = nil, nil
	e.hidden = false
}

// join makes two entries neighbours. Nil stands for an end of the shelf.
func (sh *shelf) join(older, newer *Entry) {
	if older == nil {
		sh.oldest = newer
	} else {
		older.newer = newer
	}

	if newer == nil {
		sh.newest = older
	} else {
		newer.older = older
	}
}
