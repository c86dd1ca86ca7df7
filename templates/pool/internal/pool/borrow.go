//go:build go1.22

package pool

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/affinity"
	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// Borrow is the pool's Borrow or TryBorrow, or the rest of Get, as asked is Block, Fail or Grow.
// It takes no lock if an idle object passes the checks.
func (c *Core) Borrow(ctx context.Context, asked api.ThingPoolAction) (ThingPoolLease, error) {
	if err := ctx.Err(); err != nil {
		return ThingPoolLease{}, err
	}

	home := c.store.Homes.Known(affinity.CallersStack())
	if home == nil {
		home = c.store.Homes.Find(affinity.CallersStack())
	}

	var o *Object
	if e, seen, table := c.store.Peek(home); e != nil {
		if top, stamp := objectOf(e), e.Stamp(); home.TryPop(seen, stamp) {
			if table.PopsAreLoans { // lend would have nothing to do
				return top.leaseWith(stamp), nil
			}
			o = top
		}
	}

	if o == nil {
		e, outcome := c.store.Take(home)
		if e == nil {
			return c.borrowWithNothingIdle(ctx, asked, outcome)
		}

		o = objectOf(e)
		if outcome == store.FoundLoan {
			return o.lease(), nil
		}
	}

	s := c.settings.Load() // after the object was taken, so that it misses no check that was set before
	if s.lendsUnchecked {
		o.entry.CountLoan()
	} else if checkedAt, refusal := c.lend(ctx, s, o); refusal != nil {
		return c.borrowAfterRefusal(ctx, asked, s, checkedAt, o, refusal)
	}

	return o.lease(), nil
}

// Get is the pool's Get. It is the start of Borrow once more, as there is no context to ask and no error to pass on.
func (c *Core) Get() ThingPoolLease {
	home := c.store.Homes.Known(affinity.CallersStack())
	if home == nil {
		home = c.store.Homes.Find(affinity.CallersStack())
	}

	if e, seen, table := c.store.Peek(home); e != nil && table.PopsAreLoans {
		if o, stamp := objectOf(e), e.Stamp(); home.TryPop(seen, stamp) {
			return o.leaseWith(stamp)
		}
	}

	return Must(c.Borrow(context.Background(), api.ThingPoolGrow))
}

// lend checks o, and begins its loan. Every loan comes through here, unless settings.lendsUnchecked.
//
// If o may not be lent, it is condemned, and the caller must drop it. If a check crashes, it is dropped here.
// If the refusal is errThingPoolLeft, the checks go on, and o is no longer the caller's.
// checkedAt is the instant before the checks, or tasks.Never if the settings gave no reason to read the clock.
func (c *Core) lend(ctx context.Context, s *settings, o *Object) (checkedAt time.Duration, refusal error) {
	checkedAt = tasks.Never
	checks := s.onBorrow

	switch {
	case o.isNew():
		o.enterService()
		checks |= s.onCreate

	case s.readsClockOnBorrow:
		checkedAt = c.now()
		if fate := s.fateByAge(o, checkedAt); fate != fateNone {
			c.condemn(o, fate)
			return checkedAt, api.ErrThingPoolDiscard // which OnError is not told of
		}

		isStale := s.TestAfterIdle > 0 && s.age(o.idleSince, checkedAt) >= s.TestAfterIdle
		checks |= s.existing & bound.HookValidate.If(isStale)
	}

	// This is checkOrDrop, less the drop. It is written out, as one more call would add 6% to a loan with a check.
	if checks != 0 {
		returned := false
		defer func() {
			if !returned {
				o.dropAfterCrash(hooks.Caller{Context: ctx})
			}
		}()

		if s.HookTimeout == 0 {
			refusal = c.hooks.Check(hooks.Caller{Context: ctx}, 0, checks, o.value)
		} else {
			refusal = c.checkInTime(ctx, s, checks, o)
		}
		returned = true

		if refusal != nil {
			if !hasLeft(refusal) {
				c.condemn(o, fateBad)
			}
			return checkedAt, refusal
		}
	}

	o.entry.CountLoan()
	if s.LeakAfter > 0 {
		c.group.watchLoan(o)
	}

	return checkedAt, nil
}
