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
	stormTick      = time.Millisecond
	stormTicks     = 40               // the length of a storm
	stormPatience  = 5000 * stormTick // what takes longer has hung
	stormMostMakes = 20000            // several times what the clients can ask for
)

// TestStorm has many goroutines make every kind of call on a pool whose hooks are
// slow, fail, panic and call the pool. A seed fixes the settings and each goroutine's
// and object's dice, but not the schedule.
func TestStorm(t *testing.T) {
	rig.EachSeed(t, rig.ByRace[uint64](80, 300), func(seed uint64) {
		synctest.Test(t, func(t *testing.T) { stormRun(t, seed) })
	})
}

// stormRig is one pool under random load, and an independent account of what it has done.
type stormRig struct {
	t     *testing.T
	seed  uint64
	p     atomic.Value // a lender
	peers []*stormRig  // the keys that its hooks call, itself among them

	grows, evicts, reconfigures        bool // which calls it makes; without grows, the cap is checked
	activates                          bool // it has activate and passivate
	slowEvery, failEvery, reenterEvery int  // how rare each fault is; 0 is never

	calm      atomic.Bool // no more faults, and clients go home
	over      atomic.Bool // Shutdown has given nil
	reentered atomic.Bool // one hook at a time calls the pool, which bounds the recursion
	closedAt  atomic.Pointer[time.Time]
	runaway   sync.Once
	objects   sync.Map // *Thing to *stormObject
	caps      struct {
		sync.Mutex
		instant time.Time
		highest int
	}

	live, making, held                          stormCount
	makes, made, makeFailed, destroyed, spoiled atomic.Uint64
	borrowed, invalidated, detached, timeouts   atomic.Uint64
	retiresBegun, retiresEnded                  atomic.Uint64
}

func (s *stormRig) pool() rig.Lender { return s.p.Load().(rig.Lender) }

// stormCount is a count that may be part of a sum.
type stormCount struct {
	atomic.Int64
	sum *atomic.Int64
}

func (c *stormCount) Add(n int64) int64 {
	if c.sum != nil {
		c.sum.Add(n)
	}
	return c.Int64.Add(n)
}

func stormRun(t *testing.T, seed uint64) {
	d := rig.Seeded(seed, 0)
	s := &stormRig{
		t: t, seed: seed,
		grows: d.OneIn(3), evicts: d.OneIn(2), reconfigures: d.OneIn(2),
		slowEvery: rig.OneOf(d, 0, 2, 5, 20), failEvery: rig.OneOf(d, 0, 3, 10, 40), reenterEvery: rig.OneOf(d, 0, 10),
	}
	s.peers = []*stormRig{s}
	config := rig.RandomConfig(d, stormTick)
	s.restrain(&config)
	s.p.Store(thing.MustNewThingPool(s.factory(d), func(c *thing.ThingPoolConfig) { *c = config }))
	defer func() {
		if t.Failed() {
			t.Logf("first config: %+v\nlast config: %+v\nstats: %+v", config, s.pool().Config(), s.pool().Stats())
		}
	}()

	var clients sync.WaitGroup
	for i := range rig.OneOf(d, 2, 4, 8, 24) {
		clients.Go(func() { s.client(rig.Seeded(seed, 1+i)) })
	}
	for range rig.OneOf(d, 0, 0, 0, 1, 3) {
		at, patience := time.Duration(d(stormTicks))*stormTick, rig.OneOf(d, 0, 2*stormTick, stormPatience)
		clients.Go(func() {
			time.Sleep(at)
			s.shutdown(patience)
		})
	}
	var last thing.ThingPoolStats
	for i := 0; i < stormTicks && !t.Failed(); i++ {
		time.Sleep(stormTick)
		last = s.checkWhileBlocked(last)
	}
	s.subside(&clients)
	if s.closedAt.Load() == nil {
		s.checkCapacity(1 + d(10))
	}
	s.shutdown(stormPatience)
	time.Sleep(stormPatience) // for any timer that is left to give itself away
	s.checkAtEnd(s.checkWhileBlocked(last))
}

func (s *stormRig) client(d rig.Dice) {
	for !s.calm.Load() {
		s.operate(d, false)
		if d.OneIn(3) {
			time.Sleep(stormTick)
		}
	}
}

func (s *stormRig) shutdown(patience time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	s.apart(func() {
		defer func() {
			now := time.Now()
			s.closedAt.CompareAndSwap(nil, &now)
		}()
		switch err := s.pool().Shutdown(ctx); {
		case err == nil:
			s.over.Store(true)
			assert.Zero(s.t, s.live.Load(), "objects that are live after Shutdown")
		case patience == stormPatience:
			s.t.Errorf("Shutdown hangs: %v", err)
		default:
			assert.ErrorIs(s.t, err, context.DeadlineExceeded)
		}
	})
}

// subside ends the faults, and waits for every call to end.
func (s *stormRig) subside(clients *sync.WaitGroup) {
	s.calm.Store(true)
	synctest.Wait()
	if s.pool().Config().MaxActive == 0 { // under which a borrow may rightly wait for ever
		s.noteCap(1)
		require.NoError(s.t, s.pool().Reconfigure(func(c *thing.ThingPoolConfig) { c.MaxActive = 1 }))
	}
	done := make(chan struct{})
	go func() {
		clients.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(stormPatience):
		s.t.Fatal("a call hangs")
	}
	time.Sleep(50 * stormTick) // slow hooks in the pool's own goroutines
	synctest.Wait()
}

// checkGauges checks what holds of any snapshot, even with calls in progress.
func (s *stormRig) checkGauges(stats thing.ThingPoolStats) {
	if stats.Active < 0 || stats.Idle < 0 || stats.Waiting < 0 || stats.Destroyed != stats.DestroyedBad+
		stats.DestroyedInvalidated+stats.DestroyedEvicted+stats.DestroyedExpired+stats.DestroyedSurplus+stats.DestroyedCleared {
		s.t.Errorf("impossible Stats: %+v", stats)
	}
}

// checkWhileBlocked stops the world, and checks that the pool owes nobody anything.
func (s *stormRig) checkWhileBlocked(last thing.ThingPoolStats) thing.ThingPoolStats {
	synctest.Wait()
	t, stats, c := s.t, s.pool().Stats(), s.pool().Config()
	s.checkGauges(stats)
	live := int(s.live.Load())
	if stats.Waiting > 0 {
		assert.Zero(t, stats.Idle, "idle objects, while borrowers wait")
		assert.Nil(t, s.closedAt.Load(), "borrowers wait on a closed pool")
		busy := c.BackgroundMakes > 0 && int(s.making.Load()) >= min(c.BackgroundMakes, stats.Waiting)
		assert.True(t, busy || live >= rig.Limit(c.MaxActive), "borrowers wait, with %d objects live: %+v", live, stats)
	}
	assert.LessOrEqual(t, stats.Idle, rig.Limit(c.MaxIdle), "Idle, against MaxIdle")
	assert.GreaterOrEqual(t, stats.Active, int(s.held.Load()), "Active, against the loans")
	assert.LessOrEqual(t, stats.Active+stats.Idle, live, "Active and Idle, against the live objects")

	assert.GreaterOrEqual(t, stats.Peak, max(last.Peak, int(stats.Made-stats.Destroyed-stats.Detached)), "Peak")

	want := stats
	want.Borrowed, want.Made, want.MakeFailed = s.borrowed.Load(), s.made.Load(), s.makeFailed.Load()
	want.Destroyed, want.Detached, want.DestroyedBad = s.destroyed.Load(), s.detached.Load(), s.spoiled.Load()
	if want.Destroyed+want.Detached != want.Made { // a destroy may be under way
		want.DestroyedBad = stats.DestroyedBad
	}
	assert.Equal(t, want, stats)

	ended := uint64(0)
	for _, n := range stats.WaitBuckets {
		ended += n
	}
	assert.LessOrEqual(t, ended, stats.Waits, "WaitBuckets, against Waits")
	assert.LessOrEqual(t, stats.Waits, ended+uint64(stats.Waiting), "Waits, against WaitBuckets and Waiting")
	assert.LessOrEqual(t, stats.Timeouts, ended, "Timeouts, against WaitBuckets")
	assert.GreaterOrEqual(t, stats.Timeouts, max(last.Timeouts, s.timeouts.Load()), "Timeouts")
	assert.GreaterOrEqual(t, stats.WaitTime, last.WaitTime, "WaitTime")
	return stats
}

// checkCapacity checks that no slot was lost or gained: exactly n objects can be on loan.
func (s *stormRig) checkCapacity(n int) {
	t, p := s.t, s.pool()
	stats := p.Stats()
	assert.Zero(t, stats.Active+stats.Waiting, "Active and Waiting, at rest")
	assert.EqualValues(t, s.live.Load(), stats.Idle, "Idle, at rest")

	s.noteCap(n)
	require.NoError(t, p.Reconfigure(func(c *thing.ThingPoolConfig) { c.MaxActive = 0 })) // sheds what grew past the cap
	require.NoError(t, p.Reconfigure(func(c *thing.ThingPoolConfig) { c.MaxActive, c.WhenExhausted = n, thing.ThingPoolFail }))
	synctest.Wait() // for destroys in the background
	for i := range n {
		lease, err := p.Borrow(context.Background())
		require.NoError(t, err, "borrow %d of %d", i+1, n)
		s.borrowed.Add(1)
		defer lease.Return()
	}
	_, err := p.Borrow(context.Background())
	require.ErrorIs(t, err, thing.ErrThingPoolExhausted)
}

func (s *stormRig) checkAtEnd(stats thing.ThingPoolStats) {
	assert.Zero(s.t, stats.Active+stats.Idle+stats.Waiting, "gauges after Shutdown")
	assert.Equal(s.t, stats.Made, stats.Destroyed+stats.Detached, "Made, against Destroyed and Detached")
	assert.Equal(s.t, s.invalidated.Load(), stats.DestroyedInvalidated, "DestroyedInvalidated")
}
