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
	c.count(e, false)
	e.Fate = fate
	c.dying++
	return e
}

func (c *Core) condemn(e *store.Entry, fate *uint64) *store.Entry {
	c.group.Lock()
	defer c.Unlock()
	return c.condemnLocked(e, fate)
}

// removeLocked condemns the newest or the oldest idle object. With none, its Entry is nil.
func (c *Core) removeLocked(newest bool, fate *uint64) Condemned {
	e := c.store.Remove(newest)
	if e != nil {
		c.condemnLocked(e, fate)
	}
	return Condemned{c, e}
}

// ShedLocked condemns the oldest idle object as surplus, and leaves the store shut.
func (c *Core) ShedLocked() Condemned { return c.removeLocked(false, &c.totals.DestroyedSurplus) }

func (c *Core) destroysInBackground() bool {
	return c.settings.Load().BackgroundDestroys > 0 && c.group.hooks&bound.HookDestroy != 0
}

// Drop has a condemned object destroyed, now or in the background, and tells OnError of the
// cause and of destroy's error. Unless freed is nil, it is called under the mutex as the slot is freed.
func (c *Core) Drop(ctx context.Context, e *store.Entry, cause error, freed func()) {
	if !c.destroysInBackground() {
		c.destroy(ctx, e, cause, freed)
		return
	}
	c.group.Lock()
	defer c.Unlock()
	c.doomed = append(c.doomed, func() {
		c.destroy(c.group.lifetime, e, cause, func() {
			c.destroying--
			if freed != nil {
				freed()
			}
		})
	})
}

func (c *Core) destroy(ctx context.Context, e *store.Entry, cause error, freed func()) {
	c.group.Tasks.Add(1) // OnError is told once the slot is free, but before Shutdown ends
	defer c.group.Tasks.Add(-1)
	var err error
	defer func() { c.hooks.Report(cause, err) }() // even if destroy panics
	defer c.free(e, freed)
	err = c.callDestroy(ctx, e)
}

func (c *Core) callDestroy(ctx context.Context, e *store.Entry) error {
	if c.group.hooks&bound.HookDestroy == 0 {
		return nil
	}
	return c.hooks.Destroy(ctx, c.settings.Load().HookTimeout, e.Value)
}

// spoil condemns an object whose hook has failed. If the hook did not return, neither will its caller, so the object is dropped here.
func (c *Core) spoil(ctx context.Context, e *store.Entry, died bool) {
	c.condemn(e, &c.totals.DestroyedBad)
	if died {
		c.Drop(ctx, e, nil, nil)
	}
}

// DropAll drops every one of the condemned. If a destroy panics, each of the rest gets a
// goroutine, one after another, so that no stack grows with their number.
func DropAll(ctx context.Context, condemned []Condemned) {
	defer func() { dropApart(condemned) }()
	for len(condemned) > 0 {
		d := condemned[0]
		condemned = condemned[1:]
		d.Core.Drop(ctx, d.Entry, nil, nil)
	}
}

func dropApart(condemned []Condemned) {
	for _, d := range condemned {
		d.Core.DropApart(d.Entry, nil)
	}
}

// DropApart waits for a Drop in another goroutine, so that a panic goes to this core's OnError.
func (c *Core) DropApart(e *store.Entry, freed func()) {
	done := make(chan struct{})
	c.spawn(func() {
		defer close(done)
		c.Drop(c.group.lifetime, e, nil, freed)
	})
	<-done
}

// free passes on the slot of a condemned object.
func (c *Core) free(e *store.Entry, freed func()) {
	c.group.Lock()
	defer c.Unlock()
	c.forgetLocked(e)
	if freed != nil {
		freed()
	}
}

func (c *Core) forgetLocked(e *store.Entry) {
	c.notePeakLocked()
	*e.Fate++
	if e.Fate != &c.totals.Detached {
		c.totals.Destroyed++
	}
	c.dying--
	e.Forget()
	c.freeSlotLocked()
}

func (c *Core) freeSlotLocked() {
	c.slots.Add(-1)
	c.surplus = c.surplus && c.slots.Taken() > c.settings.Load().maxActive
}
