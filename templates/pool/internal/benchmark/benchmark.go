//go:build go1.22

// Package benchmark holds the generated benchmarks, and the pools that they compare with.
package benchmark

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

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

func thingPoolBenchRun(b *testing.B, setup func(*testing.B) (api.ThingPoolFactory, bound.Hooks)) {
	// open gives a warm pool, and starts the clock.
	open := func(b *testing.B, impl thingPoolBenchImpl, objects int, spread bool) thingPoolBenchSubject {
		factory, allowed := setup(b)
		subject := impl.open(b, factory, allowed, objects)
		if spread {
			thingPoolBenchSpread(b, subject, objects)
		}
		if err := subject.burst(objects); err != nil {
			b.Fatal(err)
		}
		b.ReportAllocs()
		b.ResetTimer()
		return subject
	}
	impls := thingPoolBenchImpls()

	// poolgen bench -clients asks for one size at a time.
	var clients, size int
	if _, err := fmt.Sscan(os.Getenv("POOLGEN_BENCH_SIZE"), &clients, &size); err == nil {
		b.Run(fmt.Sprintf("workload=clients-%d/impl=poolgen/maxactive=%d", clients, size), func(b *testing.B) {
			// Whole turns of the queue, so that a slow use still keeps every client busy.
			ops := (b.N + 1) * clients
			thingPoolBenchShare(b, open(b, impls[0], size, false).(thingPoolBenchBounded), clients, ops, false)
			b.ReportMetric(float64(b.Elapsed())/float64(ops), "ns/op")
		})
		return
	}

	for _, impl := range impls {
		b.Run("workload=serial/impl="+impl.name, func(b *testing.B) {
			if err := open(b, impl, 1, false).cycle(b.N); err != nil {
				b.Fatal(err)
			}
		})
	}
	for _, impl := range impls {
		b.Run("workload=parallel/impl="+impl.name, func(b *testing.B) {
			thingPoolBenchParallel(b, open(b, impl, runtime.GOMAXPROCS(0), true))
		})
	}
	for _, impl := range impls {
		b.Run("workload=burst/impl="+impl.name, func(b *testing.B) {
			if err := open(b, impl, 8, false).burst(b.N); err != nil {
				b.Fatal(err)
			}
		})
	}
	for _, impl := range impls {
		if impl.bounded {
			b.Run("workload=saturated/impl="+impl.name, func(b *testing.B) {
				thingPoolBenchShare(b, open(b, impl, 4, false).(thingPoolBenchBounded), 64, b.N, true)
			})
		}
	}
}

// thingPoolBenchSpread has competing goroutines make the objects, as in a real program.
// Small objects that one goroutine made would lie side by side, and share cache lines.
func thingPoolBenchSpread(b *testing.B, subject thingPoolBenchSubject, goroutines int) {
	began := time.Now()
	thingPoolBenchTogether(b, goroutines, func() (err error) {
		for err == nil && time.Since(began) < 5*time.Millisecond {
			err = subject.cycle(1)
		}
		return err
	})
}

// thingPoolBenchBatch is how many operations a goroutine takes at a time: up to limit,
// but one if they are few and so slow, or one goroutine would take them all.
func thingPoolBenchBatch(ops, limit int) int {
	if batch := 1 + ops>>12; batch < limit {
		return batch
	}
	return limit
}

// thingPoolBenchParallel takes its operations in batches, so that the subject's own loop runs them.
// b.RunParallel sizes its shares by the speed of the run before, and can leave a goroutine without any.
func thingPoolBenchParallel(b *testing.B, subject thingPoolBenchSubject) {
	batch := thingPoolBenchBatch(b.N, 4096)
	var drawn atomic.Int64
	thingPoolBenchTogether(b, runtime.GOMAXPROCS(0), func() error {
		for {
			left := b.N + batch - int(drawn.Add(int64(batch)))
			if left <= batch {
				return subject.cycle(left) // nothing, once left is below 1
			}
			if err := subject.cycle(batch); err != nil {
				return err
			}
		}
	})
}

// thingPoolBenchShare has the goroutines draw batches from one supply, so that
// all compete until the end. Reading the clock costs as much as a borrow, so
// only the first wait of each batch is timed.
func thingPoolBenchShare(b *testing.B, subject thingPoolBenchBounded, goroutines, ops int, yield bool) {
	batch := thingPoolBenchBatch(ops, 7) + ops>>20 // keeps the samples to about a million
	waits := make([]time.Duration, (ops+batch-1)/batch)
	var drawn atomic.Int64
	thingPoolBenchTogether(b, goroutines, func() (err error) {
		for at := int(drawn.Add(1) - 1); at < len(waits) && err == nil; at = int(drawn.Add(1) - 1) {
			err = subject.hold(&waits[at], yield)
			for op := at*batch + 1; op < (at+1)*batch && op < ops && err == nil; op++ {
				err = subject.hold(nil, yield)
			}
		}
		return err
	})
	b.StopTimer()

	slices.Sort(waits)
	b.ReportMetric(float64(waits[len(waits)*99/100]), "p99-wait-ns")
	// A pool that lets a few goroutines keep every object starves the rest, and only this shows it.
	b.ReportMetric(float64(waits[len(waits)-1]), "max-wait-ns")
}

// thingPoolBenchTogether starts the clock and the goroutines at once, and waits for them.
func thingPoolBenchTogether(b *testing.B, goroutines int, work func() error) {
	start := make(chan struct{})
	var finished sync.WaitGroup
	finished.Add(goroutines)
	for range goroutines {
		go func() {
			defer finished.Done()
			<-start
			if err := work(); err != nil {
				b.Error(err)
			}
		}()
	}
	b.ResetTimer()
	close(start)
	finished.Wait()
}
