//go:build go1.22

package pool

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// A Group is what the cores of one pool share. A plain pool has one core, and a keyed pool one for each key.
type Group struct {
	// mu guards these, and the part of each core that says so.
	mu         sync.Mutex
	unsettled  *Core    // a list of the cores that the holder of mu may have changed. Unlock settles them
	served     *request // a list of the waiters that have their grants. Unlock wakes them
	arrivals   uint64   // the number of borrows that have queued, by which they are put in order
	cores      []*Core
	settings   *settings
	upkeep     *upkeep // nil until a setting calls for it
	lastEditor uint32  // the goroutine that last changed the config

	closed atomic.Bool // is set under mu, and may be read without

	// These need no lock.
	Tasks         tasks.Tracker   // each make and each object is a task too
	lifetime      context.Context // of the pool's own goroutines. Close ends it
	endLifetime   context.CancelFunc
	spareRequests sync.Pool // so that a wait allocates nothing
	crashes       hooks.CrashLog
	recentLoan    estimate // of all cores and classes
	recentMake    estimate
}

// InitLocked readies a group with no core. existing is the set of hooks that the factory has or that are bound.
func (g *Group) InitLocked(config api.ThingPoolConfig, existing, ofFactory bound.Hooks, makeTakesContext bool) {
	g.Tasks.Start()
	g.lifetime, g.endLifetime = context.WithCancel(context.Background())
	g.lifetime.Done() // which makes its channel now, and not in some foreign bubble

	g.settings = &settings{existing: existing, ofFactory: ofFactory, makeTakesContext: makeTakesContext}
	g.installLocked(newSettings(config, g.settings, g.Tasks.Now()))
}

// addCoreLocked readies an empty core, which stays shut until it is first settled.
func (g *Group) addCoreLocked(c *Core, f api.ThingPoolFactory, keyed keyRules) {
	c.group = g
	c.tasks = &g.Tasks
	c.keyed = keyed
	c.hooks = hooks.Runner{Factory: f, Log: &g.crashes}

	c.settings.Store(g.settings)
	c.store.Init(g.settings.LIFO, g.settings.idleLimit, &g.Tasks)
	c.topUps.isPrepared = keyed == nil
	c.waitAlarm.Job = c.expireWaiters

	c.index = int32(len(g.cores))
	g.cores = append(g.cores, c)
}
