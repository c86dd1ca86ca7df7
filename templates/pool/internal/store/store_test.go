package store

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// modelled is a store, used as the pool uses it, and slices that must agree with it.
type modelled struct {
	Store
	t      *testing.T
	limit  int
	order  []*Entry // the idle and the lifted, oldest first
	tested []*Entry // the lifted
	lent   []*Entry
	taken  uint64
	counts bool
	run    uint32
	seen   []*Entry // by this run
}

func newModelled(t *testing.T, lifo bool, limit int) *modelled {
	m := &modelled{t: t, limit: limit, counts: true, run: 1}
	m.Init(lifo, limit)
	return m
}

func without(entries []*Entry, e *Entry) []*Entry {
	return slices.DeleteFunc(entries, func(other *Entry) bool { return other == e })
}

func (m *modelled) idle() []*Entry {
	return slices.DeleteFunc(slices.Clone(m.order), func(e *Entry) bool { return slices.Contains(m.tested, e) })
}

func (m *modelled) open() { m.Open(len(m.order)+len(m.lent), m.counts) }

func (m *modelled) make() {
	m.lent = append(m.lent, m.NewEntry())
	m.open()
}

// wantEnd checks that e was the newest or the oldest idle object, or nil if there was none.
func (m *modelled) wantEnd(e *Entry, newest bool) {
	idle := append(m.idle(), nil)
	if newest {
		slices.Reverse(idle[:len(idle)-1])
	}
	require.True(m.t, e == idle[0], "got number %d of %d", slices.Index(idle, e), len(idle)-1)
	m.order = without(m.order, e)
}

func (m *modelled) borrow() {
	e, table := m.TryPop(m.Home())
	counted, refused := table.Counts, false
	if e == nil {
		e, counted, refused = m.Take(m.Home())
	}
	if refused {
		require.NotEmpty(m.t, m.tested, "an open store refused")
		e = m.Remove(m.lifo)
		defer m.open()
	}
	if m.wantEnd(e, m.lifo); e != nil {
		if m.lent, m.taken = append(m.lent, e), m.taken+1; !counted {
			e.CountLoan()
		}
	}
}

func (m *modelled) giveBack(e *Entry) {
	stamp := e.Stamp()
	word, ended := e.End(stamp)
	require.True(m.t, ended)
	kept := m.TryPush(e, word) || m.Put(e)
	if !kept {
		kept = !m.Retired(e) && m.Add(e)
		defer m.open()
	}
	_, ended = e.End(stamp)
	require.False(m.t, ended, "a loan ends once")
	require.Equal(m.t, len(m.idle()) < m.limit && !m.Retired(e), kept)
	if m.lent = without(m.lent, e); kept {
		m.order = append(m.order, e)
	} else {
		e.Forget()
	}
}

func (m *modelled) destroyIdle(newest bool) {
	e := m.Remove(newest)
	if m.wantEnd(e, newest); e != nil {
		e.Forget()
	}
}

func (m *modelled) lift() {
	if e := m.Lift(m.run); e == nil {
		m.run, m.seen = m.run+1, nil
	} else {
		require.True(m.t, slices.Contains(m.idle(), e) && !slices.Contains(m.seen, e), "a run lifts what is idle, once")
		m.tested, m.seen = append(m.tested, e), append(m.seen, e)
	}
}

func (m *modelled) endTest(e *Entry, passed bool) {
	m.Shut()
	fits := m.Len() < m.limit
	if passed = passed && !m.Retired(e); passed {
		require.Equal(m.t, fits, m.Add(e))
	}
	if !passed || !fits {
		m.Discard(e)
		e.Forget()
		m.order = without(m.order, e)
	}
	m.tested = without(m.tested, e)
}

func (m *modelled) check() {
	idle, loans := m.Counts()
	require.Equal(m.t, [3]int{len(m.idle()), len(m.tested), int(m.taken)}, [3]int{idle, len(m.Lifted), int(loans)}, "idle, lifted, loans")
}

// step makes one random move. With more lifts, more objects may be out for a test at once.
func (m *modelled) step(random *rand.Rand, lifts int) {
	switch op := random.IntN(100); {
	case op < 30:
		m.borrow()
		return
	case op < 65 && len(m.lent) > 0:
		m.giveBack(m.lent[random.IntN(len(m.lent))])
		return
	case op < 72:
		m.make()
	case op < 84 && len(m.tested) < lifts:
		m.lift()
	case op < 94 && len(m.tested) > 0:
		m.endTest(m.tested[random.IntN(len(m.tested))], random.IntN(4) > 0)
	case op < 97:
		m.destroyIdle(op%2 == 0)
	case op == 97:
		m.limit = []int{0, 1, 3, 8, math.MaxInt, math.MaxInt}[random.IntN(6)]
		for m.SetLimit(m.limit); m.Len() > m.limit; {
			m.destroyIdle(false)
		}
	case op == 98:
		m.counts = !m.counts
	case random.IntN(4) == 0:
		for m.Len() > 0 {
			m.destroyIdle(m.lifo)
		}
		m.Retire()
	}
	m.open()
}

// nearWrap puts an empty ring's head a few objects short of 2^32.
func (m *modelled) nearWrap(short uint32) {
	m.ring.Store(makeRing(make([]*Entry, 7), m.limit, 0))
	m.ring.Load().take(false, ringHeld) // drops the seven holes
	m.ring.Load().holes.Store(0)
	m.ring.Load().ends.Store(uint64(-short)*ringHead + ringShut)
}

func TestStoreMatchesASlice(t *testing.T) {
	for seed := range uint64(240) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			m := newModelled(t, seed%2 == 0, []int{4, math.MaxInt}[seed/2%2])
			m.make()
			m.nearWrap(random.Uint32N(8))
			m.open()
			for range 400 {
				m.step(random, int(seed/4%4))
				m.check()
			}
		})
	}
}

func (m *modelled) fill(n int) {
	for range n {
		m.make()
		m.giveBack(m.lent[len(m.lent)-1])
	}
}

func TestRunsGoFromOlderToNewerAcrossTheWrapOfTheHead(t *testing.T) {
	for short := range uint32(8) {
		m := newModelled(t, false, 8)
		m.nearWrap(short)
		m.fill(5)
		for range 3 {
			for _, want := range m.idle() {
				m.lift()
				require.True(t, slices.Equal([]*Entry{want}, m.tested))
				m.endTest(want, true)
			}
			m.lift()
			require.Empty(t, m.tested, "the run has seen them all")
			m.open()
			for range 5 {
				m.borrow()
				m.giveBack(m.lent[0])
			}
		}
		head, _ := m.ring.Load().span()
		assert.Equal(t, 15-short, head, "it is still the same ring")
	}
}

func TestLoansAreCountedAcrossTheWrapOfACachesPops(t *testing.T) {
	m := newModelled(t, true, 8)
	m.fill(2)
	m.Shut()
	m.first.word.Store((math.MaxUint32-5)*cachePop + cacheShut)
	m.open()
	for range 3 {
		for range 5000 {
			m.borrow()
			m.giveBack(m.lent[0])
		}
		m.check()
		m.Shut()
		m.check()
		m.open()
	}
	assert.Greater(t, m.first.pops(), uint64(math.MaxUint32+14_000))
}

func TestShutStoreRefusesAndAnotherCachesObjectIsFound(t *testing.T) {
	m := newModelled(t, true, 8)
	m.fill(1)
	m.collided()
	m.open()
	for _, c := range *m.caches.Load() {
		m.borrow()
		m.lent[0].cache.Store(c)
		m.giveBack(m.lent[0])
		require.EqualValues(t, 1, uint16(c.word.Load()/cacheDeeper), "it is in that cache")
		m.check()
	}
	m.make()
	m.Shut()
	e, _, refused := m.Take(m.Home())
	assert.True(t, e == nil && refused)
	word, _ := m.lent[0].End(m.lent[0].Stamp())
	assert.False(t, m.TryPush(m.lent[0], word) || m.Put(m.lent[0]))
	m.destroyIdle(true)
}

func TestStoreGoesBackToOneCacheOnlyOnceOneDoesAllTheLending(t *testing.T) {
	m := newModelled(t, true, 8)
	m.fill(1)
	m.collided()
	m.open()
	caches, e := *m.caches.Load(), m.Remove(true)
	m.open()
	lendFrom := func(c *cache, laps int) {
		e.cache.Store(c)
		for range laps * 4096 {
			require.True(t, m.Put(e))
			popped, _ := m.pop(c)
			require.True(t, popped == e)
		}
	}
	for lap := range 2 * calmLaps {
		lendFrom(caches[lap%2], 1)
		require.Nil(t, m.shared.Load())
	}
	lendFrom(caches[1], calmLaps)
	assert.True(t, m.shared.Load() == caches[1])
}

func TestCachesOpenOnlyUnderLIFOAndWhileEveryObjectFits(t *testing.T) {
	for _, tc := range []struct {
		lifo                 bool
		limit, objects, most int
	}{
		{true, 8, 8, 8},
		{true, 8, 9, math.MaxInt},
		{false, 8, 8, math.MaxInt},
		{true, math.MaxInt, maxCached, maxCached},
		{true, math.MaxInt, maxCached + 1, math.MaxInt},
	} {
		m := newModelled(t, tc.lifo, tc.limit)
		assert.Equal(t, tc.most, m.Open(tc.objects, true), tc)
		assert.Equal(t, tc.most != math.MaxInt, m.push(m.NewEntry()), tc)
	}
}
