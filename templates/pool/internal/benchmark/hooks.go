//go:build go1.22

package benchmark

import (
	"context"
	"errors"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// thingPoolBenchHooks runs the hooks for the generated pool's rivals, as that pool does:
// through the factory's field if it is set, and otherwise by a direct call of the bound hook.
type thingPoolBenchHooks struct {
	// Whether each step has anything to run. A rival tests these to save itself a call.
	activates  bool
	passivates bool
	resets     bool
	destroys   bool

	allowed bound.Hooks // the hooks, of those bound at generation time, that may run
	factory api.ThingPoolFactory
}

func newThingPoolBenchHooks(f api.ThingPoolFactory, allowed bound.Hooks) thingPoolBenchHooks {
	h := thingPoolBenchHooks{allowed: allowed, factory: f}
	h.activates = f.Activate != nil || h.allows(bound.HookActivate) || h.allows(bound.HookValidate)
	h.passivates = f.Passivate != nil || h.allows(bound.HookPassivate)
	h.resets = h.allows(bound.HookReset)
	h.destroys = f.Destroy != nil || h.allows(bound.HookDestroy)
	return h
}

func (h *thingPoolBenchHooks) allows(hook bound.Hooks) bool {
	return h.allowed&hook != 0
}

// runOnReturn reports whether a return has any hook to run.
func (h *thingPoolBenchHooks) runOnReturn() bool {
	return h.resets || h.passivates
}

// create runs the make hook. A nil object is an error.
func (h *thingPoolBenchHooks) create(ctx context.Context) (v bound.V, err error) {
	if h.factory.Make != nil {
		v, err = h.factory.Make(ctx)
	} else if h.allows(bound.HookMake) {
		v, err = bound.Make(ctx)
	}

	if err == nil && v == nil {
		err = errors.New("make gave no object")
	}
	return v, err
}

// activate runs the hooks of a borrow: activate, and then validate.
func (h *thingPoolBenchHooks) activate(ctx context.Context, v bound.V) error {
	var err error
	if h.factory.Activate != nil {
		err = h.factory.Activate(ctx, v)
	} else if h.allows(bound.HookActivate) {
		err = bound.Activate(ctx, v)
	}
	if err != nil {
		return err
	}

	// In the generated pool, a bound validate turns TestOnBorrow on. The factory's alone does not.
	if !h.allows(bound.HookValidate) {
		return nil
	}
	if h.factory.Validate != nil {
		return h.factory.Validate(ctx, v)
	}
	return bound.Validate(ctx, v)
}

// passivate runs the passivate hook. Call it only if passivates is set.
func (h *thingPoolBenchHooks) passivate(v bound.V) error {
	if h.factory.Passivate != nil {
		return h.factory.Passivate(context.Background(), v)
	}
	return bound.Passivate(context.Background(), v)
}

// destroy runs the destroy hook, and ignores its error: the object is gone either way.
func (h *thingPoolBenchHooks) destroy(v bound.V) {
	if h.factory.Destroy != nil {
		_ = h.factory.Destroy(context.Background(), v)
	} else if h.allows(bound.HookDestroy) {
		_ = bound.Destroy(context.Background(), v)
	}
}
