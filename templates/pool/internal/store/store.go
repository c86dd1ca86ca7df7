//go:build go1.22

// Package store keeps idle objects in order of their return. It sees each only as an [Entry].
//
// From older to newer, an entry is in one of three places:
//
//   - The shelf, a list that needs the mutex. It is empty unless an eviction run has been through the store, or the
//     ring has had to grow where it could make no channel.
//   - The ring, a queue of buffered channels. It needs no lock.
//   - A cache, a stack that needs no lock and is quicker than the ring. Only a LIFO store uses caches.
//
// To shut the store is to make the ring and the caches refuse every caller that has no lock. The holder of the mutex
// then sees every idle entry, and none comes or goes behind its back.
package store

import (
	"sync/atomic"

	"github.com/poolgen/poolgen/templates/pool/internal/affinity"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// A Store holds idle entries. Homes, Enroll, Peek, Take, TryPush, Put and IsShut need no lock.
// The caller of any other method must hold its owner's mutex.
//
// It never holds more idle entries than its limit, which is the pool's MaxIdle. Add sees to that by counting, with the
// store shut. For returns that take no lock, each Open chooses one of two ways in:
//
//   - The caches, which an entry needs a pass for: see [passWord].
//   - Or else the ring, which refuses a put at the limit less the idle entries on the shelf.
//
// The caches are the quicker, unless so many objects are in use that the passes keep running out. With more objects
// than the limit, only a trial can tell whether they are in use, so the store goes back to the caches now and then.
//
// A hidden entry is not idle, so others may fill the store meanwhile. It comes back by Add, which may then refuse it.
type Store struct {
	table  atomic.Pointer[Table] // is replaced only while the caches are shut
	passes atomic.Uint64         // a passWord
	Homes  Homes
	ring   atomic.Pointer[ring] // is replaced only while it is shut, and then stays shut for good

	// These never change.
	clock *tasks.Tracker
	lifo  bool

	// The mutex guards the rest.
	triesCaches     bool   // however many objects there are, until the passes run out
	openCaches      uint16 // the first so many of the caches are open
	loansWhenShrunk uint32 // the low bits of Loans, at the last ShrinkToUse
	limit           int    // on the number of idle entries
	poppedLoans     uint64 // the loans that pops had counted when their caches were last shut
	shelf           shelf
}

// Init readies an empty store, which is shut.
func (s *Store) Init(lifo bool, limit int, clock *tasks.Tracker) {
	s.lifo = lifo
	s.limit = limit
	s.clock = clock

	s.Homes.init()
	s.voidPasses()
	s.table.Store(newTable(1, false))
	s.ring.Store(newRing(nil, 0, 0))
}

// Enroll readies the entry of an object whose make is about to begin, so that a Retire during the make catches it.
// The entry is new, or one of the same owner that the store has been told to Forget.
func (s *Store) Enroll(e *Entry, owner any) {
	if e.Owner == nil { // a late call of Peek may still read it
		e.Owner = owner
	}

	e.pass = 0
	e.number = 0
	e.epoch = s.ring.Load().epoch
	e.moveTo(s.Homes.Find(affinity.CallersStack()))
}

// An Outcome is how a call of Take ended.
type Outcome int

const (
	FoundEntry   Outcome = iota
	FoundLoan            // an entry, whose pop was a loan: see [Table]
	FoundNothing         // though an entry that was on the move may have been missed
	FoundShut            // an entry may be idle, but only the holder of the mutex can get it
)

// Take takes the next entry to lend. home is the caller's cache, to which the entry will come back.
func (s *Store) Take(home *Cache) (*Entry, Outcome) {
	if !s.lifo {
		return s.ring.Load().takeOldest()
	}
	if s.IsShut() {
		return nil, FoundShut
	}

	e, outcome := s.takeNewest(home)
	if e != nil {
		e.moveTo(home)
	}

	return e, outcome
}

// takeNewest looks in the caller's cache, then in the ring, and then in the other caches.
func (s *Store) takeNewest(home *Cache) (*Entry, Outcome) {
	if home.hasEntry() {
		if e, outcome := s.pop(home, true); e != nil {
			return e, outcome
		}
	}

	e, seen := s.ring.Load().takeNewest()
	if e != nil {
		return e, FoundEntry
	}
	if seen.isShut() {
		return nil, FoundShut
	}

	for place := range s.Homes.count() {
		other := s.Homes.at(place)
		if !other.hasEntry() {
			continue
		}

		if e, outcome := s.pop(other, false); e != nil {
			return e, outcome
		}
	}

	if seen.shelfHasIdle() {
		return nil, FoundShut
	}

	return nil, FoundNothing
}

// Put makes e idle. It refuses if the store is shut, is at its limit, has to grow, has retired e, or would try the
// caches again.
func (s *Store) Put(e *Entry) bool {
	r := s.ring.Load()

	switch word := r.load(); {
	case word.isShut():
		return false
	case word.refusesPuts():
		return s.push(e)
	case s.lifo && e.isDueForTrial():
		return false
	default:
		return r.put(e)
	}
}

// isDueForTrial picks the returns at which the store tries the caches: an entry's very first, and one in so many.
func (e *Entry) isDueForTrial() bool {
	const loansPerTrial = 4096

	return e.EndedLoans()%loansPerTrial == 1
}

// IsShut reports whether the store was shut a moment ago.
func (s *Store) IsShut() bool { return s.ring.Load().load().isShut() }

// Shut shuts the ring and the caches until Open, and moves the entries of the caches to the ring.
func (s *Store) Shut() {
	s.ring.Load().shut()

	if s.openCaches > 0 {
		s.shutCaches()
	}
}

// Open opens the store, whether or not it is shut. objects is the number that exist or are being made, idle or not.
// For popsAreLoans, see [Table].
func (s *Store) Open(objects int, popsAreLoans bool) {
	allFit := objects <= minmax.Min(s.limit, mostNumbered)
	useCaches := s.lifo && s.limit > 0 && (allFit || s.triesCaches)

	switch wereOpen := s.openCaches > 0; {
	case useCaches != wereOpen:
		s.Shut()
	case wereOpen && s.needsNoChange(objects, popsAreLoans):
		return
	}

	if !useCaches {
		s.openRing(objects, false)
		return
	}

	s.fitTable(objects, popsAreLoans)
	s.openRing(objects, true)
	s.openAllCaches()
}

// needsNoChange reports whether a store whose caches are open, and are to be, is as Open would leave it.
func (s *Store) needsNoChange(objects int, popsAreLoans bool) bool {
	ringSuits := !s.IsShut() && s.shelf.cursorIsInRing() && !isOversized(len(s.ring.Load().cells), objects)

	return ringSuits && s.table.Load().suits(objects, popsAreLoans) && int(s.openCaches) == s.Homes.count()
}

// Add shuts the store and makes e idle, unless that would pass the limit.
// A hidden entry is idle in its old place, and any other is the newest.
func (s *Store) Add(e *Entry) bool {
	s.Shut()

	if s.ring.Load().length()+s.shelf.idle >= s.limit {
		return false
	}

	if e.hidden {
		s.Unhide(e)
		return true
	}

	s.addNewest(e)
	if e.isDueForTrial() {
		s.triesCaches = true
	}

	return true
}

// Remove shuts the store and takes the next entry to lend. Unlike Take, it misses none.
func (s *Store) Remove() *Entry {
	if !s.lifo {
		return s.RemoveOldest()
	}

	s.Shut()

	if e := s.ring.Load().removeNewest(); e != nil {
		return e
	}

	return s.shelf.removeNewest()
}

// RemoveOldest shuts the store and takes the entry that has been idle longest, if there is one.
func (s *Store) RemoveOldest() *Entry {
	s.Shut()

	if s.shelf.idle > 0 {
		return s.shelf.removeOldest()
	}

	return s.ring.Load().removeOldest()
}

// SetLimit shuts the store and changes its limit. It is for the owner to remove any entries that are over it.
func (s *Store) SetLimit(limit int) {
	s.Shut()
	s.limit = limit
}

// Retire shuts the store, and begins a new epoch: from now on Put refuses every entry that was enrolled before.
// The owner must have removed all that were idle, and must give Add none of the others.
func (s *Store) Retire() {
	s.Shut()

	// No channel is kept. A call that is still on its way to one could leave a retired entry there.
	s.ring.Store(newRing(nil, 0, s.ring.Load().epoch+1))
}

// IsRetired reports whether e was enrolled before the last Retire.
func (s *Store) IsRetired(e *Entry) bool { return e.epoch != s.ring.Load().epoch }

// Idle returns the number of idle entries. While the store is open, one on the move can be missed or seen twice.
func (s *Store) Idle() int {
	idle := s.shelf.idle + s.ring.Load().length()
	for place := range s.Homes.count() {
		idle += s.Homes.at(place).load().depth()
	}

	return idle
}

// Loans returns the number of loans that pops and [Entry.CountLoan] have counted.
func (s *Store) Loans() uint64 {
	loans := s.poppedLoans
	popsAreLoans := s.table.Load().PopsAreLoans

	for place := range s.Homes.count() {
		c := s.Homes.at(place)
		loans += c.otherLoans.Load()

		if isOpen := place < int(s.openCaches); isOpen && popsAreLoans {
			loans += c.pops() - c.popsWhenOpened
		}
	}

	return loans
}
