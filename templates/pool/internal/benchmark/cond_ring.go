//go:build go1.22

package benchmark

import "math/bits"

// A thingPoolCondRing holds entries in the order of their arrival, and gives them up at either end.
// It never grows: its user must not push more than the capacity that it asked for.
type thingPoolCondRing struct {
	entries []*thingPoolCondEntry // its length is a power of two

	// Positions do not wrap around. index turns one into an index of entries.
	head int // the position of the oldest entry
	tail int // one past the position of the newest
}

func newThingPoolCondRing(capacity int) thingPoolCondRing {
	length := 1 << bits.Len(uint(capacity-1)) // capacity, rounded up to a power of two
	return thingPoolCondRing{entries: make([]*thingPoolCondEntry, length)}
}

func (r *thingPoolCondRing) isEmpty() bool {
	return r.head == r.tail
}

func (r *thingPoolCondRing) push(e *thingPoolCondEntry) {
	r.entries[r.index(r.tail)] = e
	r.tail++
}

// popOldest removes the entry that was pushed first. The ring must not be empty.
func (r *thingPoolCondRing) popOldest() *thingPoolCondEntry {
	e := r.entries[r.index(r.head)]
	r.head++
	return e
}

// popNewest removes the entry that was pushed last. The ring must not be empty.
func (r *thingPoolCondRing) popNewest() *thingPoolCondEntry {
	r.tail--
	return r.entries[r.index(r.tail)]
}

// index gives position modulo the length of entries, without a division.
func (r *thingPoolCondRing) index(position int) int {
	return position & (len(r.entries) - 1)
}
