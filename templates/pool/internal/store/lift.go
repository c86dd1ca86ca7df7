//go:build go1.22

package store

import (
	"cmp"
	"slices"
)

// Lift shuts the store and takes out the next object that an eviction run has not examined, older to newer.
// It keeps its place until Add, Restore or Discard.
func (s *Store) Lift(run uint32) *Entry {
	s.Shut()
	r := s.ring.Load()
	head, length := r.span()
	for range length {
		at := s.cursor
		if !s.resumes || at-head >= length {
			at = head
		}
		e := <-r.cell(at)
		if e != nil && e.run == run {
			r.cell(at) <- e
			return nil
		}
		s.cursor, s.resumes = at+1, at+1-head < length
		r.cell(at) <- nil
		if e != nil {
			r.holes.Add(1)
			e.run, e.place = run, at
			before, _ := slices.BinarySearchFunc(s.Lifted, at+1, func(l *Entry, at uint32) int { return int(int32(l.place - at)) })
			s.Lifted = slices.Insert(s.Lifted, before, e)
			return e
		}
	}
	return nil
}

// Discard gives up e's place, if it is lifted.
func (s *Store) Discard(e *Entry) {
	if i := slices.Index(s.Lifted, e); i >= 0 {
		s.Lifted = slices.Delete(s.Lifted, i, i+1)
		if r := s.ring.Load(); len(s.Lifted) == 0 && e.place == uint32(r.ends.Load()/ringHead) {
			if oldest, _ := r.take(false, ringHeld); oldest != nil { // to drop the holes before it
				r.putOldest(oldest)
			}
		}
	}
}

// Restore puts a lifted object back in its place. The store must be shut.
func (s *Store) Restore(e *Entry) {
	shared := slices.ContainsFunc(s.Lifted, func(l *Entry) bool { return l != e && l.place == e.place })
	if r := s.ring.Load(); shared || !r.restore(e) {
		s.rebuild(r.epoch).restore(e)
	}
	s.Lifted = slices.DeleteFunc(s.Lifted, func(l *Entry) bool { return l == e })
}

// restore fills the hole at e's place, or puts e first if its place is there.
func (r *ring) restore(e *Entry) bool {
	head, length := r.span()
	if e.place-head < length {
		other := <-r.cell(e.place)
		r.cell(e.place) <- cmp.Or(other, e)
		if other == nil {
			r.holes.Add(-1)
			return true
		}
	}
	fits := e.place == head && int(length) < len(r.cells)
	if fits {
		r.putOldest(e)
	}
	return fits
}

// putOldest needs a shut ring that has a free channel.
func (r *ring) putOldest(e *Entry) {
	r.cell(uint32(r.ends.Add(1<<64-ringHead+1) / ringHead)) <- e
}

// rebuild moves the objects of a shut store to a ring with room to grow, and no holes but those of the lifted.
// The old ring stays shut, for any caller that still has it.
func (s *Store) rebuild(epoch uint32) *ring {
	old, lifted, cursor, resumes, order := s.ring.Load(), s.Lifted, s.cursor, s.resumes, []*Entry(nil)
	s.resumes = false
	head, length := old.span()
	for at := head; ; at++ {
		for ; len(lifted) > 0 && lifted[0].place == at; lifted = lifted[1:] {
			lifted[0].place, order = uint32(len(order)), append(order, nil)
		}
		if at-head == length {
			break
		} else if resumes && at == cursor {
			s.cursor, s.resumes = uint32(len(order)), true
		}
		if e := <-old.cell(at); e != nil {
			e.Forget()
			order = append(order, e)
		}
	}
	r := makeRing(order, s.maxIdle, epoch)
	r.holes.Store(int64(len(s.Lifted)))
	s.ring.Store(r)
	return r
}
