//go:build rivals

package rivals

import (
	"context"
	"runtime/debug"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/bench/workload"
)

// eachWorkload runs check as a subtest for each workload that names picks.
func eachWorkload(t *testing.T, check func(*testing.T, workload.Workload), names ...string) {
	workloads, err := workload.Select(names, nil)
	require.NoError(t, err)
	for _, w := range workloads {
		t.Run(w.Name, func(t *testing.T) { check(t, w) })
	}
}

// prepareGenerated gives the generated pool as the clock would find it.
func prepareGenerated(t *testing.T, w workload.Workload) (pool[MessagePoolLease], *MessagePool) {
	p := rivalIn(w, workload.Poolgen).(opener[MessagePoolLease]).prepare(t, w)
	return p, p.self.(*MessagePool)
}

// countNew counts the objects that a sync.Pool makes from now on.
func countNew(p pool[*Message]) *int {
	made := new(int)
	p.self.(*sync.Pool).New = func() any {
		*made++
		return new(Message)
	}
	return made
}

func TestWarmHotWorkloadsLendOnceForEachOperationAndMakeNothing(t *testing.T) {
	const loans = 100
	eachWorkload(t, func(t *testing.T, w workload.Workload) {
		p, generated := prepareGenerated(t, w)
		p.cycle(t.Context(), 1) // the last drop left nothing idle
		before := generated.Stats()

		p.cycle(t.Context(), loans)

		after := generated.Stats()
		assert.EqualValues(t, loans, after.Borrowed-before.Borrowed)
		assert.Equal(t, before.Made, after.Made)
		assert.Equal(t, w.Dropped, after.Active)

		baseline := opener[*Message](openSyncPool).prepare(t, w)
		made := countNew(baseline)
		baseline.cycle(t.Context(), loans)
		assert.Less(t, *made, loans, "objects that sync.Pool made") // under -race, it drops some on purpose
	}, "parallel-fresh", "parallel-64", "do", "do-parallel", "passivate", "dropped-1000", "dropped-50000", "dropped-parallel")
}

func TestHotWorkloadsCallTheMethodThatTheyName(t *testing.T) {
	for name, method := range map[string]string{"do": "Do", "do-parallel": "Do", "dropped-1000": "Get", "parallel-64": "Borrow"} {
		eachWorkload(t, func(t *testing.T, w workload.Workload) {
			var stack string
			open := openGenerated(func(s *settings) {
				s.Activate = func(context.Context, *Message) error {
					stack = string(debug.Stack())
					return nil
				}
			})
			open(t, w).cycle(t.Context(), 1)
			assert.Contains(t, stack, "(*MessagePool)."+method+"(")
		}, name)
	}
}

func TestRelayStartsAGoroutineForEverySixteenLoans(t *testing.T) {
	const legs = 10
	loansBy, enough := map[string]int{}, make(chan struct{})
	p := pool[*Message]{cycle: func(_ context.Context, n int) {
		goroutine, _, _ := strings.Cut(string(debug.Stack()), " [")
		loansBy[goroutine] += n
		if len(loansBy) == legs {
			close(enough)
		}
	}}

	c := p.relay(1)
	<-enough
	c.stop()

	for goroutine, loans := range loansBy {
		assert.Equal(t, 16, loans, goroutine)
	}
	assert.EqualValues(t, 16*len(loansBy), c.watch(), "operations counted")
}

func TestEveryPoolOfThePassivateWorkloadsRefusesOnlyLargeBuffers(t *testing.T) {
	eachWorkload(t, func(t *testing.T, w workload.Workload) {
		for _, name := range w.Pools {
			t.Run(name, func(t *testing.T) { rivalIn(w, name).checkRefusal(t, w) })
		}
	}, "passivate", "passivate-bound")
}

func (open opener[L]) checkRefusal(t *testing.T, w workload.Workload) {
	p := open(t, w)
	survivesCycle := func(capacity int) bool {
		loan, message, err := p.borrow(t.Context())
		require.NoError(t, err)
		p.giveBack(loan)
		message.Body = make([]byte, 0, capacity) // while it is idle, so that the timed loop is what meets it

		p.cycle(t.Context(), 1)

		loan, next, err := p.borrow(t.Context())
		require.NoError(t, err)
		defer p.giveBack(loan)
		assert.Zero(t, next.ID, "the last borrower's data")
		next.Body = nil
		return next == message
	}

	var smallKept, largeKept int
	for range 100 { // under -race, sync.Pool drops some on purpose
		if survivesCycle(largestBody) {
			smallKept++
		}
		if survivesCycle(largestBody + 1) {
			largeKept++
		}
	}
	assert.Positive(t, smallKept)
	assert.Zero(t, largeKept)
}

func TestDroppedObjectsHaveEachBeenReturnedOnce(t *testing.T) {
	eachWorkload(t, func(t *testing.T, w workload.Workload) {
		_, generated := prepareGenerated(t, w)

		stats := generated.Stats()
		assert.Equal(t, w.Dropped, stats.Active)
		assert.EqualValues(t, w.Dropped, stats.Made)
		assert.EqualValues(t, w.Objects+2*w.Dropped, stats.Borrowed)
	}, "dropped-1000", "dropped-50000", "dropped-parallel")
}

func TestHotWorkloadsHaveTheMaxIdleThatTheyName(t *testing.T) {
	byDefault := DefaultMessagePoolConfig().MaxIdle
	for name, maxIdle := range map[string]int{"dropped-1000": byDefault, "dropped-50000": -1, "crowded": 8, "make-destroy": 0} {
		eachWorkload(t, func(t *testing.T, w workload.Workload) {
			generated := openGenerated(func(*settings) {})(t, w).self.(*MessagePool)
			assert.Equal(t, maxIdle, generated.Config().MaxIdle)
		}, name)
	}
}

func TestEachLoanOfTheMakeWorkloadsMakesAndDestroys(t *testing.T) {
	const loans = 10
	for name, invalidated := range map[string]int{"make-destroy": 0, "make-invalidate": loans} {
		eachWorkload(t, func(t *testing.T, w workload.Workload) {
			destroyed := 0
			destroy = func(context.Context, *Message) error { destroyed++; return nil }
			defer func() { destroy = pass }()

			p := openGenerated(func(*settings) {})(t, w)
			p.cycle(t.Context(), loans)

			stats := p.self.(*MessagePool).Stats()
			assert.EqualValues(t, loans, stats.Made)
			assert.EqualValues(t, invalidated, stats.DestroyedInvalidated)
			assert.Equal(t, loans, destroyed)

			baseline := openSyncPool(t, w)
			made := countNew(baseline)
			baseline.cycle(t.Context(), loans)
			assert.Equal(t, loans, *made, "objects that sync.Pool made")
		}, name)
	}
}

func TestRotationKeepsMoreThanMaxIdleOnLoanAndDestroysNothing(t *testing.T) {
	eachWorkload(t, func(t *testing.T, w workload.Workload) {
		p, generated := prepareGenerated(t, w)
		before := generated.Stats()

		// No goroutine goes on until all have done one round, and the test has looked.
		var rotated, looked sync.WaitGroup
		var rounds sync.Map
		rotated.Add(w.Goroutines)
		looked.Add(1)
		rotate := p.rotate
		p.rotate = func(ctx context.Context, held []MessagePoolLease) {
			rotate(ctx, held)
			if _, again := rounds.LoadOrStore(&held[0], true); !again {
				rotated.Done()
				looked.Wait()
			}
		}

		c := p.rotation(w)
		rotated.Wait()
		during := generated.Stats()
		looked.Done()
		c.stop()

		assert.Equal(t, 64*w.Goroutines, during.Active)
		assert.Greater(t, during.Active, generated.Config().MaxIdle)
		assert.EqualValues(t, 2*during.Active, during.Borrowed-before.Borrowed)
		assert.Equal(t, before.Destroyed, during.Destroyed)
	}, "crowded", "crowded-parallel")
}

func TestSyncPoolRotationResetsAndReuses(t *testing.T) {
	p := openSyncPool(t, workload.Workload{})
	held := p.hold(64)
	for _, m := range held {
		m.Subject = "the last borrower's data"
	}
	made := countNew(p)

	p.rotate(t.Context(), held)

	assert.Less(t, *made, len(held)) // under -race, it drops some on purpose
	for i, m := range held {
		assert.Equal(t, &Message{ID: i}, m)
	}
}
