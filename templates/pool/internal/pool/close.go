//go:build go1.22

package pool

import (
	"context"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// ClearLocked adds every idle object to the condemned. With retire, the others follow as they come back.
func (c *Core) ClearLocked(condemned []Condemned, retire bool) []Condemned {
	for {
		d := c.removeLocked(c.settings.Load().LIFO, &c.totals.DestroyedCleared)
		if d.Entry == nil {
			break
		}
		condemned = append(condemned, d)
	}
	if retire {
		c.store.Retire()
	}
	return condemned
}

// Clear is the body of Clear and Retire.
func (g *Group) Clear(retire bool) {
	var condemned []Condemned
	g.Lock()
	for _, c := range g.cores() {
		condemned = c.ClearLocked(condemned, retire)
	}
	g.UnlockAll()
	DropAll(context.Background(), condemned)
}

// UnlockAll settles every core, and releases the mutex.
func (g *Group) UnlockAll() {
	for _, c := range g.cores() {
		c.SettleLocked()
	}
	g.Unlock()
}

// Close is the body of ThingPool.Close.
func (g *Group) Close() error {
	DropAll(context.Background(), g.close())
	return nil
}

// Shutdown is the body of ThingPool.Shutdown.
func (g *Group) Shutdown(ctx context.Context) error {
	if idle := g.close(); len(idle) > 0 && g.hooks&bound.HookDestroy != 0 {
		g.Tasks.Go(func() { dropApart(idle) })
	} else {
		DropAll(ctx, idle)
	}
	select {
	case <-g.Tasks.Done:
	case <-ctx.Done():
	}
	select {
	case <-g.Tasks.Done:
		return nil
	default:
		return ctx.Err()
	}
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
			c.grantLocked(c.waiters.First, waiters.Grant{Err: api.ErrThingPoolClosed})
		}
		c.waiters.Overdue() // stops the alarm
		c.SettleLocked()
	}
	g.Tasks.Set(&g.maintenance, tasks.Never)
	g.scheduleLeakCheckLocked()
	g.Tasks.Close() // each core that has slots now counts
	return idle
}
