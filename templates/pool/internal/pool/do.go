//go:build go1.22

package pool

import (
	"context"
	"errors"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// Use is Do, after the borrow that gave l.
func Use(ctx context.Context, l ThingPoolLease, use func(bound.V) error) error {
	keep := false // it stays so if use panics, or a method of its error does
	defer func() {
		if keep {
			l.Return()
		} else if l.endAndCondemn(fateInvalidated) {
			l.object.Drop(plainCaller(), nil)
		}
	}()

	err := use(l.value)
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
