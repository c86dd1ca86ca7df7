//go:build go1.22

package pool

import (
	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// Stats is the keyed pool's Stats.
func (r *Roster) Stats() api.ThingPoolStats {
	r.Group.LockWithoutCores()
	defer r.Group.Unlock()

	// A key that is forgotten during the pass is still visited, and is not in this copy. So it counts once.
	sum := r.ofForgotten
	r.Group.eachCoreLocked(func(c *Core) { addStats(&sum, c.statsLocked()) })
	sum.Peak = r.ledger.Peak()

	return sum
}

// KeyStats is the keyed pool's KeyStats.
func (r *Roster) KeyStats(key bound.K) api.ThingPoolStats {
	c := r.find(key)
	if c == nil {
		return api.ThingPoolStats{}
	}

	r.Group.LockWithoutCores()
	defer r.Group.Unlock()

	r.forgetFailedLocked()
	if memberOf(c).isForgotten {
		return api.ThingPoolStats{}
	}

	return c.statsLocked()
}

// addStats leaves Peak alone: peaks at different times do not add up.
func addStats(sum *api.ThingPoolStats, s api.ThingPoolStats) {
	sum.Active += s.Active
	sum.Idle += s.Idle
	sum.Waiting += s.Waiting
	sum.Making += s.Making
	sum.Destroying += s.Destroying

	sum.Borrowed += s.Borrowed
	sum.Made += s.Made
	sum.MakeFailed += s.MakeFailed
	sum.Destroyed += s.Destroyed
	sum.Detached += s.Detached
	sum.MakeTime = tasks.Later(sum.MakeTime, s.MakeTime)
	sum.Refused += s.Refused

	sum.Waits += s.Waits
	sum.Timeouts += s.Timeouts
	sum.Shed += s.Shed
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
