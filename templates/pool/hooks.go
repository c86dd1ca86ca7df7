//go:build go1.22

package pool

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// runHooks runs those of the hooks that exist on e, up to the first that fails.
// After an error e is condemned, and the caller must destroy it. After a panic
// or Goexit, that is done here.
func (p *ThingPool) runHooks(ctx context.Context, e *thingPoolEntry, hooks thingPoolHooks) (err error) {
	returned := false
	defer func() {
		if !returned {
			p.lose(ctx, e)
		}
	}()
	timeout := p.settings.Load().HookTimeout
	for hooks &= p.hooks; hooks != 0 && err == nil; hooks &= hooks - 1 {
		switch hook := hooks & -hooks; { // the first that is left
		case hook == thingPoolHookReset:
			thingPoolReset(e.value)
		case timeout > 0:
			err = p.callTimed(ctx, timeout, hook, e.value)
		default:
			err = p.call(ctx, hook, e.value)
		}
	}
	returned = true
	if err != nil {
		p.condemn(e, &p.totals.DestroyedBad)
	}
	return err
}

// call runs activate, validate, passivate or destroy. The hook must exist.
func (p *ThingPool) call(ctx context.Context, hook thingPoolHooks, v V) (err error) {
	var name string
	switch f := &p.factory; {
	case hook == thingPoolHookActivate && f.Activate != nil:
		name, err = "activate", f.Activate(ctx, v)
	case hook == thingPoolHookActivate:
		name, err = "activate", thingPoolActivate(ctx, v)
	case hook == thingPoolHookValidate && f.Validate != nil:
		name, err = "validate", f.Validate(ctx, v)
	case hook == thingPoolHookValidate:
		name, err = "validate", thingPoolValidate(ctx, v)
	case hook == thingPoolHookPassivate && f.Passivate != nil:
		name, err = "passivate", f.Passivate(ctx, v)
	case hook == thingPoolHookPassivate:
		name, err = "passivate", thingPoolPassivate(ctx, v)
	case f.Destroy != nil:
		name, err = "destroy", f.Destroy(ctx, v)
	default:
		name, err = "destroy", thingPoolDestroy(ctx, v)
	}
	if err != nil {
		return fmt.Errorf("ThingPool: %s: %w", name, err)
	}
	return nil
}

// callTimed is call under HookTimeout, which takes the place of a caller's cancellation.
func (p *ThingPool) callTimed(ctx context.Context, timeout time.Duration, hook thingPoolHooks, v V) error {
	if ctx != p.lifetime {
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return p.call(ctx, hook, v)
}

// callDestroy runs destroy, if it exists, with a context that only HookTimeout ends.
func (p *ThingPool) callDestroy(ctx context.Context, v V) error {
	if p.hooks&thingPoolHookDestroy == 0 {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	if timeout := p.settings.Load().HookTimeout; timeout > 0 {
		return p.callTimed(ctx, timeout, thingPoolHookDestroy, v)
	}
	return p.call(ctx, thingPoolHookDestroy, v)
}

// report tells OnError of each error, which no caller will receive.
func (p *ThingPool) report(errs ...error) {
	for _, err := range errs {
		if err != nil && p.factory.OnError != nil && !errors.Is(err, ErrThingPoolDiscard) {
			p.factory.OnError(err)
		}
	}
}
