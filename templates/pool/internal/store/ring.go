//go:build go1.22

package store

import "sync/atomic"

// ring is the idle set: one-slot channels, oldest to newest. A compare-and-swap on
// ends reserves a channel, and the channel waits for the other side if that is late.
// So a call may still be on its way to a channel after the ring is shut, and which
// of two senders a receiver hears is not fixed. A nil in a channel is a hole.
type ring struct {
	cells []chan *Entry // a power of two
	limit uint32        // of the length. It never changes, so no caller can act on an old one
	epoch uint32
	holes atomic.Int64
	ends  atomic.Uint64 // 32 bits of head, a shut bit, and the length
}

const (
	ringShut = 1 << 31
	ringHead = 1 << 32
	ringHeld = 0 // in the place of ringShut: the caller has shut the ring, and may use it
)

// makeRing returns a shut ring with room for more than n.
func makeRing(n, maxIdle int, epoch uint32) *ring {
	r := &ring{epoch: epoch}
	for len(r.cells) <= n || len(r.cells)&(len(r.cells)-1) != 0 {
		r.cells = append(r.cells, make(chan *Entry, 1))
	}
	r.limit = uint32(len(r.cells))
	if maxIdle < len(r.cells) {
		r.limit = uint32(maxIdle)
	}
	r.ends.Store(ringShut)
	return r
}

func (r *ring) cell(at uint32) chan *Entry { return r.cells[at&uint32(len(r.cells)-1)] }

func (r *ring) span() (head, length uint32) {
	w := r.ends.Load()
	return uint32(w / ringHead), uint32(w % ringShut)
}

// put adds e at the newest end, unless the ring is full or shut.
func (r *ring) put(e *Entry) bool {
	for {
		w := r.ends.Load()
		if uint32(w) >= r.limit {
			return false
		}
		cell := r.cell(uint32(w/ringHead + w%ringShut))
		if r.ends.CompareAndSwap(w, w+1) {
			cell <- e
			return true
		}
	}
}

// take removes the object at one end, and any holes on the way, unless ends has a bit of refuse.
func (r *ring) take(newest bool, refuse uint64) (e *Entry, refused bool) {
	for e == nil {
		w := r.ends.Load()
		if w&refuse != 0 || w%ringShut == 0 {
			return nil, w&refuse != 0
		}
		at, next := w/ringHead, w+ringHead-1
		if newest {
			at, next = at+w%ringShut-1, w-1
		}
		cell := r.cell(uint32(at))
		if r.ends.CompareAndSwap(w, next) {
			if e = <-cell; e == nil {
				r.holes.Add(-1)
			}
		}
	}
	return e, false
}

// setShut needs no compare-and-swap, as only one caller at a time changes the bit.
func (r *ring) setShut(shut bool) {
	if was := r.ends.Load()&ringShut != 0; shut && !was {
		r.ends.Add(ringShut)
	} else if was && !shut {
		r.ends.Add(^uint64(ringShut - 1))
	}
}
