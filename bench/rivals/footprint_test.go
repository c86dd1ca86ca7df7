//go:build rivals

package rivals

import (
	"context"
	"reflect"
	"runtime"
	"testing"

	"github.com/poolgen/poolgen/bench/workload"
)

// weigh reports the heap that a full pool of w.Objects takes, and what each
// further object adds. Neither counts the objects themselves.
func (open opener[L]) weigh(b *testing.B, w workload.Workload) {
	large := w
	large.Objects = 10_000
	for b.Loop() {
		small := open.overhead(b, w, 500)
		growth := open.overhead(b, large, 1) - small
		b.ReportMetric(small, workload.UnitPoolBytes)
		b.ReportMetric(growth/float64(large.Objects-w.Objects), workload.UnitObjectBytes)
	}
	b.ReportMetric(0, workload.UnitTime) // leaves it out
}

// weighKeys reports the heap that each key takes, without its text and its object.
func (open opener[L]) weighKeys(b *testing.B, w workload.Workload) {
	keyNames(w.Keys)
	for b.Loop() {
		before := liveHeap()
		p := open(withoutCleanup{b}, w).self
		bytes := liveHeap() - before
		runtime.KeepAlive(p)
		b.ReportMetric(bytes/float64(w.Keys)-float64(reflect.TypeFor[Message]().Size()), workload.UnitKeyBytes)
	}
	b.ReportMetric(0, workload.UnitTime)
}

// overhead gives the mean bytes of n full pools, less their objects.
func (open opener[L]) overhead(b *testing.B, w workload.Workload, n int) float64 {
	pools := make([]any, n)
	before := liveHeap()
	for i := range pools {
		p := open(withoutCleanup{b}, w)
		p.burst(context.Background(), make([]L, w.Objects))
		pools[i] = p.self
	}
	bytes := liveHeap() - before
	runtime.KeepAlive(pools)
	return bytes/float64(n) - float64(w.Objects)*float64(reflect.TypeFor[Message]().Size())
}

// withoutCleanup keeps cleanup functions from being weighed. These pools have no goroutine to stop.
type withoutCleanup struct{ testing.TB }

func (withoutCleanup) Cleanup(func()) {}

func liveHeap() float64 {
	runtime.GC()
	runtime.GC() // what a sync.Pool holds outlives one collection
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
