//go:build go1.22

package pool

import (
	"context"

	"github.com/poolgen/poolgen/templates/pool/internal/store"
)

// Usage is what a Budget knows of a core.
type Usage struct {
	Slots, Dying, Objects int
	First, Wanting        uint64 // the arrivals of the first waiter, and of the first that only the budget holds up
}

// UsageLocked also stops the waiters' alarm, if the core holds nothing else.
func (c *Core) UsageLocked() Usage {
	s, u := c.settings.Load(), Usage{c.slots.Taken(), c.dying, c.liveLocked(), Nobody, Nobody}
	w := c.waiters.First
	if w != nil {
		u.First = w.Arrival
	} else if u.Slots == 0 {
		c.waiters.Overdue()
	}
	if s.BackgroundMakes > 0 {
		w = c.waiters.Uncovered
	}
	if w != nil && u.Slots < s.maxActive && (s.BackgroundMakes == 0 || c.running < s.BackgroundMakes) {
		u.Wanting = w.Arrival
	}
	return u
}

// ShedLocked condemns the oldest idle object as surplus, if there is one, and leaves the store shut.
func (c *Core) ShedLocked() *store.Entry {
	if e := c.store.Remove(false); e != nil {
		return c.condemnLocked(e, &c.totals.DestroyedSurplus)
	}
	return nil
}

// Lifetime returns the context of the pool's own goroutines.
func (g *Group) Lifetime() context.Context { return g.lifetime }
