//go:build go1.22

package benchmark

import (
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// A thingPoolCondEntry is the sync.Cond pool's record of one object.
type thingPoolCondEntry struct {
	generation atomic.Uint64 // loans ended so far
	pool       *thingPoolCond
	value      bound.V
	idleSince  time.Duration // an instant; set only with keepAges
	_          [24]byte      // gives each entry a cache line of its own
}

// A thingPoolCondLease is one loan, which lasts while its generation is the entry's.
// It is safe to copy: the first Return on any copy ends the loan.
type thingPoolCondLease struct {
	entry      *thingPoolCondEntry
	generation uint64
}

// lease gives the lease for the loan of e that is beginning.
func (e *thingPoolCondEntry) lease() thingPoolCondLease {
	return thingPoolCondLease{entry: e, generation: e.generation.Load()}
}

// Value gives the object, and panics once the loan has ended.
func (l thingPoolCondLease) Value() bound.V {
	if l.entry == nil || l.entry.generation.Load() != l.generation {
		panic("the loan has ended")
	}
	return l.entry.value
}

// Return ends the loan, and does nothing if it has ended.
func (l thingPoolCondLease) Return() {
	e := l.entry
	if e == nil {
		return
	}

	// The entry passes from the borrower to the one call that advances its generation.
	if !e.generation.CompareAndSwap(l.generation, l.generation+1) {
		return
	}

	p := e.pool
	if p.hooks.runOnReturn() {
		if kept := p.rest(e); !kept {
			return
		}
	}
	if p.config.keepAges {
		e.idleSince = p.now()
	}

	p.mu.Lock()
	p.idle.push(e)
	waiters := p.waiters
	p.mu.Unlock()

	if waiters > 0 {
		p.signalAvailable()
	}
}
