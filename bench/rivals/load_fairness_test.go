//go:build rivals && !earlier

package rivals

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/bench/workload"
	"github.com/poolgen/poolgen/internal/load"
)

// These tests show that no pool loses a load case through the way in which it is set up here.

func TestEachLoadPoolIsListed(t *testing.T) {
	assert.ElementsMatch(t, workload.LoadPools, slices.Collect(maps.Keys(loadPools)))
}

func forEachLoadPool(t *testing.T, plan load.Plan, check func(*testing.T, load.Result)) {
	for name, open := range loadPools {
		t.Run(name, func(t *testing.T) { check(t, load.Simulate(t, plan, open)) })
	}
}

var tenMilliseconds = load.Work{Mean: 10 * time.Millisecond}

func TestEachLoadPoolUsesEverySlotAndKeepsItsConnections(t *testing.T) {
	plan := load.Backlog{Size: 12, Calls: 600, Work: tenMilliseconds, Dial: time.Millisecond, Deadline: time.Second}.Plan()

	forEachLoadPool(t, plan, func(t *testing.T, result load.Result) {
		assert.Empty(t, plan.Misses(result))
		assert.Equal(t, 12, result.Dials)
		assert.Equal(t, 12, result.Open)
	})
}

func TestEachLoadPoolUsesTheWholeTotalCap(t *testing.T) {
	plan := load.BusyKeys{
		Keys: 4, Size: 8, MaxTotal: 12, Workers: 32, Pinned: true, Work: tenMilliseconds, Dial: time.Millisecond,
	}.Plan()

	forEachLoadPool(t, plan, func(t *testing.T, result load.Result) {
		assert.Empty(t, plan.Misses(result))
		assert.Equal(t, 12, result.Peak)
	})
}

func TestEachLoadPoolReplacesLostConnections(t *testing.T) {
	plan := load.Outage{Size: 2, Rate: 50, Work: tenMilliseconds, Dial: time.Millisecond, Lasts: time.Second}.Plan()

	forEachLoadPool(t, plan, func(t *testing.T, result load.Result) {
		assert.Equal(t, 1.0, result.Share)
		assert.Zero(t, result.Leaked)
	})
}

func TestEachLoadPoolPingsOnBorrowWhenAskedTo(t *testing.T) {
	plan := load.SlowPing{Ping: 100 * time.Millisecond, Deadline: time.Second}.Plan()

	forEachLoadPool(t, plan, func(t *testing.T, result load.Result) {
		assert.Greater(t, result.P99, 100*time.Millisecond)
		assert.Equal(t, 1, result.Dials)
	})
}
