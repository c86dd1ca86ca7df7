//go:build go1.22

package pool

import "slices"

// thingPoolIdleSet holds the idle objects that are in no front, in order of age.
// It is a row of shelves, each a buffered channel that holds one batch, so a
// front's whole word moves with one send or receive. It is guarded by pool.mu.
type thingPoolIdleSet struct {
	oldest, newest *thingPoolShelf
	spare          *thingPoolShelf // empty shelves, linked by newer
	len            int             // entries that can be lent
	examined       int             // the others
}

type thingPoolShelf struct {
	older, newer *thingPoolShelf
	batch        chan thingPoolBatch
	len          int // of the batch; never 0 on a shelf in the row
}

type thingPoolBatch struct {
	entries [thingPoolSeatsPerWord]*thingPoolEntry // oldest first
	len     int
}

// add puts at most one batch of entries, oldest first, at one end.
func (s *thingPoolIdleSet) add(newest bool, entries []*thingPoolEntry) {
	if len(entries) == 0 {
		return
	}
	var batch thingPoolBatch
	shelf := s.newest
	if newest && shelf != nil && shelf.len+len(entries) <= len(batch.entries) {
		batch = <-shelf.batch
	} else {
		shelf = s.addShelf(newest)
	}
	for _, e := range entries {
		batch.entries[batch.len], e.shelf = e, shelf
		batch.len++
	}
	shelf.len = batch.len
	shelf.batch <- batch
	s.len += len(entries)
}

// takeBatch removes the batch at one end. No entry may be under examination.
func (s *thingPoolIdleSet) takeBatch(newest bool) thingPoolBatch {
	shelf := s.end(newest)
	batch := <-shelf.batch
	for _, e := range batch.entries[:batch.len] {
		e.shelf = nil
	}
	s.removeShelf(shelf)
	s.len -= batch.len
	return batch
}

// take removes the entry nearest to one end that can be lent. There must be one.
func (s *thingPoolIdleSet) take(newest bool) *thingPoolEntry {
	for shelf := s.end(newest); ; {
		batch := <-shelf.batch
		for i := range batch.len {
			if newest {
				i = batch.len - 1 - i
			}
			if e := batch.entries[i]; !e.examined {
				s.putBackWithout(shelf, &batch, i)
				return e
			}
		}
		shelf.batch <- batch
		if newest {
			shelf = shelf.older
		} else {
			shelf = shelf.newer
		}
	}
}

// remove takes e out, wherever it is.
func (s *thingPoolIdleSet) remove(e *thingPoolEntry) {
	s.setExamined(e, false)
	batch := <-e.shelf.batch
	s.putBackWithout(e.shelf, &batch, slices.Index(batch.entries[:], e))
}

// after returns the entry that is next newer than e, or the oldest if e is the
// newest or nil. The set must not be empty.
func (s *thingPoolIdleSet) after(e *thingPoolEntry) *thingPoolEntry {
	if e != nil {
		batch := e.shelf.peek()
		if i := slices.Index(batch.entries[:], e) + 1; i < batch.len {
			return batch.entries[i]
		}
		if e.shelf.newer != nil {
			return e.shelf.newer.peek().entries[0]
		}
	}
	return s.oldest.peek().entries[0]
}

// setExamined hides e from borrowers, or shows it again, without moving it.
func (s *thingPoolIdleSet) setExamined(e *thingPoolEntry, examined bool) {
	if examined && !e.examined {
		s.len, s.examined = s.len-1, s.examined+1
	} else if e.examined && !examined {
		s.len, s.examined = s.len+1, s.examined-1
	}
	e.examined = examined
}

func (s *thingPoolIdleSet) end(newest bool) *thingPoolShelf {
	if newest {
		return s.newest
	}
	return s.oldest
}

// putBackWithout returns a batch to its shelf, less entry i.
func (s *thingPoolIdleSet) putBackWithout(shelf *thingPoolShelf, batch *thingPoolBatch, i int) {
	batch.entries[i].shelf = nil
	batch.len = len(slices.Delete(batch.entries[:batch.len], i, i+1))
	s.len--
	if shelf.len = batch.len; shelf.len > 0 {
		shelf.batch <- *batch
	} else {
		s.removeShelf(shelf)
	}
}

func (s *thingPoolIdleSet) addShelf(newest bool) *thingPoolShelf {
	shelf := s.spare
	if shelf == nil {
		shelf = &thingPoolShelf{batch: make(chan thingPoolBatch, 1)}
	}
	s.spare = shelf.newer
	if newest {
		s.join(s.newest, shelf)
		s.join(shelf, nil)
	} else {
		s.join(shelf, s.oldest)
		s.join(nil, shelf)
	}
	return shelf
}

func (s *thingPoolIdleSet) removeShelf(shelf *thingPoolShelf) {
	s.join(shelf.older, shelf.newer)
	shelf.older, shelf.newer, s.spare = nil, s.spare, shelf
}

// join makes two shelves neighbours. Nil stands for an end of the row.
func (s *thingPoolIdleSet) join(older, newer *thingPoolShelf) {
	if older == nil {
		s.oldest = newer
	} else {
		older.newer = newer
	}
	if newer == nil {
		s.newest = older
	} else {
		newer.older = older
	}
}

func (shelf *thingPoolShelf) peek() thingPoolBatch {
	batch := <-shelf.batch
	shelf.batch <- batch
	return batch
}
