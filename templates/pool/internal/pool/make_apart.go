//go:build go1.22

package pool

import (
	"errors"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// These are for a make whose borrower has left.
const (
	makeGrace = 10 * time.Second // how long it goes on, where there is no MakeTimeout

	// It looks lost once it has gone on for this long, and for as long as so many recent makes.
	lostAfter      = time.Second
	lostAfterMakes = 20
)

// errThingPoolLeft never reaches the user, who gets the context's error.
var errThingPoolLeft = errors.New("ThingPool: the borrower has left")

// makeOwn fills the slot that b holds. If that fails or crashes, it frees the slot.
//
// A make that b's context could cut short is an errand. Were it cut short, a server that takes longer to dial than
// its callers will wait would never be reached at all.
func (b *borrower) makeOwn() (*Object, error) {
	c := b.core
	s := c.settings.Load()

	if b.done == nil || !s.makeTakesContext {
		return c.makeObject(b.caller(), s)
	}

	// A hook may heed only the deadline of its context, as by giving it to a socket. So the grace shows there too.
	var limit time.Duration
	grace := tasks.Never
	if s.MakeTimeout == 0 {
		grace = makeGrace

		if b.endsAt != tasks.Never {
			limit = tasks.Later(minmax.Max(b.endsAt-c.now(), 0), makeGrace)
		}
	}

	var o *Object
	e := &errand{
		borrowerDone: b.done,
		grace:        grace,
		work: func(by hooks.Caller) (err error) {
			o, err = c.makeObject(by, s)
			return err
		},
		finishAlone: func(err error) {
			if err != nil {
				c.reportMakeError(err)
				return
			}

			_ = c.takeIn(c.itself(), c.settings.Load(), o) // OnError has been told
		},
	}

	switch err := c.awaitErrand(b.ctx, e, limit); {
	case err == nil:
		return o, nil
	case hasLeft(err):
		return nil, c.makes.explain(b.ctx.Err())
	default:
		return nil, err
	}
}

// grantGrace returns when a make that has lost its borrower is over, or is to be ended.
func (c *Core) grantGrace(e *errand) {
	c.group.LockWithoutCores()
	c.makesInGrace++
	c.group.Unlock()

	// The steps grow, as a make that ignores its context can hang for ever.
	const growsInParts = 8

	for goneOn := time.Duration(0); ; {
		step := minmax.Min(minmax.Max(lostAfter, goneOn/growsInParts), e.grace-goneOn)
		goneOn += step

		isOver := c.outwait(e, step) || goneOn == e.grace
		if c.endsGrace(isOver, goneOn) {
			return
		}
	}
}

// endsGrace ends the grace of a make that has gone on for so long without its borrower, if it is over or gives way.
func (c *Core) endsGrace(isOver bool, goneOn time.Duration) bool {
	c.group.LockWithoutCores()
	defer c.group.Unlock()

	recent := c.group.recentMake.get()
	looksLost := recent > 0 && goneOn/lostAfterMakes >= recent // with no make to go by, none does

	if isOver || (looksLost && c.givesWayLocked()) {
		c.makesInGrace--
		return true
	}

	return false
}

// givesWayLocked reports whether a make that looks lost must free its slot for a waiter.
// Dials that the network has lost would otherwise hold every slot, though a new one would succeed.
//
// The last is spared, as makes may have become that slow. But it too gives way to another key, if its own has not
// yet failed: it is the failure that keeps a dead host to one slot.
func (c *Core) givesWayLocked() bool {
	otherKeysWait := c.keyed != nil && c.keyed.othersWait()

	if isLast := c.makesInGrace == 1; isLast {
		return otherKeysWait && c.makes.lastFailure.Load() == nil
	}

	return otherKeysWait || c.waiters.Len() > 0
}

// hasLeft reports whether err is errThingPoolLeft. It calls no method of err, which could be the user's code.
func hasLeft(err error) bool {
	return err == errThingPoolLeft //nolint:errorlint // it is never wrapped
}

// reportMakeError tells OnError of a make that failed with no borrower to hear of it.
func (c *Core) reportMakeError(err error) {
	// After Close, a failure is no news. And the errand tells of a crash, with its cause.
	if !c.isClosed() && !errors.Is(err, errThingPoolCrashed) {
		c.hooks.Report(err)
	}
}
