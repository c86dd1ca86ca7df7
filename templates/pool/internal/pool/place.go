//go:build go1.22

package pool

import (
	"runtime"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// takeIn runs the checks of a return on an object, and then places it or drops it. The object is one that was on
// loan, or a new one that was made for no borrower. It gives the error of a check, which OnError has been told of.
// A rule that ends an object's life as it comes back, as MaxLifetime does, belongs here.
func (c *Core) takeIn(by hooks.Caller, s *settings, o *Object) error {
	checks := s.onReturn | s.onCreate.If(o.isNew())
	if err := c.checkOrDrop(by, s, checks, o); err != nil {
		return err
	}

	s = c.settings.Load() // the checks may have taken long
	if s.keepsAges {
		o.idleSince = c.now()

		if fate := s.fateByAge(o, o.idleSince); fate != fateNone {
			c.condemnAndDrop(by, o, fate, nil)
			return nil
		}
	}

	o.enterService()
	if !c.store.Put(&o.entry) {
		c.place(by, o)
	}

	return nil
}

// place decides under the mutex where an object goes, and sees it there.
func (c *Core) place(by hooks.Caller, o *Object) {
	// Only a waiter needs the time, and the store is shut while there is one. Others may then wait for the mutex too,
	// so the clock is read before it is taken.
	now := tasks.Never
	if c.store.IsShut() {
		now = c.now()
	}

	c.lock()
	if now == tasks.Never && c.waiters.Len() > 0 {
		now = c.now()
	}

	next := c.placeLocked(o, false, now)
	if next == thenDrop && !c.hasDestroy() {
		c.freeLocked(o)
		next = thenNothing
	}
	c.unlock()

	if next != thenNothing {
		c.finishPlacing(by, o, next)
	}
}

// A placingStep is what is left to do for an object once the mutex is released.
type placingStep int

const (
	thenNothing placingStep = iota // it is idle, or a waiter has it
	thenYield                      // a waiter has it, and the queue looks like a convoy
	thenTakeIn                     // it was made for a waiter that has gone, and has had no checks
	thenDrop                       // it is condemned
)

// placeLocked hands o to the first waiter, or makes it idle, or condemns it.
// isGrowth means that it was just made to grow the pool, and so is no surplus however many slots are taken.
// now is used only if there is a waiter.
func (c *Core) placeLocked(o *Object, isGrowth bool, now time.Duration) placingStep {
	first := c.advanceToFirstLocked()

	if c.isClosed() || c.store.IsRetired(&o.entry) {
		c.condemnLocked(o, fateCleared)
		return thenDrop
	}

	for {
		if !isGrowth && c.mustGiveUpSlotLocked(o, first, now) {
			c.condemnLocked(o, fateSurplus)
			return thenDrop
		}

		if first == nil {
			break
		}
		if !first.hasDeadline() || !c.shedIfTooLateLocked(first, 0, now) {
			return c.handOverLocked(o, first, now)
		}

		first = c.advanceToFirstLocked()
	}

	if o.isNew() {
		return thenTakeIn
	}

	if fitsMaxIdle := c.store.Add(&o.entry); !fitsMaxIdle {
		c.condemnLocked(o, fateSurplus)
		return thenDrop
	}

	return thenNothing
}

// mustGiveUpSlotLocked decides whether the object at hand must go, for a lowered limit or for another key's waiter.
func (c *Core) mustGiveUpSlotLocked(o *Object, first *request, now time.Duration) bool {
	return c.hasSurplusLocked() || (c.keyed != nil && c.keyed.cede(o, first, now))
}

// handOverLocked gives o to a waiter. It is never idle in between, so nobody can overtake.
func (c *Core) handOverLocked(o *Object, r *request, now time.Duration) placingStep {
	c.store.Vacate(&o.entry) // it may come from an idle test
	c.grantLocked(r, c.offerLocked(o), now)

	if shouldYield := c.waiters.NoteHandOver(now); shouldYield {
		return thenYield
	}

	return thenNothing
}

// finishPlacing takes the step that placeLocked has left.
func (c *Core) finishPlacing(by hooks.Caller, o *Object, next placingStep) {
	switch next {
	case thenNothing:
	case thenYield:
		runtime.Gosched()
	case thenTakeIn:
		_ = c.takeIn(by, c.settings.Load(), o) // OnError has been told
	case thenDrop:
		o.Drop(by, nil)
	}
}
