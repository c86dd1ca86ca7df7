//go:build go1.22

package pool

import (
	"context"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// ClearLocked adds every idle object to the condemned. With retire, the others follow as they come back.
func (c *Core) ClearLocked(condemned []Condemned, retire bool) []Condemned {
	for e := c.store.Remove(c.group.settings.LIFO); e != nil; e = c.store.Remove(c.group.settings.LIFO) {
		condemned = append(condemned, Condemned{c, c.condemnLocked(e, &c.totals.DestroyedCleared)})
	}
	if retire {
		c.store.Retire()
	}
	return condemned
}

func (g *Group) Clear(retire bool) {
	var condemned []Condemned
	g.Lock()
	for _, c := range g.cores() {
		condemned = c.ClearLocked(condemned, retire)
	}
	g.UnlockAndDrop(condemned)
}

// UnlockAndDrop settles every core, releases the mutex, and drops the condemned.
func (g *Group) UnlockAndDrop(condemned []Condemned) {
	for _, c := range g.cores() {
		c.settleLocked()
	}
	g.Unlock()
	DropAll(condemned)
}

func (g *Group) Close() error {
	DropAll(g.close())
	return nil
}

func (g *Group) Shutdown(ctx context.Context) error {
	if idle := g.close(); len(idle) > 0 && g.hooks&bound.HookDestroy != 0 {
		g.Tasks.Go(func() { DropApart(idle) })
	} else {
		DropAll(idle)
	}
	select {
	case <-g.Tasks.Done:
	case <-ctx.Done():
		if !g.Tasks.Ended.Load() {
			return ctx.Err()
		}
	}
	return nil
}

func (g *Group) close() (idle []Condemned) {
	defer g.cancel()
	g.Lock()
	defer g.Unlock()
	if g.closed.Swap(true) {
		return nil
	}
	for _, c := range g.cores() {
		idle, c.TopsUp = c.ClearLocked(idle, false), false
		for c.waiters.First != nil {
			c.grantLocked(c.waiters.First, waiters.Grant{Err: api.ErrThingPoolClosed}, g.Tasks.Now())
		}
		c.waiters.Overdue() // stops the alarm
		c.settleLocked()
	}
	g.scheduleMaintenanceLocked()
	g.scheduleLeakCheckLocked()
	g.Tasks.Close()
	return idle
}
