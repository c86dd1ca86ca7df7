//go:build go1.22

package pool

import (
	"container/list"
	"sync/atomic"

	"github.com/poolgen/poolgen/templates/pool/internal/admission"
	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// Core is one set of objects and its waiters. The store and the slots work without the group's mutex while they are
// open. A caller that they refuse takes it: it shuts what it asks, so that the answer stays true, and decides.
// Unlock then serves the waiters and opens what may be open.
type Core struct {
	settings atomic.Pointer[settings]
	group    *Group
	budget   Budget // nil unless the pool is keyed
	hooks    hooks.Runner
	store    store.Store
	slots    admission.Counter

	making, made, failed atomic.Int64           // makes
	makeError            atomic.Pointer[string] // of the last make, if it failed
	placed               atomic.Int64           // objects that are idle, active or lifted

	// The group's mutex guards the rest.
	dying             int       // objects that are condemned
	doomed            list.List // background destroys that have not begun
	destroying        int       // and those that have
	stocking          int       // makes of top-ups
	runs              uint32    // eviction runs so far
	surplus           bool      // MaxActive was lowered, and the pool is not yet under it
	evicting, overdue bool      // for maintenance; and a period has ended meanwhile
	TopsUp            bool      // maintenance keeps MinIdle
	totals            api.ThingPoolStats
	running, pending  int           // background makes that are in the hook; and those whose object has no place yet
	waiters           waiters.Queue // last, beside the mutex
}

// Init readies a core, which stays shut until its first Unlock.
func (c *Core) Init(g *Group, f api.ThingPoolFactory, b Budget) {
	c.group, c.budget, c.TopsUp = g, b, b == nil
	c.hooks = hooks.Runner{Factory: f, Log: &g.crashes, Lifetime: g.lifetime, Spoil: c.spoil}
	c.settings.Store(g.settings)
	c.store.Init(g.settings.LIFO, g.settings.maxIdle)
	c.waiters = waiters.Queue{Tasks: &g.Tasks, Totals: &c.totals, Expire: c.expire}
}

// enter locks, for a caller that holds no slot.
func (c *Core) enter() *Core {
	c.group.Lock()
	if c.budget != nil {
		return c.budget.Enter()
	}
	return c
}

// Unlock settles the core and releases the mutex.
func (c *Core) Unlock() {
	c.settleLocked()
	c.group.Unlock()
}

func (c *Core) locked(change func()) {
	c.group.Lock()
	defer c.Unlock()
	change()
}

// settleLocked acts on whatever has changed.
func (c *Core) settleLocked() {
	s := c.settings.Load()
	if s.queuesForMakes || c.slots.Taken() < s.maxActive { // or else the first waiter is not worth a cache miss
		c.ServeLocked()
	}
	for ; c.doomed.Len() > 0 && (c.destroying == 0 || c.destroying < s.BackgroundDestroys); c.destroying++ {
		c.spawn(c.doomed.Remove(c.doomed.Front()).(func()))
	}
	if c.budget != nil {
		c.budget.Settle()
	} else if c.waiters.Len == 0 { // or else the first of them has shut every part
		c.slots.Open(bound.Min(c.OpenLocked(), s.maxActive))
	}
}

// OpenLocked opens the store, unless each return needs a decision. It returns how many slots may be taken without one.
func (c *Core) OpenLocked() int {
	if c.waiters.Len > 0 || c.surplus || c.group.closed.Load() {
		c.store.Shut()
		return 0
	}
	return c.store.Open(c.slots.Taken(), c.settings.Load().quickBorrow)
}

// spawn runs job in a goroutine of the pool's own.
func (c *Core) spawn(job func()) { c.group.Tasks.Go(func() { c.hooks.Shield(job) }) }

func (c *Core) stats() api.ThingPoolStats {
	c.group.Lock()
	defer c.group.Unlock()
	return c.StatsLocked()
}

// StatsLocked shuts nothing, so that watching a pool does not slow it. An object on the move can be seen twice.
func (c *Core) StatsLocked() api.ThingPoolStats {
	c.totals.Peak = bound.Max(c.totals.Peak, c.liveLocked())
	idle, loans := c.store.Counts()
	s := c.totals
	s.Active, s.Idle, s.Waiting = bound.Max(int(c.placed.Load())-len(c.store.Lifted)-idle, 0), idle, c.waiters.Len
	s.Borrowed, s.Made, s.MakeFailed = s.Borrowed+loans, uint64(c.made.Load()), uint64(c.failed.Load())
	return s
}

func (c *Core) liveLocked() int {
	return int(uint64(c.made.Load()) - c.totals.Destroyed - c.totals.Detached)
}
