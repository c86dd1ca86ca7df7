//go:build go1.22

package pool

import (
	"container/list"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// ThingPool lends objects to one borrower at a time, and limits how many exist.
// It is configured, and behaves, like GenericObjectPool in Apache commons-pool 1.6.
// Create one with [NewThingPool]. All of its methods are safe for concurrent use.
//
// An object holds one of MaxActive slots, from the start of make to the end of
// destroy. Maintenance, which is off by default, is an eviction run over the idle
// objects and then a top-up to MinIdle.
//
// A pool that is used in a testing/synctest bubble must be created in it.
//
// For plain memory that needs no limit and no destroy, [sync.Pool] is faster.
//
//poolgen:hooks
type ThingPool struct {
	// Every borrow reads these, and they seldom or never change.
	settings atomic.Pointer[thingPoolSettings]
	shared   atomic.Pointer[thingPoolFront] // nil while each processor has its own
	hints    sync.Pool                      // of *thingPoolLane
	factory  ThingPoolFactory
	hooks    thingPoolHooks // those that exist: bound, or in factory
	began    time.Time      // the origin of every instant that is kept as a Duration
	lifetime context.Context
	cancel   context.CancelFunc // ends lifetime, at Close
	drained  chan struct{}      // closed once the pool is closed and nothing is left
	spares   sync.Pool          // of *thingPoolWaiter
	_        [64]byte

	epoch       atomic.Uint32 // counts the calls of Retire
	leader      atomic.Pointer[thingPoolLane]
	streak      atomic.Uint32 // laps that leader has finished while no other lane has
	slots       thingPoolSlots
	maintaining atomic.Bool
	_           [64]byte

	// mu guards the rest, and every change to settings and slots. A borrow or
	// return that a front can serve never takes it. Use lock and unlock.
	// The first three are all that a wait writes here, and so lie together.
	mu       sync.Mutex
	borrowed uint64         // loans begun under mu, and the tallies of sealed words
	waiters  thingPoolQueue // while anyone waits, nothing is idle
	idle     thingPoolIdleSet
	open     []*thingPoolFront // the fronts that are not sealed
	lanes    []*thingPoolLane
	nextLane int
	seated   int // entries that have a seat in a current front
	unseated int // returns in a row that found no seat
	out      int // entries that are on loan or in a front
	dying    int // entries that are being destroyed
	makes    thingPoolMakes
	workers  int             // goroutines of the pool, alarms that will start one, and reports to come
	surplus  bool            // MaxActive was lowered, and the pool is not yet under it
	cursor   *thingPoolEntry // where eviction goes on
	runs     uint32          // eviction runs so far
	loans    list.List       // of *thingPoolLoan, oldest first, under LeakAfter
	totals   ThingPoolStats

	waitAlarm, maintenanceAlarm, leakAlarm thingPoolAlarm
}

// NewThingPool returns an empty pool. Each option edits a config that starts as
// [DefaultThingPoolConfig]; a field that it sets to zero stays zero. It fails on
// a value that has no meaning, or when there is no way to make an object.
func NewThingPool(f ThingPoolFactory, options ...func(*ThingPoolConfig)) (*ThingPool, error) {
	return openThingPool(f, thingPoolBound, options...)
}

// MustNewThingPool is [NewThingPool], but panics with its error.
func MustNewThingPool(f ThingPoolFactory, options ...func(*ThingPoolConfig)) *ThingPool {
	p, err := NewThingPool(f, options...)
	if err != nil {
		panic(err)
	}
	return p
}

// openThingPool returns a pool that runs only the given bound hooks, besides those of f.
func openThingPool(f ThingPoolFactory, bound thingPoolHooks, options ...func(*ThingPoolConfig)) (*ThingPool, error) {
	config, err := DefaultThingPoolConfig().edited(options...)
	if err != nil {
		return nil, err
	}
	p := &ThingPool{factory: f, hooks: bound | f.hooks(), began: time.Now(), drained: make(chan struct{})}
	if p.hooks&thingPoolHookMake == 0 {
		return nil, errors.New("ThingPool: no way to make an object: set ThingPoolFactory.Make, or generate the pool with -make")
	}
	p.lifetime, p.cancel = context.WithCancel(context.Background())
	p.waitAlarm.ring, p.maintenanceAlarm.ring, p.leakAlarm.ring = p.expireWaiters, p.maintain, p.reportLeak
	p.settings.Store(&thingPoolSettings{})

	p.lock()
	defer p.unlock()
	p.applyLocked(config, false)
	p.shared.Store(p.nextLaneLocked().front.Load())
	return p, nil
}

// now reads the monotonic clock.
func (p *ThingPool) now() time.Duration { return time.Since(p.began) }
