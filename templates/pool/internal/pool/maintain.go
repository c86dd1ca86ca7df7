//go:build go1.22

package pool

import "github.com/poolgen/poolgen/templates/pool/internal/tasks"

// scheduleMaintenanceLocked sets the next maintenance for one period from now, or stops it if there is to be none.
func (g *Group) scheduleMaintenanceLocked() {
	period := g.settings.TimeBetweenEvictionRuns
	if period <= 0 || g.closed.Load() {
		g.Tasks.Stop(&g.maintenanceAlarm)
		return
	}

	g.Tasks.Set(&g.maintenanceAlarm, tasks.Later(g.Tasks.Now(), period))
}

func (g *Group) maintenanceIsOnLocked() bool { return g.maintenanceAlarm.Due() != tasks.Never }

// maintain is the job of the maintenanceAlarm. Each core gets a goroutine, so that a slow hook holds up no other.
func (g *Group) maintain() {
	g.LockWithoutCores()
	defer g.Unlock()

	if wasMoved := g.maintenanceAlarm.Due() > g.Tasks.Now(); wasMoved {
		return
	}

	g.scheduleMaintenanceLocked()
	for _, c := range g.cores {
		c.startMaintenanceLocked()
	}
}

// startMaintenanceLocked starts an eviction run, or notes that one is due if the last has not ended.
// So runs never pile up.
func (c *Core) startMaintenanceLocked() {
	if c.eviction.isRunning {
		c.eviction.isDueAgain = true
		return
	}

	if hasWork := c.topUps.areWanted || c.store.Idle() > 0; hasWork {
		c.eviction.isRunning = true
		c.spawn(c.maintain)
	}
}

// maintain makes an eviction run, and then tops up.
func (c *Core) maintain() {
	// The rest gets a new goroutine, as it must run even if a hook ends this one by runtime.Goexit.
	defer c.tasks.Go(func() {
		c.endMaintenanceRun()      // first, so that the next run need not wait for a make
		_, _ = c.topUp(c.itself()) // OnError has been told
	})

	c.evict(c.itself())
}

// endMaintenanceRun starts the next run at once, if that is already due.
func (c *Core) endMaintenanceRun() {
	c.group.LockWithoutCores()
	defer c.group.Unlock()

	runAgain := c.eviction.isDueAgain && c.group.maintenanceIsOnLocked()
	c.eviction.isDueAgain = false
	c.eviction.isRunning = runAgain

	if runAgain {
		c.spawn(c.maintain)
	}
}
