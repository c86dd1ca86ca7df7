//go:build go1.22

package pool

import "slices"

// thingPoolIdleSet holds the idle objects that are in no front, in the order that
// they came: that of their ages, but for objects from different lanes.
// It is a row of shelves, each a buffered channel that holds one batch. The batch
// that was used last stays in hand, so one send or receive serves eight objects.
// It is guarded by pool.mu.
type thingPoolIdleSet struct {
	len            int // entries that can be lent
	examined       int // the others
	oldest, newest *thingPoolShelf
	spare          *thingPoolShelf // empty shelves, linked by newer
	down           *thingPoolShelf // whose batch is inHand, and not in its channel
	inHand         thingPoolBatch
}

type thingPoolShelf struct {
	older, newer *thingPoolShelf
	batch        chan thingPoolBatch
	len          int // of the batch; never 0 on a shelf in the row
}

// thingPoolBatch is as many entries as a front's word holds, oldest first.
type thingPoolBatch [thingPoolSeatsPerWord]*thingPoolEntry

// entries takes a shelf's batch in hand. The slice is good until the next call.
func (s *thingPoolIdleSet) entries(shelf *thingPoolShelf) []*thingPoolEntry {
	if s.down != shelf {
		s.takeDown(shelf)
	}
	return s.inHand[:shelf.len]
}

func (s *thingPoolIdleSet) takeDown(shelf *thingPoolShelf) {
	if s.down != nil {
		s.down.batch <- s.inHand
	}
	s.down, s.inHand = shelf, thingPoolBatch{}
	if shelf.len > 0 {
		s.inHand = <-shelf.batch
	}
}

// add puts at most one batch of entries, oldest first, at one end.
func (s *thingPoolIdleSet) add(newest bool, entries []*thingPoolEntry) {
	if len(entries) == 0 {
		return
	}
	shelf := s.newest
	if !newest || shelf == nil || shelf.len+len(entries) > len(s.inHand) {
		shelf = s.addShelf(newest)
	}
	s.entries(shelf)
	for _, e := range entries {
		s.inHand[shelf.len], e.shelf = e, shelf
		shelf.len++
	}
	s.len += len(entries)
}

// takeBatch removes the batch at one end. No entry may be under examination. The
// slice is good until the next call.
func (s *thingPoolIdleSet) takeBatch(newest bool) []*thingPoolEntry {
	shelf := s.end(newest)
	entries := s.entries(shelf)
	for _, e := range entries {
		e.shelf = nil
	}
	s.len -= len(entries)
	s.removeShelf(shelf)
	return entries
}

// take removes the entry nearest to one end that can be lent. There must be one.
func (s *thingPoolIdleSet) take(newest bool) *thingPoolEntry {
	for shelf := s.end(newest); ; {
		entries := s.entries(shelf)
		for i := range entries {
			if newest {
				i = len(entries) - 1 - i
			}
			if e := entries[i]; !e.examined {
				s.removeAt(shelf, i)
				return e
			}
		}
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
	s.removeAt(e.shelf, slices.Index(s.entries(e.shelf), e))
}

// removeAt takes out entry i of the shelf that is down.
func (s *thingPoolIdleSet) removeAt(shelf *thingPoolShelf, i int) {
	s.inHand[i].shelf = nil
	for shelf.len--; i < shelf.len; i++ {
		s.inHand[i] = s.inHand[i+1]
	}
	s.inHand[i] = nil
	s.len--
	if shelf.len == 0 {
		s.removeShelf(shelf)
	}
}

// after returns the entry that is next newer than e, or the oldest if e is the
// newest or nil. The set must not be empty.
func (s *thingPoolIdleSet) after(e *thingPoolEntry) *thingPoolEntry {
	if e != nil {
		entries := s.entries(e.shelf)
		if i := slices.Index(entries, e) + 1; i < len(entries) {
			return entries[i]
		}
		if e.shelf.newer != nil {
			return s.entries(e.shelf.newer)[0]
		}
	}
	return s.entries(s.oldest)[0]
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

// dropSpares lets go of what only objects that are gone had a use for.
func (s *thingPoolIdleSet) dropSpares() {
	s.spare = nil
	if s.down == nil {
		s.inHand = thingPoolBatch{}
	}
}

func (s *thingPoolIdleSet) end(newest bool) *thingPoolShelf {
	if newest {
		return s.newest
	}
	return s.oldest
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

// removeShelf takes the shelf that is down out of the row.
func (s *thingPoolIdleSet) removeShelf(shelf *thingPoolShelf) {
	s.join(shelf.older, shelf.newer)
	shelf.older, shelf.newer, shelf.len = nil, s.spare, 0
	s.spare, s.down = shelf, nil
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
