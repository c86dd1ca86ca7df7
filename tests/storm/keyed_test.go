package storm

import (
	"context"
	"strconv"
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

// TestKeyedStorm is TestStorm on every key of one pool at once, with hooks that call any key.
func TestKeyedStorm(t *testing.T) {
	rig.EachSeed(t, rig.ByRace[uint64](40, 200), func(seed uint64) {
		synctest.Test(t, func(t *testing.T) { keyedStormRun(t, seed) })
	})
}

// keyedStorm has a stormRig for each key, which checks MaxActive, Remove and each object's use.
type keyedStorm struct {
	t     *testing.T
	pool  *thing.KeyedThingPool
	rigs  []*stormRig // by key, which is a number
	grows bool

	live, destroying atomic.Int64
	background       atomic.Bool // BackgroundDestroys has been on
	mu               sync.Mutex
	ceiling, highest int // of live, unless the storm grows: now, and ever
}

func keyedStormRun(t *testing.T, seed uint64) {
	d := rig.Seeded(seed, 0)
	s := &keyedStorm{t: t, grows: d.OneIn(4)}
	evicts, slow, fail, reenter := d.OneIn(2), rig.OneOf(d, 0, 2, 5, 20), rig.OneOf(d, 0, 3, 10, 40), rig.OneOf(d, 0, 10)
	for i := range rig.OneOf[uint64](d, 2, 3, 5, 20) {
		r := &stormRig{t: t, seed: seed<<8 | i, grows: s.grows, evicts: evicts, slowEvery: slow, failEvery: fail, reenterEvery: reenter}
		r.live.sum = &s.live
		s.rigs = append(s.rigs, r)
	}
	config := thing.KeyedThingPoolConfig{PerKey: rig.RandomConfig(d, stormTick)}
	s.drawMaxTotal(d, &config)
	s.pool = thing.MustNewKeyedThingPool(s.factory(seed), func(c *thing.KeyedThingPoolConfig) { *c = config })
	for i, r := range s.rigs {
		r.peers = s.rigs
		r.p.Store(rig.OneKey{KeyedThingPool: s.pool, Key: strconv.Itoa(i)})
	}
	defer func() {
		if t.Failed() {
			t.Logf("first config: %+v\nlast config: %+v\nstats: %+v", config, s.pool.Config(), s.pool.Stats())
		}
	}()

	var clients sync.WaitGroup
	reconfigures := d.OneIn(2)
	for i := range rig.OneOf(d, 2, 4, 8, 24) {
		clients.Go(func() { s.client(rig.Seeded(seed, 1+i), reconfigures) })
	}
	if at := time.Duration(d(stormTicks)) * stormTick; d.OneIn(4) {
		clients.Go(func() {
			time.Sleep(at)
			s.shutdown()
		})
	}
	for i := 0; i < stormTicks && !t.Failed(); i++ {
		time.Sleep(stormTick)
		s.checkWhileBlocked()
	}
	s.subside(&clients)
	s.checkCapacity(1 + d(6))
	s.shutdown()
	time.Sleep(stormPatience)
	stats := s.checkWhileBlocked()
	assert.Equal(t, stats.Made, stats.Destroyed+stats.Detached, "Made, against Destroyed and Detached")
	assert.Empty(t, s.pool.Keys(), "Keys after Shutdown")
}

// factory sends each call to the rig of its key.
func (s *keyedStorm) factory(seed uint64) thing.KeyedThingPoolFactory {
	var owners sync.Map // *Thing to the factory that made it
	plain := map[string]thing.ThingPoolFactory{}
	for i, r := range s.rigs {
		plain[strconv.Itoa(i)] = r.factory(rig.Seeded(seed, -1)) // the same hooks for all
	}
	route := func(hook func(thing.ThingPoolFactory) func(context.Context, *thing.Thing) error) func(context.Context, *thing.Thing) error {
		if hook(plain["0"]) == nil {
			return nil
		}
		return func(ctx context.Context, v *thing.Thing) error {
			owner, _ := owners.Load(v)
			return hook(owner.(thing.ThingPoolFactory))(ctx, v)
		}
	}
	destroy := route(func(f thing.ThingPoolFactory) func(context.Context, *thing.Thing) error { return f.Destroy })
	return thing.KeyedThingPoolFactory{
		Make: func(ctx context.Context, key string) (*thing.Thing, error) {
			s.checkMaxTotal(1)
			v, err := plain[key].Make(ctx)
			owners.Store(v, plain[key])
			s.checkMaxTotal(0)
			return v, err
		},
		Activate:  route(func(f thing.ThingPoolFactory) func(context.Context, *thing.Thing) error { return f.Activate }),
		Validate:  route(func(f thing.ThingPoolFactory) func(context.Context, *thing.Thing) error { return f.Validate }),
		Passivate: route(func(f thing.ThingPoolFactory) func(context.Context, *thing.Thing) error { return f.Passivate }),
		Destroy: func(ctx context.Context, v *thing.Thing) error {
			s.destroying.Add(1)
			defer s.destroying.Add(-1)
			return destroy(ctx, v)
		},
		OnError: func(key string, err error) { plain[key].OnError(err) },
		OnLeak:  func(key string, leak thing.ThingPoolLeak) { plain[key].OnLeak(leak) },
	}
}

func (s *keyedStorm) checkMaxTotal(coming int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if live := int(s.live.Load()) + coming; !s.grows && live > s.ceiling {
		s.t.Errorf("%d objects are live, and MaxTotal allows %d", live, s.ceiling)
	}
}

// drawMaxTotal completes a config that may come into force.
func (s *keyedStorm) drawMaxTotal(d rig.Dice, c *thing.KeyedThingPoolConfig) {
	c.MaxTotal = rig.OneOf(d, 1, 2, 2, 3, 3, 5, 9, 0, -1)
	s.allow(c.MaxTotal)
	s.rigs[0].restrain(&c.PerKey)
	if c.PerKey.BackgroundDestroys > 0 {
		s.background.Store(true)
	}
}

func (s *keyedStorm) allow(maxTotal int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ceiling = max(s.ceiling, rig.Limit(maxTotal))
	s.highest = max(s.highest, s.ceiling)
}

func (s *keyedStorm) client(d rig.Dice, reconfigures bool) {
	for r := s.rigs[0]; !r.calm.Load(); r = rig.OneOf(d, s.rigs...) {
		switch n := d(100); {
		case n == 0:
			r.apart(s.pool.Retire)
		case n < 5 && reconfigures:
			r.apart(func() { assert.NoError(s.t, s.pool.Reconfigure(func(c *thing.KeyedThingPoolConfig) { s.edit(d, c) })) })
		default:
			r.operate(d, false)
		}
		if d.OneIn(3) {
			time.Sleep(stormTick)
		}
	}
}

func (s *keyedStorm) edit(d rig.Dice, c *thing.KeyedThingPoolConfig) {
	old := c.PerKey.MaxActive
	rig.RandomEdit(d, stormTick, &c.PerKey)
	if !s.grows && rig.Limit(c.PerKey.MaxActive) < rig.Limit(old) {
		c.PerKey.MaxActive = old // a make may come long after its admission, so a lower cap could not be checked
	}
	s.drawMaxTotal(d, c)
}

func (s *keyedStorm) shutdown() {
	for _, r := range s.rigs {
		r.shutdown(stormPatience)
	}
}

func (s *keyedStorm) subside(clients *sync.WaitGroup) {
	for _, r := range s.rigs {
		r.calm.Store(true)
	}
	synctest.Wait()
	if s.pool.Config().MaxTotal == 0 { // under which a borrow may rightly wait for ever
		s.allow(1)
		require.NoError(s.t, s.pool.Reconfigure(func(c *thing.KeyedThingPoolConfig) { c.MaxTotal = 1 }))
	}
	s.rigs[0].subside(clients)
}

// checkWhileBlocked stops the world, and checks that the pool owes no key anything.
func (s *keyedStorm) checkWhileBlocked() thing.ThingPoolStats {
	synctest.Wait()
	t, stats, keys, config := s.t, s.pool.Stats(), s.pool.Keys(), s.pool.Config()
	live, destroying := int(s.live.Load()), int(s.destroying.Load())
	s.mu.Lock()
	s.ceiling = max(live, rig.Limit(config.MaxTotal)) // a surplus may only shrink
	assert.True(t, s.grows || stats.Peak <= s.highest, "Peak %d, under MaxTotal %d", stats.Peak, s.highest)
	s.mu.Unlock()
	assert.GreaterOrEqual(t, stats.Peak, int(stats.Made-stats.Destroyed-stats.Detached), "Peak")

	want := stats
	want.Active, want.Idle, want.Waiting = 0, 0, 0
	want.Borrowed, want.Made, want.MakeFailed, want.Destroyed, want.Detached = 0, 0, 0, 0, 0
	for i, r := range s.rigs {
		key, c := strconv.Itoa(i), config.PerKey
		own := s.pool.KeyStats(key)
		want.Active, want.Idle, want.Waiting = want.Active+own.Active, want.Idle+own.Idle, want.Waiting+own.Waiting
		want.Borrowed, want.Made, want.MakeFailed = want.Borrowed+r.borrowed.Load(), want.Made+r.made.Load(), want.MakeFailed+r.makeFailed.Load()
		want.Destroyed, want.Detached = want.Destroyed+r.destroyed.Load(), want.Detached+r.detached.Load()

		assert.LessOrEqual(t, own.Idle, rig.Limit(c.MaxIdle), "Idle of %s, against MaxIdle", key)
		assert.GreaterOrEqual(t, own.Active, int(r.held.Load()), "Active of %s, against the loans", key)
		assert.LessOrEqual(t, own.Active+own.Idle, int(r.live.Load()), "Active and Idle of %s, against the live objects", key)
		if r.live.Load() > 0 {
			assert.Contains(t, keys, key)
		}
		if own.Waiting == 0 || destroying > 0 && s.background.Load() { // it may wait for that destroy
			continue
		}
		assert.Zero(t, own.Idle, "idle objects of %s, while its borrowers wait", key)
		assert.Nil(t, r.closedAt.Load(), "borrowers wait on a closed pool")
		// Each destroy may be making room for this key.
		busy := c.BackgroundMakes > 0 && int(r.making.Load())+destroying >= min(c.BackgroundMakes, own.Waiting)
		if !busy && int(r.live.Load())+destroying < rig.Limit(c.MaxActive) {
			assert.GreaterOrEqual(t, live, rig.Limit(config.MaxTotal), "live objects, while %s waits for a slot", key)
			assert.Zero(t, stats.Idle, "idle objects, while only MaxTotal holds up %s", key)
		}
	}
	assert.Equal(t, want, stats)
	s.rigs[0].checkGauges(stats)

	ended := uint64(0)
	for _, n := range stats.WaitBuckets {
		ended += n
	}
	assert.LessOrEqual(t, ended, stats.Waits, "WaitBuckets, against Waits")
	assert.LessOrEqual(t, stats.Waits, ended+uint64(stats.Waiting), "Waits, against WaitBuckets and Waiting")
	return stats
}

// checkCapacity checks that every key can be forgotten, and that then exactly n objects can be on loan.
func (s *keyedStorm) checkCapacity(n int) {
	for _, r := range s.rigs {
		r.pool().Retire()
	}
	synctest.Wait()
	require.Empty(s.t, s.pool.Keys(), "Keys after Remove")
	if s.rigs[0].closedAt.Load() != nil {
		return
	}
	s.allow(n)
	require.NoError(s.t, s.pool.Reconfigure(func(c *thing.KeyedThingPoolConfig) {
		c.MaxTotal, c.PerKey.MaxActive, c.PerKey.WhenExhausted = n, -1, thing.ThingPoolFail
	}))
	for i := range n {
		r := s.rigs[i%len(s.rigs)]
		lease, err := r.pool().Borrow(context.Background())
		require.NoError(s.t, err, "borrow %d of %d", i+1, n)
		r.borrowed.Add(1)
		defer lease.Return()
	}
	require.ErrorIs(s.t, s.pool.Do(context.Background(), "0", nil), thing.ErrThingPoolExhausted)
}
