//go:build go1.22

package api

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// ThingPoolFactory holds a pool's hooks and callbacks. A non-nil hook replaces the one that was bound at generation
// time. None runs under a lock, so any of them may call its own pool, though the slot of the object at hand may
// still be taken, and Shutdown would wait for its caller. Several may run at once.
//
// A borrow runs make if it must, activate and validate, with the values of the caller's context. If that context can
// end, make runs in another goroutine and outlives a borrower that leaves, as do the other two under HookTimeout.
// A return runs validate, passivate and any bound reset. An object whose hook fails or panics is destroyed; the panic
// goes on to the pool's caller, if there still is one.
type ThingPoolFactory struct {
	Make      func(ctx context.Context) (bound.V, error) // creates an object; a nil one is an error
	Activate  func(ctx context.Context, v bound.V) error // readies an object for a borrower
	Validate  func(ctx context.Context, v bound.V) error // reports an unfit object, when the Test settings say
	Passivate func(ctx context.Context, v bound.V) error // readies an object for rest
	Destroy   func(ctx context.Context, v bound.V) error // releases an object, whose slot stays taken until it returns

	// OnError is told of the hook errors and panics that no caller receives.
	// Without it, such a panic goes to package log.
	OnError func(error)
	// OnLeak is told, once, of each loan that grows older than LeakAfter.
	OnLeak func(ThingPoolLeak)
}

// ThingPoolLeak describes a loan that has outlasted LeakAfter.
type ThingPoolLeak struct {
	Age   time.Duration // of the loan
	Stack string        // of the Borrow
}
