//go:build go1.22

package pool

// Clear is the pool's Clear.
func (g *Group) Clear() {
	var condemned []*Object

	g.LockAll()
	for _, c := range g.cores {
		condemned = append(condemned, c.clearLocked()...)
	}
	g.Unlock()

	DropAll(condemned)
}

// Retire is the pool's Retire.
func (g *Group) Retire() {
	var condemned []*Object

	g.LockAll()
	for _, c := range g.cores {
		condemned = append(condemned, c.RetireLocked()...)
	}
	g.Unlock()

	DropAll(condemned)
}

// clearLocked condemns every idle object, in lending order.
func (c *Core) clearLocked() (condemned []*Object) {
	for e := c.store.Remove(); e != nil; e = c.store.Remove() {
		o := objectOf(e)
		c.condemnLocked(o, fateCleared)
		condemned = append(condemned, o)
	}

	return condemned
}

// RetireLocked condemns every idle object. The store will refuse the others, and placeLocked will condemn those.
func (c *Core) RetireLocked() (condemned []*Object) {
	condemned = c.clearLocked()
	c.store.Retire()

	return condemned
}

// ShedLocked condemns the oldest idle object as surplus, if there is one. It leaves the store shut.
func (c *Core) ShedLocked() *Object {
	e := c.store.RemoveOldest()
	if e == nil {
		return nil
	}

	o := objectOf(e)
	c.condemnLocked(o, fateSurplus)

	return o
}
