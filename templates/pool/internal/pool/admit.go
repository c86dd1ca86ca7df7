//go:build go1.22

package pool

import (
	"fmt"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// action returns what b does if the pool is exhausted.
func (b *borrower) action() api.ThingPoolAction {
	configured := b.began.WhenExhausted

	// Get always grows. TryBorrow asks only not to wait, so it changes nothing but Block.
	if b.asked == api.ThingPoolGrow || configured == api.ThingPoolBlock {
		return b.asked
	}

	return configured
}

// claimLocked gives b what it can have now, or reports that it must wait.
// isOutOfTime means that b has been trying bad objects until MaxWait has passed.
func (b *borrower) claimLocked(action api.ThingPoolAction, isOutOfTime bool) (g grant, mustWait bool, err error) {
	c := b.core
	s := c.settings.Load()

	if c.isClosed() {
		return grant{}, false, api.ErrThingPoolClosed
	}

	// While anyone waits, the store is shut and nothing is idle. And a borrower that is out of time tries no more idle
	// objects, or MaxWait would not limit a run of bad ones. It may still make one.
	if c.waiters.Len() == 0 && !isOutOfTime {
		// Remove shuts the store, so no return can slip in between this look and b's wait.
		if e := c.store.Remove(); e != nil {
			return c.offerLocked(objectOf(e)), false, nil
		}
	}

	// Nobody overtakes: the waiters that came earlier have first call on the slots.
	ahead, arrival := c.waiters.Len(), Newcomer
	if b.keepsTurn {
		ahead, arrival = 0, b.arrival
	}

	queuesForMake := b.queuesForMakeLocked(s, action)
	if !queuesForMake {
		if room, ok := c.admitLocked(action, ahead, arrival); ok {
			return grant{room: room}, false, nil
		}
	}

	// Under Fail a borrower waits for no other borrower. It may wait for a background make, if a slot will be left for
	// that. Each waiter ahead needs one too, and those that such makes hold already are the waiters'.
	if action == api.ThingPoolFail {
		spokenFor := c.slots.Taken() - c.backgroundMakes.unplaced + ahead
		if !queuesForMake || spokenFor >= s.slotLimit {
			return grant{}, false, c.exhaustedLocked(s.errExhausted)
		}
	}

	if queueIsFull := s.MaxWaiters > 0 && ahead >= s.MaxWaiters; queueIsFull {
		err = fmt.Errorf("%w, and MaxWaiters %d are waiting", c.exhaustedLocked(errThingPoolBusy), s.MaxWaiters)
		return grant{}, false, err
	}

	return grant{}, true, nil
}

// queuesForMakeLocked reports whether b leaves its make to the background, and waits in the queue meanwhile.
func (b *borrower) queuesForMakeLocked(s *settings, action api.ThingPoolAction) bool {
	// TryBorrow and Get never queue.
	if s.BackgroundMakes == 0 || b.asked != api.ThingPoolBlock {
		return false
	}

	// Makes are started in the order of the queue. So one that may grow the pool must not queue behind
	// one that waits for a slot, as it can if WhenExhausted has changed.
	last := b.core.waiters.Last()
	wouldBeHeldUp := action == api.ThingPoolGrow && last != nil && requestOf(last).action != api.ThingPoolGrow

	return !wouldBeHeldUp
}

// admitLocked takes a slot for a caller that has so many waiters ahead of it, if the limits allow.
// The caller must run room, if that is not nil, before it makes an object.
func (c *Core) admitLocked(action api.ThingPoolAction, ahead int, arrival uint64) (room Room, ok bool) {
	if action == api.ThingPoolGrow { // which passes every limit
		c.slots.TakeLocked()
		return nil, true
	}

	// A slot must be left for each waiter ahead, but for those that a background make has taken one for.
	reserved := minmax.Max(ahead-c.backgroundMakes.running, 0)
	if c.slots.Taken()+reserved >= c.settings.Load().slotLimit {
		return nil, false
	}

	// The budget comes last, as it may condemn another key's object to make room.
	if c.budget != nil {
		if room, ok = c.budget.Claim(arrival); !ok {
			return nil, false
		}
	}

	c.slots.TakeLocked()

	return room, true
}

func (c *Core) freeSlotLocked() {
	c.slots.FreeLocked()

	if c.slots.Taken() <= c.settings.Load().slotLimit {
		c.isOverMaxActive = false
	}
}

func (c *Core) freeSlot() {
	c.Lock()
	defer c.unlock()

	c.freeSlotLocked()
}

// hasSurplusLocked reports whether a lowered MaxActive needs one more object condemned.
// Slots that Grow has taken past MaxActive are no surplus: MaxIdle alone decides whether their objects are kept.
func (c *Core) hasSurplusLocked() bool {
	return c.isOverMaxActive && c.slots.Taken()-c.destroys.condemned > c.settings.Load().slotLimit
}

// errThingPoolBusy is exhaustion that is no limit's fault.
var errThingPoolBusy = api.Reworded("ThingPool: exhausted", api.ErrThingPoolExhausted)

// exhaustedLocked returns the error that names the limit whose every slot is taken, if there is one.
func (c *Core) exhaustedLocked(otherwise error) error {
	if s := c.settings.Load(); c.slots.Taken() >= s.slotLimit {
		return s.errExhausted
	}

	if c.budget != nil {
		if err := c.budget.Exhausted(); err != nil {
			return err
		}
	}

	return otherwise
}
