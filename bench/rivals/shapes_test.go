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
				case name == workload.ThreeCAS:
					measureThreeCAS(b)
				default:
					rivalIn(w, name).benchmark(b, w)
				}
			})
		}
	}
}

// prepare opens a pool, and gives it the past that w asks for.
func (open opener[L]) prepare(tb testing.TB, w workload.Workload) pool[L] {
	p := open(tb, w)
	if w.Keys == 0 { // a keyed pool is filled as it is opened
		p.giveAllBack(p.hold(w.Objects))
	}
	if w.Dropped > 0 {
		p.drop(w.Dropped)
		runtime.GC() // or it might run while the clock does
	}
	if w.Contended {
		c := p.parallel(w.Objects, batch)
		warmUp(c.watch, w.Objects)
		c.stop()
	}
	return p
}

func (open opener[L]) benchmark(b *testing.B, w workload.Workload) {
	if w.Procs > 0 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(w.Procs))
	}
	ctx, p := context.Background(), open.prepare(b, w)

	switch w.Shape {
	case workload.Serial:
		measure(b, 1, repeat(batch, func() { p.cycle(ctx, batch) }))
	case workload.Burst:
		held, bursts := make([]L, w.Objects), max(1, batch/w.Objects)
		measure(b, 1, repeat(bursts*w.Objects, func() {
			for range bursts {
				p.burst(ctx, held)
			}
		}))
	case workload.Parallel:
		c := p.parallel(w.Goroutines, batch)
		defer c.stop()
		measure(b, w.Goroutines, c.watch)
	case workload.Relay:
		c := p.relay(w.Goroutines)
		defer c.stop()
		measure(b, w.Goroutines, c.watch)
	case workload.Rotation:
		c := p.rotation(w)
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

// loansPerLeg is how many loans a goroutine of a relay takes before it ends.
const loansPerLeg = 16

// relay has each goroutine start the next as its last act. So every processor always has one to run,
// and no time goes to parking and waking a parent.
func (p pool[L]) relay(goroutines int) *crowd {
	return startCrowd(goroutines, func(m *member) {
		finished := make(chan struct{})

		var leg func()
		leg = func() {
			p.cycle(context.Background(), loansPerLeg)
			m.ops.Add(loansPerLeg)
			if m.stopped() {
				close(finished)
				return
			}
			go leg()
		}

		leg()
		<-finished
	})
}

// rotation shares the objects out, and has each goroutine keep its share on loan.
func (p pool[L]) rotation(w workload.Workload) *crowd {
	share := w.Objects / w.Goroutines
	return startCrowd(w.Goroutines, func(m *member) {
		held := p.hold(share)
		defer p.giveAllBack(held)

		for !m.stopped() {
			p.rotate(context.Background(), held)
			m.ops.Add(int64(share))
		}
	})
}

// convoy holds every object until the whole crowd waits for one.
func (p pool[L]) convoy(w workload.Workload) *crowd {
	held := p.hold(w.Objects)
	// Goroutines in a queue advance in step, so large batches would be counted in lumps.
	c := p.parallel(w.Goroutines, batch/8)
	time.Sleep(10 * time.Millisecond)
	p.giveAllBack(held)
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
