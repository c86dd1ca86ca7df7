//go:build go1.22

// Package benchmark holds the generated benchmarks, and the pools that they compare with.
package benchmark

import (
	"fmt"
	"os"
	"runtime"
	"testing"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// BenchmarkThingPool compares the pool with a sync.Cond pool, with sync.Pool and
// with no pool. One operation is a borrow, a use and a return. For a table and a
// verdict, run poolgen bench.
func BenchmarkThingPool(b *testing.B) {
	if thingPoolBenchCaveat != "" {
		fmt.Println("# ThingPool:", thingPoolBenchCaveat)
	}
	thingPoolBenchRun(b, thingPoolBenchSetup)
}

// A thingPoolBenchSetupFunc gives a new subject its factory, and the bound hooks that it may run.
type thingPoolBenchSetupFunc func(*testing.B) (api.ThingPoolFactory, bound.Hooks)

// thingPoolBenchRun runs a sub-benchmark for each workload and implementation.
// poolgen bench parses their names.
func thingPoolBenchRun(b *testing.B, setup thingPoolBenchSetupFunc) {
	if clients, maxActive, ok := thingPoolBenchRequestedSize(); ok {
		r := thingPoolBenchRunner{impl: thingPoolBenchGeneratedImpl(), setup: setup}
		name := fmt.Sprintf("workload=clients-%d/impl=%s/maxactive=%d", clients, r.impl.name, maxActive)
		b.Run(name, func(b *testing.B) { r.sized(b, clients, maxActive) })
		return
	}

	var runners []thingPoolBenchRunner
	for _, impl := range thingPoolBenchImpls() {
		runners = append(runners, thingPoolBenchRunner{impl: impl, setup: setup})
	}

	for _, r := range runners {
		b.Run("workload=serial/impl="+r.impl.name, r.serial)
	}
	for _, r := range runners {
		b.Run("workload=parallel/impl="+r.impl.name, r.parallel)
	}
	for _, r := range runners {
		b.Run("workload=burst/impl="+r.impl.name, r.burst)
	}
	for _, r := range runners {
		if r.impl.bounded {
			b.Run("workload=saturated/impl="+r.impl.name, r.saturated)
		}
	}
}

// thingPoolBenchRequestedSize gives the size that poolgen bench -clients wants
// measured, if any. That command starts the benchmark once for each size.
func thingPoolBenchRequestedSize() (clients, maxActive int, ok bool) {
	_, err := fmt.Sscan(os.Getenv("POOLGEN_BENCH_SIZE"), &clients, &maxActive)
	return clients, maxActive, err == nil
}

// A thingPoolBenchRunner runs the workloads on one implementation.
type thingPoolBenchRunner struct {
	impl  thingPoolBenchImpl
	setup thingPoolBenchSetupFunc
}

// serial has one goroutine reuse one object.
func (r thingPoolBenchRunner) serial(b *testing.B) {
	const objects = 1
	subject := r.open(b, objects)
	thingPoolBenchWarmUp(b, subject, objects)

	if err := subject.cycle(b.N); err != nil {
		b.Fatal(err)
	}
}

// parallel has a goroutine and an object for each processor, so nobody needs to wait.
func (r thingPoolBenchRunner) parallel(b *testing.B) {
	objects := runtime.GOMAXPROCS(0)
	subject := r.open(b, objects)
	thingPoolBenchSpread(b, subject, objects)
	thingPoolBenchWarmUp(b, subject, objects)

	thingPoolBenchParallel(b, subject)
}

// burst has one goroutine borrow several objects before it returns any.
func (r thingPoolBenchRunner) burst(b *testing.B) {
	const objects = 8
	subject := r.open(b, objects)
	thingPoolBenchWarmUp(b, subject, objects)

	if err := subject.burst(b.N); err != nil {
		b.Fatal(err)
	}
}

// saturated has many goroutines compete for a few objects.
func (r thingPoolBenchRunner) saturated(b *testing.B) {
	const (
		objects    = 4
		goroutines = 64
	)
	subject := r.open(b, objects)
	thingPoolBenchWarmUp(b, subject, objects)

	crowd := thingPoolBenchCrowd{goroutines: goroutines, ops: b.N, yield: true}
	crowd.run(b, subject.(thingPoolBenchBounded))
}

// sized has a goroutine for each client compete for maxActive objects.
func (r thingPoolBenchRunner) sized(b *testing.B, clients, maxActive int) {
	subject := r.open(b, maxActive)
	thingPoolBenchWarmUp(b, subject, maxActive)

	// A slow use makes b.N small. Whole turns of the queue keep every client busy even then.
	turns := b.N + 1
	crowd := thingPoolBenchCrowd{goroutines: clients, ops: turns * clients}
	crowd.run(b, subject.(thingPoolBenchBounded))

	// Package testing would divide by b.N, which is not the number of operations here.
	b.ReportMetric(float64(b.Elapsed())/float64(crowd.ops), "ns/op")
}

// open gives a subject that has room for that many objects, and has made none.
func (r thingPoolBenchRunner) open(b *testing.B, objects int) thingPoolBenchSubject {
	factory, allowed := r.setup(b)
	return r.impl.open(b, factory, allowed, objects)
}

// thingPoolBenchWarmUp has the subject make all its objects, and then starts the clock.
func thingPoolBenchWarmUp(b *testing.B, subject thingPoolBenchSubject, objects int) {
	if err := subject.burst(objects); err != nil {
		b.Fatal(err)
	}

	b.ReportAllocs()
	b.ResetTimer()
}
