//go:build go1.22

package pool

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// A makeFailure is the last make, for as long as none has succeeded since. Only retriedAt ever changes.
type makeFailure struct {
	text string // of the make's error, which is the user's code, and so cannot be asked under the mutex
	err  error  // for a call that may not make. It wraps the make's

	at        time.Duration // the instant at which it failed
	doublings int           // of the pause that follows
	jitter    float64       // from 0 to 1

	// Failures are counted in rounds. Whoever has waited through a whole one has waited since before lastRoundBegan.
	inRound                    int
	roundBegan, lastRoundBegan time.Duration

	retriedAt time.Duration // the instant at which another make was admitted. The mutex guards it
}

const (
	mostDoublings    = 6 // so the first pause is a 64th of MakeBackoff
	failuresPerRound = 8
	failureLife      = time.Minute // a failure that nobody has retried for this long says little of the next make
)

// newMakeFailure records a make that failed with err. previous is the failure before it, or nil.
func newMakeFailure(err error, previous *makeFailure, s *settings, began, ended time.Duration) *makeFailure {
	text := err.Error()
	cause := strings.TrimPrefix(text, "ThingPool: make: ")

	f := &makeFailure{
		text:   text,
		err:    api.Reworded("ThingPool: backing off after a failed make: "+cause, err),
		at:     ended,
		jitter: rand.Float64(),
	}

	if previous == nil {
		f.roundBegan = ended
		f.lastRoundBegan = -tasks.Never

		return f
	}

	f.doublings = previous.doublings
	f.inRound = previous.inRound
	f.roundBegan = previous.roundBegan
	f.lastRoundBegan = previous.lastRoundBegan

	// Makes that ran side by side count as one.
	if wasRetry := began >= previous.retryAt(s); wasRetry {
		f.countRetry(s)
	}

	return f
}

func (f *makeFailure) countRetry(s *settings) {
	if s.MakeBackoff > 0 {
		f.doublings = minmax.Min(f.doublings+1, mostDoublings)
	}

	f.inRound++
	if f.inRound == failuresPerRound {
		f.inRound = 0
		f.lastRoundBegan = f.roundBegan
		f.roundBegan = f.at
	}
}

// retryAt returns the instant at which the pause ends. Jitter takes off up to half of it.
func (f *makeFailure) retryAt(s *settings) time.Duration {
	pause := s.MakeBackoff >> (mostDoublings - f.doublings)
	pause -= time.Duration(f.jitter * float64(pause/2))

	return tasks.Later(f.at, pause)
}

// backsOffLocked returns the last failure, if for its sake MakeBackoff allows no make now.
// ahead is the number of waiters that would have the one make first.
func (c *Core) backsOffLocked(ahead int) *makeFailure {
	s := c.settings.Load()
	if s.MakeBackoff == 0 {
		return nil
	}

	f := c.makes.lastFailure.Load()
	if f == nil || c.makingLocked() > 0 {
		return f
	}

	// The clock reads earlier than the failure only in a foreign bubble, where the pause would last for years.
	now, retryAt := c.now(), f.retryAt(s)
	if isPausing := f.at <= now && now < retryAt; isPausing {
		c.wakeByLocked(retryAt) // so that whoever waits because of this answer is served then
		return f
	}

	if ahead > 0 {
		return f
	}

	return nil
}

// isHeldBackLocked reports whether a failed make forbids another for a.
func (c *Core) isHeldBackLocked(a applicant) bool {
	if c.makes.lastFailure.Load() == nil {
		return false
	}

	// A host that never answers would otherwise fill every slot of MaxTotal with makes.
	isOneAtATime := c.keyed != nil && c.keyed.isCapped() && a.action != api.ThingPoolGrow
	if isOneAtATime && c.makingLocked()+a.ahead > 0 {
		return true
	}

	return c.backsOffLocked(a.ahead) != nil
}

// backOffErrorLocked gives an error if a borrower may not make, and has nothing else to wait for.
func (c *Core) backOffErrorLocked(ahead int) error {
	f := c.backsOffLocked(ahead)
	if f == nil || c.inService.Load() > 0 {
		return nil
	}

	retriedAt := f.retriedAt
	if isYetToBegin := c.makingLocked() == 0; isYetToBegin {
		retriedAt = c.now()
	}

	// The first calls after a long quiet wait for the one make, which may well succeed.
	if wasStale := retriedAt-failureLife > f.retryAt(c.settings.Load()); wasStale {
		return nil
	}

	return f.err
}

// serveGrowersLocked serves the waiters that may grow the pool, and that only MakeBackoff has held up.
// They must not go on waiting behind a first waiter that needs a free slot.
func (c *Core) serveGrowersLocked() {
	if !c.mayHaveGrowers || requestOf(c.waiters.First()).action == api.ThingPoolGrow {
		return
	}

	if c.backsOffLocked(0) != nil { // which spares a long queue the search
		return
	}

	for w := c.waiters.First(); w != nil; {
		r := requestOf(w)
		w = w.Next()

		if r.action != api.ThingPoolGrow {
			continue
		}
		if ok, _ := c.findSlotLocked(r.applicant()); !ok {
			return
		}

		c.grantSlotLocked(r)
	}

	c.mayHaveGrowers = false
}

// dismissIfBackingOffLocked fails every waiter, if MakeBackoff allows no make and no object can come.
func (c *Core) dismissIfBackingOffLocked() {
	if mayGetObject := c.slots.Taken() > c.destroys.condemned; mayGetObject {
		return
	}

	if f := c.backsOffLocked(0); f != nil {
		c.dismissAllLocked(f.err)
	}
}

// dismissIfHopelessLocked fails the waiters of a key that has no object, if they have waited through a whole round of
// failed makes. With one make at a time, and one waiter to each, the queue could otherwise grow without end.
func (c *Core) dismissIfHopelessLocked() {
	f := c.makes.lastFailure.Load()
	if f == nil || c.keyed == nil || !c.keyed.isCapped() || c.inService.Load() > 0 {
		return
	}

	for w := c.waiters.First(); w != nil && w.Since() < f.lastRoundBegan; w = c.waiters.First() {
		c.failLocked(requestOf(w), f.err)
	}
}

// withLastFailure adds the last failure to a refusal that it may have caused.
func (c *Core) withLastFailure(refusal error) error {
	f := c.makes.lastFailure.Load()
	if f == nil {
		return refusal
	}

	return fmt.Errorf("%w; %w", refusal, f.err)
}
