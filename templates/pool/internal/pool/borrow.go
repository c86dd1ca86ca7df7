//go:build go1.22

package pool

import (
	"context"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// Borrow is the pool's Borrow, TryBorrow or Get, as asked is Block, Fail or Grow.
// It takes no lock if an idle object passes the checks.
func (c *Core) Borrow(ctx context.Context, asked api.ThingPoolAction) (ThingPoolLease, error) {
	if hasContext := asked != api.ThingPoolGrow; hasContext {
		if err := ctx.Err(); err != nil {
			return ThingPoolLease{}, err
		}
	}

	home := c.store.Homes.OfCaller()
	e, table := c.store.TryPop(home)
	if e != nil && table.PopsAreLoans { // lend would have nothing to do, so the pop was the loan
		return objectOf(e).lease(), nil
	}

	if e == nil {
		var outcome store.Outcome
		switch e, outcome = c.store.Take(home); outcome {
		case store.FoundLoan:
			return objectOf(e).lease(), nil
		case store.FoundNothing, store.FoundShut:
			return c.borrowWithNothingIdle(ctx, asked, outcome)
		}
	}

	s := c.settings.Load() // after the object was taken, so that it misses no check that was set before
	if s.lendsUnchecked {
		e.CountLoan()
		return objectOf(e).lease(), nil
	}

	checkedAt, refusal := c.lend(ctx, s, objectOf(e))
	if refusal != nil {
		return c.borrowAfterRefusal(ctx, asked, s, checkedAt, objectOf(e), refusal)
	}

	return objectOf(e).lease(), nil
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
