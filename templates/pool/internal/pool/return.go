//go:build go1.22

package pool

import (
	"context"
	"runtime"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
)

// passes runs hooks on e. If one fails, e is dropped and OnError is told.
func (c *Core) passes(ctx context.Context, s *settings, set bound.Hooks, e *store.Entry) error {
	err := c.hooks.Run(ctx, s.HookTimeout, set, e)
	if err != nil {
		c.Drop(ctx, e, err)
	}
	return err
}

// takeBack runs the hooks of a return on an object, old or new, and then keeps it or destroys it. It gives a hook's error.
func (c *Core) takeBack(ctx context.Context, s *settings, e *store.Entry) error {
	if err := c.passes(ctx, s, s.onReturn|s.onCreate.If(!e.Placed), e); err != nil {
		return err
	}
	if s = c.settings.Load(); s.keepsAges {
		e.IdleSince = c.group.Tasks.Now()
		if fate := c.tooOld(s, e, e.IdleSince); fate != nil {
			c.condemn(e, fate)
			c.Drop(ctx, e, nil)
			return nil
		}
	}
	c.markPlaced(e)
	if !c.store.Put(e) {
		c.place(ctx, e)
	}
	return nil
}

// markPlaced counts e among the idle and the active, which Stats tells apart by asking the store.
func (c *Core) markPlaced(e *store.Entry) (wasNew bool) {
	if wasNew = !e.Placed; wasNew {
		e.Placed = true
		c.placed.Add(1)
	}
	return wasNew
}

func (c *Core) place(ctx context.Context, e *store.Entry) {
	now := c.group.Tasks.Now() // not under the mutex, which others wait for
	c.group.Lock()
	c.placeAndUnlock(ctx, e, false, now)
}

// placeAndUnlock gives e to the first waiter, or keeps it, or drops it. One that was made to grow the pool is not surplus.
func (c *Core) placeAndUnlock(ctx context.Context, e *store.Entry, grows bool, now time.Duration) {
	fate := &c.totals.DestroyedSurplus
	switch w := c.firstWaiterLocked(); {
	case c.group.closed.Load() || c.store.Retired(e):
		fate = &c.totals.DestroyedCleared
	case !grows && (c.hasSurplusLocked() || c.budget != nil && !c.budget.Keeps()): // surplus
	case w != nil:
		if len(c.store.Lifted) > 0 { // spares each hand-over a call
			c.store.Discard(e)
		}
		c.grantLocked(w, c.offerLocked(e), now)
		yield := c.waiters.Convoy(now)
		c.Unlock()
		if yield {
			runtime.Gosched()
		}
		return
	case !e.Placed: // made for a waiter that has gone, so it is taken in as by Add
		c.Unlock()
		_ = c.takeBack(ctx, c.settings.Load(), e) // OnError has been told
		return
	case c.store.Add(e): // or else MaxIdle makes it surplus
		c.Unlock()
		return
	}
	c.condemnLocked(e, fate)
	c.Unlock()
	c.Drop(ctx, e, nil)
}

// hasSurplusLocked reports whether a lowered MaxActive needs another object destroyed.
func (c *Core) hasSurplusLocked() bool {
	return c.surplus && c.slots.Taken()-c.dying > c.settings.Load().maxActive
}
