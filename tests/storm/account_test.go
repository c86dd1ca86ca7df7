package storm

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// A key is the storm's account of one key, or of a plain pool.
type key struct {
	*storm
	name   string
	number int
	lender rig.Lender

	isReentered atomic.Bool // one hook at a time calls the pool, which bounds the recursion
	wasPrepared atomic.Bool
	makes       makeHistory

	// A slot is live from the start of make to the end of destroy. One that is in none of the others is resting:
	// its object is idle, or is condemned and waits for its destroy.
	slots, held, checking, destroying atomic.Int64
	slotsChangedAt                    instant

	trying, getting atomic.Int64 // calls of TryBorrow and Get that have not ended

	borrowed, destroyed, spoiled, invalidated, detached atomic.Uint64
	retiresBegun, retiresEnded                          atomic.Uint64
	failures                                            failureCounts
}

// addSlots returns the live slots of the key, and of all keys.
func (k *key) addSlots(n int64) (own, all int) {
	k.slotsChangedAt.set(k.now())

	return int(k.slots.Add(n)), int(k.live.Add(n))
}

// An object is what the storm knows of one Thing. The plain fields belong to its
// one user, so the race detector sees any hand-over that the pool fails to order.
type object struct {
	key     *key
	id      int
	dice    rig.Dice
	retires uint64 // calls of Retire that had begun when its make did
	madeAt  time.Duration

	isActivated bool
	isSpoiled   bool // a hook failed on it
	isGone      bool // destroyed or detached
	wasWanted   bool // by a borrower, or is new. So its next reset is that of a return, and not of an idle test

	users      atomic.Int32
	leftAt     instant // by its last user, which may be a hook
	returnedAt instant
}

// enter makes the caller the one user of v, until it calls leave.
func (s *storm) enter(user string, v *thing.Thing) *object {
	found, _ := s.objects.Load(v)
	o := found.(*object)

	switch {
	case o.users.Add(1) != 1:
		s.t.Errorf("%s got object %d, which is in use", user, o.id)
	case o.isGone:
		s.t.Errorf("%s got object %d, which is destroyed or detached", user, o.id)
	case o.isSpoiled && user != "destroy":
		s.t.Errorf("%s got object %d, which has failed a hook", user, o.id)
	}

	return o
}

func (o *object) leave() {
	o.leftAt.set(o.key.now())
	o.users.Add(-1)
}

func (o *object) markGone() {
	o.isGone = true
	o.key.living.Delete(o)
}

// never is later than any instant, even with a limit added to it.
const never = time.Duration(math.MaxInt64 / 2)

// An instant may be shared by goroutines. The zero instant is never.
type instant struct{ beforeNever atomic.Int64 }

func (i *instant) get() time.Duration       { return never - time.Duration(i.beforeNever.Load()) }
func (i *instant) set(at time.Duration)     { i.beforeNever.Store(int64(never - at)) }
func (i *instant) setOnce(at time.Duration) { i.beforeNever.CompareAndSwap(0, int64(never-at)) }
