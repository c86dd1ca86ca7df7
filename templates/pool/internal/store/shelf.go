//go:build go1.22

package store

// A shelf is a linked list of the oldest entries of the store. The mutex guards it.
//
// An eviction run visits the idle entries from older to newer, and may remove any. But a ring is open only at its ends.
// So a visit moves the ring's oldest entry to the shelf, where it keeps its place in the order. When the visits start
// again from the oldest, the entries go back to the ring. Each visit thus pays for one move each way.
type shelf struct {
	oldest, newest *Entry
	cursor         *Entry // where the next visit goes. Nil is just past the shelf, at the ring's oldest entry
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
		case sh.cursor == nil && r.length() > 0:
			sh.cursor = r.removeOldest()
			sh.add(sh.cursor)
		case sh.cursor == nil:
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
	if wasNewest := sh.cursor == nil && s.ring.Load().length() == 0; wasNewest {
		sh.startAgain() // now, or entries that keep arriving could keep the visits from the oldest
	}
}

// Hidden returns the number of hidden entries.
func (s *Store) Hidden() int { return s.shelf.hidden }

// Unhide makes a hidden entry idle again. The store must be shut, and the caller must know that it has room.
func (s *Store) Unhide(e *Entry) {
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

// unshelve moves the entries from the cursor on back to the ring, as far as no hidden one is in the way.
func (s *Store) unshelve() {
	for sh := &s.shelf; sh.cursor != nil && !sh.newest.hidden; {
		e := sh.newest
		s.ring.Load().shut()

		sh.remove(e)
		s.ringWithRoom().addOldest(e)
	}
}

func (sh *shelf) startAgain() { sh.cursor = sh.oldest }

// removeNewest takes the newest idle entry, if there is one. The ring must be empty.
func (sh *shelf) removeNewest() *Entry {
	if sh.idle == 0 {
		return nil
	}

	e := sh.newest
	isBeforeCursor := sh.cursor == nil
	for ; e.hidden; e = e.older {
		isBeforeCursor = isBeforeCursor || e == sh.cursor
	}
	sh.remove(e)

	// All that were still to be visited have been lent, and so are fresh. If the visits went on with those
	// as they came back, a busy LIFO pool might never come round to its oldest entries again.
	if isBeforeCursor {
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

// remove unlinks e.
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
