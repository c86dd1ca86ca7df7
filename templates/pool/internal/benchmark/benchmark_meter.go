//go:build go1.22

package benchmark

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"testing"
)

// A thingPoolBenchMeter measures one run of a sub-benchmark. Package testing would
// divide by b.N, which need not be the number of operations, and would only print the result.
type thingPoolBenchMeter struct {
	b          *testing.B
	resultFile string           // empty under go test
	before     runtime.MemStats // at the start
	result     testing.BenchmarkResult
}

func newThingPoolBenchMeter(b *testing.B, resultFile string) *thingPoolBenchMeter {
	m := &thingPoolBenchMeter{b: b, resultFile: resultFile}
	m.result = testing.BenchmarkResult{N: b.N, Extra: map[string]float64{}}

	// Package testing tries shorter runs first. Their result must not stand for one that ends early.
	m.write("")
	return m
}

// measure times work, which does ops operations.
func (m *thingPoolBenchMeter) measure(ops int, work func(ops int) error) {
	m.start()
	err := work(ops)
	m.stop(ops)

	if err != nil {
		m.b.Fatal(err)
	}
}

// start forgets all that went before.
func (m *thingPoolBenchMeter) start() {
	m.b.ReportAllocs()
	runtime.ReadMemStats(&m.before)
	m.b.ResetTimer()
	m.b.StartTimer() // an earlier stop leaves it off
}

// stop reports the cost of each of the ops operations since the start.
func (m *thingPoolBenchMeter) stop(ops int) {
	m.b.StopTimer()
	var after runtime.MemStats
	runtime.ReadMemStats(&after)

	each := func(total float64) float64 { return total / float64(ops) }
	m.result.N = ops
	m.report(each(float64(m.b.Elapsed())), "ns/op")
	m.report(math.Round(each(float64(after.TotalAlloc-m.before.TotalAlloc))), "B/op")
	m.report(math.Round(each(float64(after.Mallocs-m.before.Mallocs))), "allocs/op")
}

// report adds a figure to the result. Call it after the stop.
func (m *thingPoolBenchMeter) report(value float64, unit string) {
	m.result.Extra[unit] = value
	m.b.ReportMetric(value, unit)
}

// publish gives poolgen bench the result, as go test would print it, unless the run has failed.
func (m *thingPoolBenchMeter) publish() {
	if m.b.Failed() {
		return
	}

	name := m.b.Name()
	if processors := runtime.GOMAXPROCS(0); processors > 1 {
		name += fmt.Sprint("-", processors)
	}
	m.write(name + "\t" + m.result.String() + "\t" + m.result.MemString() + "\n")
}

func (m *thingPoolBenchMeter) write(text string) {
	if m.resultFile == "" {
		return
	}
	if err := os.WriteFile(m.resultFile, []byte(text), 0o600); err != nil {
		m.b.Fatal(err)
	}
}
