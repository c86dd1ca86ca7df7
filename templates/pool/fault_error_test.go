package pool

import (
	"context"
	"io/fs"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The methods of an error are the user's code, as a hook is.

func TestDoFreesItsSlotWhenMatchingTheErrorPanics(t *testing.T) {
	withRig(t, sized(1), func(t *testing.T, r *rig) {
		var nilInside *fs.PathError // its Unwrap reads a field
		assert.Panics(t, func() { _ = r.Do(t.Context(), func(*Thing) error { return nilInside }) })
		r.wantCounts(0, 0, 0)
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
				forEachHookCall(t, func(t *testing.T, r *rig, hook string, op operation) {
					resume := r.stall(hook)
					call := op.begin(r)
					if closes {
						require.NoError(t, r.Close())
					}

					resume(treacherous)

					require.True(t, call.ended())
					r.endLoans()
					r.start(r.Shutdown).wantError(nil)
					assert.Equal(t, r.Stats().Made, r.Stats().Destroyed)
				})
			})
		}
	}
}

func TestAnErrorThatCannotBeMatchedDoesNotHideThatOfDestroy(t *testing.T) {
	withRig(t, defaults, func(t *testing.T, r *rig) {
		var nilInside *fs.PathError
		r.once("passivate", gives(nilInside))
		r.once("destroy", fails)

		assert.Panics(t, r.borrow().Return)

		r.wantReports(errScripted)
	})
}

func TestACauseThatCannotBeMatchedEndsAWaitForRoom(t *testing.T) {
	withKeyedRig(t, 1, func(c *ThingPoolConfig) { c.BackgroundDestroys = 1 }, func(t *testing.T, r *keyedRig) {
		r.fill("a")
		resume := r.stall("destroy")
		ctx, cancel := context.WithCancelCause(t.Context())
		borrower := r.start(func(context.Context) error { return r.pool.Do(ctx, "b", nil) })

		var nilInside *fs.PathError
		cancel(nilInside)

		borrower.wantError(context.Canceled)
		resume(nil)
		r.wantCounts(0, 0, 0)
	})
}

// lazyError makes its text when asked.
type lazyError func() string

func (e lazyError) Error() string { return e() }

func TestAnErrorsTextMayCallThePool(t *testing.T) {
	for _, hook := range []string{"make", "validate", "passivate"} {
		withRig(t, func(c *ThingPoolConfig) { c.MinIdle, c.TestOnCreate = 1, true }, func(t *testing.T, r *rig) {
			r.always(hook, func(context.Context, int) error {
				return lazyError(func() string { r.NumIdle(); return "refused" })
			})
			assert.ErrorContains(t, r.Prepare(t.Context()), hook+": refused")
			if hook != "passivate" {
				assert.ErrorContains(t, r.borrowError(), hook+": refused")
			}
		})
	}
}
