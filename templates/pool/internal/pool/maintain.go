//go:build go1.22

package pool

import "github.com/poolgen/poolgen/templates/pool/internal/tasks"

// scheduleMaintenanceLocked sets the next maintenance for one period from now, or stops it if there is to be none.
func (g *Group) scheduleMaintenanceLocked() {
	period := g.settings.TimeBetweenEvictionRuns
	if period <= 0 || g.closed.Load() {
		g.Tasks.Stop(&g.upkeep.maintenanceAlarm)
		return
	}

	g.setUpkeepAlarmLocked(&g.upkeep.maintenanceAlarm, tasks.Later(g.Tasks.Now(), period))
}

func (g *Group) maintenanceIsOnLocked() bool { return g.upkeep.maintenanceAlarm.Due() != tasks.Never }

// maintain is the job of the maintenanceAlarm.
func (g *Group) maintain() {
	g.LockWithoutCores()
	defer g.Unlock()

	if wasMoved := g.upkeep.maintenanceAlarm.Due() > g.Tasks.Now(); wasMoved {
		return
	}

	g.eachCoreLocked((*Core).startMaintenanceLocked)
	g.scheduleMaintenanceLocked() // only now, so that passes over many keys do not pile up
}

// startMaintenanceLocked has the crew make an eviction run, or notes that one is due if the last has not ended.
// So runs never pile up.
func (c *Core) startMaintenanceLocked() {
	if c.keyed != nil {
		c.topUps.isInUse = c.keyed.unusedFor(c.now()) < c.settings.Load().TimeBetweenEvictionRuns
	}

	if c.eviction.isRunning {
		c.eviction.isDueAgain = true
		return
	}

	if hasWork := c.keepsMinIdleLocked() || c.store.Idle() > 0; hasWork {
		c.eviction.isRunning = true
		c.group.assignLocked(c.maintain)
	}
}

// maintain makes an eviction run.
func (c *Core) maintain() {
	defer c.endMaintenanceRun() // even if a hook ends this goroutine by runtime.Goexit

	c.shield(func() { c.evict(c.itself()) })
}

// endMaintenanceRun has the crew top up. That is a job of its own, so that the next run need not wait for a make.
// If the next run is already due, it starts at once.
func (c *Core) endMaintenanceRun() {
	g := c.group

	g.LockWithoutCores()
	defer g.Unlock()

	runAgain := c.eviction.isDueAgain && g.maintenanceIsOnLocked()
	c.eviction.isDueAgain = false
	c.eviction.isRunning = runAgain

	if runAgain {
		g.assignLocked(c.maintain)
	}

	if c.keepsMinIdleLocked() {
		g.assignLocked(func() { _, _ = c.topUp(c.itself()) }) // OnError has been told
	}
}
