//go:build go1.22

package pool

import (
	"cmp"
	"context"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

func (g *Group) Evict() error {
	if g.closed.Load() {
		return api.ErrThingPoolClosed
	}
	g.Lock()
	if !g.settings.keepsAges {
		g.applyLocked(g.settings.ThingPoolConfig, true)
	}
	cores := g.cores()
	g.Unlock()
	for _, c := range cores {
		c.evict(context.Background())
	}
	return nil
}

// evict makes one eviction run. A survivor keeps its place and its age.
func (c *Core) evict(ctx context.Context) {
	c.group.Lock()
	c.runs++
	run, idle, count := c.runs, c.store.Len(), c.settings.Load().NumTestsPerEvictionRun
	c.group.Unlock()
	if count < 0 {
		count = 1 - (idle-1)/count
	}
	for range bound.Min(count, idle) {
		c.group.Lock()
		e, s, now := c.store.Lift(run), c.settings.Load(), c.group.Tasks.Now()
		if e == nil {
			c.Unlock()
			return
		}
		fate, age := c.tooOld(s, e, now), s.age(e.IdleSince, now)
		evicted := fate != nil || s.MinEvictableIdleTime > 0 && age > s.MinEvictableIdleTime ||
			s.SoftMinEvictableIdleTime > 0 && age > s.SoftMinEvictableIdleTime && c.store.Len() >= s.MinIdle
		if evicted {
			c.condemnLocked(e, cmp.Or(fate, &c.totals.DestroyedEvicted))
		} else if !s.TestWhileIdle {
			c.store.Restore(e)
		}
		c.Unlock()
		if evicted {
			c.Drop(ctx, e, nil)
		} else if s.TestWhileIdle && c.passes(ctx, s, c.group.hooks&^(bound.HookMake|bound.HookDestroy), e) == nil {
			c.place(ctx, e)
		}
	}
}
