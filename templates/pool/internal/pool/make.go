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

func (c *Core) Add(ctx context.Context) error {
	err := ctx.Err()
	if err == nil && !c.slots.Take() {
		c = c.enter()
		err = c.admitToStockLocked(c.settings.Load().WhenExhausted)
		c.Unlock()
	}
	if err == nil {
		_, err = c.stock(ctx)
	}
	return err
}

func (c *Core) admitToStockLocked(action api.ThingPoolAction) error {
	if c.group.closed.Load() {
		return api.ErrThingPoolClosed
	} else if _, ok := c.admitLocked(action, c.waiters.Len, Nobody); !ok {
		return c.exhaustedLocked(c.settings.Load().exhausted)
	}
	return nil
}

func (c *Core) Prepare(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	c = c.enter()
	c.TopsUp = !c.group.closed.Load()
	c.Unlock()
	dropped, err := c.topUp(ctx, func(attempt func()) { attempt() })
	if s := c.settings.Load(); err == nil && s.MinIdle > s.maxIdle {
		err = fmt.Errorf("ThingPool: cannot keep MinIdle %d objects under MaxIdle %d", s.MinIdle, s.MaxIdle)
	} else if err == nil && dropped != nil && c.stats().Idle < s.MinIdle {
		err = fmt.Errorf("%w: %w", api.ErrThingPoolInvalid, dropped)
	}
	return err
}

// topUp runs an attempt for each object that is missing at its start. It gives the last refusal by a hook, and what ended it.
func (c *Core) topUp(ctx context.Context, run func(attempt func())) (dropped, err error) {
	maintains := ctx == c.group.lifetime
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
			missing = bound.Min(s.MinIdle-coming, s.maxActive-c.slots.Taken())
		}
		if c.group.closed.Load() {
			err = api.ErrThingPoolClosed
		}
		if coming >= bound.Min(s.MinIdle, s.maxIdle) || !c.TopsUp || c.admitToStockLocked(api.ThingPoolFail) != nil {
			c.Unlock()
			break
		}
		c.stocking++
		c.Unlock()
		func() {
			defer c.locked(func() { c.stocking-- }) // only once OnError has been told, so that none pile up
			err = errThingPoolMakeDied
			run(func() {
				refusal, failure := c.stock(ctx)
				if maintains && !c.group.closed.Load() {
					c.hooks.Report(failure)
				}
				dropped, err = cmp.Or(refusal, dropped), failure
			})
		}()
	}
	return dropped, err
}

// stock fills a slot that the caller holds, for no borrower. It gives a later hook's error, and what
// fails the call: make's error, or that the pool has closed meanwhile, and so keeps nothing.
func (c *Core) stock(ctx context.Context) (refusal, err error) {
	e, err := c.makeObject(ctx, nil, tasks.Never)
	if err != nil {
		return nil, err
	}

	refusal = c.takeBack(ctx, c.settings.Load(), e)
	if c.group.closed.Load() {
		return refusal, api.ErrThingPoolClosed
	}

	return refusal, nil
}

// makeObject fills a slot that the caller holds, or frees it.
func (c *Core) makeObject(ctx context.Context, room waiters.Room, deadline time.Duration) (e *store.Entry, err error) {
	defer func() {
		if e == nil {
			c.locked(c.freeSlotLocked)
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
	c.group.Tasks.Add(1) // first, so that Shutdown waits for any make that begins
	defer c.group.Tasks.Add(-1)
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
	if err := c.hooks.Call(ctx, c.settings.Load().MakeTimeout, bound.HookMake, made); err != nil {
		return nil, err
	}
	c.makeError.Store(nil)
	if c.settings.Load().keepsAges {
		made.Born = c.group.Tasks.Now()
	}
	c.group.Tasks.Add(1) // and for the object, until its slot is free
	c.made.Add(1)
	if c.budget != nil {
		c.locked(func() {}) // so that the budget sees the new count
	}
	return made, nil
}
