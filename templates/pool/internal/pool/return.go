//go:build go1.22

package pool

import (
	"context"
	"runtime"

	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
)

// takeBack runs hooks on an object that is to become idle, and then keeps it or
// destroys it. It gives a hook's error, of which OnError has been told.
func (c *Core) takeBack(ctx context.Context, s *settings, e *store.Entry, set bound.Hooks) error {
	if err := c.hooks.Run(ctx, s.HookTimeout, set, e); err != nil {
		c.Drop(ctx, e, err, nil)
		return err
	}
	if s = c.settings.Load(); s.keepsAges {
		e.IdleSince = c.group.Tasks.Now()
		if fate := c.tooOld(s, e, e.IdleSince); fate != nil {
			c.Drop(ctx, c.condemn(e, fate), nil, nil)
			return nil
		}
	}
	c.count(e, true)
	if !c.store.Put(e) {
		c.place(ctx, e)
	}
	return nil
}

// place decides what becomes of a passivated object that the store has not taken.
func (c *Core) place(ctx context.Context, e *store.Entry) {
	now := c.group.Tasks.Now() // not under the mutex, which others wait for
	c.group.Lock()
	w, kept, yield := c.firstWaiterLocked(), c.wantedLocked(e, false), false
	if kept && w != nil {
		c.grantAtLocked(w, c.offerLocked(e, false), now)
		yield = c.waiters.Convoy(now)
	} else if kept && !c.store.Add(e) {
		kept = c.condemnLocked(e, &c.totals.DestroyedSurplus) == nil
	}
	c.Unlock()
	if !kept {
		c.Drop(ctx, e, nil, nil)
	} else if yield {
		runtime.Gosched()
	}
}

// wantedLocked reports whether e may stay in the pool, and condemns it if not.
// An object that has just been made to grow the pool is not surplus.
func (c *Core) wantedLocked(e *store.Entry, grows bool) bool {
	switch {
	case c.group.closed.Load() || c.store.Retired(e):
		c.condemnLocked(e, &c.totals.DestroyedCleared)
	case !grows && (c.hasSurplusLocked() || c.budget != nil && !c.budget.Keeps()):
		c.condemnLocked(e, &c.totals.DestroyedSurplus)
	default:
		return true
	}
	return false
}

// hasSurplusLocked reports whether a lowered MaxActive needs another object destroyed.
func (c *Core) hasSurplusLocked() bool {
	return c.surplus && c.slots.Taken()-c.dying > c.settings.Load().maxActive
}

// count says whether e is among the idle and the active, which Stats tells apart by asking the store.
func (c *Core) count(e *store.Entry, counted bool) {
	if counted && !e.Counted {
		c.counted.Add(1)
	} else if e.Counted && !counted {
		c.counted.Add(-1)
	}
	e.Counted = counted
}
