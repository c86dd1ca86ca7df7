//go:build go1.22

package store

import (
	"math/bits"
	"sync/atomic"

	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// ring is the idle set: one-slot channels, oldest to newest. A compare-and-swap on ends reserves a channel, and
// the channel waits for the other side if that is late. So a call may still be on its way to a channel after the
// ring is shut, and which of two senders a receiver hears is not fixed. A nil in a channel is a hole.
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

// makeRing returns a shut ring that holds entries, and has room for more.
func makeRing(entries []*Entry, maxIdle int, epoch uint32) *ring {
	size := 1 << bits.Len(uint(len(entries)))
	r := &ring{cells: make([]chan *Entry, size), limit: uint32(bound.Min(size, maxIdle)), epoch: epoch}
	for i := range r.cells {
		if r.cells[i] = make(chan *Entry, 1); i < len(entries) {
			r.cells[i] <- entries[i]
		}
	}
	r.ends.Store(ringShut + uint64(len(entries)))
	return r
}

func (r *ring) cell(at uint32) chan *Entry { return r.cells[at&uint32(len(r.cells)-1)] }
func (r *ring) objects() int               { return int(r.ends.Load()%ringShut) - int(r.holes.Load()) }

func (r *ring) span() (head, length uint32) {
	w := r.ends.Load()
	return uint32(w / ringHead), uint32(w % ringShut)
}

// put adds e at the newest end, unless the ring is full or shut.
func (r *ring) put(e *Entry) bool {
	for w := r.ends.Load(); uint32(w) < r.limit; w = r.ends.Load() {
		cell := r.cell(uint32(w/ringHead + w%ringShut))
		if r.ends.CompareAndSwap(w, w+1) {
			cell <- e
			return true
		}
	}
	return false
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
	if w := r.ends.Load(); shut != (w&ringShut != 0) {
		r.ends.Add((w ^ ringShut) - w)
	}
}
