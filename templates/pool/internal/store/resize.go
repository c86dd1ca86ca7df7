//go:build go1.22

package store

import "github.com/poolgen/poolgen/templates/pool/internal/minmax"

// Shrink shuts the store, and frees what it keeps for entries that are not idle, if that is a lot.
// They may never come back, though they still can.
func (s *Store) Shrink() {
	s.Shut()
	s.shrinkTo(s.Idle())
}

// ShrinkToUse is Shrink, but spares enough for each loan since the last call. It reports whether the next call
// could free more.
func (s *Store) ShrinkToUse() (mayFreeMore bool) {
	const plenty = 1 << 24 // and fits any int, even times the slack

	s.Shut()

	loans := uint32(s.Loans())
	recent := minmax.Min(loans-s.loansWhenShrunk, plenty)
	s.loansWhenShrunk = loans

	idle := s.Idle()
	s.shrinkTo(idle + int(recent))

	return isOversized(len(s.table.Load().rows), idle+trusted) || isOversized(len(s.ring.Load().cells), idle+trusted)
}

func (s *Store) shrinkTo(entries int) {
	if t := s.table.Load(); isOversized(len(t.rows), entries) {
		s.table.Store(newTable(1, t.PopsAreLoans))
	}

	if isOversized(len(s.ring.Load().cells), entries) {
		s.rebuildRing()
	}
}

// openRing makes any change that the ring needs, for which it shuts it, and then opens it.
func (s *Store) openRing(objects int, besideCaches bool) {
	const mostAtOnce = 32 // so that a large shelf does not hold the mutex for long

	s.unshelve(mostAtOnce) // this is where the shelf shrinks, once a new sweep has started

	if isOversized(len(s.ring.Load().cells), objects) {
		s.rebuildRing()
	}

	// Under FIFO the next entry to lend is then on the shelf. The ring was shut to put it there, and stays so.
	if !s.lifo && s.shelf.idle > 0 {
		return
	}

	if !besideCaches {
		s.fitRingLimit()
	}
	s.ring.Load().open(s.shelf.idle > 0, besideCaches)
}

// fitRingLimit replaces the ring, if its limit will not do, with one that has the same channels and entries.
func (s *Store) fitRingLimit() {
	r := s.ring.Load()
	limit := s.ringLimit(len(r.cells))

	// A new ring is an allocation, so a limit that is too low stays until the ring is full, and puts go to the mutex.
	isInTheWay := r.limit < limit && r.length() >= r.limit
	if r.limit <= limit && !isInTheWay {
		return
	}

	r.shut()

	successor := newRing(r.cells, limit, r.epoch)
	successor.set(r.load())
	s.ring.Store(successor)
}

// ringLimit returns the length at which a ring of so many channels is full, or the whole store is at its limit.
func (s *Store) ringLimit(cells int) int { return minmax.Min(cells, s.limit-s.shelf.idle) }

// addNewest makes e idle, whatever the limit. The ring must be shut.
func (s *Store) addNewest(e *Entry) {
	if s.findFreeCell() {
		s.ring.Load().addNewest(e)
		return
	}

	s.shelveRing()
	s.shelf.addAhead(e)
}

// findFreeCell sees that the ring, which must be shut, has a free channel. It reports false if it cannot.
func (s *Store) findFreeCell() bool {
	r := s.ring.Load()

	return r.length() < len(r.cells) || s.rebuildRing()
}

// rebuildRing shuts the ring, and moves its entries to one with new channels, of which some are free.
// It does nothing, and reports false, in a bubble that is not the pool's: the channels would belong to that.
func (s *Store) rebuildRing() bool {
	if s.clock.InForeignBubble() {
		return false
	}

	old := s.ring.Load()
	old.shut()

	cells := make([]chan *Entry, powerOfTwoAbove(old.length()))
	for i := range cells {
		cells[i] = make(chan *Entry, 1)
	}

	r := newRing(cells, s.ringLimit(len(cells)), old.epoch)
	for e := old.removeOldest(); e != nil; e = old.removeOldest() {
		r.addNewest(e)
	}
	s.ring.Store(r)

	return true
}
