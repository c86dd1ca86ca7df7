//go:build rivals

package rivals

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/poolgen/poolgen/bench/workload"
)

// batch is how many of the fast operations run between two looks at anything else.
const batch = 256

func BenchmarkPools(b *testing.B) {
	for _, w := range workload.All() {
		for _, name := range w.Pools {
			b.Run("workload="+w.Name+"/impl="+name, func(b *testing.B) {
				switch {
				case w.Suite == workload.Crowds:
					measureEvent(b, w)
				case w.Shape == workload.IdleTest:
					measureBesideIdleTest(b, w)
				case w.Keys > 0:
					keyedRivals[name].benchmark(b, w)
				default:
					rivals[name].benchmark(b, w)
				}
			})
		}
	}
}

func (open opener[L]) benchmark(b *testing.B, w workload.Workload) {
	if w.Procs > 0 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(w.Procs))
	}
	ctx := context.Background()
	p, held := open(b, w), make([]L, w.Objects)
	if w.Keys == 0 { // a keyed pool is filled as it is opened
		p.burst(ctx, held)
	}
	if w.Contended {
		c := p.parallel(w.Objects, batch)
		warmUp(c.watch, w.Objects)
		c.stop()
	}
	switch w.Shape {
	case workload.Serial:
		measure(b, 1, repeat(batch, func() { p.cycle(ctx, batch) }))
	case workload.Burst:
		bursts := max(1, batch/w.Objects)
		measure(b, 1, repeat(bursts*w.Objects, func() {
			for range bursts {
				p.burst(ctx, held)
			}
		}))
	case workload.Parallel:
		c := p.parallel(w.Goroutines, batch)
		defer c.stop()
		measure(b, w.Goroutines, c.watch)
	case workload.Convoy:
		c := p.convoy(w)
		defer c.stop()
		measure(b, w.Goroutines, c.watch)
	case workload.Handoff:
		p.handoff(b, w)
	case workload.Saturated:
		p.saturate(b, w)
	case workload.Footprint:
		if w.Keys > 0 {
			open.weighKeys(b, w)
		} else {
			open.weigh(b, w)
		}
	}
}

func (p pool[L]) parallel(goroutines, batch int) *crowd {
	return startCrowd(goroutines, func(m *member) {
		for !m.stopped() {
			p.cycle(context.Background(), batch)
			m.ops.Add(int64(batch))
		}
	})
}

// convoy holds every object until the whole crowd waits for one.
func (p pool[L]) convoy(w workload.Workload) *crowd {
	held := make([]L, w.Objects)
	for i := range held {
		var err error
		held[i], _, err = p.borrow(context.Background())
		must(err)
	}
	// Goroutines in a queue advance in step, so large batches would be counted in lumps.
	c := p.parallel(w.Goroutines, batch/8)
	time.Sleep(10 * time.Millisecond)
	for _, loan := range held {
		p.giveBack(loan)
	}
	return c
}

// handoff passes loans through a channel that is too short to exhaust the pool.
func (p pool[L]) handoff(b *testing.B, w workload.Workload) {
	loans, returned := make(chan L, w.Objects/2), make(chan struct{})
	go func() {
		defer close(returned)
		for loan := range loans {
			p.giveBack(loan)
		}
	}()
	measure(b, 1, repeat(batch, func() {
		for i := range batch {
			loan, message, err := p.borrow(context.Background())
			must(err)
			message.ID = i
			loans <- loan
		}
	}))
	close(loans)
	<-returned
}

func (p pool[L]) saturate(b *testing.B, w workload.Workload) {
	// Reading the clock costs as much as a borrow, so only some waits are timed.
	const timeEvery = 7
	waits, epoch := newWaitLog(), time.Now()
	c := startCrowd(w.Goroutines, func(m *member) {
		ctx := context.Background()
		if w.Limited {
			cancellable, cancel := context.WithCancel(ctx)
			defer cancel()
			ctx = cancellable
		}
		for i := m.index; !m.stopped(); i++ {
			var asked time.Duration
			if i%timeEvery == 0 {
				asked = time.Since(epoch)
			}
			loan, message, err := p.borrow(ctx)
			must(err)
			if i%timeEvery == 0 {
				waits.add(time.Since(epoch) - asked)
			}
			message.ID = i
			runtime.Gosched()
			p.giveBack(loan)
			m.ops.Add(1)
		}
	})
	warmUp(c.watch, w.Goroutines)
	waits.open.Store(true)
	measureWarm(b, c.watch)
	for waits.count.Load() == 0 { // the window was too short for one timed wait
		c.watch()
	}
	c.stop()
	sample := waits.sample()
	b.ReportMetric(sample.Quantile(0.99), workload.UnitWait)
	b.ReportMetric(sample.Quantile(1), workload.UnitLongestWait)
}
