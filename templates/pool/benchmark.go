//go:build go1.22

package pool

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// BenchmarkThingPool compares the pool with a sync.Cond pool, with sync.Pool and
// with no pool. One operation is a borrow and its return. For a table:
//
//	go test -run '^$' -bench ThingPool -count 10 > runs.txt
//	benchstat -col /impl runs.txt
func BenchmarkThingPool(b *testing.B) {
	thingPoolBenchRun(b, thingPoolBenchSetup)
}

func thingPoolBenchRun(b *testing.B, setup func(*testing.B) (ThingPoolFactory, thingPoolHooks)) {
	// open gives a warm pool, and starts the clock.
	open := func(b *testing.B, impl thingPoolBenchImpl, objects int, spread bool) thingPoolBenchSubject {
		factory, bound := setup(b)
		subject := impl.open(b, factory, bound, objects)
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
				thingPoolBenchSaturate(b, open(b, impl, 4, false).(thingPoolBenchBounded), 64)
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

// thingPoolBenchParallel takes its operations in batches, so that the subject's own loop runs them.
func thingPoolBenchParallel(b *testing.B, subject thingPoolBenchSubject) {
	const batch = 256
	b.RunParallel(func(pb *testing.PB) {
		for n := batch; n == batch; {
			for n = 0; n < batch && pb.Next(); {
				n++
			}
			if err := subject.cycle(n); err != nil {
				b.Error(err)
				return
			}
		}
	})
}

// thingPoolBenchSaturate has the goroutines draw batches from one supply, so that
// all compete until the end. Reading the clock costs as much as a borrow, so
// only the first wait of each batch is timed.
func thingPoolBenchSaturate(b *testing.B, subject thingPoolBenchBounded, goroutines int) {
	batch := 7 + b.N>>20 // keeps the samples to about a million
	waits := make([]time.Duration, (b.N+batch-1)/batch)
	var drawn atomic.Int64
	thingPoolBenchTogether(b, goroutines, func() (err error) {
		for at := int(drawn.Add(1) - 1); at < len(waits) && err == nil; at = int(drawn.Add(1) - 1) {
			err = subject.hold(&waits[at])
			for op := at*batch + 1; op < (at+1)*batch && op < b.N && err == nil; op++ {
				err = subject.hold(nil)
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
