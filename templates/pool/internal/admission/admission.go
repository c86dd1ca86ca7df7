//go:build go1.22

// Package admission counts slots. A slot is the right to have one object: it is taken before make begins, and freed
// after destroy ends.
package admission

import "sync/atomic"

// A Counter hands out slots. TryTake needs no lock, and refuses while the counter is shut.
// The caller of any other method must hold its owner's mutex. The zero Counter is shut.
type Counter struct {
	// offered is the number of slots that TryTake may take, and zero while the counter is shut.
	// It counts down to zero, and not up to a limit, so that no caller can act on a limit that has since changed.
	offered atomic.Int64

	takenOrOffered int
}

// TryTake takes a slot, unless none is on offer.
func (c *Counter) TryTake() bool {
	for {
		offered := c.offered.Load()
		if offered == 0 {
			return false
		}

		// One slot passes to the caller. This races with the swap in Shut: each slot goes to one or the other.
		if c.offered.CompareAndSwap(offered, offered-1) {
			return true
		}
	}
}

// Shut takes back the slots on offer. Until Open, only the holder of the mutex can take one.
func (c *Counter) Shut() {
	if c.offered.Load() > 0 {
		c.takenOrOffered -= int(c.offered.Swap(0))
	}
}

// Open lets TryTake succeed until limit slots are taken. The counter must be shut.
func (c *Counter) Open(limit int) {
	if free := limit - c.takenOrOffered; free > 0 {
		c.takenOrOffered = limit
		c.offered.Store(int64(free))
	}
}

// Taken returns the number of slots that are taken. The answer stays true only while the counter is shut.
func (c *Counter) Taken() int { return c.takenOrOffered - int(c.offered.Load()) }

// TakeLocked takes a slot, whatever the limit.
func (c *Counter) TakeLocked() { c.takenOrOffered++ }

// FreeLocked gives a slot back.
func (c *Counter) FreeLocked() { c.takenOrOffered-- }
