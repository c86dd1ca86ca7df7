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

// mayWait reports whether b may wait for another borrower, or for the end of a pause.
func (b *borrower) mayWait(action api.ThingPoolAction) bool {
	return action != api.ThingPoolFail && b.asked != api.ThingPoolFail
}

// lookLocked gives b what it can have now, or reports that it must wait.
// isOutOfTime means that b has been trying bad objects until MaxWait has passed.
func (b *borrower) lookLocked(action api.ThingPoolAction, isOutOfTime bool) (g grant, mustWait bool, err error) {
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

	// This is only the usual outcome of the rest, reached sooner.
	hasPlainLimits := c.keyed == nil && s.MakeBackoff == 0 && s.MaxWaiters == 0
	if action == api.ThingPoolBlock && hasPlainLimits && c.slots.Taken() >= s.slotLimit {
		return grant{}, true, nil
	}

	// Nobody overtakes: the waiters that came earlier have first call on the slots.
	waitersAhead, a := c.waiters.Len(), c.newcomerLocked(action)
	if b.keepsTurn {
		waitersAhead, a = 0, applicant{action: action, arrival: b.arrival}
	}
	a.sparesIdle = isOutOfTime // as it cannot wait for the destroy

	queuesForMake := b.queuesForMakeLocked(s, action)
	hasSlot, move := c.findSlotLocked(a)

	switch {
	case hasSlot && !queuesForMake:
		c.takeSlotLocked()
		return grant{}, false, nil

	case move != nil && !queuesForMake && action != api.ThingPoolBlock: // it waits only for a destroy
		b.move = move
		return grant{}, true, nil

	case !hasSlot && s.MakeBackoff > 0:
		if err := c.backOffErrorLocked(a.ahead); err != nil {
			return grant{}, false, err
		}
	}

	// Under Fail a borrower waits for no other borrower. It may wait for a background make, if a slot will be left for
	// that. Each waiter ahead needs one too, and those that such makes hold already are the waiters'.
	if !b.mayWait(action) && !hasSlot && move == nil {
		unplaced := c.backgroundMakes.unplaced
		spokenFor := c.slots.Taken() - unplaced + waitersAhead

		if !queuesForMake || unplaced == 0 || spokenFor >= s.slotLimit {
			return grant{}, false, b.refuseLocked(c.refusalLocked())
		}
	}

	if queueIsFull := s.MaxWaiters > 0 && waitersAhead >= s.MaxWaiters; queueIsFull {
		err = fmt.Errorf("%w, and MaxWaiters %d are waiting", c.exhaustedLocked(errThingPoolBusy), s.MaxWaiters)
		return grant{}, false, b.refuseLocked(err)
	}

	return grant{}, true, nil
}

// refuseLocked counts b's refusal, and gives err.
func (b *borrower) refuseLocked(err error) error {
	if !b.waits.hasWaited {
		b.core.refused++
	}

	return err
}

// queuesForMakeLocked reports whether b leaves its make to the background, and waits in the queue meanwhile.
func (b *borrower) queuesForMakeLocked(s *settings, action api.ThingPoolAction) bool {
	// TryBorrow and Get make their own.
	if s.BackgroundMakes == 0 || b.asked != api.ThingPoolBlock {
		return false
	}

	// So does a borrower in a foreign bubble. Any goroutine of the pool's may touch a waiter's channels.
	if b.core.tasks.InForeignBubble() {
		return false
	}

	// Makes are started in the order of the queue. So one that may grow the pool must not queue behind
	// one that waits for a slot, as it can if WhenExhausted has changed.
	last := b.core.waiters.Last()
	wouldBeHeldUp := action == api.ThingPoolGrow && last != nil && requestOf(last).action != api.ThingPoolGrow

	return !wouldBeHeldUp
}

// newcomerLocked describes a caller that comes after every waiter.
func (c *Core) newcomerLocked(action api.ThingPoolAction) applicant {
	a := applicant{action: action, arrival: newcomer}

	if action != api.ThingPoolGrow { // which needs no slot that a waiter could have
		a.ahead = minmax.Max(c.waiters.Len()-c.backgroundMakes.running, 0)
	}

	return a
}

// findSlotLocked reports whether a may take a slot now. If not, it sees to what could change that: it sets the alarm
// for the end of a pause, or in a keyed pool, may begin to move a slot here.
func (c *Core) findSlotLocked(a applicant) (ok bool, begun *slotMove) {
	if !c.allowsSlotLocked(a) {
		return false, nil
	}

	if c.keyed != nil {
		return c.keyed.findSlot(a)
	}

	return true, nil
}

// allowsSlotLocked applies the core's own limits. A slot must be left for each waiter ahead.
func (c *Core) allowsSlotLocked(a applicant) bool {
	isWithinMaxActive := c.slots.Taken()+a.ahead < c.settings.Load().slotLimit

	return (isWithinMaxActive || a.action == api.ThingPoolGrow) && !c.isHeldBackLocked(a)
}

// takeSlotLocked takes the slot that findSlotLocked has found.
func (c *Core) takeSlotLocked() {
	c.slots.TakeLocked()

	if f := c.makes.lastFailure.Load(); f != nil {
		f.retriedAt = c.now()
	}

	if c.keyed != nil {
		c.keyed.slotTaken()
	}
}

func (c *Core) freeSlotLocked() {
	c.slots.FreeLocked()

	if c.slots.Taken() <= c.settings.Load().slotLimit {
		c.isOverMaxActive = false
	}
}

func (c *Core) freeSlot() {
	c.lock()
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

	if c.keyed != nil {
		if err := c.keyed.exhausted(); err != nil {
			return err
		}
	}

	return otherwise
}

// refusalLocked returns the error for a caller that can have no slot, and may not wait.
func (c *Core) refusalLocked() error {
	if c.isHeldBackLocked(applicant{action: api.ThingPoolFail}) {
		return c.withLastFailure(c.exhaustedLocked(errThingPoolBusy))
	}

	return c.exhaustedLocked(c.settings.Load().errExhausted)
}
