//go:build go1.22

package pool

import (
	"math/bits"
	"sync/atomic"
)

// A front's word holds up to eight seat numbers, with the next to be lent in the
// lowest bits; then two flags; then a tally of loans. The word is all that a
// compare-and-swap depends on, so it does no harm if it changes and changes back.
// A zero word is sealed: it neither takes nor gives.
const (
	thingPoolSeatBits     = 7
	thingPoolSeatMask     = 1<<thingPoolSeatBits - 1 // also the number of seats, as 0 is none
	thingPoolSeatsPerWord = 8
	thingPoolWords        = (thingPoolSeatMask + 1) / thingPoolSeatsPerWord

	thingPoolTakes      = uint64(1) << (thingPoolSeatsPerWord * thingPoolSeatBits) // push may add a seat
	thingPoolGives      = thingPoolTakes << 1                                      // pop may remove one
	thingPoolSeats      = thingPoolTakes - 1
	thingPoolLastSeat   = thingPoolSeats &^ (thingPoolSeats >> thingPoolSeatBits)
	thingPoolTallyShift = thingPoolSeatsPerWord*thingPoolSeatBits + 2
	thingPoolOneLoan    = uint64(1) << thingPoolTallyShift
	thingPoolFullTally  = ^(thingPoolOneLoan - 1)
)

// thingPoolFront is a lock-free cache of idle objects, ahead of the idle set.
//
// Under LIFO its words are a stack, whose entries are newer than the idle set's.
// Under FIFO the order, from the oldest, is word 1, the idle set, the parked words,
// and word 0, which gives only while nothing is older.
type thingPoolFront struct {
	words [thingPoolWords]atomic.Uint64
	lifo  bool
	top   atomic.Uint32 // the word that pop tries first: a hint under LIFO, and exact under FIFO
	lane  *thingPoolLane

	// A seat is assigned under pool.mu, and only while its number is in no word
	// and no entry has it. So whoever pops a number may read its element.
	seats [thingPoolSeatMask + 1]*thingPoolEntry

	// Guarded by pool.mu.
	vacant []uint8
	parked []uint64 // the seats of former words 0, oldest first
	opened int      // the words from this one up are sealed

	_ [64]byte // fronts share no cache line
}

func makeThingPoolFront(lane *thingPoolLane, lifo bool) *thingPoolFront {
	f := &thingPoolFront{lane: lane, lifo: lifo, vacant: make([]uint8, thingPoolSeatMask)}
	for i := range f.vacant {
		f.vacant[i] = uint8(thingPoolSeatMask - i)
	}
	return f
}

// popTop is the usual case of pop(true), small enough to be inlined.
func (f *thingPoolFront) popTop() *thingPoolEntry {
	top := &f.words[f.top.Load()%thingPoolWords]
	word := top.Load()
	if word&thingPoolGives != 0 && word&thingPoolSeatMask != 0 && word < thingPoolFullTally &&
		top.CompareAndSwap(word, thingPoolPopped(word)+thingPoolOneLoan) {
		return f.seats[word&thingPoolSeatMask]
	}
	return nil
}

// pushTop is the usual case of push under LIFO, small enough to be inlined.
func (f *thingPoolFront) pushTop(seat uint8) bool {
	top := &f.words[f.top.Load()%thingPoolWords]
	word := top.Load()
	return word&(thingPoolTakes|thingPoolLastSeat) == thingPoolTakes && top.CompareAndSwap(word, thingPoolStacked(word, seat))
}

// pop takes the entry that is next in lending order, and with tally counts a
// loan. It may miss an entry that moves meanwhile: only sealing is exact.
func (f *thingPoolFront) pop(tally bool) *thingPoolEntry {
	top := f.top.Load()
	for i := top; i < thingPoolWords; {
		word := f.words[i].Load()
		if word&thingPoolGives == 0 || word&thingPoolSeatMask == 0 {
			i-- // past 0 it wraps, which ends the loop
			continue
		}
		next := thingPoolPopped(word)
		if tally {
			next += thingPoolOneLoan
		}
		if !f.words[i].CompareAndSwap(word, next) { // pairs with push, or with openWordLocked
			f.lane.collided()
			continue
		}
		if i != top && f.lifo {
			f.top.Store(i)
		}
		if tally && next>>thingPoolTallyShift == 0 {
			f.lane.count(1 << (64 - thingPoolTallyShift))
		}
		return f.seats[word&thingPoolSeatMask]
	}
	return nil
}

// push makes the entry with this seat idle. It fails if the front is full or
// sealed, so no entry can slip in behind the back of whoever sealed it.
func (f *thingPoolFront) push(seat uint8) bool {
	var top uint32
	if f.lifo {
		top = f.top.Load()
	}
	for i := top; i < thingPoolWords; {
		word := f.words[i].Load()
		if word&thingPoolTakes == 0 {
			return false
		}
		if word&thingPoolLastSeat != 0 {
			i++
			continue
		}
		if f.words[i].CompareAndSwap(word, f.withSeat(word, seat)) { // the entry changes hands
			if i != top {
				f.top.Store(i)
			}
			return true
		}
	}
	return false
}

// hasRoom reports whether a whole batch can be seated. It needs pool.mu.
func (f *thingPoolFront) hasRoom() bool { return len(f.vacant) >= thingPoolSeatsPerWord }

// withSeat adds a seat to a word that has room, as its newest.
func (f *thingPoolFront) withSeat(word uint64, seat uint8) uint64 {
	if f.lifo {
		return thingPoolStacked(word, seat)
	}
	return word | uint64(seat)<<(thingPoolSeatsIn(word)*thingPoolSeatBits)
}

func thingPoolStacked(word uint64, seat uint8) uint64 {
	return word&^thingPoolSeats | word&thingPoolSeats<<thingPoolSeatBits | uint64(seat)
}

func thingPoolPopped(word uint64) uint64 {
	return word&^thingPoolSeats | word&thingPoolSeats>>thingPoolSeatBits
}

func thingPoolSeatsIn(word uint64) uint {
	return uint(uint8(bits.Len64(word&thingPoolSeats)+thingPoolSeatBits-1) / thingPoolSeatBits)
}
