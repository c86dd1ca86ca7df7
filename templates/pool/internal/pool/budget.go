//go:build go1.22

package pool

import (
	"math"

	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// Budget is the seam for a limit that cores share. Its methods are called under the mutex.
type Budget interface {
	Enter() *Core                                      // gives the core that now stands for this one, to a caller with no slot
	Claim(arrival uint64) (room waiters.Room, ok bool) // asks for a slot. For a borrower, it may make room
	Keeps() bool                                       // asks if an object may stay, or go to the core's first waiter
	Exhausted() error                                  // gives an error if every slot is taken
	Settle()                                           // follows every change to the core, and calls its OpenLocked
}

// These arrivals are later than any waiter's: that of a borrower that has not queued, and of a make with no borrower.
const Newcomer, Nobody = math.MaxUint64 - 1, math.MaxUint64
