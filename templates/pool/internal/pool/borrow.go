//go:build go1.22

package pool

import (
	"context"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// Manner tells Borrow, TryBorrow and Get apart.
type Manner uint8

// The manners, in that order.
const (
	AsConfigured Manner = iota
	NeverQueue
	AlwaysGrow
)

// Borrow is the body of Borrow, TryBorrow and Get. It takes no lock if an idle object passes the checks.
func (c *Core) Borrow(ctx context.Context, manner Manner) (ThingPoolLease, error) {
	if err := ctx.Err(); err != nil {
		return ThingPoolLease{}, err
	}
	home := c.store.Home()
	e, t := c.store.TryPop(home)
	if e != nil && t.Counted() {
		return ThingPoolLease{c, e, e.Stamp()}, nil
	}
	if e == nil {
		var counted, refused bool
		if e, counted, refused = c.store.Take(home); counted {
			return ThingPoolLease{c, e, e.Stamp()}, nil
		} else if e == nil {
			return c.persist(ctx, manner, c.settings.Load(), refused, nil, nil, 0)
		}
	}
	s := c.settings.Load()
	set, now, cause := s.onBorrow, time.Duration(0), error(nil)
	if s.timesBorrow {
		now = c.group.Tasks.Now()
		set, cause = c.judge(s, e, now)
	}
	if set != 0 {
		cause = c.hooks.Run(ctx, s.HookTimeout, set, e)
	}
	if cause != nil {
		return c.persist(ctx, manner, s, false, e, cause, now)
	}
	e.CountLoan()
	if s.LeakAfter > 0 {
		c.watch(e, 0)
	}
	return ThingPoolLease{c, e, e.Stamp()}, nil
}

// judge gives the hooks that an idle object must pass before a loan. If it is too old, it is condemned instead.
func (c *Core) judge(s *settings, e *store.Entry, now time.Duration) (bound.Hooks, error) {
	if fate := c.tooOld(s, e, now); fate != nil {
		c.condemn(e, fate)
		return 0, api.ErrThingPoolDiscard
	}
	return s.onBorrow | c.group.hooks&validateIf(s.TestAfterIdle > 0 && s.age(e.IdleSince, now) >= s.TestAfterIdle), nil
}

// borrower is the state of a borrow that has found no good object at once.
type borrower struct {
	core     *Core
	action   api.ThingPoolAction
	queues   bool
	maxWait  time.Duration
	deadline time.Duration // zero until the clock has been read; Never with no MaxWait
	hasTurn  bool          // its last object was bad, and it goes before the waiters
	spent    *store.Entry  // that object, if it has been destroyed and still holds its slot
	arrival  uint64        // zero if it has not queued
	room     waiters.Room  // of the slot that it has
	ending   waiters.Ending
}

// persist tries objects until one is fit to lend. If one has been tried already, at start, it is bad.
func (c *Core) persist(ctx context.Context, manner Manner, s *settings, refused bool, bad *store.Entry, cause error, start time.Duration) (ThingPoolLease, error) {
	b := borrower{core: c, action: s.WhenExhausted, queues: manner == AsConfigured, maxWait: s.MaxWait}
	if manner == AlwaysGrow {
		b.action = api.ThingPoolGrow
	} else if !b.queues && b.action == api.ThingPoolBlock {
		b.action = api.ThingPoolFail
	}
	if s.MaxWait <= 0 {
		b.deadline = tasks.Never
	} else if bad != nil {
		b.deadline = tasks.Later(start, s.MaxWait)
	}
	admitted := bad == nil && !refused && (!b.queues || s.BackgroundMakes == 0) && c.slots.Take()
	for {
		var g waiters.Grant
		if bad != nil {
			g.Err = b.spend(ctx, bad, cause)
		}
		if g.Err == nil && !admitted {
			g = b.acquire(ctx)
		}
		c = b.core
		if g.Lent {
			return ThingPoolLease{c, g.Entry, g.Entry.Stamp()}, nil
		}
		if g.Entry == nil && g.Err == nil {
			g.Entry, g.Err = c.makeObject(ctx, b.room, b.deadline)
			g.Fresh = true
		}
		if g.Err != nil {
			return ThingPoolLease{}, b.explain(g.Err)
		}
		s, bad = c.settings.Load(), g.Entry
		c.count(g.Entry, true)
		set := s.onBorrow | s.onCreate
		cause = nil
		if !g.Fresh {
			set, cause = c.judge(s, g.Entry, b.startClock(s.timesBorrow))
		}
		if cause == nil {
			cause = c.hooks.Run(ctx, s.HookTimeout, set, g.Entry)
		}
		if cause == nil {
			g.Entry.CountLoan()
			if s.LeakAfter > 0 {
				c.watch(g.Entry, 1)
			}
			return ThingPoolLease{c, g.Entry, g.Entry.Stamp()}, nil
		}
		if g.Fresh {
			c.Drop(ctx, bad, nil, nil)
			return ThingPoolLease{}, b.explain(fmt.Errorf("%w: %w", api.ErrThingPoolInvalid, cause))
		}
	}
}

// explain adds the circumstances to an error that follows a wait.
func (b *borrower) explain(err error) error {
	if b.ending.Waiting == 0 {
		return err
	}
	return fmt.Errorf("%w (waited %v; %d active, %d waiting)", err, b.ending.Waited, b.ending.Active, b.ending.Waiting)
}

// spend destroys a condemned object, and gives ctx's error if that has ended. If not, b keeps its
// turn, and unless the destroy is left to the background, the object's slot.
func (b *borrower) spend(ctx context.Context, e *store.Entry, cause error) error {
	c := b.core
	b.hasTurn = true
	if c.destroysInBackground() {
		c.Drop(ctx, e, cause, nil)
		return ctx.Err()
	}
	defer func() {
		if b.spent == nil {
			c.free(e, nil)
		}
	}()
	func() {
		var err error
		defer func() { c.hooks.Report(cause, err) }() // even if destroy panics
		err = c.callDestroy(ctx, e)
	}()
	err := ctx.Err()
	if err == nil {
		b.spent = e
	}
	return err
}

// startClock fixes the instant that MaxWait counts from. With needed, it gives the time.
func (b *borrower) startClock(needed bool) (now time.Duration) {
	if b.deadline == 0 || needed {
		now = b.core.group.Tasks.Now()
		if b.deadline == 0 {
			b.deadline = tasks.Later(now, b.maxWait)
		}
	}
	return now
}
