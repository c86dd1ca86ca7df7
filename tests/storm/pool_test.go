package storm

import (
	"context"
	"strconv"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// config serves for a plain pool too, as one with no MaxTotal.
type config = thing.KeyedThingPoolConfig

// A wholePool has the calls that concern every key.
type wholePool interface {
	Config() config
	Reconfigure(func(*config)) error
	Stats() thing.ThingPoolStats
	KeyStats(key string) thing.ThingPoolStats
	Retire()
	Close() error
	Shutdown(context.Context) error
}

// plainPool is a plain pool, in the shape of a keyed one.
type plainPool struct{ *thing.ThingPool }

func (p plainPool) Config() config { return config{PerKey: p.ThingPool.Config(), MaxTotal: -1} }

func (p plainPool) KeyStats(string) thing.ThingPoolStats { return p.Stats() }

func (p plainPool) Reconfigure(edit func(*config)) error {
	return p.ThingPool.Reconfigure(func(c *thing.ThingPoolConfig) {
		whole := config{PerKey: *c, MaxTotal: -1}
		edit(&whole)
		*c = whole.PerKey
	})
}

func (s *storm) openPlain(d rig.Dice) {
	k := &key{storm: s, name: "the pool"}
	s.keys = []*key{k}

	f := s.objectHooks(d)
	f.Make, f.OnError, f.OnLeak = k.make, s.onError, s.onLeak

	first := s.drawConfig(d)
	p := thing.MustNewThingPool(f, func(c *thing.ThingPoolConfig) { *c = first.PerKey })
	s.pool, k.lender = plainPool{p}, p
}

func (s *storm) openKeyed(d rig.Dice, keys int) {
	byName := map[string]*key{}
	hooks := s.objectHooks(d)

	f := thing.KeyedThingPoolFactory{
		Make:     func(ctx context.Context, name string) (*thing.Thing, error) { return byName[name].make(ctx) },
		Activate: hooks.Activate, Validate: hooks.Validate, Passivate: hooks.Passivate, Destroy: hooks.Destroy,
		OnError: func(_ string, err error) { s.onError(err) },
		OnLeak:  func(_ string, leak thing.ThingPoolLeak) { s.onLeak(leak) },
	}

	first := s.drawConfig(d)
	p := thing.MustNewKeyedThingPool(f, func(c *config) { *c = first })
	s.pool = p

	for i := range keys {
		name := strconv.Itoa(i)
		byName[name] = &key{storm: s, name: name, number: i, lender: rig.OneKey{KeyedThingPool: p, Key: name}}
		s.keys = append(s.keys, byName[name])
	}
}

// populate gives the keys an object each, as far as the limits allow. It prepares most, which keeps them in the pool.
func (s *storm) populate(d rig.Dice) {
	s.isCalm.Store(true)
	defer s.isCalm.Store(false)

	for _, k := range s.keys {
		k.add(context.Background())

		if !d.OneIn(5) {
			k.prepare(context.Background())
		}
	}
}

// listedKeys returns the set that Keys gives.
func (s *storm) listedKeys() map[string]bool {
	listed := map[string]bool{}
	for _, name := range s.pool.(*thing.KeyedThingPool).Keys() {
		listed[name] = true
	}

	return listed
}
