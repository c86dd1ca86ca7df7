//go:build go1.22

package store

// A shelf is a linked list of the oldest entries of the store. The mutex guards it.
//
// Eviction visits the idle entries in sweeps, from the oldest to the newest, and may remove any. But a ring is open
// only at its ends. So a visit moves the ring's oldest entry to the shelf, where it keeps its place in the order.
// A cursor marks how far the sweep has come. Here a, b and c have had their visits:
//
//	shelf: a b c    ring: d e
//	                      ^ cursor
//
// A sweep ends when the cursor has nothing ahead of it: because the newest entry has had its visit (see Hide), or has
// gone (see Visit), or because LIFO loans have taken all that lay ahead, and more (see removeNewest).
// While entries arrive as fast as they are visited, and none is lent, it takes RestartLongSweep to end one.
//
// The next sweep starts with the cursor on a, and nothing moves yet. Entries that are ahead of the cursor have no need
// of the shelf, so each Open of the store sends some of them back to the ring (see unshelve).
type shelf struct {
	oldest, newest *Entry
	cursor         *Entry // nil stands for the ring's oldest entry
	idle, hidden   int    // each entry is one or the other
	visits         int    // in this sweep
}

func (sh *shelf) cursorIsInRing() bool { return sh.cursor == nil }

func (sh *shelf) startSweep() {
	sh.cursor = sh.oldest
	sh.visits = 0
}

// RestartLongSweep starts a new sweep, if this one has had as many visits as there are idle entries, and has not ended.
func (s *Store) RestartLongSweep() {
	if s.shelf.visits >= s.Idle() {
		s.shelf.startSweep()
	}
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
		case sh.cursorIsInRing() && r.length() > 0:
			sh.cursor = r.removeOldest()
			sh.add(sh.cursor)
		case sh.cursorIsInRing():
			sh.startSweep()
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
	sh.visits++

	sh.cursor = e.newer
	if wasNewest := sh.cursorIsInRing() && s.ring.Load().length() == 0; wasNewest {
		sh.startSweep() // now, before another entry arrives and makes this sweep longer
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

// unshelve moves entries that are ahead of the cursor back to the ring. To keep the order, it takes them from the
// shelf's newest end, which adjoins the ring's oldest. So it cannot get past one that is hidden.
func (s *Store) unshelve(most int) {
	sh := &s.shelf

	for range most {
		if sh.cursorIsInRing() || sh.newest.hidden {
			return
		}

		s.ring.Load().shut()
		if !s.findFreeCell() {
			return
		}

		e := sh.newest
		sh.remove(e) // if the cursor was on e, it follows e into the ring
		s.ring.Load().addOldest(e)
	}
}

// shelveRing moves every entry of the ring, which must be shut, to the shelf. The cursor stays on the same entry.
func (s *Store) shelveRing() {
	r := s.ring.Load()

	for e := r.removeOldest(); e != nil; e = r.removeOldest() {
		s.shelf.addAhead(e)
	}
}

// addAhead links e as the newest, and as one that this sweep has yet to visit.
func (sh *shelf) addAhead(e *Entry) {
	sh.add(e)

	if sh.cursorIsInRing() {
		sh.cursor = e
	}
}

// removeNewest takes the newest idle entry, if there is one. The ring must be empty.
func (sh *shelf) removeNewest() *Entry {
	if sh.idle == 0 {
		return nil
	}

	// The ring is empty, so loans have taken all that lay ahead of the cursor. If the sweep waited for those
	// to come back, it might never end in a busy pool, and the oldest entries would get no more visits.
	if sh.cursorIsInRing() {
		sh.startSweep()
	}

	e := sh.newest
	for e.hidden {
		e = e.older
	}
	sh.remove(e)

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
