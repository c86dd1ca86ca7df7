package faults

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

func TestPrepareDoesNotSucceedOnAMakeThatThenFails(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MinIdle = 1 }, func(t *testing.T, r *rig.Rig) {
		resume := r.Stall("make")
		first := r.Start(r.Prepare)
		second := r.Start(r.Prepare)
		resume(rig.ErrScripted)
		first.WantError(rig.ErrScripted)
		second.WantError(nil)
		assert.Equal(t, 1, r.NumIdle())
	})
}

func TestRunBesideAStalledTestIsLinear(t *testing.T) {
	allocations := func(n int) (count uint64) {
		rig.Run(t, func(c *thing.ThingPoolConfig) { rig.Sized(n)(c); c.TestWhileIdle, c.NumTestsPerEvictionRun = true, -1 }, func(t *testing.T, r *rig.Rig) {
			r.Fill(n)
			resume := r.Stall("validate")
			r.Spawn(func() { _ = r.Evict() })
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
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MinIdle, c.TimeBetweenEvictionRuns = 1, time.Second }, func(t *testing.T, r *rig.Rig) {
		r.Always("make", rig.Fails)
		r.Always("OnError", r.Takes(rig.Year))
		rig.Pass(100 * time.Second)
		assert.Equal(t, 1, len(r.Reports()), "goroutines in OnError")
	})
}
