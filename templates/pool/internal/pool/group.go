//go:build go1.22

package pool

import (
	"container/list"
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// Group is what the cores of one pool share: a plain pool has one core, and a keyed pool one for each key.
type Group struct {
	mu                     sync.Mutex      // guards these, and each change of closed. No hook or callback runs under it
	served                 *waiters.Waiter // out of their queues but not yet woken
	arrivals               uint64
	settings               *settings
	loans                  list.List // under LeakAfter, oldest first
	reporting              bool      // a leak
	leakCheck, maintenance tasks.Alarm
	lastEditor             string // the goroutine that last changed the config

	cores    func() []*Core
	lifetime context.Context
	cancel   context.CancelFunc
	spares   sync.Pool   // of waiters
	hooks    bound.Hooks // those that exist
	closed   atomic.Bool
	Tasks    tasks.Tracker // it counts makes and objects too
	crashes  hooks.CrashLog
}

// Init readies a locked group. It calls cores only under the mutex.
func (g *Group) Init(config api.ThingPoolConfig, exist bound.Hooks, cores func() []*Core) {
	g.lifetime, g.cancel = context.WithCancel(context.Background())
	g.hooks, g.cores, g.settings, g.Tasks.Began = exist, cores, &settings{}, time.Now()
	g.leakCheck.Ring, g.maintenance.Ring = g.reportLeak, g.maintain
	g.applyLocked(config, false)
}

// Lock takes the mutex. That is held for less time than a sync.Mutex pauses between attempts, so quick ones come first.
func (g *Group) Lock() {
	for range 200 {
		if g.mu.TryLock() {
			return
		}
	}
	g.mu.Lock()
}

// Unlock releases the mutex, and only then wakes the waiters that were served: waking can cost a system call.
func (g *Group) Unlock() {
	w := g.served
	g.served = nil
	g.mu.Unlock()
	for w != nil {
		next := w.Next
		w.Woken <- struct{}{} // w changes hands
		w = next
	}
}
