package store

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/templates/pool/internal/affinity"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// modelled is a store, used as the pool uses it, and slices that must agree with it.
type modelled struct {
	Store
	t      *testing.T
	tasks  tasks.Tracker
	limit  int
	order  []*Entry // the idle and the hidden, oldest first
	tested []*Entry // the hidden
	lent   []*Entry
	taken  uint64
	counts bool
	cursor int // in order
}

func newModelled(t *testing.T, lifo bool, limit int) *modelled {
	m := &modelled{t: t, limit: limit, counts: true}
	m.tasks.Start()
	m.Init(lifo, limit, &m.tasks)
	return m
}

func without(entries []*Entry, e *Entry) []*Entry {
	return slices.DeleteFunc(entries, func(other *Entry) bool { return other == e })
}

func (m *modelled) idle() []*Entry {
	return slices.DeleteFunc(slices.Clone(m.order), func(e *Entry) bool { return slices.Contains(m.tested, e) })
}

func (m *modelled) home() *Cache { return m.Homes.Find(affinity.CallersStack()) }

func (m *modelled) open() { m.Open(len(m.order)+len(m.lent), m.counts) }

func (m *modelled) newEntry() *Entry {
	e := &Entry{}
	m.Enroll(e, nil)
	return e
}

// leave takes e out of the order. If loans of the newest reach past the cursor, that starts again.
func (m *modelled) leave(e *Entry, asNewest bool) {
	switch i := slices.Index(m.order, e); {
	case i < 0 || i >= m.cursor:
	case asNewest && m.cursor == len(m.order):
		m.cursor = 0
	default:
		m.cursor--
	}
	m.order = without(m.order, e)
}

func (m *modelled) make() {
	m.lent = append(m.lent, m.newEntry())
	m.open()
}

// wantEnd checks that e was the newest or the oldest idle object, or nil if there was none.
func (m *modelled) wantEnd(e *Entry, newest bool) {
	idle := append(m.idle(), nil)
	if newest {
		slices.Reverse(idle[:len(idle)-1])
	}
	require.True(m.t, e == idle[0], "got number %d of %d", slices.Index(idle, e), len(idle)-1)
	m.leave(e, newest)
}

func (m *modelled) borrow() {
	home := m.home()
	e, seen, table := m.Peek(home)
	counted := table.PopsAreLoans
	outcome := FoundEntry
	if e == nil || !home.TryPop(seen, e.Stamp()) {
		e, outcome = m.Take(m.home())
		counted = outcome == FoundLoan
	}
	if outcome == FoundShut {
		require.Positive(m.t, m.shelf.idle, "an open store refused")
		e = m.Remove()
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
	word, ended := e.EndLoan(stamp)
	require.True(m.t, ended)
	kept := m.TryPush(e, word) || m.Put(e)
	if !kept {
		kept = !m.IsRetired(e) && m.Add(e)
		defer m.open()
	}
	_, ended = e.EndLoan(stamp)
	require.False(m.t, ended, "a loan ends once")
	require.Equal(m.t, len(m.idle()) < m.limit && !m.IsRetired(e), kept)
	if m.lent = without(m.lent, e); kept {
		m.order = append(m.order, e)
	} else {
		m.Forget(e)
	}
}

func (m *modelled) destroyIdle(newest bool) {
	remove := m.RemoveOldest
	if newest {
		remove = m.Remove
	}
	e := remove()
	if m.wantEnd(e, newest); e != nil {
		m.Forget(e)
	}
}

// hide checks that a visit finds the first idle entry from the cursor on, and hides that.
func (m *modelled) hide() {
	e := m.Visit()
	require.True(m.t, e == m.Visit(), "a visit does not move on by itself")
	if len(m.idle()) == 0 {
		require.Nil(m.t, e)
		return
	}

	for ; ; m.cursor++ {
		if m.cursor >= len(m.order) {
			m.cursor = 0
		}
		if !slices.Contains(m.tested, m.order[m.cursor]) {
			break
		}
	}
	require.Equal(m.t, m.cursor, slices.Index(m.order, e), "the place of a visit")

	m.Hide(e)
	m.tested = append(m.tested, e)
	m.cursor = (m.cursor + 1) % len(m.order)
}

func (m *modelled) endTest(e *Entry, passed bool) {
	m.Shut()
	fits := m.Idle() < m.limit
	if passed = passed && !m.IsRetired(e); passed {
		require.Equal(m.t, fits, m.Add(e))
	}
	if !passed || !fits {
		m.Vacate(e)
		m.Forget(e)
		m.leave(e, false)
	}
	m.tested = without(m.tested, e)
}

// survey checks that a survey lists the idle entries in order, and withdraws some. The cursor must not move.
func (m *modelled) survey(random *rand.Rand) {
	shelved := m.shelf.idle
	if m.tasks.InForeignBubble() { // the caches' entries may find no channel
		shelved = m.Idle()
	}

	found := m.Survey()
	require.True(m.t, slices.Equal(m.idle(), found), "the entries of a survey")

	for _, e := range found {
		if random.IntN(4) == 0 {
			m.Withdraw(e)
			m.Forget(e)
			m.leave(e, false)
		}
	}

	m.EndSurvey()
	require.LessOrEqual(m.t, m.shelf.idle, shelved, "left on the shelf")
	m.Shrink()
}

func (m *modelled) check() {
	want := [3]int{len(m.idle()), len(m.tested), int(m.taken)}
	require.Equal(m.t, want, [3]int{m.Idle(), m.Hidden(), int(m.Loans())}, "idle, hidden, loans")
}

// step makes one random move. With a higher mostTested, more objects may be out for a test at once.
func (m *modelled) step(random *rand.Rand, mostTested int) {
	switch op := random.IntN(100); {
	case op < 30:
		m.borrow()
		return
	case op < 65 && len(m.lent) > 0:
		m.giveBack(m.lent[random.IntN(len(m.lent))])
		return
	case op < 72:
		m.make()
	case op < 75:
		m.survey(random)
	case op < 84 && len(m.tested) < mostTested:
		m.hide()
	case op < 94 && len(m.tested) > 0:
		m.endTest(m.tested[random.IntN(len(m.tested))], random.IntN(4) > 0)
	case op < 97:
		m.destroyIdle(m.lifo && op%2 == 0)
	case op == 97:
		m.limit = []int{0, 1, 3, 8, math.MaxInt, math.MaxInt}[random.IntN(6)]
		for m.SetLimit(m.limit); m.Idle() > m.limit; {
			m.destroyIdle(false)
		}
	case op == 98:
		m.counts = !m.counts
	case random.IntN(4) == 0:
		for m.Idle() > 0 {
			m.destroyIdle(m.lifo)
		}
		m.Retire()
	}
	m.open()
}

// nearWrap puts an empty ring's head a few objects short of 2^32.
func (m *modelled) nearWrap(short uint32) {
	const cells = 8
	channels := make([]chan *Entry, cells)
	for i := range channels {
		channels[i] = make(chan *Entry, 1)
	}

	r := newRing(channels, min(cells, m.limit), 0)
	r.set(ringWord(-short)*onePosition | shutFlag)
	m.ring.Store(r)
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

func TestStoreMatchesASliceInOneForeignBubbleAfterAnother(t *testing.T) {
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 1))
		m := newModelled(t, seed%2 == 0, []int{4, math.MaxInt}[seed/2%2])
		m.open()

		steps := func(t *testing.T) {
			m.t = t
			for range 40 {
				m.step(random, int(seed/4%4))
				m.check()
			}
		}
		for range 4 {
			synctest.Test(t, steps)
			steps(t)
		}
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
				m.hide()
				require.True(t, slices.Equal([]*Entry{want}, m.tested))
				m.endTest(want, true)
			}
			m.open()
			require.Nil(t, m.shelf.oldest, "all are back in their channels")
			for range 5 {
				m.borrow()
				m.giveBack(m.lent[0])
			}
		}
		assert.Equal(t, 15-short, m.ring.Load().load().oldest(), "it is still the same ring")
	}
}

func TestLoansAreCountedAcrossTheWrapOfACachesPops(t *testing.T) {
	m := newModelled(t, true, 8)
	m.fill(2)
	m.Shut()
	m.Homes.first.word.Store((math.MaxUint32-5)*onePop + shutTop)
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
	assert.Greater(t, m.Homes.first.pops(), uint64(math.MaxUint32+14_000))
}

func TestShutStoreRefusesAndAnotherCachesObjectIsFound(t *testing.T) {
	m := newModelled(t, true, 8)
	m.fill(1)
	m.noteCollision()
	m.open()
	for place := range m.Homes.count() {
		c := m.Homes.at(place)
		m.borrow()
		m.lent[0].cache.Store(c)
		m.giveBack(m.lent[0])
		require.EqualValues(t, 1, c.load().depth(), "it is in that cache")
		m.check()
	}
	m.make()
	m.Shut()
	e, outcome := m.Take(m.home())
	assert.True(t, e == nil && outcome == FoundShut)
	word, _ := m.lent[0].EndLoan(m.lent[0].Stamp())
	assert.False(t, m.TryPush(m.lent[0], word) || m.Put(m.lent[0]))
	m.destroyIdle(true)
}

// addProcessors sets GOMAXPROCS, and has the caller's processor seem to be one that has just been added.
func addProcessors(t *testing.T, count int) {
	before := runtime.GOMAXPROCS(count)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })

	runtime.GC() // twice, which empties a sync.Pool
	runtime.GC()
	affinity.Renumber()
}

func TestEachCollisionAtMostDoublesTheCachesUpToTheSizeOfTheTable(t *testing.T) {
	addProcessors(t, 64)

	m := newModelled(t, true, 8)
	m.fill(1)

	var counts []int
	for range 4 {
		m.noteCollision()
		counts = append(counts, m.Homes.count()-1)
	}
	assert.Equal(t, []int{2, 4, 4, 4}, counts)
}

func TestCollisionsMoveTheCallerOnceTheCachesHaveStoppedDoubling(t *testing.T) {
	addProcessors(t, 64)

	m := newModelled(t, true, 8)
	m.fill(1)
	for range 4 {
		m.noteCollision()
	}

	homes := map[*Cache]bool{}
	for range 100 {
		m.noteCollision()
		homes[m.home()] = true
	}
	assert.Len(t, homes, 4)
}

func TestCachesFollowARiseOfGOMAXPROCS(t *testing.T) {
	m := newModelled(t, true, math.MaxInt)
	m.fill(200)

	for _, processors := range []int{2, 16} {
		addProcessors(t, processors)

		for range 20 {
			m.noteCollision()
		}
		assert.Equal(t, cachesPerProcessor*processors, m.Homes.count()-1)
	}
}

func TestCachesOpenAtOnceOnlyUnderLIFOAndWhileEveryObjectFits(t *testing.T) {
	for _, tc := range []struct {
		lifo           bool
		limit, objects int
		opens          bool
	}{
		{true, 8, 8, true},
		{true, 8, 9, false},
		{true, 0, 0, false},
		{false, 8, 8, false},
		{true, math.MaxInt, mostNumbered, true},
		{true, math.MaxInt, mostNumbered + 1, false},
	} {
		m := newModelled(t, tc.lifo, tc.limit)
		m.Open(tc.objects, true)
		assert.Equal(t, tc.opens, m.push(m.newEntry()), tc)
	}
}

func TestEntriesThatNeverComeBackKeepNoOtherFromTheCachesAndTheTableSmall(t *testing.T) {
	for _, limit := range []int{1, 8, math.MaxInt} {
		m := newModelled(t, true, limit)
		for range 1000 {
			m.fill(1)
			m.borrow()
		}
		m.fill(1)

		for range 100 {
			m.borrow()
			m.giveBack(m.lent[len(m.lent)-1])
		}

		assert.Equal(t, 1, m.Homes.first.load().depth(), "in the cache, under a limit of %d", limit)
		assert.LessOrEqual(t, len(m.table.Load().rows), 128)
	}
}

func TestAnObjectThatEndsLeavesItsPassToTheNext(t *testing.T) {
	m := newModelled(t, true, 1)
	m.fill(1)
	m.borrow()
	m.giveBack(m.lent[0])
	m.borrow()

	m.Forget(m.lent[0])
	assert.True(t, m.push(m.newEntry()))
	assert.False(t, m.push(m.newEntry()))
}

func TestShrinkingToUseSparesABurstThatIsUnderWay(t *testing.T) {
	const burst = 500

	m := newModelled(t, true, math.MaxInt)
	m.fill(burst)
	for range burst {
		m.borrow()
	}
	table, cells := m.table.Load(), len(m.ring.Load().cells)

	assert.True(t, m.ShrinkToUse())
	assert.Same(t, table, m.table.Load())
	assert.Len(t, m.ring.Load().cells, cells)

	assert.False(t, m.ShrinkToUse(), "with no loan since")
	assert.Len(t, m.table.Load().rows, 1)
	assert.Len(t, m.ring.Load().cells, 1)
}

func TestATableGrowsToHoldTheEntriesThatKeepComingBackThoughFewAreEverIdle(t *testing.T) {
	const inUse = 500

	m := newModelled(t, true, math.MaxInt)
	for range inUse {
		m.make()
	}
	rotate := func(rounds int) {
		for range rounds * inUse {
			m.giveBack(m.lent[0])
			m.borrow()
		}
	}

	rotate(4)
	table := m.table.Load()
	rotate(4)
	assert.Same(t, table, m.table.Load())
}

func TestLoansBesideAHiddenEntryNeedNoMutexAndNoNewRingEvenAtTheLimit(t *testing.T) {
	const limit = 100
	for _, lifo := range []bool{true, false} {
		for _, passed := range []int{0, limit / 2} {
			m := newModelled(t, lifo, limit)
			m.fill(limit)
			for range passed {
				m.hide()
				m.endTest(m.tested[0], true)
			}
			m.hide()
			m.fill(1)
			for range passed { // under FIFO, these empty the shelf
				m.borrow()
				m.giveBack(m.lent[0])
			}

			r := m.ring.Load()
			for range 3 * limit {
				e, _ := m.Take(m.home())
				require.NotNil(t, e)
				require.True(t, m.Put(e))
			}
			assert.Same(t, r, m.ring.Load())
			assert.False(t, m.Put(m.newEntry()), "the limit holds")
		}
	}
}

func TestALargeShelfGoesBackToTheRingInParts(t *testing.T) {
	const size = 300
	m := newModelled(t, true, size)
	m.fill(size)
	for range size {
		m.hide()
		m.endTest(m.tested[0], true)
	}

	m.open()
	assert.Greater(t, m.shelf.idle, size/2)

	for range size / 10 {
		m.open()
	}
	assert.Zero(t, m.shelf.idle)

	for range size {
		m.borrow() // which checks the order
	}
}
