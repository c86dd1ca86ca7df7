//go:build go1.22

package store

import (
	"math"
	"sync/atomic"

	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// A Cache is a stack of entries that needs no lock. Its word names the top entry, and each entry's stamp names the
// one below. Any goroutine may pop from any cache, but each prefers its own: see [Homes].
type Cache struct {
	word           atomic.Uint64 // a CacheWord
	otherLoans     atomic.Uint64 // see [Entry.CountLoan]
	recentPops     atomic.Uint64 // the count of pops at most a lap ago, with the high bits that the word lacks
	popsWhenOpened uint64        // the mutex guards it
}

// A CacheWord is a count of pops (32 bits), the depth of the stack (16), and the number of the top entry (16).
//
// A pop reads the word, then the top entry and its link, and then swaps the word. What it read is still true if the
// word is unchanged, because every pop raises the count: a top that went and came back shows in the word. Shutting
// raises the count too, and the table changes only while the caches are shut, so the same holds for the table.
type CacheWord uint64

const (
	topBits   = math.MaxUint16
	shutTop   = math.MaxUint16 // the top of a cache that is shut. That of an empty one is 0
	oneDeeper = 1 << 16
	onePop    = 1 << 32

	// A lap is 4,096 pops. These bits of the word are all zero once in a lap, and that pop does some upkeep.
	lapBits = 4095 * onePop
)

func (w CacheWord) top() uint16   { return uint16(w) }
func (w CacheWord) depth() int    { return int(uint16(w / oneDeeper)) }
func (w CacheWord) pops() uint32  { return uint32(w / onePop) }
func (w CacheWord) isShut() bool  { return w.top() == shutTop }
func (w CacheWord) endsLap() bool { return w&lapBits == 0 }

func (w CacheWord) withTop(number uint16) CacheWord { return (w &^ topBits) | CacheWord(number) }
func (w CacheWord) popped(below uint16) CacheWord   { return w.withTop(below) - oneDeeper + onePop }

// emptied keeps only the count of pops. The word is that of an open cache with no entry.
func (w CacheWord) emptied() CacheWord { return CacheWord(w.pops()) * onePop }

func (w CacheWord) shut() CacheWord { return w.emptied().withTop(shutTop) + onePop }

func (c *Cache) load() CacheWord { return CacheWord(c.word.Load()) }

func (c *Cache) hasEntry() bool { return c.load().depth() > 0 }

func (c *Cache) swap(from, to CacheWord) bool { return c.word.CompareAndSwap(uint64(from), uint64(to)) }

// pops returns the count of pops in full.
func (c *Cache) pops() uint64 {
	recent := c.recentPops.Load()
	since := c.load().pops() - uint32(recent) // right even if the word's count has wrapped round

	return recent + uint64(since)
}

// Peek returns the top entry of c, or nil if c is empty or shut, with the word and the table that it saw.
// The entry is not the caller's, and only its Owner and its stamp may be read, until TryPop succeeds.
func (s *Store) Peek(c *Cache) (e *Entry, seen CacheWord, t *Table) {
	// The word comes first. The swap vouches only for what was read after it.
	seen = c.load()
	t = s.table.Load()

	if top := int(seen.top()); top < len(t.rows) { // which that of another table need not be
		e = t.rows[top].Load()
	}

	return e, seen, t
}

// TryPop is one attempt to take the entry that Peek has found, whose stamp has been read since.
//
// The two are apart so that all that a loan must read comes before the swap. Whatever comes after has to wait for it.
func (c *Cache) TryPop(seen CacheWord, top Stamp) bool {
	return !seen.endsLap() && c.swap(seen, seen.popped(top.link())) // as in pop, which sees to the laps
}

// pop takes the top entry of c, unless c is empty or shut. isHome means that c is the caller's.
func (s *Store) pop(c *Cache, isHome bool) (*Entry, Outcome) {
	for {
		e, word, t := s.Peek(c) // e is nil, though c is not empty, only if the word is out of date
		if word.depth() == 0 {
			return nil, FoundNothing
		}

		// The top entry passes to the caller. This pairs with the swap in TryPush that put it there,
		// and races with other pops and pushes, and with the swap in shut.
		if e == nil || !c.swap(word, word.popped(e.Stamp().link())) {
			if isHome {
				s.noteCollision()
			}
			continue
		}

		if word.endsLap() {
			c.recentPops.Store(c.pops())
		}

		if t.PopsAreLoans {
			return e, FoundLoan
		}

		return e, FoundEntry
	}
}

func (s *Store) noteCollision() { s.Homes.noteCollision(len(s.table.Load().rows)) }

// TryPush is one attempt to push e on its cache. e must be linked to the top that was seen, by EndLoan or already.
func (s *Store) TryPush(e *Entry, seen CacheWord) bool {
	return !seen.isShut() &&
		e.pass == s.loadPasses().round() &&
		// The entry, and all that was written to its object, passes to whoever pops it.
		// This races with the swap in shut: either that finds e on the stack, or this fails.
		e.cache.Load().word.CompareAndSwap(uint64(seen), uint64(seen.withTop(e.number)+oneDeeper))
}

// push puts e on its cache, unless that is shut or e cannot have a pass.
func (s *Store) push(e *Entry) bool {
	for {
		word := e.cache.Load().load()
		if word.isShut() || !s.givePass(e) {
			return false
		}

		e.setLink(word.top())
		if s.TryPush(e, word) {
			return true
		}
	}
}

// shut shuts c, and returns the number of the entry that was on top.
func (c *Cache) shut() (top uint16) {
	for {
		// The whole stack passes to the caller. Any push or pop that read the word before now will fail.
		if word := c.load(); c.swap(word, word.shut()) {
			return word.top()
		}
	}
}

// shutCaches shuts the caches, and moves their entries to the ring, which must be shut.
func (s *Store) shutCaches() {
	if hasRunOut := s.loadPasses().left() <= s.ring.Load().length(); hasRunOut {
		s.triesCaches = false
	}

	s.voidPasses()
	t := s.table.Load()

	for place := range int(s.openCaches) {
		c := s.Homes.at(place)
		top := c.shut()

		if t.PopsAreLoans {
			const popOfShutting = 1
			s.poppedLoans += c.pops() - c.popsWhenOpened - popOfShutting
		}

		for number := t.reverseStack(top); number != 0; {
			e := t.rows[number].Load()
			number = e.Stamp().link()
			s.addNewest(e) // within the limit, as it had a pass
		}
	}

	s.openCaches = 0
}

// reverseStack turns the links of a stack round, so that they lead from its oldest entry, whose number it returns.
func (t *Table) reverseStack(top uint16) (oldest uint16) {
	for top != 0 {
		e := t.rows[top].Load()
		below := e.Stamp().link()

		e.setLink(oldest)
		oldest = top
		top = below
	}

	return oldest
}

// openAllCaches opens the caches that are shut. Those that a collision has added since the last call are among them.
func (s *Store) openAllCaches() {
	count := s.Homes.count()
	if int(s.openCaches) == count {
		return
	}

	if s.openCaches == 0 {
		s.offerPasses(minmax.Min(s.limit-s.shelf.idle, mostPasses))
	}

	for place := int(s.openCaches); place < count; place++ {
		c := s.Homes.at(place)
		c.popsWhenOpened = c.pops()
		c.recentPops.Store(c.popsWhenOpened)
		c.word.Store(uint64(c.load().emptied()))
	}

	s.openCaches = uint16(count)
}
