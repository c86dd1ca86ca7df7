package pool

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestPrepareDoesNotSucceedOnAMakeThatThenFails(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MinIdle = 1 }, func(t *testing.T, r *rig) {
		resume := r.stall("make")
		first := r.start(r.Prepare)
		second := r.start(r.Prepare)
		resume(errScripted)
		first.wantError(errScripted)
		second.wantError(nil)
		assert.Equal(t, 1, r.NumIdle())
	})
}

func TestRunBesideAStalledTestIsLinear(t *testing.T) {
	allocations := func(n int) (count uint64) {
		withRig(t, func(c *ThingPoolConfig) { sized(n)(c); c.TestWhileIdle, c.NumTestsPerEvictionRun = true, -1 }, func(t *testing.T, r *rig) {
			r.fill(n)
			resume := r.stall("validate")
			r.spawn(func() { _ = r.Evict() })
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			assert.NoError(t, r.Evict())
			runtime.ReadMemStats(&after)
			count = after.Mallocs - before.Mallocs
			resume(nil)
		})
		return count
	}
	assert.Less(t, allocations(1000), 20*allocations(100))
}

func TestTopUpsDoNotPileUpBehindOnError(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MinIdle, c.TimeBetweenEvictionRuns = 1, time.Second }, func(t *testing.T, r *rig) {
		r.always("make", fails)
		r.always("OnError", r.takes(year))
		pass(100 * time.Second)
		assert.Equal(t, 1, len(r.reports()), "goroutines in OnError")
	})
}
