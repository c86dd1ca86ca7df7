//go:build go1.22

package pool

import (
	"context"

	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
)

// checkOrDrop runs a set of checks on o, which the caller holds. If one fails or crashes, o is dropped.
// It gives the check's error, which OnError has been told of.
func (c *Core) checkOrDrop(by hooks.Caller, s *settings, checks bound.Hooks, o *Object) error {
	returned := false
	defer func() {
		if !returned {
			o.dropAfterCrash(by)
		}
	}()

	err := c.hooks.Check(by, s.HookTimeout, checks, o.value)
	returned = true

	// The methods of err are the user's code too, and could crash. So none may run until o has been dropped.
	if err != nil {
		c.condemnAndDrop(by, o, fateBad, err)
	}

	return err
}

// checkInTime runs the checks before a loan, under HookTimeout. If ctx can end, they are an errand.
// If it gives errThingPoolLeft, the errand takes o in, or drops it.
func (c *Core) checkInTime(ctx context.Context, s *settings, checks bound.Hooks, o *Object) error {
	run := func(by hooks.Caller) error { return c.hooks.Check(by, s.HookTimeout, checks, o.value) }

	done := ctx.Done()
	if done == nil {
		return run(hooks.Caller{Context: ctx})
	}

	finishAlone := func(err error) {
		if err == nil {
			_ = c.takeIn(c.itself(), c.settings.Load(), o) // OnError has been told
			return
		}

		if err == errThingPoolCrashed { //nolint:errorlint // errors.Is would call the user's code before o is dropped
			err = nil // the errand tells of the crash
		}
		c.condemnAndDrop(c.itself(), o, fateBad, err)
	}

	return c.awaitErrand(ctx, &errand{work: run, finishAlone: finishAlone, borrowerDone: done}, 0)
}

// dropAfterCrash condemns and drops an object while the crash of its check is still under way.
func (o *Object) dropAfterCrash(by hooks.Caller) {
	o.core.condemn(o, fateBad)

	if !by.InBackground {
		o.Drop(by, nil)
		return
	}

	// A panic of destroy would replace that of the check, which nobody has been told of yet.
	o.core.shield(func() { o.Drop(by, nil) })
}
