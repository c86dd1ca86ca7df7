//go:build go1.22

package store

import "slices"

// A shelf holds the oldest entries of the store, in order. The mutex guards it.
//
// An eviction run visits the idle entries from older to newer, and may remove any. But a ring is open only at its ends.
// So a visit moves the ring's oldest entry to the shelf, where it keeps its place in the order. Once the newest entry
// has had its visit, all go back to the ring. A visit therefore costs the same however many entries are idle.
type shelf struct {
	entries []*Entry
	hidden  int // so many of them are hidden, and the others are idle

	// cursor is the place of the next visit, counted from the oldest entry: first along the shelf, then along the ring.
	// Loans of the newest entries do not pull it back, or a busy LIFO pool might never come round to its oldest again.
	cursor int
}

func (sh *shelf) idle() int { return len(sh.entries) - sh.hidden }

// Visit shuts the store, and returns the idle entry at the cursor, or nil if none is idle.
// The entry stays where it is, and so does the cursor, unless the caller goes on to hide it.
func (s *Store) Visit() *Entry {
	s.Shut()

	r := s.ring.Load()
	if s.shelf.idle()+r.length() == 0 {
		return nil
	}

	for sh := &s.shelf; ; sh.cursor++ {
		if sh.cursor >= len(sh.entries)+r.length() {
			sh.cursor = 0
		}

		for len(sh.entries) <= sh.cursor {
			sh.entries = append(sh.entries, r.removeOldest())
		}

		if e := sh.entries[sh.cursor]; !e.hidden {
			return e
		}
	}
}

// Hide passes the entry that Visit has just returned to the caller, and moves the cursor on.
// A hidden entry is not idle, so it is neither lent nor counted, but it keeps its place until Add, Unhide or Discard.
func (s *Store) Hide(e *Entry) {
	e.hidden = true
	s.shelf.hidden++

	s.shelf.cursor++
	if wasNewest := s.shelf.cursor == len(s.shelf.entries)+s.ring.Load().length(); wasNewest {
		s.shelf.cursor = 0
	}
}

// Hidden returns the number of hidden entries.
func (s *Store) Hidden() int { return s.shelf.hidden }

// Unhide makes a hidden entry idle again, whatever the limit. The store must be shut.
func (s *Store) Unhide(e *Entry) {
	e.hidden = false
	s.shelf.hidden--
}

// Discard gives up e's place, if e is hidden.
func (s *Store) Discard(e *Entry) {
	if e.hidden {
		s.shelf.removeHidden(e)
	}
}

func (sh *shelf) removeHidden(e *Entry) {
	i := len(sh.entries) - 1 // its visit was recent, so it is near the end
	for sh.entries[i] != e {
		i--
	}

	sh.entries = slices.Delete(sh.entries, i, i+1)
	sh.closeGap(i)

	e.hidden = false
	sh.hidden--
}

// removeNewest takes the newest idle entry, if there is one.
func (sh *shelf) removeNewest() *Entry {
	if sh.idle() == 0 {
		return nil
	}

	i := len(sh.entries) - 1
	for sh.entries[i].hidden {
		i--
	}

	e := sh.entries[i]
	sh.entries = slices.Delete(sh.entries, i, i+1)

	return e
}

// removeOldest takes the oldest idle entry, which must exist.
func (sh *shelf) removeOldest() *Entry {
	i := slices.IndexFunc(sh.entries, func(e *Entry) bool { return !e.hidden })
	e := sh.entries[i]
	sh.closeGap(i)

	// The few before it move up, so that the many behind it need not move down.
	for ; i > 0; i-- {
		sh.entries[i] = sh.entries[i-1]
	}
	sh.entries[0] = nil
	sh.entries = sh.entries[1:]

	return e
}

// closeGap keeps the cursor on the same entry, as the one at the given place leaves the store.
func (sh *shelf) closeGap(place int) {
	if place < sh.cursor {
		sh.cursor--
	}
}

// compact frees the room that the shelf no longer needs, and has its entries leave their tables.
func (sh *shelf) compact() {
	var entries []*Entry
	for _, e := range sh.entries {
		e.LeaveTable()
		entries = append(entries, e)
	}

	sh.entries = entries
}

// unshelve moves the entries that lie ahead of the cursor back to the ring, as far as no hidden one is in the way.
func (s *Store) unshelve() {
	for sh := &s.shelf; len(sh.entries) > sh.cursor; {
		if newest := sh.entries[len(sh.entries)-1]; newest.hidden {
			return
		}

		s.ring.Load().shut()
		e := sh.removeNewest()
		s.ringWithRoom().addOldest(e)
	}
}
