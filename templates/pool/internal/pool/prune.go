//go:build go1.22

package pool

import (
	"math"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// To prune is to destroy the idle objects that are past MaxLifetime, MaxIdleTime or TrimAfter. One alarm does it for
// all cores, twice in the shortest of those limits, and only while some core has an object that it could destroy.

// pruningState is guarded by the mutex.
type pruningState struct {
	alarm     tasks.Alarm
	isRunning bool
}

// prunePeriodOf returns the period of pruning, or zero if there is to be none.
func prunePeriodOf(limits ...time.Duration) (period time.Duration) {
	for _, limit := range limits {
		half := limit - limit/2 // rounded up

		if limit > 0 && (period == 0 || half < period) {
			period = half
		}
	}

	return period
}

// schedulePruningLocked sets the alarm, if it is stopped and c has an object that it could destroy.
// It returns how many objects there may be before the core must be settled again.
func (c *Core) schedulePruningLocked(s *settings) (mostObjects int) {
	g := c.group
	if s.prunePeriod == 0 || g.upkeep.pruning.alarm.Due() != tasks.Never || c.isDormant || c.isClosed() {
		return math.MaxInt
	}

	spared := c.neverPrunedLocked(s)
	if c.slots.Taken()-c.destroys.condemned <= spared {
		return spared
	}

	// The period is the group's, as a Reconfigure may have yet to reach c.
	if period := g.settings.prunePeriod; period > 0 {
		g.setUpkeepAlarmLocked(&g.upkeep.pruning.alarm, tasks.Later(c.now(), period))
	}

	return math.MaxInt
}

// neverPrunedLocked returns the number of idle objects that could stay for ever.
func (c *Core) neverPrunedLocked(s *settings) int {
	onlyTrims := s.MaxLifetime == 0 && s.MaxIdleTime == 0
	if onlyTrims && c.topUps.isPrepared {
		return minmax.Max(s.MinIdle, 0)
	}

	return 0
}

// prune is the job of the alarm. Settling the cores sets that again, if need be.
func (g *Group) prune() {
	g.LockWithoutCores()
	defer g.Unlock()

	now := g.Tasks.Now()
	if wasMoved := g.upkeep.pruning.alarm.Due() > now; wasMoved {
		return
	}

	if g.upkeep.pruning.isRunning {
		g.Tasks.Set(&g.upkeep.pruning.alarm, tasks.Later(now, g.settings.prunePeriod))
		return
	}

	g.Tasks.Stop(&g.upkeep.pruning.alarm)

	g.upkeep.pruning.isRunning = true
	g.eachCoreLocked((*Core).pruneLocked)
	g.upkeep.pruning.isRunning = false
}

// pruneLocked condemns the idle objects that are past a limit, and has the crew drop them.
func (c *Core) pruneLocked() {
	c.group.includeLocked(c)

	s := c.settings.Load()
	if s.prunePeriod == 0 {
		return
	}

	now := c.now()
	var unused []*Object

	for _, e := range c.store.Survey() {
		o := objectOf(e)

		if fate := s.fateByAge(o, now); fate != fateNone {
			c.withdrawLocked(o, fate)
		} else if s.TrimAfter > 0 && o.unusedFor(now) >= s.TrimAfter {
			unused = append(unused, o)
		}
	}

	floor := c.trimFloorLocked(s, now)
	for _, o := range unused {
		if c.store.Idle() > floor {
			c.withdrawLocked(o, fateEvicted)
		}
	}

	c.store.EndSurvey()
	mayFreeMore := c.store.ShrinkToUse()

	// Objects on loan do not keep the alarm going, as they may never come back. The first that does sets it.
	c.isDormant = c.store.Idle() <= c.neverPrunedLocked(s) && !mayFreeMore
}

func (c *Core) withdrawLocked(o *Object, fate objectFate) {
	c.store.Withdraw(&o.entry)
	c.condemnLocked(o, fate)

	c.group.assignLocked(func() {
		c.shield(func() { o.Drop(c.itself(), nil) })
	})
}

// trimFloorLocked returns how many idle objects trimming must leave. A key that has gone out of use keeps none.
func (c *Core) trimFloorLocked(s *settings, now time.Duration) int {
	if c.topUps.isPrepared || (c.keyed != nil && c.keyed.unusedFor(now) < s.TrimAfter) {
		return s.MinIdle
	}

	return 0
}

// unusedFor returns a time for which o, which is idle, has surely had no loan. It goes by the count of its loans.
func (o *Object) unusedFor(now time.Duration) time.Duration {
	if !o.looksUnused() {
		o.seenAt = now
		o.seenLoans = o.entry.EndedLoans()
		o.timedClass = classNone
	}

	return now - o.seenAt
}

// looksUnused reports whether no loan of o has been counted as ended since it was last seen.
func (o *Object) looksUnused() bool { return o.entry.EndedLoans() == o.seenLoans }
