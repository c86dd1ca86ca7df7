//go:build go1.22

package api

import (
	"errors"
	"fmt"

	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// Match these with [errors.Is]: the pool wraps them to add detail.
var (
	// ErrThingPoolExhausted means that no slot is free, and the call cannot wait:
	// ThingPoolFail, TryBorrow, MaxWaiters, or Add.
	ErrThingPoolExhausted = errors.New("ThingPool: exhausted under MaxActive")
	// ErrThingPoolTimeout means that MaxWait passed, or that the waiter was shed, as its context had too little time
	// left for a loan. It also matches ErrThingPoolExhausted, and if shed, context.DeadlineExceeded.
	ErrThingPoolTimeout = fmt.Errorf("%w: MaxWait passed", ErrThingPoolExhausted)
	// ErrThingPoolClosed means that Close has been called.
	ErrThingPoolClosed = errors.New("ThingPool: closed")
	// ErrThingPoolInvalid means that a new object failed a hook, whose error comes with it.
	ErrThingPoolInvalid = errors.New("ThingPool: new object is invalid")
	// ErrThingPoolReturned means that the lease had already ended.
	ErrThingPoolReturned = errors.New("ThingPool: lease has ended")
	// ErrThingPoolDiscard has the object destroyed, when a hook or the function passed to Do gives it.
	// OnError is not told.
	ErrThingPoolDiscard = errors.New("ThingPool: discard this object")
)

// ThingPoolHookError is in every error that came from a hook. Find a pointer to it with [errors.As].
type ThingPoolHookError struct {
	Hook  string  // "make", "activate", "validate", "passivate", "reset" or "destroy"
	Value bound.V // nil for make. It is for a log: the pool may have destroyed it
	Err   error
}

// Error names the hook, and quotes its error.
func (e *ThingPoolHookError) Error() string { return fmt.Sprintf("ThingPool: %s: %v", e.Hook, e.Err) }

// Unwrap returns the hook's own error.
func (e *ThingPoolHookError) Unwrap() error { return e.Err }

// Reworded returns an error that matches err, but reads as text.
func Reworded(text string, err error) error { return &rewordedError{text: text, err: err} }

type rewordedError struct {
	text string
	err  error
}

func (e *rewordedError) Error() string { return e.text }
func (e *rewordedError) Unwrap() error { return e.err }
