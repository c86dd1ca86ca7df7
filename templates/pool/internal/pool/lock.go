//go:build go1.22

package pool

import "github.com/poolgen/poolgen/templates/pool/internal/minmax"

// There is one mutex, and one way to release it. The ways to take it differ in which cores they include.
// An included core has its admission counter shut, so that its count of slots stays true, and is settled at the end.

// LockWithoutCores takes the mutex for a query, or for a change that no borrower can be waiting for.
func (g *Group) LockWithoutCores() {
	// The mutex is held for less time than a sync.Mutex pauses between its attempts, so quick ones come first.
	const quickAttempts = 200

	for range quickAttempts {
		if g.mu.TryLock() {
			return
		}
	}

	g.mu.Lock()
}

// Lock takes the mutex, in order to change c.
func (c *Core) Lock() {
	c.group.LockWithoutCores()
	c.group.includeLocked(c)
}

// LockCurrent is Lock for a caller that holds no slot, and so may find that c's key has been forgotten.
// It returns the core to go on with, which in a plain pool is c.
func (c *Core) LockCurrent() *Core {
	c.group.LockWithoutCores()

	if c.budget != nil {
		c = c.budget.Current()
	}
	c.group.includeLocked(c)

	return c
}

// LockAll takes the mutex, in order to change any of the cores.
func (g *Group) LockAll() {
	g.LockWithoutCores()

	for _, c := range g.cores {
		g.includeLocked(c)
	}
}

// includeLocked may be called once for each core, before the next Unlock.
func (g *Group) includeLocked(c *Core) {
	c.slots.Shut()

	c.nextUnsettled = g.unsettled
	g.unsettled = c
}

// Unlock settles the cores that were included, releases the mutex, and wakes the waiters that were served.
func (g *Group) Unlock() {
	for g.unsettled != nil {
		c := g.unsettled
		g.unsettled = c.nextUnsettled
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
	c.Lock()
	c.unlock()
}

// settleLocked acts on whatever has changed, so that no change need know all that follows from it.
func (c *Core) settleLocked() {
	s := c.settings.Load()

	// If no slot is free, the first waiter is not worth a miss in the processor's cache.
	if c.slots.Taken() < s.slotLimit || s.hasQueuedForMakes {
		c.ServeLocked()
	}

	c.startDestroysLocked(s.BackgroundDestroys)

	if c.budget != nil {
		c.budget.Settle() // and admission stays shut, as the budget must hear of every slot
		return
	}

	// Admission stops where the store says, so a make that goes further takes the mutex, and settles the core first.
	// The caches need that to keep MaxIdle: see [store.Store].
	mostObjects := c.OpenStoreLocked()
	c.slots.Open(minmax.Min(mostObjects, s.slotLimit))
}

// OpenStoreLocked opens the store, unless each return needs a decision.
// It returns how many objects there may be before the core must be settled again.
//
// This is why no waiter is missed:
//
//   - A borrower looks and queues in one critical section, in ask. Taking the mutex has shut admission, and its look,
//     which is the store's Remove in claimLocked, shuts the store. So it sees every return that came before.
//   - Both stay shut while anyone waits, by the rule here. So each later return is refused, and comes to the mutex,
//     where placeLocked finds the waiter.
//   - A slot is only ever freed under the mutex, and Unlock then serves the queue.
func (c *Core) OpenStoreLocked() (mostObjects int) {
	if c.waiters.Len() > 0 || c.isOverMaxActive || c.isClosed() {
		c.store.Shut()
		return 0
	}

	objects := c.slots.Taken() // each slot has an object, or soon may

	return c.store.Open(objects, c.settings.Load().lendsUnchecked)
}
