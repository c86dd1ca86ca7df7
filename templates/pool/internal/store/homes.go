//go:build go1.22

package store

import (
	"slices"
	"sync/atomic"

	"github.com/poolgen/poolgen/templates/pool/internal/affinity"
)

// Homes tells each goroutine which cache is its home: the one that it tries first, and that its loans go back to.
//
// All share one cache, which keeps LIFO exact, until two collide on it. From then on it is the processor that decides,
// and each collision doubles the caches until there are enough. Nothing here needs a lock, and a wrong answer costs
// only time.
type Homes struct {
	spread    atomic.Pointer[[]*Cache] // first, and then a power of two more. Nil until a collision
	first     Cache                    // the home of all until then, and of none after, as it has no padding
	onlyFirst [1]*Cache
}

// cachesPerProcessor is so that a processor which collides soon finds one that is free.
const cachesPerProcessor = 2

// A paddedCache shares no line of the processor's cache with another.
type paddedCache struct {
	cache Cache
	_     [96]byte
}

// init readies one cache, which is shut.
func (h *Homes) init() {
	h.first.word.Store(shutTop)
	h.onlyFirst[0] = &h.first
}

// list returns every cache. Each keeps its place in the list for good.
func (h *Homes) list() []*Cache {
	if all := h.spread.Load(); all != nil {
		return *all
	}

	return h.onlyFirst[:]
}

// OfCaller returns the caller's cache. It is only just short enough to be inlined.
func (h *Homes) OfCaller() *Cache {
	if h.spread.Load() == nil {
		return &h.first
	}

	return h.ofProcessor()
}

func (h *Homes) ofProcessor() *Cache {
	padded := (*h.spread.Load())[1:]

	return padded[int(affinity.ProcessorNumber())&(len(padded)-1)]
}

// noteCollision follows a collision in the caller's home. More than mostUseful caches could never all have an entry.
func (h *Homes) noteCollision(mostUseful int) {
	old := h.spread.Load()
	if old == nil {
		h.addCaches(nil, h.onlyFirst[:], cachesPerProcessor)
		return
	}

	switch padded := len(*old) - 1; {
	case padded >= cachesPerProcessor*affinity.Processors():
		affinity.Renumber()
	case padded < mostUseful:
		h.addCaches(old, *old, padded)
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
