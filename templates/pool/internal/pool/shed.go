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

// loansToSpare is how many recent loans a waiter must have time for, if one with more time could have its turn.
const loansToSpare = 4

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

	// One that has most of its time left is the best judge of whether that is enough.
	timeLeft := r.endsAt - now
	if timeLeft >= now-r.waiter.Since() {
		return false
	}

	last := requestOf(c.waiters.Last())
	otherKeysWait := c.keyed != nil && c.keyed.othersWait()
	if last == r && !otherKeysWait {
		return false
	}

	// Where all are as short of time, as in a backlog that came at once, nothing is gained by a margin.
	needed := c.recentLoan(r.class)
	if lastHasMoreTime := (last.endsAt-now)/2 >= timeLeft; lastHasMoreTime || otherKeysWait {
		needed *= loansToSpare
	}

	if timeLeft >= needed+delay {
		return false
	}

	c.waiters.CountShed()
	c.failLocked(r, errThingPoolShed)

	return true
}
