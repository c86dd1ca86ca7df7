//go:build go1.22

package pool

import (
	"context"
	"errors"
	"fmt"
)

// runHooks runs those of the hooks that exist on e, up to the first that fails.
// After an error e is condemned, and the caller must destroy it. After a panic
// or Goexit, that is done here.
func (p *ThingPool) runHooks(ctx context.Context, e *thingPoolEntry, hooks thingPoolHooks) (err error) {
	if hooks &= p.hooks; hooks == 0 {
		return nil
	}
	if hooks != thingPoolHookReset {
		err = p.callInOrder(ctx, e, hooks)
	}
	if err != nil {
		p.condemn(e, &p.totals.DestroyedBad)
	} else if hooks&thingPoolHookReset != 0 {
		p.reset(e)
	}
	return err
}

func (p *ThingPool) callInOrder(ctx context.Context, e *thingPoolEntry, hooks thingPoolHooks) (err error) {
	returned := false
	defer func() {
		if !returned {
			p.lose(ctx, e)
		}
	}()
	for hook := thingPoolHookActivate; hook <= thingPoolHookPassivate && err == nil; hook <<= 1 {
		if hooks&hook != 0 {
			err = p.call(ctx, hook, e.value)
		}
	}
	returned = true
	return err
}

func (p *ThingPool) reset(e *thingPoolEntry) {
	returned := false
	defer func() {
		if !returned {
			p.lose(context.Background(), e)
		}
	}()
	thingPoolReset(e.value)
	returned = true
}

// call runs activate, validate, passivate or destroy, if it exists.
func (p *ThingPool) call(ctx context.Context, hook thingPoolHooks, v V) (err error) {
	if p.hooks&hook == 0 {
		return nil
	}
	timeout := p.settings.Load().HookTimeout
	if hook == thingPoolHookDestroy || timeout > 0 && ctx != p.lifetime {
		ctx = context.WithoutCancel(ctx)
	}
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}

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

// report tells OnError of an error that no caller will receive.
func (p *ThingPool) report(err error) {
	if err != nil && p.factory.OnError != nil && !errors.Is(err, ErrThingPoolDiscard) {
		p.factory.OnError(err)
	}
}
