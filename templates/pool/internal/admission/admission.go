//go:build go1.22

// Package admission counts slots. One is taken before make begins, and freed after destroy ends.
package admission

import "sync/atomic"

// Counter admits new objects. Take needs no lock. The caller of any other method must hold one.
type Counter struct {
	free  atomic.Int64 // slots that may be taken without asking. It counts down, so no caller can act on an old limit
	given int          // slots that are taken, or in free
}

// Take takes a slot, unless the counter is shut or has none left.
func (c *Counter) Take() bool {
	for free := c.free.Load(); free > 0; free = c.free.Load() {
		if c.free.CompareAndSwap(free, free-1) {
			return true
		}
	}
	return false
}

// Taken shuts the counter, so that its answer stays true, and returns the number of slots that are taken.
func (c *Counter) Taken() int {
	if c.free.Load() > 0 {
		c.given -= int(c.free.Swap(0))
	}
	return c.given
}

// Add shuts the counter, and takes or frees slots whatever the limit.
func (c *Counter) Add(n int) { c.given = c.Taken() + n }

// Open lets Take succeed until limit slots are taken.
func (c *Counter) Open(limit int) {
	if taken := c.Taken(); taken < limit {
		c.given = limit
		c.free.Store(int64(limit - taken))
	}
}
