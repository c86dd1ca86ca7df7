//go:build go1.22

package pool

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/admission"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// A Core is one set of objects and its waiters.
type Core struct {
	// These can be used without the mutex, as each of them says.
	// Every loan uses the settings and the start of the store, so those lie together.
	settings  atomic.Pointer[settings] // the group's. It is replaced only under the mutex
	store     store.Store
	slots     admission.Counter
	makes     makeCounts
	inService atomic.Int64 // the number of objects in that state

	spareRecord    atomic.Pointer[Object]                  // see newObject
	lengthsByClass atomic.Pointer[[classCount]loanLengths] // nil until a borrower with a deadline has waited

	// These never change.
	group *Group
	tasks *tasks.Tracker // the group's
	keyed keyRules       // nil in a plain pool
	hooks hooks.Runner

	// The group's mutex guards the rest.
	index           int32 // in the group's cores
	makesInGrace    int32 // see grantGrace
	destroys        destroyCounts
	destroyQueue    destroyQueue
	backgroundMakes backgroundMakeCounts
	peak            int         // the most objects that have existed at once, as of the last time that one ended
	refused         uint64      // borrows that failed as exhausted, without a wait
	waitAlarm       tasks.Alarm // is set for no later than a waiter's deadline, or the end of a pause that holds one up
	eviction        evictionState
	topUps          topUpState

	isOverMaxActive bool // MaxActive was lowered, and more slots than that are still taken
	mayHaveGrowers  bool // a waiter that may grow the pool has queued under MakeBackoff
	isDormant       bool // pruning has just found nothing to come back for, so the store is left shut until the next change

	// Every wait writes these. They come last, so that in a plain pool they lie beside the mutex.
	// With 64-bit words, and the sizes above, that makes two lines of the processor's cache and a histogram.
	waiters       waiters.Queue
	grantedLoans  uint64 // the loans that began under the mutex. The store counts the others
	nextUnsettled *Core  // in the list of Group.unsettled, whose last points to itself. Nil if it is not there
}

func (c *Core) now() time.Duration { return c.tasks.Now() }
func (c *Core) isClosed() bool     { return c.group.closed.Load() }

// plainCaller returns the caller of hooks that run in a goroutine of the user's, for a call that takes no context.
func plainCaller() hooks.Caller { return hooks.Caller{Context: context.Background()} }

// itself returns the caller of hooks that run in the pool's own goroutines.
func (c *Core) itself() hooks.Caller {
	return hooks.Caller{Context: c.group.lifetime, InBackground: true}
}

// spawn runs job in a goroutine of the pool's own, under a shield.
func (c *Core) spawn(job func()) {
	c.tasks.Go(func() { c.shield(job) })
}

// shield runs job where a crash has no caller to reach. It tells OnError of one, or else the log.
func (c *Core) shield(job func()) {
	returned := false
	defer c.hooks.CatchCrash(&returned)

	job()
	returned = true
}
