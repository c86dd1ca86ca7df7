package bubble

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

func (p *subject) set(t *testing.T, edit edit) { require.NoError(t, p.Reconfigure(edit)) }

// calls each begin with three idle objects, and say how many they leave.
var calls = map[string]struct {
	call func(*testing.T, *subject)
	idle int
}{
	"Add":        {func(t *testing.T, p *subject) { require.NoError(t, p.Add(t.Context())) }, 4},
	"Evict":      {func(t *testing.T, p *subject) { require.NoError(t, p.Evict()) }, 3},
	"Clear":      {func(_ *testing.T, p *subject) { p.Clear() }, 0},
	"Retire":     {func(_ *testing.T, p *subject) { p.Retire() }, 0}, // Remove, on a key
	"Invalidate": {func(t *testing.T, p *subject) { require.NoError(t, p.borrow(t).Invalidate()) }, 2},
	"Prepare": {func(t *testing.T, p *subject) {
		p.set(t, func(c *thing.ThingPoolConfig) { c.MinIdle = 5 })
		require.NoError(t, p.Prepare(t.Context()))
		p.set(t, func(c *thing.ThingPoolConfig) { c.MinIdle = 0 })
	}, 5},
	"Reconfigure": {func(t *testing.T, p *subject) {
		p.set(t, func(c *thing.ThingPoolConfig) { c.MaxIdle = 1 })
		p.set(t, func(c *thing.ThingPoolConfig) { c.MaxIdle = 100 })
	}, 1},
}

func TestEachCallWorksInABubbleAndLeavesThePoolFitForOtherPlaces(t *testing.T) {
	for name, tc := range calls {
		t.Run(name, func(t *testing.T) {
			underEachSetting(t, 8, func(t *testing.T, p *subject) {
				p.burst(t, 3)

				inside(t, func(t *testing.T) { tc.call(t, p) })
				assert.Equal(t, tc.idle, p.NumIdle())

				p.burst(t, 6)
				inside(t, func(t *testing.T) { p.burst(t, 8) })
			})
		})
	}
}

func TestCloseAndShutdownWorkInDifferentPlaces(t *testing.T) {
	for name, tc := range map[string]struct{ use, close, shutDown place }{
		"Close inside":     {outside, inside, outside},
		"Shutdown inside":  {inside, outside, inside},
		"all in bubbles":   {inside, inside, inside},
		"only use outside": {outside, inside, inside},
	} {
		t.Run(name, func(t *testing.T) {
			underEachSetting(t, 8, func(t *testing.T, p *subject) {
				var held []thing.ThingPoolLease
				tc.use(t, func(t *testing.T) {
					p.burst(t, 5)
					held = p.borrowMany(t, 2)
				})

				tc.close(t, func(t *testing.T) { require.NoError(t, p.Close()) })

				tc.shutDown(t, func(t *testing.T) {
					_, err := p.Borrow(t.Context()) //poolgen:ignore the borrow fails
					require.ErrorIs(t, err, thing.ErrThingPoolClosed)

					rig.ReturnAll(held)
					p.shutDown(t)
				})
			})
		})
	}
}

func TestShutdownInABubbleClosesAPoolThatWasUsedOutside(t *testing.T) {
	underEachSetting(t, 8, func(t *testing.T, p *subject) {
		p.burst(t, 5)
		inside(t, p.shutDown)
	})
}
