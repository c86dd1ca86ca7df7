//go:build go1.22

package pool

import (
	"context"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
)

// Evict is the body of ThingPool.Evict.
func (g *Group) Evict() error {
	g.Lock()
	cores, closed := g.cores(), g.closed.Load()
	if !g.settings.keepsAges && !closed {
		g.applyLocked(g.settings.ThingPoolConfig, true)
		for _, c := range cores {
			c.settings.Store(g.settings)
		}
	}
	g.Unlock()
	if closed {
		return api.ErrThingPoolClosed
	}
	for _, c := range cores {
		c.evict(context.Background())
	}
	return nil
}

// evict makes one eviction run.
func (c *Core) evict(ctx context.Context) {
	c.group.Lock()
	c.runs++
	run, count := c.runs, c.store.Len()
	if n := c.settings.Load().NumTestsPerEvictionRun; n < 0 && count > 0 {
		count = 1 - (count-1)/n
	} else if n >= 0 && n < count {
		count = n
	}
	c.group.Unlock()
	for ; count > 0 && c.examine(ctx, run); count-- {
		continue
	}
}

// examine judges the next idle object, and reports whether the run had one left.
func (c *Core) examine(ctx context.Context, run uint32) bool {
	c.group.Lock()
	e := c.store.Lift(run)
	if e == nil {
		c.Unlock()
		return false
	}
	s, now := c.settings.Load(), c.group.Tasks.Now()
	fate, age := c.tooOld(s, e, now), s.age(e.IdleSince, now)
	if fate == nil && (s.MinEvictableIdleTime > 0 && age > s.MinEvictableIdleTime ||
		s.SoftMinEvictableIdleTime > 0 && age > s.SoftMinEvictableIdleTime && c.store.Len() >= s.MinIdle) {
		fate = &c.totals.DestroyedEvicted
	}
	if fate != nil {
		c.condemnLocked(e, fate)
	} else if !s.TestWhileIdle {
		c.store.Restore(e)
	}
	c.Unlock()
	if fate != nil {
		c.Drop(ctx, e, nil, nil)
	} else if s.TestWhileIdle {
		err := c.hooks.Run(ctx, s.HookTimeout, c.group.hooks&^(bound.HookMake|bound.HookDestroy), e)
		if err != nil || !c.restore(e) {
			c.Drop(ctx, e, err, nil)
		}
	}
	return true
}

// restore gives an object that has passed its test to a waiter, or else its place and its age. If not, it is condemned.
func (c *Core) restore(e *store.Entry) bool {
	c.group.Lock()
	defer c.Unlock()
	c.store.Shut()
	switch w := c.firstWaiterLocked(); {
	case !c.wantedLocked(e, false):
		return false
	case w != nil:
		c.store.Discard(e)
		c.grantLocked(w, c.offerLocked(e, false))
	case c.store.Len() >= c.settings.Load().maxIdle:
		c.condemnLocked(e, &c.totals.DestroyedSurplus)
		return false
	default:
		c.store.Restore(e)
	}
	return true
}
