//go:build go1.22

package keyed

import (
	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// NumActive returns the number of objects on loan, of all keys.
func (p *KeyedThingPool) NumActive() int { return p.Stats().Active }

// NumIdle returns the number of idle objects, of all keys.
func (p *KeyedThingPool) NumIdle() int { return p.Stats().Idle }

// Stats returns the gauges and totals of all keys, forgotten ones included. Its cost follows the number of keys.
func (p *KeyedThingPool) Stats() api.ThingPoolStats {
	p.group.LockWithoutCores()
	defer p.group.Unlock()

	sum := p.ofForgotten
	p.eachLocked(func(m *member) { addStats(&sum, m.statsLocked()) })
	sum.Peak = p.peak

	return sum
}

// KeyStats returns the gauges and totals of one key, which start again from zero once it is forgotten.
func (p *KeyedThingPool) KeyStats(key bound.K) api.ThingPoolStats {
	m := p.find(key)
	if m == nil {
		return api.ThingPoolStats{}
	}

	p.group.LockWithoutCores()
	defer p.group.Unlock()

	return m.statsLocked()
}

func (m *member) statsLocked() api.ThingPoolStats {
	s := m.core.StatsLocked()
	if m.roomWaiters != nil {
		addStats(&s, m.roomWaiters.Stats())
	}

	return s
}

// addStats leaves Peak alone: peaks at different times do not add up.
func addStats(sum *api.ThingPoolStats, s api.ThingPoolStats) {
	sum.Active += s.Active
	sum.Idle += s.Idle
	sum.Waiting += s.Waiting

	sum.Borrowed += s.Borrowed
	sum.Made += s.Made
	sum.MakeFailed += s.MakeFailed
	sum.Destroyed += s.Destroyed
	sum.Detached += s.Detached

	sum.Waits += s.Waits
	sum.Timeouts += s.Timeouts
	sum.WaitTime = tasks.Later(sum.WaitTime, s.WaitTime)
	for i, n := range s.WaitBuckets {
		sum.WaitBuckets[i] += n
	}

	sum.DestroyedBad += s.DestroyedBad
	sum.DestroyedInvalidated += s.DestroyedInvalidated
	sum.DestroyedEvicted += s.DestroyedEvicted
	sum.DestroyedExpired += s.DestroyedExpired
	sum.DestroyedSurplus += s.DestroyedSurplus
	sum.DestroyedCleared += s.DestroyedCleared
}
