//go:build go1.22

// Package hooks calls the user's code: it picks the hook, sets its time limit, and labels and reports its errors.
package hooks

import (
	"context"
	"errors"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
)

// Runner calls the hooks of one factory, or else the bound ones. Each must exist.
type Runner struct {
	Factory  api.ThingPoolFactory
	Lifetime context.Context                                      // the context of the pool's own goroutines, which ends at Close
	Spoil    func(ctx context.Context, e *store.Entry, died bool) // is told of each object that fails in Run
}

// Run calls a set of hooks on e, up to the first that fails. A bound hook is a direct call.
func (r *Runner) Run(ctx context.Context, timeout time.Duration, set bound.Hooks, e *store.Entry) (err error) {
	if timeout > 0 || ctx == r.Lifetime {
		for ; set != 0 && err == nil; set &= set - 1 {
			err = r.runApart(ctx, timeout, set&-set, e)
		}
		return err
	}
	passed := false
	defer func() {
		if !passed {
			r.Spoil(ctx, e, err == nil)
		}
	}()
	if set&bound.HookActivate != 0 {
		if r.Factory.Activate != nil {
			err = r.Factory.Activate(ctx, e.Value)
		} else {
			err = bound.Activate(ctx, e.Value)
		}
		if err != nil {
			return labelled(bound.HookActivate, e.Value, err)
		}
	}
	if set&bound.HookValidate != 0 {
		if r.Factory.Validate != nil {
			err = r.Factory.Validate(ctx, e.Value)
		} else {
			err = bound.Validate(ctx, e.Value)
		}
		if err != nil {
			return labelled(bound.HookValidate, e.Value, err)
		}
	}
	if set&bound.HookPassivate != 0 {
		if r.Factory.Passivate != nil {
			err = r.Factory.Passivate(ctx, e.Value)
		} else {
			err = bound.Passivate(ctx, e.Value)
		}
		if err != nil {
			return labelled(bound.HookPassivate, e.Value, err)
		}
	}
	if set&bound.HookReset != 0 {
		bound.Reset(e.Value)
	}
	passed = true
	return nil
}

// runApart calls one hook with a context of its own. A time limit takes the place of a caller's cancellation.
func (r *Runner) runApart(caller context.Context, timeout time.Duration, hook bound.Hooks, e *store.Entry) error {
	defer r.blame(caller, hook, e.Value)
	ctx, cancel := r.limit(caller, timeout, caller == r.Lifetime)
	defer cancel()
	err := r.Run(ctx, 0, hook, e)
	if caller == r.Lifetime && caller.Err() != nil && errors.Is(err, context.Canceled) {
		return api.ErrThingPoolDiscard // Close did this, and it is no news
	}
	return err
}

// Make calls make. A nil object is an error.
func (r *Runner) Make(caller context.Context, timeout time.Duration) (v bound.V, err error) {
	defer r.blame(caller, bound.HookMake, nil)
	ctx, cancel := r.limit(caller, timeout, true)
	defer cancel()
	if r.Factory.Make != nil {
		v, err = r.Factory.Make(ctx)
	} else {
		v, err = bound.Make(ctx)
	}
	if err == nil && v == nil {
		err = errors.New("a nil object and no error")
		return nil, api.Reworded("ThingPool: make gave "+err.Error(), labelled(bound.HookMake, nil, err))
	}
	return v, labelled(bound.HookMake, nil, err)
}

// Destroy calls destroy, with a context that only the time limit ends.
func (r *Runner) Destroy(caller context.Context, timeout time.Duration, v bound.V) error {
	defer r.blame(caller, bound.HookDestroy, v)
	ctx, cancel := r.limit(caller, timeout, false)
	defer cancel()
	if r.Factory.Destroy != nil {
		return labelled(bound.HookDestroy, v, r.Factory.Destroy(ctx, v))
	}
	return labelled(bound.HookDestroy, v, bound.Destroy(ctx, v))
}

func (r *Runner) limit(ctx context.Context, timeout time.Duration, cancellable bool) (context.Context, context.CancelFunc) {
	if !cancellable {
		ctx = context.WithoutCancel(ctx)
	} else if ctx == r.Lifetime {
		ctx = struct{ context.Context }{ctx} // a hook that hands it back to the pool is a caller like any other
	}
	if timeout > 0 {
		return context.WithTimeout(ctx, timeout)
	}
	return ctx, func() {}
}

func labelled(hook bound.Hooks, v bound.V, err error) error {
	if err == nil {
		return nil
	}
	return &api.ThingPoolHookError{Hook: hookNames[hook], Value: v, Err: err}
}

var hookNames = map[bound.Hooks]string{
	bound.HookMake: "make", bound.HookActivate: "activate", bound.HookValidate: "validate", bound.HookPassivate: "passivate", bound.HookReset: "reset", bound.HookDestroy: "destroy",
}
