//go:build go1.22

package store

import "slices"

// Lift shuts the store and takes out the next object that an eviction run has not
// examined, older to newer. It keeps its place until Restore or Discard.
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
			before := slices.IndexFunc(s.lifted, func(l *Entry) bool { return int32(l.place-at) > 0 })
			if before < 0 {
				before = len(s.lifted)
			}
			s.lifted = slices.Insert(s.lifted, before, e)
			return e
		}
	}
	return nil
}

// Lifted returns the number of objects that are lifted.
func (s *Store) Lifted() int { return len(s.lifted) }

// Discard gives up e's place, if it is lifted.
func (s *Store) Discard(e *Entry) {
	if !slices.Contains(s.lifted, e) {
		return
	}
	s.lifted = slices.DeleteFunc(s.lifted, func(l *Entry) bool { return l == e })
	r := s.ring.Load()
	if head, length := r.span(); length > 0 && len(s.lifted) == 0 && e.place == head {
		if oldest, _ := r.take(false, ringHeld); oldest != nil { // to drop the holes before it
			r.putOldest(oldest)
		}
	}
}

// Restore puts a lifted object back in its place.
func (s *Store) Restore(e *Entry) {
	s.Shut()
	shared := slices.ContainsFunc(s.lifted, func(l *Entry) bool { return l != e && l.place == e.place })
	if r := s.ring.Load(); shared || !r.restore(e) {
		s.rebuild(r.epoch)
		s.ring.Load().restore(e)
	}
	s.lifted = slices.DeleteFunc(s.lifted, func(l *Entry) bool { return l == e })
}

// restore fills the hole at e's place, or puts e first if its place is there. The ring is shut.
func (r *ring) restore(e *Entry) bool {
	head, length := r.span()
	if e.place-head < length {
		cell := r.cell(e.place)
		other := <-cell
		if other == nil {
			r.holes.Add(-1)
			cell <- e
			return true
		}
		cell <- other
	}
	if e.place != head || int(length) == len(r.cells) {
		return false
	}
	r.putOldest(e)
	return true
}

// putOldest needs a shut ring that has a free channel.
func (r *ring) putOldest(e *Entry) {
	r.cell(uint32(r.ends.Add(1<<64-ringHead+1) / ringHead)) <- e
}

// rebuild moves the objects of a shut store to a ring with room to grow, and no holes
// but those of the lifted. The old ring stays shut, for any caller that still has it.
func (s *Store) rebuild(epoch uint32) {
	old, lifted := s.ring.Load(), s.lifted
	head, length := old.span()
	var order []*Entry
	cursor, resumes := s.cursor, s.resumes
	s.resumes = false
	for at := head; at-head <= length; at++ {
		for ; len(lifted) > 0 && lifted[0].place == at; lifted = lifted[1:] {
			lifted[0].place, order = uint32(len(order)), append(order, nil)
		}
		if at-head == length {
			break
		}
		if resumes && at == cursor {
			s.cursor, s.resumes = uint32(len(order)), true
		}
		if e := <-old.cell(at); e != nil {
			e.Forget()
			order = append(order, e)
		}
	}
	r := makeRing(len(order), s.maxIdle, epoch)
	for i, e := range order {
		r.cells[i] <- e
	}
	r.holes.Store(int64(len(s.lifted)))
	r.ends.Add(uint64(len(order)))
	s.ring.Store(r)
}
