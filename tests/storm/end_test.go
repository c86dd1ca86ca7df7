package storm

import (
	"context"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// checkAtRest checks that every object is idle, and that every key can be forgotten.
func (s *storm) checkAtRest() {
	stats := s.pool.Stats()
	assert.Zero(s.t, stats.Active+stats.Waiting+stats.Making+stats.Destroying, "gauges at rest: %+v", stats)
	assert.EqualValues(s.t, s.live.Load(), stats.Idle, "Idle, at rest")

	if !s.isKeyed() {
		return
	}

	for _, k := range s.keys {
		k.retire()
	}
	synctest.Wait() // for destroys in the background
	assert.Empty(s.t, s.listedKeys(), "Keys after Remove")
}

// checkCapacity checks that no slot was lost or gained: exactly n objects can be on loan.
func (s *storm) checkCapacity(n int) {
	if s.isClosed.Load() {
		return
	}

	s.mustReconfigure(func(c *config) { c.PerKey.MaxActive = 0 }) // which ends what grew past the cap
	s.mustReconfigure(func(c *config) {
		c.PerKey.MaxActive, c.PerKey.WhenExhausted, c.PerKey.MakeBackoff = n, thing.ThingPoolFail, 0
		if s.isKeyed() {
			c.PerKey.MaxActive, c.MaxTotal = -1, n
		}
	})
	synctest.Wait()

	for i := range n {
		k := s.keys[i%len(s.keys)]

		lease, err := k.lender.Borrow(context.Background())
		require.NoError(s.t, err, "borrow %d of %d", i+1, n)
		defer lease.Return()

		k.borrowed.Add(1)
	}

	synctest.Wait() // or the next borrow could queue for a background make that has yet to end
	_, err := s.keys[0].lender.Borrow(context.Background())
	require.ErrorIs(s.t, err, thing.ErrThingPoolExhausted)
	s.keys[0].failures.refused.Add(1)
}

// checkShutdown checks that a pool at rest ends at once, and leaves nothing.
func (s *storm) checkShutdown() {
	began := s.now()
	s.shutdown(patience)

	assert.Equal(s.t, began, s.now(), "Shutdown waited for a timer")
	assert.Empty(s.t, rig.GoroutinesInThePool(), "goroutines after Shutdown")

	time.Sleep(patience) // for any timer that is left to give itself away
	s.stopAndCheck()
}
