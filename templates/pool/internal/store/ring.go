//go:build go1.22

package store

import "sync/atomic"

// A ring is a queue of entries, each in a buffered channel of its own, that can be taken from at either end.
//
// A put or a take is two steps. A compare-and-swap on the word reserves a channel, and then the caller sends or
// receives. The other side may be between its own two steps, and then the channel makes the caller wait for it. So no
// entry is lost, but a call may still be on its way to a channel after the ring is shut, and if two sends are on
// their way to one channel, either may arrive first.
//
// Only the word ever changes, so a swap that succeeds has acted on the limit and the epoch that are in force.
// To change those, the store shuts the ring for good and makes another.
type ring struct {
	cells []chan *Entry // a power of two of them, or none. Each buffers one entry
	limit int           // put refuses at this length. It is at most the number of cells
	epoch uint32        // put refuses the entries of any other
	word  atomic.Uint64 // a ringWord

	_ [16]byte // fills a line of the processor's cache, or writes to the word would slow reads of the table
}

// A ringWord is the position of the oldest entry (32 bits), three flags, and the number of entries (29).
// Positions count on for ever, and wrap round. Their low bits choose a channel.
type ringWord uint64

const (
	lengthBits  = 1<<29 - 1
	oneLonger   = 1
	cachesFlag  = 1 << 29 // the caches are open, so the ring takes no put
	shelfFlag   = 1 << 30 // the shelf has an idle entry, which is older than any here
	shutFlag    = 1 << 31
	onePosition = 1 << 32
)

func (w ringWord) length() int        { return int(w & lengthBits) }
func (w ringWord) isShut() bool       { return w&shutFlag != 0 }
func (w ringWord) refusesPuts() bool  { return w&(shutFlag|cachesFlag) != 0 }
func (w ringWord) shelfHasIdle() bool { return w&shelfFlag != 0 }
func (w ringWord) oldest() uint32     { return uint32(w / onePosition) }
func (w ringWord) newest() uint32     { return w.oldest() + uint32(w.length()) - 1 }

func (w ringWord) withNewest() ringWord    { return w + oneLonger }
func (w ringWord) withoutNewest() ringWord { return w - oneLonger }
func (w ringWord) withOldest() ringWord    { return w - onePosition + oneLonger }
func (w ringWord) withoutOldest() ringWord { return w + onePosition - oneLonger }

// newRing returns a ring that is empty and shut.
func newRing(cells []chan *Entry, limit int, epoch uint32) *ring {
	r := &ring{cells: cells, limit: limit, epoch: epoch}
	r.set(shutFlag)

	return r
}

func (r *ring) load() ringWord              { return ringWord(r.word.Load()) }
func (r *ring) swap(from, to ringWord) bool { return r.word.CompareAndSwap(uint64(from), uint64(to)) }
func (r *ring) length() int                 { return r.load().length() }

func (r *ring) cell(position uint32) chan *Entry { return r.cells[position&uint32(len(r.cells)-1)] }

// put adds e as the newest, unless the ring refuses puts or is at its limit, or e is retired.
func (r *ring) put(e *Entry) bool {
	for {
		word := r.load()
		if word.refusesPuts() || word.length() >= r.limit || e.epoch != r.epoch {
			return false
		}

		longer := word.withNewest()
		cell := r.cell(longer.newest())

		// The caller gets the right to one send. The send pairs with the receive of whoever takes this position.
		// The swap races with shut: either that counts e among the ring's entries, or this fails.
		if r.swap(word, longer) {
			cell <- e
			return true
		}
	}
}

// takeOldest takes the oldest entry, unless there is none or the ring is shut.
func (r *ring) takeOldest() (*Entry, Outcome) {
	for {
		word := r.load()
		if word.isShut() {
			return nil, FoundShut
		}
		if word.length() == 0 {
			return nil, FoundNothing
		}

		cell := r.cell(word.oldest())

		// The caller gets the right to one receive, which pairs with the send of whoever filled this position.
		if r.swap(word, word.withoutOldest()) {
			return <-cell, FoundEntry
		}
	}
}

// takeNewest takes the newest entry. If there is none, or the ring is shut, the word that it saw tells which.
func (r *ring) takeNewest() (e *Entry, seen ringWord) {
	for {
		word := r.load()
		if word.isShut() || word.length() == 0 {
			return nil, word
		}

		cell := r.cell(word.newest())

		// The caller gets the right to one receive, as in takeOldest.
		if r.swap(word, word.withoutNewest()) {
			return <-cell, word
		}
	}
}

// The caller of the methods below must hold the mutex.

// shut makes every put and take fail, those that have already read the word included.
func (r *ring) shut() {
	if !r.load().isShut() {
		r.word.Add(shutFlag) // the flag is clear, and only the holder of the mutex changes it
	}
}

// open opens the ring, if it is shut. What the flags stand for changes only while it is.
func (r *ring) open(shelfHasIdle, cachesAreOpen bool) {
	word := r.load()
	if !word.isShut() {
		return
	}

	word &^= shutFlag | shelfFlag | cachesFlag
	if shelfHasIdle {
		word |= shelfFlag
	}
	if cachesAreOpen {
		word |= cachesFlag
	}

	r.set(word)
}

// set needs a ring that is shut, as do the four methods that follow. Nobody else can change its word.
func (r *ring) set(word ringWord) { r.word.Store(uint64(word)) }

// addNewest needs a free channel, and ignores the limit.
func (r *ring) addNewest(e *Entry) {
	longer := r.load().withNewest()
	r.set(longer)
	r.cell(longer.newest()) <- e
}

// addOldest needs a free channel, and ignores the limit.
func (r *ring) addOldest(e *Entry) {
	longer := r.load().withOldest()
	r.set(longer)
	r.cell(longer.oldest()) <- e
}

func (r *ring) removeNewest() *Entry {
	word := r.load()
	if word.length() == 0 {
		return nil
	}

	r.set(word.withoutNewest())

	return <-r.cell(word.newest())
}

func (r *ring) removeOldest() *Entry {
	word := r.load()
	if word.length() == 0 {
		return nil
	}

	r.set(word.withoutOldest())

	return <-r.cell(word.oldest())
}
