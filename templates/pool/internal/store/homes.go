//go:build go1.22

package store

import (
	"slices"
	"sync/atomic"

	"github.com/poolgen/poolgen/templates/pool/internal/affinity"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// Homes tells each goroutine which cache is its home: the one that it tries first, and that its loans go back to.
//
// All share one cache, which keeps LIFO exact, until two collide on it. From then on it is the processor that decides,
// and each collision doubles the caches or, once there are enough, moves a processor to another. Nothing here needs
// a lock, and a wrong answer costs only time.
type Homes struct {
	spread atomic.Pointer[[]*Cache] // first, and then a power of two more. Nil until a collision
	first  Cache                    // the home of all until then, and of none after, as it has no padding
}

// cachesPerProcessor is so that a processor which collides soon finds one that is free.
const cachesPerProcessor = 2

// A paddedCache shares no line of the processor's cache with another.
type paddedCache struct {
	cache Cache
	_     [96]byte
}

// init readies one cache, which is shut.
func (h *Homes) init() { h.first.word.Store(shutTop) }

// count returns the number of caches, which never falls.
func (h *Homes) count() int {
	if all := h.spread.Load(); all != nil {
		return len(*all)
	}

	return 1
}

// at returns a cache by its place, which it keeps for good.
func (h *Homes) at(place int) *Cache {
	if place == 0 {
		return &h.first
	}

	return (*h.spread.Load())[place]
}

// Known returns the home of the caller, whose stack is given, or nil if that takes a call of Find.
// It is only just short enough to be inlined.
func (h *Homes) Known(stack affinity.StackID) *Cache {
	all := h.spread.Load()
	if all == nil {
		return &h.first
	}

	if number, ok := stack.Hint(); ok {
		return (*all)[1+int(number)&(len(*all)-2)]
	}

	return nil
}

// Find returns the home of the caller, whose stack is given.
func (h *Homes) Find(stack affinity.StackID) *Cache {
	if home := h.Known(stack); home != nil {
		return home
	}

	all := h.spread.Load()

	return (*all)[1+int(stack.Ask())&(len(*all)-2)]
}

// noteCollision follows a collision in the caller's home. More than mostUseful caches could never all have an entry.
func (h *Homes) noteCollision(mostUseful int) {
	old := h.spread.Load()
	if old == nil {
		h.addCaches(nil, []*Cache{&h.first}, cachesPerProcessor)
		return
	}

	if padded := len(*old) - 1; padded < minmax.Min(mostUseful, cachesPerProcessor*affinity.Processors()) {
		h.addCaches(old, *old, padded)
	} else {
		affinity.Renumber()
	}
}

// addCaches replaces the list at old with one of so many more caches. They stay shut until the store is next opened.
func (h *Homes) addCaches(old *[]*Cache, kept []*Cache, count int) {
	all := slices.Clone(kept)
	for range count {
		padded := new(paddedCache)
		padded.cache.word.Store(shutTop)
		all = append(all, &padded.cache)
	}

	// The caches are published. This races with the same call in another goroutine, whose caches then serve instead.
	h.spread.CompareAndSwap(old, &all)
}
