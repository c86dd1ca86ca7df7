//go:build rivals

package rivals

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/bench/workload"
)

func measureBesideIdleTest(b *testing.B, w workload.Workload) {
	ctx := context.Background()
	p := openBesideIdleTest(b, w)
	measure(b, 1, repeat(batch, func() { p.cycle(ctx, batch) }))
}

// openBesideIdleTest gives a pool with MaxIdle idle objects, and one more that Evict validates until tb's cleanup.
func openBesideIdleTest(tb testing.TB, w workload.Workload) pool[MessagePoolLease] {
	ctx := context.Background()
	validating := newGate(1)
	p := openGenerated(func(s *settings) {
		s.TestWhileIdle = true
		s.NumTestsPerEvictionRun = 1
		s.Validate = func(context.Context, *Message) error {
			validating.pass()
			return nil
		}
	})(tb, w)
	generated := p.self.(*MessagePool)

	require.NoError(tb, generated.Reconfigure(func(c *MessagePoolConfig) { c.MaxActive = w.Objects + 1 }))
	p.burst(ctx, make([]MessagePoolLease, w.Objects))

	var evictor sync.WaitGroup
	evictor.Go(func() { assert.NoError(tb, generated.Evict()) })
	tb.Cleanup(func() {
		close(validating.open)
		evictor.Wait()
	})
	validating.arrived.Wait()

	// The test took an object out. Another fills the idle set again, so that each return meets MaxIdle.
	require.NoError(tb, generated.Add(ctx))
	return p
}

func TestLoansBesideAnIdleTestFindAFullIdleSet(t *testing.T) {
	workloads, err := workload.Select([]string{string(workload.Eviction)}, nil)
	require.NoError(t, err)

	for _, w := range workloads {
		t.Run(w.Name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				p := openBesideIdleTest(t, w)
				generated := p.self.(*MessagePool)

				p.cycle(t.Context(), 10)
				p.burst(t.Context(), make([]MessagePoolLease, w.Objects))

				stats := generated.Stats()
				assert.Equal(t, w.Objects, generated.Config().MaxIdle)
				assert.EqualValues(t, w.Objects+1, stats.Made)
				assert.Zero(t, stats.Destroyed)
			})
		})
	}
}
