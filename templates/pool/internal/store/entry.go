//go:build go1.22

package store

import (
	"container/list"
	"math"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// Entry wraps one object for all of its life. It is always in one place: in the
// store, on loan, or with the goroutine that is moving it, which owns its plain fields.
type Entry struct {
	stamp  atomic.Uint64         // a count of ended loans, then 16 bits: the number of the entry below it in its cache
	cache  atomic.Pointer[cache] // of its last borrower
	Value  bound.V
	table  *table
	number uint16 // in table
	epoch  uint32 // the ring's, when make began
	run    uint32 // the eviction run that examined it last
	place  uint32 // while it is lifted, the position in the ring at or before which it belongs

	// The pool's notes.
	Placed          bool // it is no longer new: a borrower or the store has had it, and Stats counts it
	Lent            bool // as it was last granted, it needed no check, and its loan was counted
	IdleSince, Born time.Duration
	Jitter          float64       // its part of MaxLifetimeJitter, from 0 to 1
	Fate            *uint64       // the total that will count its end
	Freed           func()        // is called under the mutex, as its slot is freed
	Loan            *list.Element // under LeakAfter
	_               [24]byte      // entries share no cache line
}

// Stamp identifies a loan: it stays the same from start to end, and never comes back.
func (e *Entry) Stamp() uint64 { return e.stamp.Load() }

// End ends a loan, for exactly one caller. The same write links e to the top of its cache, whose word it gives for TryPush.
func (e *Entry) End(stamp uint64) (w uint64, ended bool) {
	w = e.cache.Load().word.Load()
	return w, e.stamp.CompareAndSwap(stamp, stamp|math.MaxUint16+1+w&math.MaxUint16)
}

// CountLoan counts a loan of e that Take has not counted.
func (e *Entry) CountLoan() { e.cache.Load().loans.Add(1) }

// Forget parts e, which is in no cache, from its table, so that neither keeps the other in memory.
func (e *Entry) Forget() {
	if e.table != nil {
		e.table.rows[e.number].Store(nil)
		e.table = nil
	}
}

// table numbers entries, so that a cache's word can name one. No number is used
// twice: a full table is replaced, and each entry joins the new one when it is next pushed.
type table struct {
	rows   []atomic.Pointer[Entry] // a power of two. The first and the last stay nil, for a cache that is empty or shut
	last   uint64
	Counts bool // a pop is a loan
	epoch  uint32
	used   atomic.Uint64
}

func (t *table) join(e *Entry) bool {
	number := t.used.Add(1)
	if e.epoch != t.epoch || number >= t.last {
		return false
	}
	e.Forget()
	e.table, e.number = t, uint16(number)
	t.rows[number].Store(e)
	return true
}
