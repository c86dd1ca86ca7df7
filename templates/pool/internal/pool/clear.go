//go:build go1.22

package pool

// Clear is the pool's Clear.
func (g *Group) Clear() { g.dropFromEachCore((*Core).clearLocked) }

// Retire is the pool's Retire.
func (g *Group) Retire() { g.dropFromEachCore((*Core).retireLocked) }

// dropFromEachCore drops what condemnLocked picks from each core, once it has released the mutex.
func (g *Group) dropFromEachCore(condemnLocked func(*Core) []*Object) {
	g.LockWithoutCores()
	condemned := g.condemnInEachCoreLocked(condemnLocked)
	g.Unlock()

	DropAll(condemned)
}

// condemnInEachCoreLocked includes each core, and returns what condemnLocked picks from them all.
// It may release the mutex meanwhile: see eachCoreLocked.
func (g *Group) condemnInEachCoreLocked(condemnLocked func(*Core) []*Object) (condemned []*Object) {
	g.eachCoreLocked(func(c *Core) {
		g.includeLocked(c)
		condemned = append(condemned, condemnLocked(c)...)
	})

	return condemned
}

// clearLocked condemns every idle object, in lending order.
func (c *Core) clearLocked() (condemned []*Object) {
	for e := c.store.Remove(); e != nil; e = c.store.Remove() {
		o := objectOf(e)
		c.condemnLocked(o, fateCleared)
		condemned = append(condemned, o)
	}
	c.store.Shrink()

	return condemned
}

// retireLocked condemns every idle object. The store will refuse the others, and placeLocked will condemn those.
func (c *Core) retireLocked() (condemned []*Object) {
	condemned = c.clearLocked()
	c.store.Retire()

	return condemned
}

// condemnOldestLocked condemns the oldest idle object as surplus, if there is one. It leaves the store shut.
func (c *Core) condemnOldestLocked() *Object {
	e := c.store.RemoveOldest()
	if e == nil {
		return nil
	}

	o := objectOf(e)
	c.condemnLocked(o, fateSurplus)

	return o
}
