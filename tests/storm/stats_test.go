package storm

import (
	"slices"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/tests/thing"
)

// checkedStats takes a snapshot, and checks what holds of any, even with calls in progress.
func (s *storm) checkedStats() thing.ThingPoolStats {
	earlier := s.lastStats.Load()
	stats := s.pool.Stats()
	s.lastStats.Store(&stats)

	leastGauge := min(stats.Active, stats.Idle, stats.Waiting, stats.Making, stats.Destroying)
	byCause := stats.DestroyedBad + stats.DestroyedInvalidated + stats.DestroyedEvicted +
		stats.DestroyedExpired + stats.DestroyedSurplus + stats.DestroyedCleared
	if leastGauge < 0 || stats.Destroyed != byCause {
		s.t.Errorf("impossible Stats: %+v", stats)
	}

	isNoLess := func(now, before uint64) bool { return now >= before }
	if earlier != nil && !slices.EqualFunc(totalsOf(stats), totalsOf(*earlier), isNoLess) {
		s.t.Errorf("a total went down:\nfrom %+v\n  to %+v", *earlier, stats)
	}

	return stats
}

func totalsOf(s thing.ThingPoolStats) []uint64 {
	return append(s.WaitBuckets[:],
		uint64(s.Peak), s.Borrowed, s.Made, s.MakeFailed, s.Destroyed, s.Detached, uint64(s.MakeTime), s.Refused,
		s.Waits, s.Timeouts, s.Shed, uint64(s.WaitTime),
		s.DestroyedBad, s.DestroyedInvalidated, s.DestroyedEvicted, s.DestroyedExpired, s.DestroyedSurplus, s.DestroyedCleared,
	)
}

// checkSums checks the Stats of the whole pool against those of its keys, and against the storm's own counts.
func (s *storm) checkSums(at *stop) {
	t, got := s.t, at.stats

	var want thing.ThingPoolStats
	var destroying int64
	var afterWait, pastMaxWait, mayBeTimeouts uint64

	for _, k := range at.keys {
		want.Active += k.stats.Active
		want.Idle += k.stats.Idle
		want.Waiting += k.stats.Waiting
		want.Making += k.stats.Making
		want.Destroying += k.stats.Destroying

		want.Borrowed += k.borrowed.Load()
		want.Made += k.makes.succeeded
		want.MakeFailed += k.makes.failed
		want.MakeTime += k.makes.took
		want.Destroyed += k.destroyed.Load()
		want.DestroyedBad += k.spoiled.Load()
		want.DestroyedInvalidated += k.invalidated.Load()
		want.Detached += k.detached.Load()
		want.Refused += k.failures.refused.Load()
		want.Shed += k.failures.shed.Load()

		destroying += k.destroying.Load()
		afterWait += k.failures.afterWait.Load()
		pastMaxWait += k.failures.pastMaxWait.Load()
		mayBeTimeouts += k.failures.mayBeTimeouts.Load()
	}

	// The storm counts an invalidation before its destroy, and the pool after.
	if got.Destroying > 0 {
		assert.Positive(t, destroying, "destroys that are running, while objects are condemned")
		want.DestroyedInvalidated = got.DestroyedInvalidated
	}

	// The storm has no exact count of these.
	want.Peak, want.Waits, want.Timeouts, want.WaitTime, want.WaitBuckets =
		got.Peak, got.Waits, got.Timeouts, got.WaitTime, got.WaitBuckets
	want.DestroyedEvicted, want.DestroyedExpired, want.DestroyedSurplus, want.DestroyedCleared =
		got.DestroyedEvicted, got.DestroyedExpired, got.DestroyedSurplus, got.DestroyedCleared
	assert.Equal(t, want, got)

	endedWaits := uint64(0)
	for _, n := range got.WaitBuckets {
		endedWaits += n
	}
	assert.LessOrEqual(t, endedWaits, got.Waits, "WaitBuckets, against Waits")
	assert.LessOrEqual(t, got.Waits, endedWaits+uint64(got.Waiting), "Waits, against WaitBuckets and Waiting")
	assert.LessOrEqual(t, afterWait, endedWaits, "errors that tell of a wait, against WaitBuckets")
	assert.LessOrEqual(t, got.Timeouts+got.Shed, endedWaits, "Timeouts and Shed, against WaitBuckets")
	assert.GreaterOrEqual(t, got.Timeouts, pastMaxWait, "Timeouts, against the errors of MaxWait")

	// A borrower whose grant came too late may still be in a hook, as it passes that on.
	if isAtRest := at.live == got.Idle; isAtRest {
		assert.LessOrEqual(t, got.Timeouts, mayBeTimeouts, "Timeouts, against the waits that were cut short")
	}
}
