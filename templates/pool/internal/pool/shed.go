//go:build go1.22

package pool

import (
	"context"
	"errors"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// A queue that is served in order, and is longer than its deadlines, gives each waiter an object just before its
// context ends. Each loan is then cut short, and the pool serves nobody. So a waiter whose turn has come is shed,
// if it is unlikely to finish and another is behind it.

const (
	loansToSpare = 4 // a waiter needs time for so many usual loans

	// A queue that has had to shed is overloaded, for so many times the time that the waiter had. There are then more
	// waiters than loans, so it costs nothing to prefer those with time for so many of the longest.
	overloadLasts  = 16
	longestToSpare = 2
)

var errThingPoolShed = api.Reworded(
	"ThingPool: overloaded: shed from the queue, with too little time left before the context's deadline",
	errors.Join(context.DeadlineExceeded, api.ErrThingPoolTimeout),
)

// hasDeadline reports whether r's context has one. Only then can it be shed.
func (r *request) hasDeadline() bool { return r.done != nil && r.endsAt != tasks.Never }

// shedIfTooLateLocked fails r, the first waiter, if it should not have the turn that has come. r must have a deadline.
// delay is how long it would be until its loan began.
func (c *Core) shedIfTooLateLocked(r *request, delay, now time.Duration) (wasShed bool) {
	waited, timeLeft := now-r.waiter.Since(), r.endsAt-now
	if hasHardlyWaited := waited < timeLeft/4; hasHardlyWaited {
		return false
	}

	last := requestOf(c.waiters.Last())
	otherKeysWait := c.keyed != nil && c.keyed.othersWait()
	if last == r && !otherKeysWait {
		return false
	}

	class := c.lengthsOf(r.class)
	isFirstOfTurn := !class.hasShed || class.shedAt != now
	usual := c.usualLoanLocked(class, waited+timeLeft, now)

	// One with most of its time left is the best judge of whether that is enough.
	isPastHalf := timeLeft < waited

	clearlyMore := minmax.Min(timeLeft, waited/2)
	anotherHasMoreTime := otherKeysWait || last.endsAt-r.endsAt >= clearlyMore

	switch {
	case !anotherHasMoreTime: // as in a backlog that came at once. The next is no better, so little is to be gained
		wasShed = isPastHalf && timeLeft < usual+delay && isFirstOfTurn

	case isPastHalf && timeLeft < loansToSpare*usual+delay:
		wasShed = true
		class.overloadedUntil = now + overloadLasts*(waited+timeLeft)

	case class.hasShed && now < class.overloadedUntil:
		wasShed = timeLeft < longestToSpare*class.longest.get()+delay
	}

	if !wasShed {
		return false
	}

	// A waiter that is shed teaches nothing, so a wrong estimate would stand for ever. Each turn wears it down.
	if isFirstOfTurn {
		class.hasShed = true
		class.shedAt = now
		class.usual.move(0, fadesInParts)
		class.longest.move(0, fadesInParts)
	}

	c.waiters.CountShed()
	c.failLocked(r, errThingPoolShed)

	return true
}

// usualLoanLocked returns the usual length of a loan for a waiter that had so much time. If none of its class was
// timed, those of the whole pool stand in, but only for one turn, and only if it ever had the time for such a loan.
func (c *Core) usualLoanLocked(class *loanLengths, had, now time.Duration) time.Duration {
	own, ofAll := class.usual.get(), c.group.recentLoan.get()

	hasStoodIn := class.hasShed && class.shedAt != now
	if own != 0 || hasStoodIn || ofAll >= had {
		return own
	}

	return ofAll
}
