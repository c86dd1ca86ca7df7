//go:build go1.22

package pool

import (
	"container/list"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
)

// An Object is the pool's record of one of the user's values, from make to destroy. See also newObject.
//
// At any time it has one holder: the store, a borrower, or the goroutine that is moving it between them. It changes
// hands only by a compare-and-swap that one caller wins, through a channel, or under the mutex. Only the holder may
// write its fields, or condemn it.
//
// That is why it is destroyed exactly once. Nobody can find a condemned object, so whoever condemns it is its last
// holder, and sees it destroyed and freed. Usually that is by Drop, which may leave the work to the destroyQueue.
// Invalidate calls the hook itself, for its error, and Detach frees the object with no destroy.
type Object struct {
	// A loan reads these and the start of the entry, so they lie together.
	core  *Core
	value bound.V // nil while a lease has it
	entry store.Entry

	idleSince time.Duration // an instant, which is set only under settings.keepsAges
	madeAt    time.Duration

	// The object was last seen at this instant, with so many of its loans ended: see timeLoan and unusedFor.
	seenAt    time.Duration
	seenLoans uint32

	jitter      float32       // its share of MaxLifetimeJitter, up to 1. Zero until it is needed
	watchedLoan *list.Element // in the list of a leakWatch, if its loan began under LeakAfter
	move        *slotMove     // if it was condemned so that another key can have its slot

	lastRun    uint32    // the eviction run that examined it last
	timedClass loanClass // of its borrower, if it was last seen as a loan began
	state      objectState
	fate       objectFate // once it is condemned

	// Every loan writes to the record, so the next record must not begin in the same line of the processor's cache.
	// A line less one word of padding sees to that, whatever the size of the value or of any field that is added.
	_ [64 - 8]byte
}

// objectOf returns the object that an entry of the store stands for.
func objectOf(e *store.Entry) *Object { return e.Owner.(*Object) }

// An objectState only ever moves down this list, by enterService and condemnLocked, until the object is freed.
type objectState uint8

const (
	stateNew       objectState = iota // it is made, and no borrower has had it, nor has the store
	stateInService                    // it is on loan, idle or in an idle test. The store knows which
	stateCondemned                    // it is out of use, and holds its slot until it is freed
)

// An objectFate is why an object was condemned. Each has a total in the stats.
type objectFate uint8

const (
	fateNone        objectFate = iota // it is not condemned
	fateBad                           // it failed a check
	fateInvalidated                   // by its borrower
	fateEvicted                       // it was idle for too long
	fateExpired                       // it outlived MaxLifetime
	fateSurplus
	fateCleared  // by Clear, Retire or Close
	fateDetached // its borrower keeps it, so it is freed with no destroy

	fateCount
)

// newObject returns the record for a make that is about to begin.
//
// It may be that of an object which was freed. A lease of that one cannot end a later loan, as no stamp comes back.
func (c *Core) newObject() *Object {
	o := c.spareRecord.Swap(nil)
	if o == nil {
		o = &Object{core: c}
	}

	c.store.Enroll(&o.entry, o)

	o.idleSince = 0
	o.seenLoans = o.entry.EndedLoans()
	o.jitter = 0
	o.lastRun = 0
	o.timedClass = classNone
	o.state = stateNew
	o.fate = fateNone

	return o
}

func (o *Object) isNew() bool { return o.state == stateNew }

// enterService counts a new object among those that are idle or active. It does nothing to any other.
func (o *Object) enterService() {
	if o.isNew() {
		o.state = stateInService
		o.core.inService.Add(1)
	}
}

// condemnLocked takes o out of use. The caller must hold o, and see it freed once it has released the mutex.
func (c *Core) condemnLocked(o *Object, fate objectFate) {
	c.store.Vacate(&o.entry)

	if o.state == stateInService {
		c.inService.Add(-1)
	}

	o.state = stateCondemned
	o.fate = fate
	c.destroys.condemned++
}

func (c *Core) condemn(o *Object, fate objectFate) {
	c.group.LockWithoutCores()

	// It keeps its slot, so only a waiter or another key could care. The core is settled when the slot is freed.
	if c.waiters.Len() > 0 || c.keyed != nil {
		c.group.includeLocked(c)
	}

	c.condemnLocked(o, fate)
	c.unlock()
}

// condemnAndFree ends an object that needs no destroy.
func (c *Core) condemnAndFree(o *Object, fate objectFate) {
	c.lock()
	c.condemnLocked(o, fate)
	c.freeLocked(o)
	c.unlock()
}

// condemnAndDrop is both steps, for a caller that has nothing to do in between.
func (c *Core) condemnAndDrop(by hooks.Caller, o *Object, fate objectFate, cause error) {
	c.condemn(o, fate)
	o.Drop(by, cause)
}

// freeLocked ends a condemned object, whose destroy is over, and frees its slot. The caller no longer holds o.
func (c *Core) freeLocked(o *Object) {
	c.peak = c.peakLocked() // as the count is about to fall

	c.destroys.condemned--
	c.destroys.ended++
	c.destroys.byFate[o.fate]++

	c.freeSlotLocked()
	c.store.Forget(&o.entry)

	if c.keyed != nil {
		c.keyed.objectFreed(o)
	}

	// The record passes to the next make. A pool that destroys often soon makes again.
	o.value = nil
	c.spareRecord.Store(o)

	c.tasks.End() // pairs with the Begin in callMake
}

func (c *Core) free(o *Object) {
	c.lock()
	c.freeLocked(o)
	c.unlock()
}
