//go:build go1.22

package pool

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// Borrow is Borrow, TryBorrow or Get, as asked is Block, Fail or Grow. It takes no lock if an idle object passes the checks.
func (c *Core) Borrow(ctx context.Context, asked api.ThingPoolAction) (ThingPoolLease, error) {
	if err := ctx.Err(); err != nil {
		return ThingPoolLease{}, err
	}
	home := c.store.Home()
	e, t := c.store.TryPop(home)
	if e != nil && t.Counts {
		return ThingPoolLease{c, e, e.Stamp()}, nil
	}
	b, counted := borrower{core: c, asked: asked, began: c.settings.Load()}, false
	if e == nil {
		if e, counted, b.refused = c.store.Take(home); counted {
			return ThingPoolLease{c, e, e.Stamp()}, nil
		}
	}
	for cause := error(nil); ; { // each round checks one object; cause is why the last one failed
		if e == nil || cause != nil {
			g := b.obtain(ctx, e, cause)
			if c, e, cause = b.core, g.Entry, nil; g.Err != nil {
				return ThingPoolLease{}, g.Err
			} else if e.Lent {
				return ThingPoolLease{c, e, e.Stamp()}, nil
			}
		}
		s := c.settings.Load()
		checks := s.onBorrow | s.onCreate.If(b.fresh)
		if s.timesBorrow && !b.fresh {
			checks, cause = b.judge(s, e)
		}
		if checks != 0 {
			cause = c.hooks.Run(ctx, s.HookTimeout, checks, e)
		}
		if cause == nil {
			e.CountLoan()
			if s.LeakAfter > 0 {
				c.watch(e)
			}
			return ThingPoolLease{c, e, e.Stamp()}, nil
		}
	}
}

// borrower is the state of a borrow that needs more than one pop.
type borrower struct {
	core     *Core
	began    *settings // whose WhenExhausted and MaxWait it keeps
	asked    api.ThingPoolAction
	refused  bool          // the store was shut, so there may be an idle object, or a waiter
	fresh    bool          // its object was made for it
	hasTurn  bool          // its last object was bad, and it goes before the waiters
	spent    *store.Entry  // that object, if it has been destroyed and still holds its slot
	deadline time.Duration // zero until the clock has been read
	arrival  uint64        // zero if it has not queued
	ending   waiters.Ending
}

// now reads the clock. MaxWait counts from the first reading.
func (b *borrower) now() time.Duration {
	now := b.core.group.Tasks.Now()
	b.deadline = cmp.Or(b.deadline, tasks.Later(now, b.began.maxWait))
	return now
}

// judge gives the hooks that an idle object must pass before a loan. If it is too old, it is condemned instead.
func (b *borrower) judge(s *settings, e *store.Entry) (bound.Hooks, error) {
	c, now := b.core, b.now()
	if fate := c.tooOld(s, e, now); fate != nil {
		c.condemn(e, fate)
		return 0, api.ErrThingPoolDiscard
	}
	return s.onBorrow | c.group.hooks&bound.HookValidate.If(s.TestAfterIdle > 0 && s.age(e.IdleSince, now) >= s.TestAfterIdle), nil
}

// obtain gets rid of the last object, if there was one, and finds or makes the next. A borrow makes at most one.
func (b *borrower) obtain(ctx context.Context, bad *store.Entry, cause error) (g waiters.Grant) {
	if b.fresh {
		b.core.Drop(ctx, bad, nil)
		g.Err = fmt.Errorf("%w: %w", api.ErrThingPoolInvalid, cause)
	} else if bad != nil {
		g.Err = b.spend(ctx, bad, cause)
	}
	mustAsk := bad != nil || b.refused || b.asked == api.ThingPoolBlock && b.began.BackgroundMakes > 0
	if g.Err == nil && (mustAsk || !b.core.slots.Take()) {
		var w *waiters.Waiter
		if g, w = b.acquire(ctx); w != nil {
			g = b.await(ctx, w)
		}
	}
	if g.Entry == nil && g.Err == nil {
		g.Entry, g.Err = b.core.makeObject(ctx, g.Room, b.deadline)
	}
	if g.Err == nil && !g.Entry.Lent {
		b.fresh = b.core.markPlaced(g.Entry)
	} else if g.Err != nil && b.ending.Waiting > 0 {
		g.Err = fmt.Errorf("%w (waited %v; %d active, %d waiting)", g.Err, b.ending.Waited, b.ending.Active, b.ending.Waiting)
	}
	return g
}

// spend destroys a condemned object, and gives ctx's error if that has ended. If not, b keeps its turn, and unless
// the destroy is left to the background, the object's slot.
func (b *borrower) spend(ctx context.Context, e *store.Entry, cause error) (err error) {
	b.hasTurn = true
	if b.core.destroysInBackground() {
		b.core.Drop(ctx, e, cause)
		return ctx.Err()
	}
	defer func() {
		if b.spent == nil {
			b.core.free(e)
		}
	}()
	b.core.destroy(ctx, e, cause, func(*store.Entry) {})
	if err = ctx.Err(); err == nil {
		b.spent = e
	}
	return err
}
