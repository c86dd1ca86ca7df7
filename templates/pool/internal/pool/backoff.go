//go:build go1.22

package pool

import (
	"fmt"
	"math/rand/v2"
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

	retriedAt time.Duration // the instant at which another make was admitted. The mutex guards it
}

const (
	mostDoublings = 6           // so the first pause is a 64th of MakeBackoff
	failureLife   = time.Minute // a failure that nobody has retried for this long says little of the next make
)

// newMakeFailure records a make that failed with err. previous is the failure before it, or nil.
func newMakeFailure(err error, previous *makeFailure, s *settings, began, ended time.Duration) *makeFailure {
	text := err.Error()

	f := &makeFailure{
		text:   text,
		err:    api.Reworded("ThingPool: backing off, as the last make failed: "+text, err),
		at:     ended,
		jitter: rand.Float64(),
	}

	if previous != nil && s.MakeBackoff > 0 {
		f.doublings = previous.doublings

		// Makes that ran side by side count as one.
		if wasRetry := began >= previous.retryAt(s); wasRetry {
			f.doublings = minmax.Min(f.doublings+1, mostDoublings)
		}
	}

	return f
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

	retryAt := f.retryAt(s)
	if isPausing := c.now() < retryAt; isPausing {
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

	// The first calls after a long quiet wait for the one make, which may well succeed.
	if wasStale := f.retriedAt-failureLife > f.retryAt(c.settings.Load()); wasStale {
		return nil
	}

	return f.err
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

// withLastFailure adds the last failure to a refusal that it may have caused.
func (c *Core) withLastFailure(refusal error) error {
	f := c.makes.lastFailure.Load()
	if f == nil {
		return refusal
	}

	return fmt.Errorf("%w; %w", refusal, f.err)
}
