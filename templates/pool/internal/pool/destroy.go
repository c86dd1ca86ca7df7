//go:build go1.22

package pool

import (
	"context"

	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
)

// Condemned is an object that is out of use. It is destroyed outside the mutex, and only then is its slot freed.
type Condemned struct {
	Core  *Core
	Entry *store.Entry
}

// condemnLocked takes e out of use. The total at fate will count it.
func (c *Core) condemnLocked(e *store.Entry, fate *uint64) *store.Entry {
	c.store.Discard(e)
	if e.Placed {
		c.placed.Add(-1)
	}
	e.Fate = fate
	c.dying++
	return e
}

func (c *Core) condemn(e *store.Entry, fate *uint64) { c.locked(func() { c.condemnLocked(e, fate) }) }
func (c *Core) free(e *store.Entry)                  { c.locked(func() { c.freeLocked(e) }) }

// spoil condemns an object whose hook has failed. If the hook did not return, neither will its caller, so it is dropped here.
func (c *Core) spoil(ctx context.Context, e *store.Entry, died bool) {
	c.condemn(e, &c.totals.DestroyedBad)
	if died {
		c.Drop(ctx, e, nil)
	}
}

func (c *Core) destroysInBackground() bool {
	return c.settings.Load().BackgroundDestroys > 0 && c.group.hooks&bound.HookDestroy != 0
}

// Drop has a condemned object destroyed, now or in the background, and frees its slot.
func (c *Core) Drop(ctx context.Context, e *store.Entry, cause error) {
	if !c.destroysInBackground() {
		c.destroy(ctx, e, cause, c.free)
		return
	}
	free := func(*store.Entry) { c.locked(func() { c.destroying--; c.freeLocked(e) }) }
	c.locked(func() { c.doomed.PushBack(func() { c.destroy(c.group.lifetime, e, cause, free) }) })
}

// destroy runs the hook and then free, and tells OnError of the cause and of the hook's error, even if it panics.
func (c *Core) destroy(ctx context.Context, e *store.Entry, cause error, free func(*store.Entry)) {
	c.group.Tasks.Add(1) // OnError is told once the slot is free, but before Shutdown ends
	defer c.group.Tasks.Add(-1)
	var err error
	defer func() { c.hooks.Report(err) }()
	defer c.hooks.Report(cause) // on its own, so that a panic here does not lose err
	defer free(e)
	err = c.callDestroy(ctx, e)
}

func (c *Core) callDestroy(ctx context.Context, e *store.Entry) error {
	if c.group.hooks&bound.HookDestroy == 0 {
		return nil
	}
	return c.hooks.Call(ctx, c.settings.Load().HookTimeout, bound.HookDestroy, e)
}

// DropAll drops the condemned. If a destroy panics, the rest are dropped apart, so that no stack grows with their number.
func DropAll(condemned []Condemned) {
	defer func() { DropApart(condemned) }()
	for len(condemned) > 0 {
		d := condemned[0]
		condemned = condemned[1:]
		d.Core.Drop(context.Background(), d.Entry, nil)
	}
}

// DropApart drops the condemned in turn, each in a goroutine, so that a panic goes to its core's OnError.
func DropApart(condemned []Condemned) {
	for _, d := range condemned {
		done := make(chan struct{})
		d.Core.spawn(func() {
			defer close(done)
			d.Core.Drop(d.Core.group.lifetime, d.Entry, nil)
		})
		<-done
	}
}

// freeLocked counts the end of a condemned object, and passes on its slot.
func (c *Core) freeLocked(e *store.Entry) {
	c.totals.Peak = bound.Max(c.totals.Peak, c.liveLocked())
	*e.Fate++
	if e.Fate != &c.totals.Detached {
		c.totals.Destroyed++
	}
	c.dying--
	c.freeSlotLocked()
	e.Forget()
	if e.Freed != nil {
		e.Freed()
	}
	c.group.Tasks.Add(-1)
}

func (c *Core) freeSlotLocked() {
	c.slots.Add(-1)
	c.surplus = c.surplus && c.slots.Taken() > c.settings.Load().maxActive
}
