//go:build go1.22

package pool

import (
	"context"
	"fmt"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// topUpState is guarded by the mutex.
type topUpState struct {
	running    int32 // makes of top-ups
	isPrepared bool  // always in a plain pool, and for a key from Prepare to Remove. Never after Close
	isInUse    bool  // it is a key that had a loan in the last period of maintenance
}

// keepsMinIdleLocked reports whether top-ups make objects for c.
func (c *Core) keepsMinIdleLocked() bool {
	return (c.topUps.isPrepared || c.topUps.isInUse) && c.settings.Load().MinIdle > 0
}

// Prepare is the pool's Prepare.
func (c *Core) Prepare(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}

	c = c.lockCurrent()
	wasClosed := c.isClosed()
	c.topUps.isPrepared = !wasClosed
	c.unlock()

	if wasClosed {
		return api.ErrThingPoolClosed
	}

	refusal, err := c.topUp(hooks.Caller{Context: ctx})
	if err != nil {
		return err
	}

	s := c.settings.Load()
	if s.MinIdle > s.idleLimit {
		return fmt.Errorf("ThingPool: cannot keep MinIdle %d objects under MaxIdle %d", s.MinIdle, s.MaxIdle)
	}
	if refusal != nil && c.stats().Idle < s.MinIdle {
		return fmt.Errorf("%w: %w", api.ErrThingPoolInvalid, refusal)
	}

	return nil
}

// topUp makes one attempt for each object that is missing at its start, so it ends even if every check fails.
// It gives the last refusal by a check, and the error that ended it early.
func (c *Core) topUp(by hooks.Caller) (lastRefusal, err error) {
	c.lock()
	s := c.settings.Load()
	missing := minmax.Min(s.MinIdle-c.expectedIdleLocked(by), s.slotLimit-c.slots.Taken())
	c.unlock()

	for range missing {
		if err := by.Context.Err(); err != nil {
			return lastRefusal, err
		}

		if admitted, err := c.admitTopUp(by); !admitted {
			return lastRefusal, err
		}

		refusal, err := c.topUpOne(by)
		if refusal != nil {
			lastRefusal = refusal
		}
		if err != nil {
			return lastRefusal, err
		}
	}

	return lastRefusal, nil
}

// expectedIdleLocked returns the number of idle objects that a top-up can count on.
func (c *Core) expectedIdleLocked(by hooks.Caller) int {
	// Maintenance counts the makes of other top-ups, so that slow ones do not pile up.
	// Prepare cannot, as they may yet fail, and it promises a result.
	if by.InBackground {
		return c.store.Idle() + int(c.topUps.running)
	}

	return c.store.Idle()
}

// admitTopUp takes a slot for topUpOne, if another object is still wanted and allowed.
// Its only errors are for Close and MakeBackoff.
func (c *Core) admitTopUp(by hooks.Caller) (admitted bool, err error) {
	c.lock()
	defer c.unlock()

	if c.isClosed() {
		return false, api.ErrThingPoolClosed
	}

	s := c.settings.Load()
	target := minmax.Min(s.MinIdle, s.idleLimit)
	if !c.keepsMinIdleLocked() || c.expectedIdleLocked(by) >= target {
		return false, nil
	}

	if f := c.backsOffLocked(0); f != nil {
		return false, f.err
	}

	admitted = c.admitUnaskedLocked(api.ThingPoolFail) == nil // a top-up never grows the pool
	if admitted {
		c.topUps.running++
	}

	return admitted, nil
}

// topUpOne fills the slot that admitTopUp took. It gives what makeAndTakeIn does.
func (c *Core) topUpOne(by hooks.Caller) (refusal, err error) {
	// The make counts as running until OnError has been told, so that calls of a slow OnError do not pile up.
	defer func() {
		c.lock()
		defer c.unlock()

		c.topUps.running--
	}()

	if !by.InBackground {
		return c.makeAndTakeIn(by)
	}

	err = errThingPoolCrashed // unless the job returns
	c.shield(func() {
		_, failure := c.makeAndTakeIn(by)
		if !c.isClosed() {
			c.hooks.Report(failure)
		}
		err = failure
	})

	return nil, err
}
