//go:build go1.22

package pool

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// Add is the body of ThingPool.Add.
func (c *Core) Add(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if !c.slots.Take() {
		c = c.enter()
		err := c.admitToStockLocked(c.settings.Load().WhenExhausted)
		c.Unlock()
		if err != nil {
			return err
		}
	}
	e, err := c.makeObject(ctx, nil, tasks.Never)
	if err == nil {
		_ = c.stock(ctx, e) // OnError has been told
	}
	return err
}

func (c *Core) admitToStockLocked(action api.ThingPoolAction) error {
	if c.group.closed.Load() {
		return api.ErrThingPoolClosed
	}
	if _, ok := c.admitLocked(action, c.waiters.Len, Nobody, false); !ok {
		return c.exhaustedLocked(c.settings.Load().exhausted)
	}
	return nil
}

// Prepare is the body of ThingPool.Prepare.
func (c *Core) Prepare(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	c = c.enter()
	c.TopsUp = !c.group.closed.Load()
	c.Unlock()
	dropped, err := c.topUp(ctx)
	switch s := c.settings.Load(); {
	case err != nil:
		return err
	case s.MinIdle > s.maxIdle:
		return fmt.Errorf("ThingPool: cannot keep MinIdle %d objects under MaxIdle %d", s.MinIdle, s.MaxIdle)
	case dropped != nil && c.Stats().Idle < s.MinIdle:
		return fmt.Errorf("%w: %w", api.ErrThingPoolInvalid, dropped)
	}
	return nil
}

// topUp makes one attempt for each object that is missing at its start. It gives
// the error of the last object that a hook refused, and the error that ended it.
func (c *Core) topUp(ctx context.Context) (dropped, err error) {
	maintains := ctx == c.group.lifetime
	attempt := func() {
		err = errThingPoolMakeDied
		e, failure := c.makeObject(ctx, nil, tasks.Never)
		if failure == nil {
			dropped = cmp.Or(c.stock(ctx, e), dropped)
		} else if maintains && !c.group.closed.Load() {
			c.hooks.Report(failure)
		}
		err = failure
	}
	for tried, missing := 0, 1; tried < missing && err == nil; tried++ {
		if err := ctx.Err(); err != nil {
			return dropped, err
		}
		c.group.Lock()
		s, coming := c.settings.Load(), c.store.Len()
		if maintains { // Prepare counts on no make but its own, which may yet fail
			coming += c.stocking
		}
		if tried == 0 {
			if missing = s.MinIdle - coming; s.maxActive-c.slots.Taken() < missing {
				missing = s.maxActive - c.slots.Taken()
			}
		}
		admitted := coming < s.MinIdle && coming < s.maxIdle && c.TopsUp && c.admitToStockLocked(api.ThingPoolFail) == nil
		if admitted {
			c.stocking++
		}
		c.Unlock()
		if !admitted && c.group.closed.Load() {
			return dropped, api.ErrThingPoolClosed
		} else if !admitted {
			break
		}
		func() {
			defer c.decrement(&c.stocking)
			if maintains {
				c.hooks.Shield(attempt) // it counts until OnError has been told, so that none pile up
			} else {
				attempt()
			}
		}()
	}
	return dropped, err
}

// stock takes in a new object that no borrower is waiting for.
func (c *Core) stock(ctx context.Context, e *store.Entry) error {
	s := c.settings.Load()
	return c.takeBack(ctx, s, e, s.onReturn|s.onCreate)
}

// makeObject fills a slot that the caller holds, or frees it.
func (c *Core) makeObject(ctx context.Context, room waiters.Room, deadline time.Duration) (e *store.Entry, err error) {
	defer func() {
		if e == nil {
			c.group.Lock()
			c.freeSlotLocked()
			c.Unlock()
		}
	}()
	return c.callMake(ctx, room, deadline)
}

// callMake makes room if it must, runs the make hook, and wraps its object.
func (c *Core) callMake(ctx context.Context, room waiters.Room, deadline time.Duration) (e *store.Entry, err error) {
	if room != nil {
		if err := room(ctx, deadline); err != nil {
			return nil, err
		}
	}
	if c.group.closed.Load() {
		return nil, api.ErrThingPoolClosed
	}
	c.making.Add(1)
	defer func() {
		c.making.Add(-1)
		if e == nil {
			text := cmp.Or(err, errThingPoolMakeDied).Error()
			c.makeError.Store(&text)
			c.failed.Add(1)
		}
	}()
	made := c.store.NewEntry()
	if made.Value, err = c.hooks.Make(ctx, c.settings.Load().MakeTimeout); err != nil {
		return nil, err
	}
	c.makeError.Store(nil)
	if c.settings.Load().keepsAges {
		made.Born = c.group.Tasks.Now()
	}
	c.made.Add(1)
	if c.budget != nil {
		c.group.Lock() // so that the budget sees the new count
		c.Unlock()
	}
	return made, nil
}
