//go:build go1.22

package store

import "github.com/poolgen/poolgen/templates/pool/internal/minmax"

// openRing makes any change that the ring needs, for which it shuts it, and then opens it.
// mustKeepLimit means that the store's limit rests on the ring's: see [Store].
func (s *Store) openRing(objects int, mustKeepLimit bool) {
	const mostAtOnce = 32 // so that a large shelf does not hold the mutex for long

	s.unshelve(mostAtOnce) // this is where the shelf shrinks, once a new sweep has started

	if r := s.ring.Load(); isOversized(len(r.cells), objects) {
		r.shut()
		s.rebuildRing(r.epoch)
	}

	// Under FIFO the next entry to lend is then on the shelf. The ring was shut to put it there, and stays so.
	if !s.lifo && s.shelf.idle > 0 {
		return
	}

	s.fitRingLimit(mustKeepLimit)
	s.ring.Load().open(s.shelf.idle > 0)
}

// fitRingLimit replaces the ring, if its limit will not do, with one that has the same channels and entries.
func (s *Store) fitRingLimit(mustKeepLimit bool) {
	r := s.ring.Load()
	limit := s.ringLimit(len(r.cells))

	// A new ring is an allocation, so a wrong limit stays for as long as it does no harm. One that is too high does
	// none while nothing rests on it. One that is too low does none until the ring is full, and puts go to the mutex.
	isTooHigh := r.limit > limit && mustKeepLimit
	isInTheWay := r.limit < limit && r.length() >= r.limit
	if !isTooHigh && !isInTheWay {
		return
	}

	r.shut()

	successor := newRing(r.cells, limit, r.epoch)
	successor.set(r.load())
	s.ring.Store(successor)
}

// ringLimit returns the length at which a ring of so many channels is full, or the whole store is at its limit.
func (s *Store) ringLimit(cells int) int { return minmax.Min(cells, s.limit-s.shelf.idle) }

// ringWithFreeCell returns the ring, which must be shut, after doubling it if no channel is free.
func (s *Store) ringWithFreeCell() *ring {
	if r := s.ring.Load(); r.length() == len(r.cells) {
		s.rebuildRing(r.epoch)
	}

	return s.ring.Load()
}

// rebuildRing moves the entries of the ring, which must be shut, to one with new channels, of which some are free.
// Its entries and the shelf's leave their tables, which may be old and large.
func (s *Store) rebuildRing(epoch uint32) {
	old := s.ring.Load()

	cells := make([]chan *Entry, powerOfTwoAbove(old.length()))
	for i := range cells {
		cells[i] = make(chan *Entry, 1)
	}

	r := newRing(cells, s.ringLimit(len(cells)), epoch)
	for e := old.removeOldest(); e != nil; e = old.removeOldest() {
		e.LeaveTable()
		r.addNewest(e)
	}

	s.ring.Store(r)

	for e := s.shelf.oldest; e != nil; e = e.newer {
		e.LeaveTable()
	}
}
