//go:build go1.22

package store

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Homes tells each goroutine which cache is its home: the one that it tries first, and that its loans go back to.
//
// All share one cache, which keeps LIFO exact, until two collide on it. Then each processor gets its own. That takes
// longer to find, so all go back to one when it does nearly all of the lending. Nothing here needs a lock, and a
// wrong answer costs only time.
type Homes struct {
	shared atomic.Pointer[Cache]    // everyone's home, or nil while each processor has its own
	first  Cache                    // the home of all until the first collision
	all    atomic.Pointer[[]*Cache] // only first, until then

	// hints remembers a cache for each processor, as a sync.Pool keeps an item for each. The collector may empty it.
	hints sync.Pool

	dealt      atomic.Uint32         // the number of hints that have been given out
	leader     atomic.Pointer[Cache] // the last to finish a lap
	leaderLaps atomic.Uint32         // the laps that it has finished since it took the lead
}

const (
	cachesPerProcessor = 2 // so that a processor which collides soon finds one that is free
	lapsToShare        = 4 // a leader of so many laps becomes everyone's home
)

// A paddedCache shares no line of the processor's cache with another.
type paddedCache struct {
	cache Cache
	_     [96]byte
}

// init readies one cache, which is shut.
func (h *Homes) init() {
	h.first.word.Store(shutTop)
	h.shared.Store(&h.first)
	h.all.Store(&[]*Cache{&h.first})
	h.hints.New = h.deal
}

func (h *Homes) list() []*Cache { return *h.all.Load() }

// OfCaller returns the caller's cache. It is only just short enough to be inlined.
func (h *Homes) OfCaller() *Cache {
	if c := h.shared.Load(); c != nil {
		return c
	}

	return h.ofProcessor()
}

func (h *Homes) ofProcessor() *Cache {
	hint := h.hints.Get()
	h.hints.Put(hint)

	return hint.(*Cache)
}

// deal gives out the caches in turn, but for the first, which has no padding.
func (h *Homes) deal() any {
	padded := h.list()[1:]
	turn := h.dealt.Add(1) % uint32(len(padded))

	return padded[turn]
}

// noteCollision moves the caller's processor to another cache.
func (h *Homes) noteCollision() {
	h.addCaches()
	h.leaderLaps.Store(0)
	h.shared.Store(nil)
	h.hints.Get() // and does not put it back, so the next hint is newly dealt
}

// addCaches adds the caches of the processors, once. They stay shut until the store is next opened.
func (h *Homes) addCaches() {
	old := h.all.Load()
	if len(*old) > 1 {
		return
	}

	all := []*Cache{&h.first}
	for range cachesPerProcessor * runtime.GOMAXPROCS(0) {
		padded := new(paddedCache)
		padded.cache.word.Store(shutTop)
		all = append(all, &padded.cache)
	}

	// The caches are published. This races with the same call in another goroutine, whose caches then serve instead.
	h.all.CompareAndSwap(old, &all)
}

// noteLap records that c has finished a lap.
func (h *Homes) noteLap(c *Cache) {
	if tookLead := h.leader.Swap(c) != c; tookLead {
		h.leaderLaps.Store(0)
		return
	}

	if h.leaderLaps.Add(1) >= lapsToShare {
		h.shared.Store(c)
	}
}
