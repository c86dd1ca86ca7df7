package pool

import (
	"context"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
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
