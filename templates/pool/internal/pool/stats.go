//go:build go1.22

package pool

import (
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

func (c *Core) stats() api.ThingPoolStats {
	c.group.LockWithoutCores()
	defer c.group.Unlock()

	return c.statsLocked()
}

// statsLocked shuts nothing, so that watching a pool does not slow it. An object on the move can be seen twice.
func (c *Core) statsLocked() api.ThingPoolStats {
	s := c.waiters.Stats()

	// No loan counts itself as active. What is in service and not in the store must be on loan.
	s.Idle = c.store.Idle()
	s.Active = minmax.Max(c.idleOrActiveLocked()-s.Idle, 0)
	s.Making = c.makes.running()
	s.Destroying = c.destroys.condemned
	s.Peak = c.peakLocked()

	s.Borrowed = c.loansLocked()
	s.Refused = c.refused
	s.MakeTime = time.Duration(c.makes.nanoseconds.Load())
	s.Made = uint64(c.makes.succeeded.Load())
	s.MakeFailed = uint64(c.makes.failed.Load())

	byFate := &c.destroys.byFate
	s.Detached = byFate[fateDetached]
	s.Destroyed = c.destroys.ended - s.Detached
	s.DestroyedBad = byFate[fateBad]
	s.DestroyedInvalidated = byFate[fateInvalidated]
	s.DestroyedEvicted = byFate[fateEvicted]
	s.DestroyedExpired = byFate[fateExpired]
	s.DestroyedSurplus = byFate[fateSurplus]
	s.DestroyedCleared = byFate[fateCleared]

	return s
}

// loansLocked returns the number of loans that have begun.
func (c *Core) loansLocked() uint64 { return c.grantedLoans + c.store.Loans() }

// idleOrActiveLocked returns the number of objects in service, but for those in an idle test, which are neither.
func (c *Core) idleOrActiveLocked() int { return int(c.inService.Load()) - c.store.Hidden() }

// existingLocked returns the number of objects that have been made and not yet freed.
func (c *Core) existingLocked() int { return int(uint64(c.makes.succeeded.Load()) - c.destroys.ended) }

func (c *Core) peakLocked() int { return minmax.Max(c.peak, c.existingLocked()) }
