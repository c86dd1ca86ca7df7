//go:build go1.22

package benchmark

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// thingPoolBenchSpread has competing goroutines make the objects, as in a real program.
// Small objects that one goroutine made would lie side by side, and share cache lines.
func thingPoolBenchSpread(b *testing.B, subject thingPoolBenchSubject, goroutines int) {
	const duration = 5 * time.Millisecond

	began := time.Now()
	thingPoolBenchTogether(b, goroutines, func() error {
		for time.Since(began) < duration {
			if err := subject.cycle(1); err != nil {
				return err
			}
		}
		return nil
	})
}

// thingPoolBenchParallel divides b.N operations among a goroutine for each processor.
// They draw them in batches, so that the subject's own loop runs them.
//
// b.RunParallel would not do: it sizes its batches by the speed of the run
// before, and can leave a goroutine without any.
func thingPoolBenchParallel(b *testing.B, subject thingPoolBenchSubject) {
	const maxBatchSize = 4096
	batchSize := thingPoolBenchBatchSize(b.N, maxBatchSize)

	var opsDrawn atomic.Int64
	thingPoolBenchTogether(b, runtime.GOMAXPROCS(0), func() error {
		for {
			firstOp := int(opsDrawn.Add(int64(batchSize))) - batchSize
			if firstOp >= b.N {
				return nil
			}

			n := minmax.Min(batchSize, b.N-firstOp)
			if err := subject.cycle(n); err != nil {
				return err
			}
		}
	})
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
func (c thingPoolBenchCrowd) run(b *testing.B, subject thingPoolBenchBounded) {
	const (
		maxBatchSize = 7       // in a short run
		maxWaits     = 1 << 20 // a long run has larger batches, so as to keep no more waits than this
	)
	batchSize := thingPoolBenchBatchSize(c.ops, maxBatchSize) + c.ops/maxWaits
	batches := (c.ops + batchSize - 1) / batchSize // rounded up: the last may be short
	waits := make([]time.Duration, batches)        // each is written by the goroutine that drew its batch

	var batchesDrawn atomic.Int64
	thingPoolBenchTogether(b, c.goroutines, func() error {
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
	b.StopTimer()

	thingPoolBenchReportWaits(b, waits)
}

// thingPoolBenchReportWaits sorts waits, and reports the 99th percentile and the longest.
// A pool that lets a few goroutines keep every object starves the rest, and only the longest shows it.
func thingPoolBenchReportWaits(b *testing.B, waits []time.Duration) {
	slices.Sort(waits)
	p99 := waits[len(waits)*99/100]
	longest := waits[len(waits)-1]

	b.ReportMetric(float64(p99), "p99-wait-ns")
	b.ReportMetric(float64(longest), "max-wait-ns")
}

// thingPoolBenchBatchSize gives how many of ops a goroutine draws at a time, from one up to limit.
// Slow operations are few, and in large batches one goroutine would draw them all.
func thingPoolBenchBatchSize(ops, limit int) int {
	const wantedBatches = 4096
	return minmax.Min(1+ops/wantedBatches, limit)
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
