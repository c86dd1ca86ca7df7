//go:build rivals

package rivals

import (
	"runtime"
	"testing"
	"time"

	"github.com/poolgen/poolgen/bench/workload"
)

// A step lets a workload run a little, and gives its total of operations so far.
type step func() (ops int64)

// repeat is the step of a workload that runs in the benchmark's own goroutine.
func repeat(ops int, work func()) step {
	var total int64
	return func() int64 {
		work()
		total += int64(ops)
		return total
	}
}

func measure(b *testing.B, goroutines int, next step) {
	warmUp(next, goroutines)
	measureWarm(b, next)
}

// warmUp runs until queues and caches have had time to reach their full size.
func warmUp(next step, goroutines int) {
	const least, opsEach = 20 * time.Millisecond, 4
	start := time.Now()
	for ops := int64(0); ops < opsEach*int64(goroutines) || time.Since(start) < least; {
		ops = next()
	}
}

// measureWarm reports on a window in the middle of a running workload, so that
// neither the start of its goroutines nor their end is counted.
func measureWarm(b *testing.B, next step) {
	var before, after runtime.MemStats
	earliest := next()
	runtime.ReadMemStats(&before)
	var first, last int64
	var start time.Time
	for b.Loop() {
		if start.IsZero() { // not earlier, as the first call of Loop stops the world
			first, start = next(), time.Now()
		}
		last = next()
	}
	for last == first {
		last = next()
	}
	elapsed := time.Since(start)
	runtime.ReadMemStats(&after)
	b.ReportMetric(float64(elapsed)/float64(last-first), workload.UnitTime)
	b.ReportMetric(float64(after.Mallocs-before.Mallocs)/float64(last-earliest), workload.UnitAllocs)
}
