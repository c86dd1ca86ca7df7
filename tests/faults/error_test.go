package faults

import (
	"context"
	"io/fs"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// The methods of an error are the user's code, as a hook is.

func TestDoFreesItsSlotWhenMatchingTheErrorPanics(t *testing.T) {
	rig.Run(t, rig.Sized(1), func(t *testing.T, r *rig.Rig) {
		var nilInside *fs.PathError // its Unwrap reads a field
		assert.Panics(t, func() { _ = r.Do(t.Context(), func(*thing.Thing) error { return nilInside }) })
		r.WantCounts(0, 0, 0)
		assert.EqualValues(t, 1, r.Stats().DestroyedInvalidated)
	})
}

// exitingError ends the goroutine that looks inside it.
type exitingError struct{}

func (exitingError) Error() string { return "exiting" }
func (exitingError) Unwrap() error { runtime.Goexit(); return nil }

func TestAnErrorThatCannotBeMatchedLosesNoObject(t *testing.T) {
	var nilInside *fs.PathError
	for kind, treacherous := range map[string]error{"panic": nilInside, "Goexit": exitingError{}} {
		for when, closes := range map[string]bool{"open": false, "closed": true} {
			t.Run(kind+"/"+when, func(t *testing.T) {
				rig.ForEachHookCall(t, func(t *testing.T, r *rig.Rig, hook string, op rig.Operation) {
					resume := r.Stall(hook)
					call := op.Begin(r)
					if closes {
						require.NoError(t, r.Close())
					}

					resume(treacherous)

					require.True(t, call.Ended())
					r.EndLoans()
					r.Start(r.Shutdown).WantError(nil)
					assert.Equal(t, r.Stats().Made, r.Stats().Destroyed)
				})
			})
		}
	}
}

func TestAnErrorThatCannotBeMatchedDoesNotHideThatOfDestroy(t *testing.T) {
	rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		var nilInside *fs.PathError
		r.Once("passivate", rig.Gives(nilInside))
		r.Once("destroy", rig.Fails)

		assert.Panics(t, r.MustBorrow().Return)

		r.WantReports(rig.ErrScripted)
	})
}

func TestACauseThatCannotBeMatchedEndsAWaitForRoom(t *testing.T) {
	rig.RunKeyed(t, 1, func(c *thing.ThingPoolConfig) { c.BackgroundDestroys = 1 }, func(t *testing.T, r *rig.Keyed) {
		r.Fill("a")
		resume := r.Stall("destroy")
		ctx, cancel := context.WithCancelCause(t.Context())
		borrower := r.Start(func(context.Context) error { return r.Pool.Do(ctx, "b", nil) })

		var nilInside *fs.PathError
		cancel(nilInside)

		borrower.WantError(context.Canceled)
		resume(nil)
		r.WantCounts(0, 0, 0)
	})
}

// lazyError makes its text when asked.
type lazyError func() string

func (e lazyError) Error() string { return e() }

func TestAnErrorsTextMayCallThePool(t *testing.T) {
	for _, hook := range []string{"make", "validate", "passivate"} {
		rig.Run(t, func(c *thing.ThingPoolConfig) { c.MinIdle, c.TestOnCreate = 1, true }, func(t *testing.T, r *rig.Rig) {
			r.Always(hook, func(context.Context, int) error {
				return lazyError(func() string { r.NumIdle(); return "refused" })
			})
			assert.ErrorContains(t, r.Prepare(t.Context()), hook+": refused")
			if hook != "passivate" {
				assert.ErrorContains(t, r.BorrowError(), hook+": refused")
			}
		})
	}
}
