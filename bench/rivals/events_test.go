//go:build rivals

package rivals

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/bench/workload"
)

// An event sets up a crowd of n, and gives what the crowd then goes through.
type event func(b *testing.B, n int) (happen func())

var events = map[workload.Shape]event{
	workload.DeadObjects:  deadObjects,
	workload.BlockedMakes: blockedMakes,
	workload.Deadlines:    deadlines,
}

// measureEvent reports CPU time, as a crowd spends much of the clock's time asleep. The
// collector is off: it would scan the stacks of a large crowd, and never start for a small one.
func measureEvent(b *testing.B, w workload.Workload) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	var first time.Duration
	for b.Loop() {
		if first == 0 { // a second would reuse the goroutines and stacks of the first, and cost less
			happen := events[w.Shape](b, w.Goroutines)
			before := cpuTime(b)
			happen()
			first = cpuTime(b) - before
		}
	}
	b.ReportMetric(float64(first), workload.UnitCPU)
	b.ReportMetric(0, workload.UnitTime) // leaves it out
}

func openForEvent(b *testing.B, f MessagePoolFactory, edit func(*MessagePoolConfig)) *MessagePool {
	p, err := NewMessagePool(f, func(c *MessagePoolConfig) { c.MaxActive, c.MaxIdle = -1, -1 }, edit)
	require.NoError(b, err)
	b.Cleanup(func() { assert.NoError(b, p.Close()) })
	return p
}

// borrowAll starts n borrowers, which keep what they get.
func borrowAll(b *testing.B, p *MessagePool, n int) *sync.WaitGroup {
	var borrowers sync.WaitGroup
	for range n {
		borrowers.Go(func() {
			_, err := p.Borrow(context.Background()) //poolgen:ignore a return would serve the crowd
			assert.NoError(b, err)
		})
	}
	return &borrowers
}

// A gate holds goroutines until it is opened.
type gate struct {
	arrived sync.WaitGroup
	open    chan struct{}
}

func newGate(goroutines int) *gate {
	g := &gate{open: make(chan struct{})}
	g.arrived.Add(goroutines)
	return g
}

func (g *gate) pass() {
	g.arrived.Done()
	<-g.open
}

func deadObjects(b *testing.B, n int) func() {
	var made atomic.Int64
	dead, validating, errDead := map[*Message]bool{}, newGate(n), errors.New("dead")
	p := openForEvent(b, MessagePoolFactory{
		Make: func(context.Context) (*Message, error) {
			m := new(Message)
			if made.Add(1) <= int64(n) {
				dead[m] = true // only while Add runs
			}
			return m, nil
		},
		Validate: func(_ context.Context, m *Message) error {
			if !dead[m] {
				return nil
			}
			validating.pass()
			return errDead
		},
	}, func(c *MessagePoolConfig) { c.MaxActive, c.TestOnBorrow, c.BackgroundMakes = n, true, 4 })
	for range n {
		require.NoError(b, p.Add(context.Background()))
	}
	borrowers := borrowAll(b, p, n)
	validating.arrived.Wait()
	return func() {
		close(validating.open)
		borrowers.Wait()
	}
}

func blockedMakes(b *testing.B, n int) func() {
	making := newGate(n)
	p := openForEvent(b, MessagePoolFactory{
		Make: func(context.Context) (*Message, error) {
			making.pass()
			return new(Message), nil
		},
	}, func(c *MessagePoolConfig) { c.BackgroundMakes = 1 << 30 })
	return func() {
		borrowers := borrowAll(b, p, n)
		making.arrived.Wait()
		close(making.open)
		borrowers.Wait()
	}
}

// deadlines has each waiter change MaxWait as it arrives.
func deadlines(b *testing.B, n int) func() {
	const toQueue, apart = 20 * time.Microsecond, 25 * time.Microsecond // for each waiter
	p := openForEvent(b, MessagePoolFactory{}, func(c *MessagePoolConfig) { c.MaxActive = 1 })
	borrowAll(b, p, 1).Wait()
	first := time.Now().Add(time.Duration(n) * toQueue)
	var waiters sync.WaitGroup
	arriving := make(chan struct{})
	for _, turn := range rand.New(rand.NewPCG(1, 1)).Perm(n) {
		waiters.Go(func() {
			limit := max(time.Until(first), apart) + time.Duration(turn)*apart
			assert.NoError(b, p.Reconfigure(func(c *MessagePoolConfig) { c.MaxWait = limit }))
			arriving <- struct{}{}
			_, err := p.Borrow(context.Background())
			assert.ErrorIs(b, err, ErrMessagePoolTimeout)
		})
		<-arriving
	}
	return waiters.Wait
}
