//go:build go1.22

package pool

import (
	"math"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
)

// keyRules is the rest of a core that belongs to a keyed pool. It is an interface only so that its code can be in
// the keyed pool's file. A plain pool has none, and its reader can skip every use. The caller must hold the mutex.
type keyRules interface {
	// current returns the core that now stands for this one. That is another if this one's key was forgotten.
	current() *Core

	// findSlot is the part of Core.findSlotLocked that concerns MaxTotal.
	findSlot(a applicant) (ok bool, begun *slotMove)

	// condemnForRoom condemns an idle object of another key, if a borrower that came now would need its slot.
	condemnForRoom(action api.ThingPoolAction) *Object

	// cede reports whether an object that has come back must give up its slot. first is the first waiter, or nil.
	cede(o *Object, first *request, now time.Duration) bool

	// These follow a change to the core.
	slotTaken()
	objectFreed(o *Object)
	settle()

	isCapped() bool                            // there is a MaxTotal
	exhausted() error                          // names MaxTotal, if its every slot is taken
	expectsSlot() bool                         // a slot is on its way from another key
	othersWait() bool                          // another key has a waiter, and may take a slot for it
	unusedFor(now time.Duration) time.Duration // since the key last had a loan, as far as anyone has looked
	censusOfAll() census
}

// A slotMove is a slot on its way from one key to another. The condemned object that still fills it points to the move.
type slotMove struct {
	to      *Core
	request *request // if not nil, the slot is for this waiter, for as long as that points back here
}

// An applicant is whoever asks for a slot.
type applicant struct {
	action     api.ThingPoolAction
	arrival    uint64
	ahead      int  // waiters that come before it, and that no background make covers
	isQueued   bool // it is a waiter
	sparesIdle bool // no other key's object may be destroyed for it
}

// newcomer is the arrival of a caller that has not queued. It is later than any waiter's.
const newcomer uint64 = math.MaxUint64
