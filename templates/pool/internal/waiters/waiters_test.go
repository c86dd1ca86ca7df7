package waiters

import (
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// modelled is a queue, and a slice that must agree with it.
type modelled struct {
	Queue
	t       *testing.T
	mu      sync.Mutex
	want    []*Waiter
	covered int
}

func withQueue(t *testing.T, test func(*testing.T, *modelled)) {
	synctest.Test(t, func(t *testing.T) {
		m := &modelled{t: t}
		m.Tasks, m.Totals, m.Expire = &tasks.Tracker{Began: time.Now()}, &api.ThingPoolStats{}, m.expire
		test(t, m)
	})
}

func (m *modelled) add(w *Waiter, keptTurn bool) {
	at := slices.IndexFunc(m.want, func(other *Waiter) bool { return other.Arrival > w.Arrival })
	if at < 0 {
		at = len(m.want)
	}
	m.want = slices.Insert(m.want, at, w)
	m.Add(w, m.Tasks.Now(), keptTurn)
}

func (m *modelled) remove(w *Waiter) {
	m.want = slices.DeleteFunc(m.want, func(other *Waiter) bool { return other == w })
	m.covered = min(m.covered, len(m.want))
	m.Remove(w, m.Tasks.Now(), 0)
}

func (m *modelled) expire(w *Waiter) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if w == nil || !w.Queued {
		w = m.Overdue()
	}
	for ; w != nil; w = m.Overdue() {
		assert.Equal(m.t, w.Deadline, m.Tasks.Now(), "when a waiter expires")
		m.remove(w)
	}
}

func (m *modelled) check() {
	w := m.First
	for i, want := range append(slices.Clone(m.want), nil) {
		require.True(m.t, w == want, "waiter %d", i)
		require.Equal(m.t, i == m.covered, w == m.Uncovered, "waiter %d, with %d covered", i, m.covered)
		if w != nil {
			require.Equal(m.t, i == len(m.want)-1, w == m.Last)
			require.Greater(m.t, w.Deadline, m.Tasks.Now(), "a waiter is overdue")
			w = w.Next
		}
	}
	require.Equal(m.t, len(m.want), m.Len)
}

func TestQueueMatchesASlice(t *testing.T) {
	for seed := range uint64(30) {
		withQueue(t, func(t *testing.T, m *modelled) {
			t.Log("seed", seed)
			random := rand.New(rand.NewPCG(seed, 0))
			for step := range uint64(300) {
				m.mu.Lock()
				deadline := []time.Duration{tasks.Never, m.Tasks.Now() + 30, m.Tasks.Now() + 1 + time.Duration(random.IntN(40))}[random.Uint64N(1+seed%3)]
				switch op := random.IntN(10); {
				case op < 3:
					m.add(&Waiter{Arrival: step + 1, Deadline: deadline}, false)
				case op == 3:
					m.add(&Waiter{Arrival: random.Uint64N(step + 1), Deadline: deadline}, true)
				case op == 4 && m.Len > 0:
					m.remove(m.want[random.IntN(m.Len)])
				case op < 8 && m.Len > 0 && random.IntN(4) > 0:
					m.remove(m.First)
				case op < 9 && m.Uncovered != nil:
					m.Cover()
					m.covered++
				default:
					m.Uncover()
					m.covered = max(m.covered-1, 0)
				}
				m.mu.Unlock()
				time.Sleep(time.Duration(random.IntN(3)))
				synctest.Wait()
				m.check()
			}
		})
	}
}

func TestDeadlinesInOrderShareAnAlarmThatStopsOnceTheQueueIsEmpty(t *testing.T) {
	withQueue(t, func(t *testing.T, m *modelled) {
		for _, deadline := range []time.Duration{5, 5, tasks.Never, 9, 7} {
			m.add(&Waiter{Deadline: deadline}, false)
		}
		for m.Len > 0 {
			w := m.First
			m.remove(w)
			assert.Equal(t, w.Deadline != 7, w.Alarm == nil)
		}
		assert.Nil(t, m.Overdue())
		m.Tasks.Close()
		<-m.Tasks.Done
		assert.Zero(t, m.Tasks.Now())
	})
}

func TestWaiterThatReadTheClockFirstAndCameSecondNeedsNoAlarmOfItsOwn(t *testing.T) {
	withQueue(t, func(t *testing.T, m *modelled) {
		const maxWait = time.Second
		first, second, patient := &Waiter{Deadline: 5 + maxWait}, &Waiter{Deadline: 3 + maxWait}, &Waiter{Deadline: tasks.Never}
		m.Add(first, 5, false)
		m.Add(second, 3, false)
		m.Add(patient, 1, false)
		assert.Equal(t, first.Deadline, second.Deadline)
		assert.Equal(t, tasks.Never, patient.Deadline)
		assert.Nil(t, second.Alarm)

		m.Remove(second, 4, 0) // the clock of a hand-over can be early too
		assert.Zero(t, second.Ending.Waited)
		m.Remove(first, 4, 0)
		m.Remove(patient, 4, 0)
		assert.Nil(t, m.Overdue())
	})
}

func TestSecondWaitOfABorrowCountsOnlyForItsTime(t *testing.T) {
	withQueue(t, func(t *testing.T, m *modelled) {
		first, again := &Waiter{Deadline: tasks.Never}, &Waiter{Deadline: tasks.Never, Again: true}
		m.add(first, false)
		m.add(again, false)
		time.Sleep(16 * time.Microsecond)
		m.Remove(first, m.Tasks.Now(), 3)
		m.Remove(again, m.Tasks.Now(), 3)
		assert.Equal(t, Ending{Waited: 16 * time.Microsecond, Active: 3, Waiting: 2}, first.Ending)
		assert.Equal(t, api.ThingPoolStats{Waits: 1, WaitTime: 32 * time.Microsecond, WaitBuckets: [14]uint64{2: 1}}, *m.Totals)
	})
}

// handOver serves the first waiter n times, each a gap apart, and it queues again. It counts the yields.
func (m *modelled) handOver(n int, gap time.Duration) (yields int) {
	for range n {
		time.Sleep(gap)
		w := m.First
		if m.remove(w); m.Convoy(m.Tasks.Now()) {
			yields++
		}
		m.add(w, false)
	}
	return yields
}

func TestConvoyYieldsAtOnceThenEverMoreSeldomAndStartsAfreshWithTheQueue(t *testing.T) {
	const waiters = 8
	withQueue(t, func(t *testing.T, m *modelled) {
		for range 2 {
			for range waiters {
				m.add(&Waiter{Deadline: tasks.Never}, false)
			}
			assert.Zero(t, m.handOver(100, time.Millisecond), "loans are long")
			assert.Equal(t, waiters, m.handOver(waiters, 0), "each in the queue yields once")
			early, late := m.handOver(1000, 0), m.handOver(1000, 0)+m.handOver(9000, 0)
			assert.Less(t, early, 100)
			assert.Less(t, late, 2*early, "in ten times as many")
			assert.Positive(t, late)
			for m.Len > 0 {
				m.remove(m.First)
			}
		}
		m.add(&Waiter{Deadline: tasks.Never}, false)
		assert.Zero(t, m.handOver(100, 0), "one waiter is no convoy")
	})
}
