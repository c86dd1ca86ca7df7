//go:build go1.22

package pool

import (
	"cmp"
	"math"
	"runtime"
	"slices"

	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// There is one mutex, and one way to release it. The ways to take it differ in which cores they include.
// An included core has its admission counter shut, so that its count of slots stays true, and is settled at the end.

// LockWithoutCores takes the mutex for a query, or for a change that no borrower can be waiting for.
func (g *Group) LockWithoutCores() {
	// The mutex is held for less time than a sync.Mutex pauses between its attempts, so quick ones come first.
	const quickAttempts, turnsBetween = 30, 100

	for range quickAttempts {
		if g.mu.TryLock() {
			return
		}

		// Each attempt takes a line of the processor's cache from the holder, which needs it to finish.
		for range turnsBetween {
			continue
		}
	}

	g.mu.Lock()
}

// lock takes the mutex, in order to change c.
func (c *Core) lock() {
	c.group.LockWithoutCores()
	c.group.includeLocked(c)
}

// lockCurrent is lock for a caller that holds no slot, and so may find that c's key has been forgotten.
// It returns the core to go on with, which in a plain pool is c.
func (c *Core) lockCurrent() *Core {
	c.group.LockWithoutCores()

	if c.keyed != nil {
		c = c.keyed.current()
	}
	c.group.includeLocked(c)

	return c
}

// includeLocked lets the caller change c, until the next Unlock.
func (g *Group) includeLocked(c *Core) {
	if isIncluded := c.nextUnsettled != nil; isIncluded {
		return
	}

	c.slots.Shut()

	c.nextUnsettled = cmp.Or(g.unsettled, c)
	g.unsettled = c
}

// stepsPerHold is how much of a pass over the cores is done before others get a turn at the mutex.
const stepsPerHold = 128

// eachCoreLocked visits every core that there is now, and includes none. If there are many, it releases the mutex
// now and then, and may visit one whose key has since been forgotten.
func (g *Group) eachCoreLocked(visit func(*Core)) {
	cores := g.cores
	if len(cores) >= stepsPerHold {
		cores = slices.Clone(cores)
	}

	for i, c := range cores {
		visit(c)
		g.breatheLocked(i + 1)
	}
}

// breatheLocked lets others have the mutex, once in so many steps.
func (g *Group) breatheLocked(stepsDone int) {
	if stepsDone%stepsPerHold == 0 {
		g.Unlock()
		runtime.Gosched()
		g.LockWithoutCores()
	}
}

// Unlock settles the cores that were included, releases the mutex, and wakes the waiters that were served.
func (g *Group) Unlock() {
	for g.unsettled != nil {
		c := g.unsettled

		g.unsettled = c.nextUnsettled
		if wasLast := g.unsettled == c; wasLast {
			g.unsettled = nil
		}
		c.nextUnsettled = nil

		c.settleLocked()
	}

	served := g.served
	g.served = nil
	g.mu.Unlock()

	// Waking a goroutine can cost a system call, for which nobody should have to wait.
	for served != nil {
		r := served
		served = r.nextServed
		r.woken <- struct{}{} // r passes back to its borrower, in await
	}
}

// unlock is short for the group's Unlock.
func (c *Core) unlock() { c.group.Unlock() }

// Settle settles c, after a change that needed no lock.
func (c *Core) Settle() {
	c.lock()
	c.unlock()
}

// settleLocked acts on whatever has changed, so that no change need know all that follows from it.
func (c *Core) settleLocked() {
	s := c.settings.Load()

	// If no slot is free, the first waiter is not worth a miss in the processor's cache.
	if c.waiters.Len() > 0 && (c.slots.Taken() < s.slotLimit || s.queuesAllActions || c.keyed != nil) {
		c.serveLocked()
	}

	if len(c.destroyQueue.waiting) > 0 {
		c.startDestroysLocked(s.BackgroundDestroys)
	}

	if c.waiters.Len() == 0 && c.waitAlarm.IsForeign() {
		c.tasks.Stop(&c.waitAlarm)
	}

	// A make that would go past this takes the mutex, and so settles the core first.
	mostObjects := math.MaxInt
	if c.group.upkeep != nil {
		c.group.resumeUpkeepLocked()
		mostObjects = c.schedulePruningLocked(s)
	}

	switch {
	case c.keyed != nil:
		c.keyed.settle()
	case c.waiters.Len() == 0: // or else the first of them has shut everything
		c.openLocked(s, mostObjects)
	}

	if c.isDormant { // a write would cost every wait a miss in the processor's cache
		c.isDormant = false
	}
}

// openLocked opens the store and admission of a plain pool, as far as they may be open.
func (c *Core) openLocked(s *settings, mostObjects int) {
	if isOpen := c.openStoreLocked(); !isOpen {
		return
	}

	if isBackingOff := s.MakeBackoff > 0 && c.makes.lastFailure.Load() != nil; !isBackingOff {
		c.slots.Open(minmax.Min(mostObjects, s.slotLimit))
	}
}

// openStoreLocked opens the store, unless each return needs a decision.
//
// This is why no waiter is missed:
//
//   - A borrower looks and queues in one critical section, in ask. Taking the mutex has shut admission, and its look,
//     which is the store's Remove in lookLocked, shuts the store. So it sees every return that came before.
//   - Both stay shut while anyone waits, by the rule here. So each later return is refused, and comes to the mutex,
//     where placeLocked finds the waiter.
//   - A slot is only ever freed under the mutex, and Unlock then serves the queue.
func (c *Core) openStoreLocked() (isOpen bool) {
	mustSetAlarm := c.isDormant || (c.group.upkeep != nil && c.group.upkeep.isPostponed)
	if c.waiters.Len() > 0 || c.isOverMaxActive || mustSetAlarm || c.isClosed() {
		c.store.Shut()
		return false
	}

	objects := c.slots.Taken() // each slot has an object, or soon may
	c.store.Open(objects, c.settings.Load().lendsUnchecked)

	return true
}
