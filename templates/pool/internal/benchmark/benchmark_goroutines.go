//go:build go1.22

package benchmark

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// thingPoolBenchSpread has competing goroutines make the objects, as in a real program.
// Small objects that one goroutine made would lie side by side, and share cache lines.
func thingPoolBenchSpread(m *thingPoolBenchMeter, subject thingPoolBenchSubject, goroutines int) {
	const duration = 5 * time.Millisecond

	began := time.Now()
	thingPoolBenchTogether(m, goroutines, func() error {
		for time.Since(began) < duration {
			if err := subject.cycle(1); err != nil {
				return err
			}
		}
		return nil
	})
}

// thingPoolBenchParallel divides the operations among a goroutine for each processor.
// They draw them in batches, so that the subject's own loop runs them.
//
// b.RunParallel would not do: it sizes its batches by the speed of the run
// before, and can leave a goroutine without any.
func thingPoolBenchParallel(m *thingPoolBenchMeter, subject thingPoolBenchSubject, ops int) {
	const maxBatchSize = 4096
	batchSize := thingPoolBenchBatchSize(ops, maxBatchSize)

	var opsDrawn atomic.Int64
	thingPoolBenchTogether(m, runtime.GOMAXPROCS(0), func() error {
		for {
			firstOp := int(opsDrawn.Add(int64(batchSize))) - batchSize
			if firstOp >= ops {
				return nil
			}

			n := minmax.Min(batchSize, ops-firstOp)
			if err := subject.cycle(n); err != nil {
				return err
			}
		}
	})
	m.stop(ops)
}

// A thingPoolBenchCrowd is goroutines that compete for the objects of a bounded pool.
type thingPoolBenchCrowd struct {
	goroutines int
	ops        int  // for all of them together
	yield      bool // a borrower yields its processor during the loan, so that others find the object taken
}

// run does the operations, and reports how long their borrows waited.
//
// The goroutines draw batches from one supply, so that all compete until the end.
// Reading the clock costs as much as a borrow, so only the first wait of each batch is timed.
func (c thingPoolBenchCrowd) run(m *thingPoolBenchMeter, subject thingPoolBenchBounded) {
	const (
		maxBatchSize = 7       // in a short run
		maxWaits     = 1 << 20 // a long run has larger batches, so as to keep no more waits than this
	)
	batchSize := thingPoolBenchBatchSize(c.ops, maxBatchSize) + c.ops/maxWaits
	batches := (c.ops + batchSize - 1) / batchSize // rounded up: the last may be short
	waits := make([]time.Duration, batches)        // each is written by the goroutine that drew its batch

	var batchesDrawn atomic.Int64
	thingPoolBenchTogether(m, c.goroutines, func() error {
		for {
			batch := int(batchesDrawn.Add(1)) - 1
			if batch >= batches {
				return nil
			}
			firstOp := batch * batchSize
			n := minmax.Min(batchSize, c.ops-firstOp)

			if err := subject.hold(&waits[batch], c.yield); err != nil {
				return err
			}
			for range n - 1 {
				if err := subject.hold(nil, c.yield); err != nil {
					return err
				}
			}
		}
	})
	m.stop(c.ops)

	c.reportWaits(m, waits)
}

// reportWaits sorts waits, and reports the longest and, if they are enough, the 99th percentile.
// A pool that lets a few goroutines keep every object starves the rest, and only the longest shows it.
func (c thingPoolBenchCrowd) reportWaits(m *thingPoolBenchMeter, waits []time.Duration) {
	const (
		fewestWaits = 500 // so that five lie in the last hundredth
		fewestTurns = 2   // in the first, the queue is only forming
	)

	slices.Sort(waits)
	m.report(float64(waits[len(waits)-1]), "max-wait-ns")

	if len(waits) >= fewestWaits && c.ops >= fewestTurns*c.goroutines {
		m.report(float64(waits[len(waits)*99/100]), "p99-wait-ns")
	}
}

// thingPoolBenchBatchSize gives how many of ops a goroutine draws at a time, from one up to limit.
// Slow operations are few, and in large batches one goroutine would draw them all.
func thingPoolBenchBatchSize(ops, limit int) int {
	const wantedBatches = 4096
	return minmax.Min(1+ops/wantedBatches, limit)
}

// thingPoolBenchTogether starts the meter and the goroutines at once, and waits for them.
func thingPoolBenchTogether(m *thingPoolBenchMeter, goroutines int, work func() error) {
	start := make(chan struct{})
	var finished sync.WaitGroup
	finished.Add(goroutines)
	for range goroutines {
		go func() {
			defer finished.Done()
			<-start
			if err := work(); err != nil {
				m.b.Error(err)
			}
		}()
	}

	m.start()
	close(start)
	finished.Wait()
}
