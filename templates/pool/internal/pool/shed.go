//go:build go1.22

package pool

import (
	"context"
	"errors"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// A queue that is served in order, and is longer than its deadlines, gives each waiter an object just before its
// context ends. Each loan is then cut short, and the pool serves nobody. So a waiter whose turn has come is shed,
// if it is unlikely to finish and another is behind it.

var errThingPoolShed = api.Reworded(
	"ThingPool: overloaded: shed from the queue, with too little time left before the context's deadline",
	errors.Join(context.DeadlineExceeded, api.ErrThingPoolTimeout),
)

// shedIfTooLateLocked fails r, the first waiter, if it should not have the turn that has come.
// delay is how long it would be until its loan began.
func (c *Core) shedIfTooLateLocked(r *request, delay, now time.Duration) (wasShed bool) {
	if r.done == nil || r.endsAt == tasks.Never {
		return false
	}

	if !c.isTooLateLocked(r, delay, now) {
		return false
	}

	// A waiter that is shed teaches nothing, so a wrong estimate would stand for ever. Each turn wears it down.
	if own := c.lengthsOf(r.class); !own.hasShed || own.shedAt != now {
		own.hasShed = true
		own.shedAt = now
		own.longest.move(0, longestFallsInParts)
	}

	c.waiters.CountShed()
	c.failLocked(r, errThingPoolShed)

	return true
}

func (c *Core) isTooLateLocked(r *request, delay, now time.Duration) bool {
	const loansToSpare = 4

	last := requestOf(c.waiters.Last())
	otherKeysWait := c.keyed != nil && c.keyed.othersWait()
	if last == r && !otherKeysWait {
		return false
	}

	waited, timeLeft := now-r.waiter.Since(), r.endsAt-now
	anotherHasMoreTime := otherKeysWait || last.endsAt-r.endsAt >= waited/2

	// One with most of its time left is the best judge of whether that is enough, unless loans like its own need it all.
	if timeLeft >= waited {
		if waited < timeLeft/4 || !anotherHasMoreTime {
			return false
		}

		longest := c.lengthsOf(r.class).longest.get()

		return timeLeft < longest+longest/2
	}

	lengths := c.lengthsToJudgeLocked(r, now)

	// Where all are as short of time, as in a backlog that came at once, nothing is gained by a margin.
	if !anotherHasMoreTime {
		return timeLeft < lengths.shortest.get()+delay
	}

	return timeLeft < loansToSpare*lengths.longest.get()+delay
}

// lengthsToJudgeLocked returns the lengths of the loans of r's class. If none was timed, those of the whole pool stand
// in, but only for one turn, and only if r ever had the time for such a loan.
func (c *Core) lengthsToJudgeLocked(r *request, now time.Duration) *loanLengths {
	own, ofAll := c.lengthsOf(r.class), &c.group.recentLoans

	hasStoodIn := own.hasShed && own.shedAt != now
	couldBeAlike := ofAll.longest.get() < r.endsAt-r.waiter.Since()
	if own.areKnown() || hasStoodIn || !couldBeAlike {
		return own
	}

	return ofAll
}
