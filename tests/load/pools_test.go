package load

import (
	"context"

	"github.com/poolgen/poolgen/internal/load"
	"github.com/poolgen/poolgen/tests/thing"
)

// A setup turns the settings of a case into the config of a pool, or of each key.
type setup func(*thing.ThingPoolConfig, load.Settings)

// asTheCaseSays leaves every default that the case does not name.
func asTheCaseSays(c *thing.ThingPoolConfig, s load.Settings) {
	c.MaxActive = s.Size
	c.MaxIdle = s.Size
	c.MaxWait = s.MaxWait
	c.MakeTimeout = s.MakeTimeout
	c.MakeBackoff = s.MakeBackoff
	c.HookTimeout = s.HookTimeout
	c.TestOnBorrow = s.TestOnBorrow
}

// forConnections takes nothing from the case but its size.
func forConnections(c *thing.ThingPoolConfig, s load.Settings) { c.ForConnections(s.Size) }

// open is a load.Opener.
func (set setup) open(s load.Settings, dial load.Dial) load.Pool {
	handles := &load.Handles[thing.Thing]{Dial: dial}

	if !s.Keyed() {
		factory := thing.ThingPoolFactory{Make: handles.MakeOnly, Validate: handles.Validate, Destroy: handles.Destroy}
		pool := thing.MustNewThingPool(factory, func(c *thing.ThingPoolConfig) { set(c, s) })

		return plainPool{pool, handles}
	}

	factory := thing.KeyedThingPoolFactory{Make: handles.Make, Validate: handles.Validate, Destroy: handles.Destroy}
	pool := thing.MustNewKeyedThingPool(factory, func(c *thing.KeyedThingPoolConfig) {
		set(&c.PerKey, s)
		if s.MaxTotal > 0 {
			c.MaxTotal = s.MaxTotal
		}
	})

	return keyedPool{pool, handles}
}

type plainPool struct {
	pool    *thing.ThingPool
	handles *load.Handles[thing.Thing]
}

func (p plainPool) Do(ctx context.Context, _ string, use func(load.Conn) error) error {
	return p.pool.Do(ctx, p.handles.Using(use, thing.ErrThingPoolDiscard))
}

func (p plainPool) Close() { _ = p.pool.Shutdown(context.Background()) } // it fails only if its context ends

type keyedPool struct {
	pool    *thing.KeyedThingPool
	handles *load.Handles[thing.Thing]
}

func (p keyedPool) Do(ctx context.Context, host string, use func(load.Conn) error) error {
	return p.pool.Do(ctx, host, p.handles.Using(use, thing.ErrThingPoolDiscard))
}

func (p keyedPool) Close() { _ = p.pool.Shutdown(context.Background()) } // it fails only if its context ends
