package storm

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

const (
	tick       = 500 * time.Millisecond // so that a storm outlasts makeGrace
	stormTicks = 40                     // the length of a storm
	calmTicks  = 30                     // enough for any hook to end, and for any idle limit to pass twice
	patience   = 500 * tick             // what takes longer has hung
)

// TestStorm has many goroutines make every kind of call on a pool whose hooks are
// slow, fail, panic and call the pool. A seed fixes the settings and each goroutine's
// and object's dice, but not the schedule.
func TestStorm(t *testing.T) {
	eachStorm(t, rig.ByRace[uint64](80, 300), func(s *storm, d rig.Dice) {
		s.openPlain(d)
	})
}

// TestKeyedStorm is TestStorm on every key of one pool at once, with hooks that call any key.
func TestKeyedStorm(t *testing.T) {
	eachStorm(t, rig.ByRace[uint64](40, 200), func(s *storm, d rig.Dice) {
		s.maxTotals = []int{1, 2, 2, 3, 3, 5, 9, 0, -1}
		s.openKeyed(d, rig.OneOf(d, 2, 3, 5, 20))
	})
}

// TestCrowdedStorm has so many keys that a pass over them lets other calls in, as it does after every 128.
func TestCrowdedStorm(t *testing.T) {
	eachStorm(t, rig.ByRace[uint64](4, 16), func(s *storm, d rig.Dice) {
		s.isCrowded = true
		s.maxTotals = []int{9, 140, 200, 300, -1}
		s.openKeyed(d, rig.OneOf(d, 180, 350))
		s.populate(d)
	})
}

// A storm is one pool under random load, and an independent account of what it has done.
// An instant is the time since it began. None passes while any goroutine can run.
type storm struct {
	t     *testing.T
	seed  uint64
	began time.Time

	pool      wholePool
	keys      []*key // a plain pool is one
	maxTotals []int  // to draw from. A plain pool has none

	// What kind of storm it is.
	grows, evicts, reconfigures        bool // which calls it makes
	isCrowded                          bool
	activates                          bool // it has activate and passivate
	slowEvery, failEvery, reenterEvery int  // how rare each fault is; 0 is never

	isCalm    atomic.Bool // no more faults, and clients go home
	closingAt instant     // of the first Close or Shutdown
	isClosed  atomic.Bool // one of those has returned
	isOver    atomic.Bool // Shutdown has given nil

	configs   configHistory
	objects   sync.Map // *Thing to *object
	living    sync.Map // the set of those objects whose destroy has not begun
	borrowers sync.Map // a goroutine to the *call that it is in
	live      atomic.Int64
	growth    growthWatch
	lastStats atomic.Pointer[thing.ThingPoolStats]
}

func eachStorm(t *testing.T, quick uint64, open func(*storm, rig.Dice)) {
	rig.EachSeed(t, quick, func(seed uint64) {
		synctest.Test(t, func(t *testing.T) {
			d := rig.Seeded(seed, 0)
			s := &storm{
				t: t, seed: seed, began: time.Now(),
				grows: d.OneIn(3), evicts: d.OneIn(2), reconfigures: d.OneIn(2),
				slowEvery:    rig.OneOf(d, 0, 2, 5, 20),
				failEvery:    rig.OneOf(d, 0, 3, 10, 40),
				reenterEvery: rig.OneOf(d, 0, 10),
			}

			open(s, d)
			s.run(d)
		})
	})
}

func (s *storm) now() time.Duration { return time.Since(s.began) }
func (s *storm) isKeyed() bool      { return s.maxTotals != nil }

func (s *storm) run(d rig.Dice) {
	first := s.pool.Config()
	defer func() {
		if s.t.Failed() {
			s.t.Logf("first config: %+v\nlast config: %+v\nstats: %+v", first, s.pool.Config(), s.pool.Stats())
		}
	}()

	s.stopAndCheck()
	clients := s.startClients(d)
	s.watch(stormTicks)

	s.subside(clients)
	s.checkAtRest()
	s.checkCapacity(1 + d(10))
	s.checkShutdown()
}

// startClients returns the count of those that have not gone home.
func (s *storm) startClients(d rig.Dice) *atomic.Int32 {
	clients := new(atomic.Int32)
	start := func(client func()) {
		clients.Add(1)
		go func() {
			defer clients.Add(-1)
			client()
		}()
	}

	for i := range rig.OneOf(d, 2, 4, 8, 24) {
		start(func() { s.client(rig.Seeded(s.seed, 1+i)) })
	}

	for range rig.OneOf(d, 0, 0, 0, 0, 1, 3) {
		at := time.Duration(d(stormTicks)) * tick
		limit := rig.OneOf(d, 0, 2*tick, patience)
		end := rig.OneOf(d, s.close, func() { s.shutdown(limit) }, func() { s.shutdown(limit) })

		start(func() {
			time.Sleep(at)
			end()
		})
	}

	return clients
}

func (s *storm) client(d rig.Dice) {
	for !s.isCalm.Load() {
		s.anyKey(d).operate(d, asClient)

		if d.OneIn(3) {
			time.Sleep(tick)
		}
	}
}

// anyKey favours a few keys of a crowd, so that borrowers still meet.
func (s *storm) anyKey(d rig.Dice) *key {
	if s.isCrowded && d.OneIn(2) {
		return s.keys[d(3)*len(s.keys)/3]
	}

	return rig.OneOf(d, s.keys...)
}

// watch checks the pool after each of so many ticks.
func (s *storm) watch(ticks int) {
	for i := 0; i < ticks && !s.t.Failed(); i++ {
		time.Sleep(tick)
		s.stopAndCheck()
	}
}

func (s *storm) close() {
	s.closingAt.setOnce(s.now())
	defer s.isClosed.Store(true)

	s.apart(func() { assert.NoError(s.t, s.pool.Close()) })
}

func (s *storm) shutdown(limit time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()

	s.closingAt.setOnce(s.now())
	defer s.isClosed.Store(true)

	switch err := s.pool.Shutdown(ctx); {
	case err == nil:
		s.isOver.Store(true)
		assert.Zero(s.t, s.live.Load(), "objects that are live after Shutdown")
	case limit == patience:
		s.t.Errorf("Shutdown hangs: %v", err)
	default:
		assert.ErrorIs(s.t, err, context.DeadlineExceeded)
	}
}

// subside ends the faults, and waits for every call and hook to end.
func (s *storm) subside(clients *atomic.Int32) {
	s.isCalm.Store(true)
	synctest.Wait()

	// Under a cap of zero, a borrow may rightly wait for ever.
	s.mustReconfigure(func(c *config) {
		if c.PerKey.MaxActive == 0 {
			c.PerKey.MaxActive = 1
		}
		if c.MaxTotal == 0 {
			c.MaxTotal = 1
		}
	})

	for giveUpAt := s.now() + patience; clients.Load() > 0; {
		require.Less(s.t, s.now(), giveUpAt, "a call hangs")
		time.Sleep(tick)

		if !s.t.Failed() {
			s.stopAndCheck()
		}
	}

	s.watch(calmTicks)
	if s.t.Failed() {
		s.shutdown(patience)
		s.t.FailNow()
	}
}
