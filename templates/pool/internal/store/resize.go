//go:build go1.22

package store

import "github.com/poolgen/poolgen/templates/pool/internal/minmax"

// fitRing readies the ring to be opened. It shuts the ring only if something has to change.
func (s *Store) fitRing(objects int) {
	s.unshelve()

	if r := s.ring.Load(); isOversized(len(r.cells), objects) {
		r.shut()
		s.rebuildRing(r.epoch)
	}

	r := s.ring.Load()
	limit := s.ringLimit(len(r.cells))

	// A limit that is too low only sends a put to the mutex, so it is not worth a new ring until it does.
	isTooHigh := r.limit > limit
	isInTheWay := r.limit < limit && r.length() >= r.limit
	if isTooHigh || isInTheWay {
		r.shut()

		successor := newRing(r.cells, limit, r.epoch) // the entries stay in their channels
		successor.set(r.load())
		s.ring.Store(successor)
	}
}

// ringLimit returns the length at which a ring of so many channels is full, or the whole store is at its limit.
func (s *Store) ringLimit(cells int) int { return minmax.Min(cells, s.limit-s.shelf.idle()) }

// ringWithRoom returns the ring, which must be shut, after doubling it if no channel is free.
func (s *Store) ringWithRoom() *ring {
	if r := s.ring.Load(); r.length() == len(r.cells) {
		s.rebuildRing(r.epoch)
	}

	return s.ring.Load()
}

// rebuildRing moves the entries of the ring, which must be shut, to one with new channels and room for more.
// It also frees what memory the idle entries may be holding on to, in old tables and on the shelf.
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
	s.shelf.compact()
}
