//go:build go1.22

package pool

import (
	"math"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
)

// A Budget is a limit that several cores share: a keyed pool's MaxTotal. A plain pool has none, and its reader can
// skip every use. With [Room] and Object.OnFreed, it is the only way in which a core calls what lies above it.
// Its methods are called under the mutex.
type Budget interface {
	// Current returns the core that now stands for this one. That is another if this one's key was forgotten.
	Current() *Core

	// Claim asks for a slot, for the caller with the given arrival. For any but [Nobody], it may make room.
	Claim(arrival uint64) (room Room, ok bool)

	// Reclaim asks whether the object that is being placed must be condemned, so that its slot can go elsewhere.
	Reclaim() bool

	// Exhausted gives an error if every slot of the budget is taken.
	Exhausted() error

	// Settle ends the settling of the core. It calls OpenStoreLocked, if the budget lets the store be open.
	Settle()
}

// A Room empties a slot that another core's object still fills. It gives up at deadline.
type Room func(by hooks.Caller, deadline time.Duration) error

// These arrivals are later than any waiter's.
const (
	Newcomer uint64 = math.MaxUint64 - 1 // that of a borrower that has not queued
	Nobody   uint64 = math.MaxUint64     // that of a make with no borrower, or of no waiter at all
)
