//go:build go1.22

package pool

import (
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// upkeep is the state of all that a pool does by the clock, for no caller. Many pools have none. The mutex guards it.
type upkeep struct {
	leaks            leakWatch
	maintenanceAlarm tasks.Alarm
	pruning          pruningState
	crew             crew
	isPostponed      bool // see setUpkeepAlarmLocked
}

// fitUpkeepLocked follows a change of the group's settings.
func (g *Group) fitUpkeepLocked(old *settings) {
	s := g.settings

	if g.upkeep == nil {
		if isCalledFor := s.LeakAfter > 0 || s.TimeBetweenEvictionRuns > 0 || s.prunePeriod > 0; !isCalledFor {
			return
		}

		g.upkeep = &upkeep{}
		g.upkeep.leaks.alarm.Job = g.reportLeak
		g.upkeep.maintenanceAlarm.Job = g.maintain
		g.upkeep.pruning.alarm.Job = g.prune
	}

	if s.TimeBetweenEvictionRuns != old.TimeBetweenEvictionRuns {
		g.scheduleMaintenanceLocked()
	}
	if s.prunePeriod != old.prunePeriod {
		g.Tasks.Stop(&g.upkeep.pruning.alarm) // settling the cores sets it again
	}
	g.scheduleLeakReportLocked()
}

// setUpkeepAlarmLocked sets or stops an alarm that outlasts any call. That cannot be set in a foreign bubble, so it is
// postponed. Each core that is settled meanwhile leaves its store shut, and so its next call comes to the mutex.
func (g *Group) setUpkeepAlarmLocked(a *tasks.Alarm, at time.Duration) {
	if at != tasks.Never && g.Tasks.InForeignBubble() {
		g.upkeep.isPostponed = true
		at = tasks.Never
	}

	g.Tasks.Set(a, at)
}

// resumeUpkeepLocked sets the alarms that were postponed, if it now can. That of pruning is set by each core.
func (g *Group) resumeUpkeepLocked() {
	if !g.upkeep.isPostponed || g.Tasks.InForeignBubble() {
		return
	}
	g.upkeep.isPostponed = false

	if !g.maintenanceIsOnLocked() {
		g.scheduleMaintenanceLocked()
	}
	g.scheduleLeakReportLocked()
}

// stopUpkeepLocked follows Close. Shutdown waits for any alarm that is set, so those with nothing left to do stop.
func (g *Group) stopUpkeepLocked() {
	if g.upkeep == nil {
		return
	}

	g.scheduleMaintenanceLocked()
	g.scheduleLeakReportLocked()
	g.Tasks.Stop(&g.upkeep.pruning.alarm)
}
