//go:build go1.22

package store

import (
	"math/bits"
	"sync/atomic"

	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// A Table numbers entries, so that a cache can name one in 16 bits. It gives no number twice: a table that has run
// out is replaced, and each entry joins the new one when it is next pushed.
type Table struct {
	// rows has a power of two of them. The first and the last stay nil, and stand for an empty and a shut cache.
	rows    []atomic.Pointer[Entry]
	lastRow uint64 // as a mask, it keeps any number in range, even one from another table

	// PopsAreLoans means that the owner lends whatever it pops, unchecked. The count of pops then serves as the count
	// of loans. It lies here so that a pop learns which rule was in force at the very moment that it took effect.
	PopsAreLoans bool

	epoch   uint32        // only entries of this epoch may join
	numbers atomic.Uint64 // how many have been asked for
}

func newTable(rows int, epoch uint32, popsAreLoans bool) *Table {
	return &Table{
		rows:         make([]atomic.Pointer[Entry], rows),
		lastRow:      uint64(rows - 1),
		PopsAreLoans: popsAreLoans,
		epoch:        epoch,
	}
}

// join gives e a number, unless e is retired or no number is left.
func (t *Table) join(e *Entry) bool {
	number := t.numbers.Add(1)
	if e.epoch != t.epoch || number >= t.lastRow {
		return false
	}

	e.LeaveTable()
	e.table = t
	e.number = uint16(number)
	t.rows[number].Store(e)

	return true
}

// fitTable replaces the table if it no longer suits. That leaves the store shut.
func (s *Store) fitTable(objects int, popsAreLoans bool) {
	old := s.table.Load()
	epoch := s.ring.Load().epoch

	isOutdated := old.PopsAreLoans != popsAreLoans || old.epoch != epoch
	hasRunOut := old.numbers.Load() >= old.lastRow
	isTooLarge := isOversized(len(old.rows), objects)
	if !isOutdated && !hasRunOut && !isTooLarge {
		return
	}

	s.Shut()

	// There are at least twice as many numbers as objects, so that a table lasts long enough to pay for itself.
	const fewestRows = 4
	rows := minmax.Max(powerOfTwoAbove(2*objects), fewestRows)
	s.table.Store(newTable(rows, epoch, popsAreLoans))

	if isTooLarge {
		s.rebuildRing(epoch) // which has the idle entries let go of the old table
	}
}

// isOversized reports whether a table or a ring is so much larger than is needed that its memory should be freed.
func isOversized(size, objects int) bool {
	const slack = 8

	return size > slack*(objects+1)
}

func powerOfTwoAbove(n int) int { return 1 << bits.Len(uint(n)) }
