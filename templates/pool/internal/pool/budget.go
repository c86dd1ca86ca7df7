//go:build go1.22

package pool

import (
	"math"

	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// Budget is the seam for a limit that cores share. Its methods are called under the mutex.
type Budget interface {
	Enter() *Core                                                  // gives the core that now stands for this one, to a caller with no slot
	Claim(arrival uint64, evict bool) (room waiters.Room, ok bool) // asks for a slot. With evict, it may make room
	Keeps() bool                                                   // asks if an object may stay, or go to the core's first waiter
	Exhausted() error                                              // gives an error if every slot is taken
	Settle()                                                       // follows every change to the core, and calls its OpenLocked
}

// Nobody is an arrival later than any.
const Nobody = math.MaxUint64
