//go:build go1.22

package pool

import "github.com/poolgen/poolgen/templates/pool/internal/tasks"

// scheduleMaintenanceLocked sets the next run for one period from now, if there is to be one.
func (g *Group) scheduleMaintenanceLocked() {
	at := tasks.Never
	if period := g.settings.TimeBetweenEvictionRuns; period > 0 && !g.closed.Load() {
		at = tasks.Later(g.Tasks.Now(), period)
	}
	g.Tasks.Set(&g.maintenance, at)
}

// maintain gives each core a goroutine for its run, so that a slow hook holds up no other.
func (g *Group) maintain() {
	g.Lock()
	defer g.Unlock()
	if g.maintenance.At == 0 || g.maintenance.At > g.Tasks.Now() {
		return
	}
	g.scheduleMaintenanceLocked()
	for _, c := range g.cores() {
		if c.overdue = c.evicting; !c.evicting && (c.TopsUp || c.store.Len() > 0) {
			c.evicting = true
			c.spawn(c.maintain)
		}
	}
}

// maintain makes an eviction run, and tops up. Runs do not pile up, and none waits for a make.
func (c *Core) maintain() {
	defer c.group.Tasks.Go(func() { // deferred, to run even after a Goexit
		c.group.Lock()
		if c.evicting, c.overdue = c.overdue && c.group.maintenance.At != 0, false; c.evicting {
			c.spawn(c.maintain)
		}
		c.group.Unlock()
		_, _ = c.topUp(c.group.lifetime, c.hooks.Shield) // OnError has been told
	})
	c.evict(c.group.lifetime)
}
