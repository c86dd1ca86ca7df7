package waiters

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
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
	now     time.Duration
	want    []*Waiter
	covered int
}

func (m *modelled) append(w *Waiter) {
	m.want = append(m.want, w)
	m.Append(w, m.now)
}

func (m *modelled) resume(w *Waiter) {
	at := slices.IndexFunc(m.want, func(other *Waiter) bool { return other.Arrival > w.Arrival })
	if at < 0 {
		at = len(m.want)
	}

	m.want = slices.Insert(m.want, at, w)
	m.Resume(w, m.now)
}

func (m *modelled) remove(w *Waiter) {
	m.want = slices.DeleteFunc(m.want, func(other *Waiter) bool { return other == w })
	m.covered = min(m.covered, len(m.want))
	m.Remove(w, m.now)
	require.False(m.t, w.IsQueued())
}

// tick moves the clock on by one, and removes the waiters that expire.
func (m *modelled) tick() {
	m.now++
	if isDue := slices.ContainsFunc(m.want, func(w *Waiter) bool { return w.Deadline <= m.now }); !isDue {
		return // so that some waiters stay unfiled
	}

	m.FileDeadlines()
	for w := m.Overdue(m.now); w != nil; w = m.Overdue(m.now) {
		assert.Equal(m.t, w.Deadline, m.now, "when a waiter expires")
		m.remove(w)
	}

	next := tasks.Never
	for _, w := range m.want {
		next = min(next, w.Deadline)
	}
	require.Equal(m.t, next, m.NextDeadline())
}

func (m *modelled) check() {
	w := m.First()

	for i, want := range append(slices.Clone(m.want), nil) {
		require.True(m.t, w == want, "waiter %d", i)
		require.Equal(m.t, i == m.covered, w == m.FirstUncovered(), "waiter %d, with %d covered", i, m.covered)

		if w != nil {
			require.True(m.t, w.IsQueued())
			require.Equal(m.t, i == len(m.want)-1, w == m.Last())
			require.Greater(m.t, w.Deadline, m.now, "a waiter is overdue")
			w = w.next
		}
	}

	require.Equal(m.t, len(m.want), m.Len())
}

func TestQueueMatchesASlice(t *testing.T) {
	for seed := range uint64(30) {
		t.Log("seed", seed)
		m := &modelled{t: t}
		random := rand.New(rand.NewPCG(seed, 0))

		for step := range uint64(300) {
			deadlines := []time.Duration{tasks.Never, m.now + 30, m.now + 1 + time.Duration(random.IntN(40))}
			deadline := deadlines[random.Uint64N(1+seed%3)]

			switch op := random.IntN(10); {
			case op < 3:
				m.append(&Waiter{Arrival: step + 1, Deadline: deadline})
			case op == 3:
				m.resume(&Waiter{Arrival: random.Uint64N(step + 1), Deadline: deadline})
			case op == 4 && m.Len() > 0:
				m.remove(m.want[random.IntN(m.Len())])
			case op < 8 && m.Len() > 0 && random.IntN(4) > 0:
				m.remove(m.First())
			case op < 9 && m.FirstUncovered() != nil:
				m.Cover()
				m.covered++
			default:
				m.Uncover()
				m.covered = max(m.covered-1, 0)
			}

			for range random.IntN(3) {
				m.tick()
			}
			m.check()
		}
	}
}

func TestWaitersExpireByDeadlineAndThenByArrival(t *testing.T) {
	m := &modelled{t: t}
	for i, deadline := range []time.Duration{9, 5, tasks.Never, 5, 7, 5, 9} {
		m.append(&Waiter{Arrival: uint64(i), Deadline: deadline})
	}

	m.FileDeadlines()

	want := slices.Clone(m.want)
	slices.SortStableFunc(want, func(a, b *Waiter) int { return cmp.Compare(a.Deadline, b.Deadline) })

	for _, w := range want[:len(want)-1] {
		require.Same(t, w, m.Overdue(time.Hour))
		m.remove(w)
	}
	assert.Nil(t, m.Overdue(time.Hour), "the one that is left has no deadline")
}

func TestWaitIsNeverNegativeThoughItsEndReadTheClockFirst(t *testing.T) {
	var q Queue
	w := &Waiter{Deadline: tasks.Never}

	q.Append(w, 5)
	assert.Zero(t, q.Remove(w, 4))
}

func TestSecondWaitOfABorrowCountsOnlyForItsTime(t *testing.T) {
	var q Queue
	first, again := &Waiter{Deadline: tasks.Never}, &Waiter{Deadline: tasks.Never, IsRepeat: true}

	q.Append(first, 0)
	q.Append(again, 0)
	assert.Equal(t, 16*time.Microsecond, q.Remove(first, 16*time.Microsecond))
	q.Remove(again, 16*time.Microsecond)

	assert.Equal(t, api.ThingPoolStats{Waits: 1, WaitTime: 32 * time.Microsecond, WaitBuckets: [14]uint64{2: 1}}, q.Stats())
}

// handOver serves the first waiter n times, each a gap apart, and it queues again. It counts the yields.
func (m *modelled) handOver(n int, gap time.Duration) (yields int) {
	for range n {
		m.now += gap
		w := m.First()

		m.remove(w)
		if m.NoteHandOver(m.now) {
			yields++
		}
		m.append(w)
	}

	return yields
}

func TestConvoyYieldsAtOnceThenEverMoreSeldomAndStartsAfreshWithTheQueue(t *testing.T) {
	const waiters = 8
	m := &modelled{t: t}

	for range 2 {
		for range waiters {
			m.append(&Waiter{Deadline: tasks.Never})
		}

		assert.Zero(t, m.handOver(100, time.Millisecond), "loans are long")
		assert.Equal(t, waiters, m.handOver(waiters, 0), "each in the queue yields once")

		early, late := m.handOver(1000, 0), m.handOver(1000, 0)+m.handOver(9000, 0)
		assert.Less(t, early, 100)
		assert.Less(t, late, 2*early, "in ten times as many")
		assert.Positive(t, late)

		for m.Len() > 0 {
			m.remove(m.First())
		}
	}

	m.append(&Waiter{Deadline: tasks.Never})
	assert.Zero(t, m.handOver(100, 0), "one waiter is no convoy")
}

func TestHeapOfACrowdGivesItsMemoryBack(t *testing.T) {
	const crowd = 10_000
	var q Queue

	for range crowd {
		q.Append(&Waiter{Deadline: 1}, 0)
	}
	q.FileDeadlines()
	require.Len(t, q.deadlines, crowd)

	for q.Len() > 0 {
		q.Remove(q.Overdue(1), 1)
	}
	assert.Less(t, cap(q.deadlines), crowd/100)
}
