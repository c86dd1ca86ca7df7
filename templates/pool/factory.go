//go:build go1.22

package pool

import (
	"context"
	"time"
)

// ThingPoolFactory holds a pool's hooks and callbacks. A non-nil hook replaces
// the one that was bound at generation time. None runs under a lock, so any of
// them may call its own pool, though the slot of the object at hand may still be
// taken, and Shutdown would wait for its caller. Several may run at once.
//
// A borrow runs make if it must, activate and validate, with the caller's context.
// A return runs validate, passivate and any bound reset. An object whose hook fails
// or panics is destroyed; the panic goes on to the pool's caller.
type ThingPoolFactory struct {
	// Make creates an object. A nil object is an error.
	Make func(ctx context.Context) (V, error)
	// Activate readies an object for a borrower.
	Activate func(ctx context.Context, v V) error
	// Validate reports an unfit object. The config's Test settings say when it runs.
	Validate func(ctx context.Context, v V) error
	// Passivate readies an object for rest.
	Passivate func(ctx context.Context, v V) error
	// Destroy releases an object, whose slot stays taken until it returns.
	Destroy func(ctx context.Context, v V) error

	// OnError is told of the hook errors and panics that no caller receives.
	OnError func(error)
	// OnLeak is told, once, of each loan that grows older than LeakAfter.
	OnLeak func(ThingPoolLeak)
}

// ThingPoolLeak describes a loan that has outlasted LeakAfter.
type ThingPoolLeak struct {
	Age   time.Duration // of the loan
	Stack string        // of the Borrow
}

// thingPoolHooks is a set of hooks. Every operation runs its hooks in this order.
type thingPoolHooks uint8

const (
	thingPoolHookMake thingPoolHooks = 1 << iota
	thingPoolHookActivate
	thingPoolHookValidate
	thingPoolHookPassivate
	thingPoolHookReset
	thingPoolHookDestroy
)

// hooks returns the set of f's non-nil hooks.
func (f ThingPoolFactory) hooks() (set thingPoolHooks) {
	for hook, present := range map[thingPoolHooks]bool{
		thingPoolHookMake:      f.Make != nil,
		thingPoolHookActivate:  f.Activate != nil,
		thingPoolHookValidate:  f.Validate != nil,
		thingPoolHookPassivate: f.Passivate != nil,
		thingPoolHookDestroy:   f.Destroy != nil,
	} {
		if present {
			set |= hook
		}
	}
	return set
}

func thingPoolValidateIf(test bool) thingPoolHooks {
	if test {
		return thingPoolHookValidate
	}
	return 0
}
