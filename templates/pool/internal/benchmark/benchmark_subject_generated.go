//go:build go1.22

package benchmark

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
	"github.com/poolgen/poolgen/templates/pool/internal/pool"
)

// thingPoolBenchGenerated is the subject for the generated pool.
type thingPoolBenchGenerated struct {
	pool *pool.ThingPool
	held []pool.ThingPoolLease // room for one round of burst
}

// openThingPoolBenchGenerated opens a pool that keeps all its objects.
func openThingPoolBenchGenerated(
	b *testing.B, f api.ThingPoolFactory, allowed bound.Hooks, objects int,
) thingPoolBenchSubject {
	return openThingPoolBenchConfigured(b, f, allowed, objects, func(c *api.ThingPoolConfig) { c.MaxIdle = objects })
}

// openThingPoolBenchDefault opens a pool that leaves MaxIdle at its default.
func openThingPoolBenchDefault(
	b *testing.B, f api.ThingPoolFactory, allowed bound.Hooks, objects int,
) thingPoolBenchSubject {
	return openThingPoolBenchConfigured(b, f, allowed, objects, func(*api.ThingPoolConfig) {})
}

// openThingPoolBenchPreset opens a pool for connections if objects have to be destroyed, and otherwise for memory.
func openThingPoolBenchPreset(
	b *testing.B, f api.ThingPoolFactory, allowed bound.Hooks, objects int,
) thingPoolBenchSubject {
	if !newThingPoolBenchHooks(f, allowed).destroys {
		return openThingPoolBenchConfigured(b, f, allowed, objects, (*api.ThingPoolConfig).ForMemory)
	}

	return openThingPoolBenchConfigured(b, f, allowed, objects, func(c *api.ThingPoolConfig) {
		c.ForConnections(objects)
		c.BackgroundDestroys = 0 // Close must destroy every object before the factory's cleanup runs
	})
}

// openThingPoolBenchConfigured opens a pool that can lend that many objects at once.
// It validates when its rivals do, unless configure says otherwise, as ForConnections does.
func openThingPoolBenchConfigured(
	b *testing.B, f api.ThingPoolFactory, allowed bound.Hooks, objects int, configure func(*api.ThingPoolConfig),
) thingPoolBenchSubject {
	p, err := pool.Open(f, allowed, func(c *api.ThingPoolConfig) {
		c.MaxActive = objects
		c.TestOnBorrow = allowed&bound.HookValidate != 0
		configure(c)
	})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = p.Close() })

	return &thingPoolBenchGenerated{pool: p, held: make([]pool.ThingPoolLease, objects)}
}

func (s *thingPoolBenchGenerated) cycle(n int) error {
	ctx := context.Background()
	for range n {
		lease, err := s.pool.Borrow(ctx)
		if err != nil {
			return err
		}
		thingPoolBenchUse(lease.Value())
		lease.Return()
	}
	return nil
}

func (s *thingPoolBenchGenerated) burst(n int) error {
	ctx := context.Background()
	for n > 0 {
		round := s.held[:minmax.Min(n, len(s.held))]
		n -= len(round)

		for i := range round {
			lease, err := s.pool.Borrow(ctx)
			if err != nil {
				for _, earlier := range round[:i] {
					earlier.Return()
				}
				return err
			}
			round[i] = lease
			thingPoolBenchUse(lease.Value())
		}

		for _, lease := range round {
			lease.Return()
		}
	}
	return nil
}

func (s *thingPoolBenchGenerated) hold(wait *time.Duration, yield bool) error {
	var began time.Time
	if wait != nil {
		began = time.Now()
	}
	lease, err := s.pool.Borrow(context.Background())
	if err != nil {
		return err
	}
	if wait != nil {
		*wait = time.Since(began)
	}

	thingPoolBenchUse(lease.Value())
	if yield {
		runtime.Gosched()
	}

	lease.Return()
	return nil
}
