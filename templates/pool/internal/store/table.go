//go:build go1.22

package store

import (
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// A Table numbers entries, so that a cache can name one in 16 bits. It gives no number twice: a table that has run
// out is replaced, and each entry joins the new one when it is next pushed. No entry refers to a table, so one that
// never comes back keeps none in memory, and is itself kept only until its table is replaced.
type Table struct {
	// rows has a power of two of them. The first stays nil, and stands for an empty cache.
	// So does the last, which in the largest table stands for one that is shut.
	rows []atomic.Pointer[Entry]

	// PopsAreLoans means that the owner lends whatever it pops, unchecked. The count of pops then serves as the count
	// of loans. It lies here so that a pop learns which rule was in force at the very moment that it took effect.
	PopsAreLoans bool

	rejoined atomic.Uint32 // the entries that had been in an earlier table, and so have shown that they come back
	numbers  atomic.Uint64 // how many have been asked for
}

// mostNumbered is the most entries that a table is made for. It has twice as many numbers, so that it lasts long
// enough to pay for itself.
const mostNumbered = math.MaxUint16 / 2

// trusted is the number of entries that are taken to be in use with no sign of it. Any more may be gone for good.
const trusted = 32

func newTable(rows int, popsAreLoans bool) *Table {
	return &Table{rows: make([]atomic.Pointer[Entry], rows), PopsAreLoans: popsAreLoans}
}

func (t *Table) lastRow() uint64 { return uint64(len(t.rows) - 1) }

func (t *Table) has(e *Entry) bool {
	return int(e.number) < len(t.rows) && t.rows[e.number].Load() == e
}

// join sees that e has a number, unless none is left.
func (t *Table) join(e *Entry) bool {
	if t.has(e) {
		return true
	}

	number := t.numbers.Add(1)
	if number >= t.lastRow() {
		return false
	}

	if e.number != 0 {
		t.rejoined.Add(1)
	}
	e.number = uint16(number)
	t.rows[e.number].Store(e)

	return true
}

// Forget lets go of an entry that is not idle, and whose object has ended. Another may have its pass.
func (s *Store) Forget(e *Entry) {
	if e.pass == s.loadPasses().round() {
		s.passes.Add(1)
	}

	if t := s.table.Load(); t.has(e) {
		t.rows[e.number].Store(nil)
	}
}

func (t *Table) suits(objects int, popsAreLoans bool) bool {
	hasRunOut := t.numbers.Load() >= t.lastRow()

	return t.PopsAreLoans == popsAreLoans && !hasRunOut && !isOversized(len(t.rows), objects)
}

// fitTable replaces the table if it no longer suits. That leaves the store shut.
func (s *Store) fitTable(objects int, popsAreLoans bool) {
	old := s.table.Load()
	if old.suits(objects, popsAreLoans) {
		return
	}

	s.Shut()

	const fewestRows = 4

	inUse := minmax.Max(int(old.rejoined.Load()), minmax.Max(s.Idle(), trusted))
	inUse = minmax.Min(inUse, minmax.Min(objects, mostNumbered))

	rows := minmax.Max(powerOfTwoAbove(2*inUse), fewestRows)
	s.table.Store(newTable(rows, popsAreLoans))
}

// isOversized reports whether a table or a ring is so much larger than is needed that its memory should be freed.
func isOversized(size, objects int) bool {
	const slack = 8

	return size > slack*(objects+1)
}

func powerOfTwoAbove(n int) int { return 1 << bits.Len(uint(n)) }
