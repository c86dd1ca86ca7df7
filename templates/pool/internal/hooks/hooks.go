//go:build go1.22

// Package hooks calls the user's code: it picks the hook, sets its time limit, and labels and reports its errors.
package hooks

import (
	"context"
	"errors"
	"math/bits"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
)

// Runner calls the hooks of one factory, or else the bound ones, directly. Each must exist.
type Runner struct {
	Factory  api.ThingPoolFactory
	Log      *CrashLog                                            // shared by all keys of a keyed pool
	Lifetime context.Context                                      // the context of the pool's own goroutines, which ends at Close
	Spoil    func(ctx context.Context, e *store.Entry, died bool) // is told of each object that fails a hook, other than make and destroy
}

// Run calls a set of hooks on e, up to the first that fails. Make and destroy go through Call.
func (r *Runner) Run(ctx context.Context, timeout time.Duration, set bound.Hooks, e *store.Entry) (err error) {
	if timeout > 0 || ctx == r.Lifetime {
		for ; set != 0 && err == nil; set &= set - 1 {
			err = r.Call(ctx, timeout, set&-set, e)
		}
		return err
	}
	defer func() {
		if set&^(bound.HookMake|bound.HookDestroy) != 0 { // a hook leaves the set once it has passed
			r.Spoil(ctx, e, err == nil)
		}
	}()
	for f, v := &r.Factory, e.Value; set != 0; set &= set - 1 {
		switch hook := set & -set; {
		case hook == bound.HookValidate && f.Validate != nil:
			err = f.Validate(ctx, v)
		case hook == bound.HookValidate:
			err = bound.Validate(ctx, v)
		case hook == bound.HookActivate && f.Activate != nil:
			err = f.Activate(ctx, v)
		case hook == bound.HookActivate:
			err = bound.Activate(ctx, v)
		case hook == bound.HookPassivate && f.Passivate != nil:
			err = f.Passivate(ctx, v)
		case hook == bound.HookPassivate:
			err = bound.Passivate(ctx, v)
		case hook == bound.HookReset:
			err = bound.Reset(v)
		case hook == bound.HookMake && f.Make != nil:
			e.Value, err = f.Make(ctx)
		case hook == bound.HookMake:
			e.Value, err = bound.Make(ctx)
		case f.Destroy != nil:
			err = f.Destroy(ctx, v)
		default:
			err = bound.Destroy(ctx, v)
		}
		if err != nil {
			return Labelled(set, v, err)
		}
	}
	return nil
}

// Call runs one hook with a context of its own. A caller's cancellation reaches only make, and Close all but destroy.
func (r *Runner) Call(ctx context.Context, timeout time.Duration, hook bound.Hooks, e *store.Entry) error {
	own := ctx == r.Lifetime
	if hook == bound.HookDestroy || hook != bound.HookMake && !own {
		ctx = context.WithoutCancel(ctx)
	} else if own {
		ctx = struct{ context.Context }{ctx} // a hook that hands it back to the pool is a caller like any other
	}
	if timeout > 0 {
		limited, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		ctx = limited
	}
	if own {
		defer blame(hook, e.Value)
	}

	isOwnCheck := own && hook != bound.HookMake && hook != bound.HookDestroy // only a check can spoil an object
	runner := r
	if isOwnCheck {
		runner = r.withShieldedSpoil()
	}

	err := runner.Run(ctx, 0, hook, e)
	if err == nil && hook == bound.HookMake && e.Value == nil {
		err = errors.New("a nil object and no error")
		return api.Reworded("ThingPool: make gave "+err.Error(), Labelled(hook, nil, err))
	}

	// The object is condemned but not yet destroyed, so no method of err may run here.
	if err != nil && isOwnCheck && r.Lifetime.Err() != nil {
		return afterClose{err}
	}

	return err
}

// Labelled puts err down to the first hook of a set.
func Labelled(set bound.Hooks, v bound.V, err error) error {
	name := [...]string{"make", "activate", "validate", "passivate", "reset", "destroy"}[bits.TrailingZeros8(uint8(set))]
	return &api.ThingPoolHookError{Hook: name, Value: v, Err: err}
}
