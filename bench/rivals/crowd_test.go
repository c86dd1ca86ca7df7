//go:build rivals

package rivals

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/aclements/go-moremath/stats"
)

// A crowd is goroutines that work until they are stopped.
type crowd struct {
	members  []member
	finished sync.WaitGroup
}

// A member is padded so that counting its work disturbs no other.
type member struct {
	index    int
	ops      atomic.Int64
	stopping atomic.Bool
	_        [104]byte
}

func (m *member) stopped() bool { return m.stopping.Load() }

// startCrowd returns once every goroutine has begun.
func startCrowd(goroutines int, work func(*member)) *crowd {
	c := &crowd{members: make([]member, goroutines)}
	var begun sync.WaitGroup
	begun.Add(goroutines)
	for i := range c.members {
		c.members[i].index = i
		c.finished.Go(func() {
			begun.Done()
			work(&c.members[i])
		})
	}
	begun.Wait()
	return c
}

// watch is a crowd's step. It sleeps, to leave the processors to the crowd.
func (c *crowd) watch() (ops int64) {
	time.Sleep(5 * time.Millisecond)
	for i := range c.members {
		ops += c.members[i].ops.Load()
	}
	return ops
}

func (c *crowd) stop() {
	for i := range c.members {
		c.members[i].stopping.Store(true)
	}
	c.finished.Wait()
}

// A waitLog keeps the waits that end once it is open. That includes those of
// starved goroutines, which end only when the others stop.
type waitLog struct {
	open  atomic.Bool
	count atomic.Int64
	waits []atomic.Int64 // a ring of the latest
}

func newWaitLog() *waitLog { return &waitLog{waits: make([]atomic.Int64, 1<<20)} }

func (l *waitLog) add(wait time.Duration) {
	if l.open.Load() {
		l.waits[(l.count.Add(1)-1)%int64(len(l.waits))].Store(int64(wait))
	}
}

// sample is for use once the crowd has stopped.
func (l *waitLog) sample() *stats.Sample {
	waits := make([]float64, min(l.count.Load(), int64(len(l.waits))))
	for i := range waits {
		waits[i] = float64(l.waits[i].Load())
	}
	return (&stats.Sample{Xs: waits}).Sort()
}
