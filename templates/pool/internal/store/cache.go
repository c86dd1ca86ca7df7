//go:build go1.22

package store

import (
	"math"
	"runtime"
	"sync/atomic"
)

// cache is a linked stack of the objects that one processor returned. Its word is 32 bits that count pops, 16 of depth, and 16 for
// the top entry's number. Shutting counts as a pop, so an unchanged word proves that the stack and the table are unchanged.
type cache struct {
	word     atomic.Uint64
	loans    atomic.Uint64 // those that no pop counted
	lastLap  atomic.Uint64 // a recent count of pops, which restores the word's to 64 bits
	openedAt uint64        // a count of pops
}

const (
	cacheShut   = math.MaxUint16 // as the top
	cacheDeeper = 1 << 16
	cachePop    = 1 << 32
	cacheLap    = 4095 * cachePop // these bits are zero once in 4,096 pops
	calmLaps    = 4
	maxCached   = math.MaxUint16 / 2
)

func (c *cache) pops() uint64 {
	recent := c.lastLap.Load()
	return recent + uint64(uint32(c.word.Load()/cachePop)-uint32(recent))
}

// Home returns the caller's cache. All share one, which keeps LIFO exact, until two collide on it.
func (s *Store) Home() *cache {
	if c := s.shared.Load(); c != nil {
		return c
	}
	return s.hinted()
}

// hinted returns this processor's cache. The sync.Pool holds only hints, so the collector may empty it.
func (s *Store) hinted() *cache {
	hint := s.hints.Get()
	s.hints.Put(hint)
	return hint.(*cache)
}

// collided moves the caller to another cache. There are two for each processor, so one is soon free.
func (s *Store) collided() {
	if all := s.caches.Load(); len(*all) == 1 {
		more := []*cache{&s.first}
		for range 2 * runtime.GOMAXPROCS(0) {
			c := &new([4]cache)[0] // the rest is padding, so that caches share no cache line
			c.word.Store(cacheShut)
			more = append(more, c)
		}
		s.caches.CompareAndSwap(all, &more)
	}
	s.streak.Store(0)
	s.shared.Store(nil)
	s.hints.Get()
}

// lap goes back to one cache, which is quicker to find, once c does nearly all of the lending.
func (s *Store) lap(c *cache) {
	c.lastLap.Store(c.pops())
	if s.leader.Swap(c) != c {
		s.streak.Store(0)
	} else if s.streak.Add(1) >= calmLaps {
		s.shared.Store(c)
	}
}

// TryPop is one attempt at Take's usual case, short enough to be inlined.
func (s *Store) TryPop(c *cache) (e *Entry, t *table) {
	w := c.word.Load()
	t = s.table.Load()
	e = t.rows[w&t.last].Load()
	if e == nil || w&cacheLap == 0 || !c.word.CompareAndSwap(w, w&^math.MaxUint16+(cachePop-cacheDeeper)+e.stamp.Load()&math.MaxUint16) {
		e = nil
	}
	return
}

func (s *Store) pop(c *cache) (e *Entry, counted bool) {
	for ; ; s.collided() {
		w, t := c.word.Load(), s.table.Load()
		if uint16(w/cacheDeeper) == 0 {
			return nil, false
		}
		if e = t.rows[w&t.last].Load(); e != nil && c.word.CompareAndSwap(w, w&^math.MaxUint16+(cachePop-cacheDeeper)+e.stamp.Load()&math.MaxUint16) {
			if w&cacheLap == 0 {
				s.lap(c)
			}
			return e, t.Counts
		}
	}
}

// TryPush is one attempt at Put's usual case, short enough to be inlined. e is linked to the top in w, a word of its cache.
func (s *Store) TryPush(e *Entry, w uint64) bool {
	return uint16(w) != cacheShut && e.table == s.table.Load() &&
		e.cache.Load().word.CompareAndSwap(w, w&^math.MaxUint16+cacheDeeper+uint64(e.number))
}

func (s *Store) push(e *Entry) bool {
	for {
		w, t := e.cache.Load().word.Load(), s.table.Load()
		if uint16(w) == cacheShut || e.table != t && !t.join(e) {
			return false
		}
		if stamp := e.stamp.Load(); uint16(stamp) != uint16(w) {
			e.stamp.Store(stamp&^math.MaxUint16 | w&math.MaxUint16)
		}
		if s.TryPush(e, w) {
			return true
		}
	}
}

// shutCaches empties the caches into the ring, in order.
func (s *Store) shutCaches() {
	t, open := s.table.Load(), (*s.caches.Load())[:s.opened]
	s.opened = 0 // first, as Add shuts the store too
	for _, c := range open {
		s.caching.Store(false)
		w := c.word.Load()
		for !c.word.CompareAndSwap(w, w&^(cachePop-1)+cachePop+cacheShut) {
			w = c.word.Load()
		}
		if t.Counts {
			s.loans += c.pops() - 1 - c.openedAt
		}
		var oldest uint16 // the stack is reversed in place
		for top := uint16(w); top != 0; {
			stamp := &t.rows[top].Load().stamp
			oldest, top = top, uint16(stamp.Swap(stamp.Load()&^math.MaxUint16|uint64(oldest)))
		}
		for oldest != 0 {
			e := t.rows[oldest].Load()
			oldest = uint16(e.stamp.Load())
			s.Add(e) // there is room, as caches are open only while every object fits
		}
	}
}
