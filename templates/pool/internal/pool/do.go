//go:build go1.22

package pool

import (
	"context"
	"errors"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/affinity"
	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// Do is the pool's Do.
//
// If it pops an object that needs no check, it issues no lease. Nobody else can then end the loan, so it need not
// change the stamp, which saves one of the three atomic operations of a loan.
func (c *Core) Do(ctx context.Context, use func(bound.V) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}

	home := c.store.Homes.Known(affinity.CallersStack())
	if home == nil {
		home = c.store.Homes.Find(affinity.CallersStack())
	}

	e, seen, table := c.store.Peek(home)
	if e == nil || !table.PopsAreLoans {
		return c.doWithLease(ctx, use)
	}

	o := objectOf(e)
	if !home.TryPop(seen, e.Stamp()) {
		return c.doWithLease(ctx, use)
	}

	fateIfCrashed := fateInvalidated
	defer func() {
		if fateIfCrashed != fateNone {
			c.condemnAndDrop(plainCaller(), o, fateIfCrashed, nil)
		}
	}()

	err := use(o.value)
	if err != nil && spoils(ctx, err) {
		return err // the deferred call drops it
	}

	if !c.settings.Load().returnsBare {
		fateIfCrashed = fateNone
		o.lease().Return()

		return err
	}

	fateIfCrashed = fateBad
	hook, refusal := callBoundOnReturn(o.value)
	fateIfCrashed = fateNone

	if refusal != nil {
		e.EndLoan(e.Stamp())
		c.dropRefused(o, hook, refusal)

		return err
	}

	// Trimming tells by the stamp whether an object is in use, so that must have changed since it last looked.
	if seen, isLinked := e.IsLinked(); !isLinked || o.looksUnused() || !c.store.TryPush(e, seen) {
		c.endUnleasedLoan(o)
	}

	return err
}

// endUnleasedLoan ends the loan of an object that has passed its checks, as Return would.
func (c *Core) endUnleasedLoan(o *Object) {
	seen, _ := o.entry.EndLoan(o.entry.Stamp())

	if !c.store.TryPush(&o.entry, seen) {
		c.putBack(o)
	}
}

func (c *Core) doWithLease(ctx context.Context, use func(bound.V) error) error {
	l, err := c.Borrow(ctx, api.ThingPoolBlock)
	if err != nil {
		return err
	}

	keep := false // it stays so if use panics, or a method of its error does
	defer func() {
		if keep {
			l.Return()
		} else if l.end() {
			l.object.core.condemnAndDrop(plainCaller(), l.object, fateInvalidated, nil)
		}
	}()

	err = use(l.value)
	keep = err == nil || !spoils(ctx, err)

	return err
}

// spoils reports whether a use that failed with err leaves its object unfit for another borrower.
// An exchange that was cut short may yet get its reply, which the next borrower would take for its own.
func spoils(ctx context.Context, err error) bool {
	if errors.Is(err, api.ErrThingPoolDiscard) {
		return true
	}

	return hasEnded(ctx) || errors.Is(err, context.Canceled) || hasTimeoutMethod(err)
}

// hasEnded also reads the clock, as a socket that was given ctx's deadline can time out before ctx does.
func hasEnded(ctx context.Context) bool {
	if ctx.Err() != nil {
		return true
	}

	deadline, limited := ctx.Deadline()

	return limited && time.Until(deadline) <= 0
}

// hasTimeoutMethod reports whether err's chain holds an error of the network or the system.
// What Timeout returns does not matter: any such failure can leave an exchange half done.
func hasTimeoutMethod(err error) bool {
	type timeouter interface{ Timeout() bool }

	// The switch only spares a plain error, such as io.EOF, the allocation in errors.As.
	switch err.(type) { //nolint:errorlint // every error that wraps another goes on to errors.As
	case timeouter, interface{ Unwrap() error }, interface{ Unwrap() []error }, interface{ As(any) bool }:
		return errors.As(err, new(timeouter))
	default:
		return false
	}
}
