//go:build go1.22

// Package store keeps idle objects in lending order: in a ring of channels and, under LIFO, in caches in front of it.
package store

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// Store holds the idle objects. The methods down to Put need no lock, and refuse while it is shut.
// The caller of any other must hold one lock, which guards the plain fields.
type Store struct {
	shared  atomic.Pointer[cache] // nil while each processor has its own
	table   atomic.Pointer[table]
	ring    atomic.Pointer[ring]
	caches  atomic.Pointer[[]*cache]
	caching atomic.Bool
	lifo    bool      // never changes
	hints   sync.Pool // of *cache. The caches but the first are dealt out in turn
	first   cache     // in use until the first collision

	leader        atomic.Pointer[cache]
	streak, dealt atomic.Uint32 // laps in a row by leader; hints given out
	opened        int           // so many caches are open
	maxIdle       int
	loans         uint64   // those that caches counted before they were last shut
	cursor        uint32   // the position at which eviction goes on
	resumes       bool     // false if it starts again from the oldest
	Lifted        []*Entry // in order
}

// Init readies an empty store, which is shut.
func (s *Store) Init(lifo bool, maxIdle int) {
	s.lifo, s.maxIdle = lifo, maxIdle
	s.hints.New = func() any { return (*s.caches.Load())[1+s.dealt.Add(1)%uint32(len(*s.caches.Load())-1)] }
	s.first.word.Store(cacheShut)
	s.shared.Store(&s.first)
	s.caches.Store(&[]*cache{&s.first})
	s.table.Store(&table{rows: make([]atomic.Pointer[Entry], 1)})
	s.ring.Store(&ring{})
	s.Shut()
}

// NewEntry returns the entry for an object whose make is about to begin.
func (s *Store) NewEntry() *Entry {
	e := &Entry{epoch: s.ring.Load().epoch, Jitter: rand.Float64()}
	e.cache.Store(s.Home())
	return e
}

// Take looks in the caller's cache, the ring, and the other caches. It may miss an object that is on the move.
func (s *Store) Take(home *cache) (e *Entry, counted, refused bool) {
	if !s.lifo {
		e, refused = s.ring.Load().take(false, ringShut)
		return e, false, refused
	}
	if e, counted = s.pop(home); e == nil {
		e, refused = s.ring.Load().take(true, ringShut)
	}
	for all := *s.caches.Load(); e == nil && len(all) > 0 && !refused; all = all[1:] {
		e, counted = s.pop(all[0])
	}
	if e != nil && e.cache.Load() != home {
		e.cache.Store(home)
	}
	return e, counted, refused
}

// Put makes e idle, unless the store is shut, is full, has to grow, or has retired e.
func (s *Store) Put(e *Entry) bool {
	if s.caching.Load() {
		return s.push(e)
	}
	r := s.ring.Load()
	return r.epoch == e.epoch && r.put(e)
}

// Shut brings every idle object into the ring, where it stays until Open.
func (s *Store) Shut() {
	s.ring.Load().setShut(true)
	s.shutCaches()
}

// Open fits the store to the objects that exist, and opens it until there are more than most. With counts, a pop is
// a loan. The caches keep no limit, so they open only while every object may be idle.
func (s *Store) Open(objects int, counts bool) (most int) {
	r, t, most := s.ring.Load(), s.table.Load(), bound.Min(s.maxIdle, maxCached)
	caching := s.lifo && objects <= most
	renumber := caching && (t.Counts != counts || t.epoch != r.epoch || t.used.Load() >= t.last || len(t.rows) > 8*objects+8)
	shrink := len(r.cells) > 8*objects+8 || renumber && len(t.rows) > 8*objects+8
	if renumber || shrink || !caching && s.opened > 0 {
		s.Shut()
	}
	if size := uint64(1) << bits.Len(uint(2*objects|3)); renumber {
		s.table.Store(&table{rows: make([]atomic.Pointer[Entry], size), last: size - 1, Counts: counts, epoch: r.epoch})
	}
	if shrink {
		s.rebuild(r.epoch)
	}
	s.ring.Load().setShut(len(s.Lifted) > 0) // their places follow every change of the ends
	if !caching {
		return math.MaxInt
	}
	for _, c := range (*s.caches.Load())[s.opened:] {
		c.openedAt = c.pops()
		c.lastLap.Store(c.openedAt)
		c.word.Store(c.openedAt * cachePop)
		s.opened++
		s.caching.Store(true)
	}
	return most
}

// Counts returns the number of idle objects, and of loans so far. It shuts nothing.
func (s *Store) Counts() (idle int, loans uint64) {
	idle, loans = s.ring.Load().objects(), s.loans
	for i, c := range *s.caches.Load() {
		idle += int(uint16(c.word.Load() / cacheDeeper))
		loans += c.loans.Load()
		if i < s.opened && s.table.Load().Counts {
			loans += c.pops() - c.openedAt
		}
	}
	return bound.Max(idle, 0), loans // a hole that has been taken may still be counted
}

func (s *Store) Len() int {
	idle, _ := s.Counts()
	return idle
}

// Remove shuts the store and takes the newest or the oldest object. It misses none.
func (s *Store) Remove(newest bool) *Entry {
	s.Shut()
	e, _ := s.ring.Load().take(newest, ringHeld)
	head, length := s.ring.Load().span()
	for _, l := range s.Lifted {
		l.place = head + bound.Min(uint32(bound.Max(int32(l.place-head), 0)), length)
	}
	return e
}

// Add shuts the store and makes e idle, unless the limit is reached: in its old place if it is lifted, or else last.
func (s *Store) Add(e *Entry) bool {
	s.Shut()
	if s.ring.Load().objects() >= s.maxIdle {
		return false
	} else if slices.Contains(s.Lifted, e) {
		s.Restore(e)
		return true
	}
	r := s.ring.Load()
	if _, length := r.span(); length >= r.limit {
		r = s.rebuild(r.epoch)
	}
	ends := r.ends.Add(1) - 1
	r.cell(uint32(ends/ringHead + ends%ringShut)) <- e
	return true
}

// SetLimit shuts the store and changes the limit on idle objects. Any that are over it stay.
func (s *Store) SetLimit(maxIdle int) {
	s.Shut()
	if s.maxIdle != maxIdle {
		s.maxIdle = maxIdle
		s.rebuild(s.ring.Load().epoch)
	}
}

// Retire shuts the store, and has Put refuse every entry that now exists.
func (s *Store) Retire() {
	s.Shut()
	s.rebuild(s.ring.Load().epoch + 1)
}

func (s *Store) Retired(e *Entry) bool { return e.epoch != s.ring.Load().epoch }
