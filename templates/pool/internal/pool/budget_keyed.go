//go:build go1.22

package pool

import (
	"context"
	"slices"
)

// Usage is what a [Budget] knows of a core.
type Usage struct {
	Slots     int // that are taken
	Condemned int // objects
	Objects   int // that exist

	// These are arrivals, or [Nobody].
	First   uint64 // of the first waiter
	Wanting uint64 // of the first waiter that only the budget holds up
}

// UsageLocked returns the core's usage.
func (c *Core) UsageLocked() Usage {
	u := Usage{
		Slots:     c.slots.Taken(),
		Condemned: c.destroys.condemned,
		Objects:   c.existingLocked(),
		First:     Nobody,
		Wanting:   Nobody,
	}

	next := c.waiters.First() // the next that a slot would be taken for
	if next != nil {
		u.First = next.Arrival
	}

	s := c.settings.Load()
	coreAllows := u.Slots < s.slotLimit
	if s.BackgroundMakes > 0 {
		next = c.waiters.FirstUncovered()
		coreAllows = coreAllows && c.backgroundMakes.running < s.BackgroundMakes
	}

	if next != nil && coreAllows {
		u.Wanting = next.Arrival
	}

	return u
}

// IsPreparedLocked reports whether maintenance keeps MinIdle for c.
func (c *Core) IsPreparedLocked() bool { return c.topUps.areWanted }

// UnprepareLocked undoes Prepare.
func (c *Core) UnprepareLocked() { c.topUps.areWanted = false }

// RemoveCoreLocked forgets a core that has no slot and no waiter.
func (g *Group) RemoveCoreLocked(c *Core) {
	g.Tasks.Stop(&c.waitAlarm) // Close will not find it

	last := len(g.cores) - 1
	g.cores[c.index] = g.cores[last]
	g.cores[c.index].index = c.index
	g.cores[last] = nil
	g.cores = g.cores[:last]

	if isMostlyEmpty := len(g.cores) < cap(g.cores)/4; isMostlyEmpty {
		g.cores = slices.Clone(g.cores)
	}
}

// Lifetime returns a context that ends at Close.
func (g *Group) Lifetime() context.Context { return g.lifetime }
