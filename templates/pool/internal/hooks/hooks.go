//go:build go1.22

// Package hooks calls the user's code: it picks the hook, gives it its context, and labels and reports its errors.
// What then becomes of the object is for its caller to decide. Nothing here may be called under the pool's mutex.
package hooks

import (
	"context"
	"errors"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// A Caller is whoever a hook runs for.
type Caller struct {
	Context context.Context

	// InBackground means that the caller is one of the pool's own goroutines. Only the pool ends its context, as at
	// Close, and a panic must be caught there.
	InBackground bool
}

// A Runner calls the hooks of one factory. Where the factory has none, it calls the bound one.
type Runner struct {
	Factory api.ThingPoolFactory
	Log     *CrashLog // shared by all keys of a keyed pool
}

// HooksOf returns the set of f's non-nil hooks.
func HooksOf(f api.ThingPoolFactory) bound.Hooks {
	return bound.HookMake.If(f.Make != nil) |
		bound.HookActivate.If(f.Activate != nil) |
		bound.HookValidate.If(f.Validate != nil) |
		bound.HookPassivate.If(f.Passivate != nil) |
		bound.HookDestroy.If(f.Destroy != nil)
}

// Make runs the make hook, which the end of by's context always reaches.
func (r *Runner) Make(by Caller, timeout time.Duration) (v bound.V, err error) {
	ctx := by.Context
	if timeout > 0 { // WithTimeLimit would cost two calls
		limited, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()

		ctx = limited
	}

	if by.InBackground {
		defer blame(bound.HookMake, nil)
	}

	if r.Factory.Make != nil {
		v, err = r.Factory.Make(ctx)
	} else {
		v, err = bound.Make(ctx)
	}

	if err != nil {
		return nil, Labelled(bound.HookMake, nil, err)
	}
	if v == nil {
		err = errors.New("a nil object and no error")
		return nil, api.Reworded("ThingPool: make gave "+err.Error(), Labelled(bound.HookMake, nil, err))
	}

	return v, nil
}

// Destroy runs the destroy hook, which no cancellation reaches: an object must be released whoever gives up.
func (r *Runner) Destroy(by Caller, timeout time.Duration, v bound.V) (err error) {
	ctx := by.Context
	if ctx != context.Background() { // which would only cost an allocation
		ctx = context.WithoutCancel(ctx)
	}

	if timeout > 0 {
		limited, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()

		ctx = limited
	}

	if by.InBackground {
		defer blame(bound.HookDestroy, v)
	}

	if r.Factory.Destroy != nil {
		err = r.Factory.Destroy(ctx, v)
	} else {
		err = bound.Destroy(ctx, v)
	}

	if err != nil {
		return Labelled(bound.HookDestroy, v, err)
	}

	return nil
}

// Check runs a set of checks on v, up to the first that fails. A check is any hook but make and destroy.
func (r *Runner) Check(by Caller, timeout time.Duration, checks bound.Hooks, v bound.V) error {
	if timeout > 0 || by.InBackground {
		return r.checkEachApart(by, timeout, checks, v)
	}

	for ; checks != 0; checks = checks.Rest() {
		var err error

		switch ctx, hook := by.Context, checks.First(); {
		case hook == bound.HookValidate && r.Factory.Validate != nil:
			err = r.Factory.Validate(ctx, v)
		case hook == bound.HookValidate:
			err = bound.Validate(ctx, v)
		case hook == bound.HookActivate && r.Factory.Activate != nil:
			err = r.Factory.Activate(ctx, v)
		case hook == bound.HookActivate:
			err = bound.Activate(ctx, v)
		case hook == bound.HookPassivate:
			err = r.Passivate(ctx, v)
		default:
			err = bound.Reset(v)
		}

		if err != nil {
			return Labelled(checks.First(), v, err)
		}
	}

	return nil
}

// Passivate only calls that hook. Its error has no label.
func (r *Runner) Passivate(ctx context.Context, v bound.V) error {
	if r.Factory.Passivate != nil {
		return r.Factory.Passivate(ctx, v)
	}

	return bound.Passivate(ctx, v)
}

// checkEachApart is Check, where each hook needs a context of its own, or its name on a panic.
func (r *Runner) checkEachApart(by Caller, timeout time.Duration, checks bound.Hooks, v bound.V) error {
	for ; checks != 0; checks = checks.Rest() {
		err := r.checkOne(by, timeout, checks.First(), v)
		if err == nil {
			continue
		}

		if closed := by.InBackground && by.Context.Err() != nil; closed {
			return afterClose{err}
		}

		return err
	}

	return nil
}

func (r *Runner) checkOne(by Caller, timeout time.Duration, hook bound.Hooks, v bound.V) error {
	parent := by.Context
	if by.InBackground {
		defer blame(hook, v)
	} else {
		// The time limit replaces the caller's cancellation, so that an impatient borrower spoils no object.
		parent = context.WithoutCancel(parent)
	}

	ctx, cancel := WithTimeLimit(parent, timeout)
	defer cancel()

	return r.Check(Caller{Context: ctx}, 0, hook, v)
}

// WithTimeLimit is context.WithTimeout, where zero is no limit.
func WithTimeLimit(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		return ctx, func() {}
	}

	return context.WithTimeout(ctx, timeout)
}

// Labelled puts err down to a hook.
func Labelled(hook bound.Hooks, v bound.V, err error) error {
	return &api.ThingPoolHookError{Hook: hookName(hook), Value: v, Err: err}
}

func hookName(hook bound.Hooks) string {
	switch hook {
	case bound.HookMake:
		return "make"
	case bound.HookActivate:
		return "activate"
	case bound.HookValidate:
		return "validate"
	case bound.HookPassivate:
		return "passivate"
	case bound.HookReset:
		return "reset"
	default:
		return "destroy"
	}
}
