//go:build go1.22

package pool

import (
	"context"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// A borrower is the state of a borrow that did not get an idle object at its first attempt.
type borrower struct {
	core      *Core
	ctx       context.Context
	asked     api.ThingPoolAction
	began     *settings     // whose WhenExhausted and MaxWait it keeps
	startedAt time.Duration // its first reading of the clock, from which MaxWait counts. Until then, tasks.Never

	// These are of ctx. They are read only while b holds no slot whose release it has not deferred.
	done   <-chan struct{}
	endsAt time.Duration // its deadline as an instant, or tasks.Never

	keepsTurn bool    // an object that it was given was bad, so it goes before those who came later
	destroyed *Object // that object, if it still holds its slot. The slot is freed as the borrower asks again

	arrival uint64    // its place in the order of waiters, or zero if it has not queued
	move    *slotMove // of a slot that it has taken from another key, until it queues for that
	waits   waitReport

	hasForeignRequest bool // which must not be used again
}

// A grant is what a borrower is given: an object, or else a slot in which to make one.
type grant struct {
	object *Object
	isLoan bool // its loan has begun, so it need not go through lend
}

// borrowWithNothingIdle goes on with a borrow to which the store gave nothing, for the reason in outcome.
func (c *Core) borrowWithNothingIdle(
	ctx context.Context, asked api.ThingPoolAction, outcome store.Outcome,
) (ThingPoolLease, error) {
	b := &borrower{core: c, ctx: ctx, asked: asked, began: c.settings.Load(), startedAt: tasks.Never}

	// A slot that is on offer needs no lock. But a store that was shut may have an idle object, which comes first.
	leavesMakeToBackground := asked == api.ThingPoolBlock && b.began.BackgroundMakes > 0
	if outcome == store.FoundNothing && !leavesMakeToBackground {
		if b.began.makeTakesContext {
			b.readContext()
		}

		if c.slots.TryTake() {
			return b.finish(grant{}, nil)
		}
	}

	g, queued, err := b.ask()
	if queued != nil {
		g, err = b.await(queued)
	}

	return b.finish(g, err)
}

// borrowAfterRefusal goes on with a borrow whose first object, an idle one, may not be lent.
func (c *Core) borrowAfterRefusal(
	ctx context.Context, asked api.ThingPoolAction, s *settings, checkedAt time.Duration, bad *Object, refusal error,
) (ThingPoolLease, error) {
	if hasLeft(refusal) {
		return ThingPoolLease{}, ctx.Err()
	}

	b := &borrower{core: c, ctx: ctx, asked: asked, began: s, startedAt: checkedAt}

	return b.finish(b.replace(bad, refusal))
}

// finish turns a grant into a lease, or passes on the error that came in its place.
func (b *borrower) finish(g grant, err error) (ThingPoolLease, error) {
	for err == nil && !g.isLoan {
		if g.object == nil {
			g.object, err = b.makeOwn()
		} else {
			g, err = b.lendOrReplace(g.object)
		}
	}

	if err != nil {
		return ThingPoolLease{}, b.waits.addTo(err)
	}

	if b.waits.hasWaited && !b.queueIsQuick() {
		b.timeLoan(g.object)
	}

	return g.object.lease(), nil
}

// lendOrReplace returns the loan of o, or if o may not be lent, the next grant to try.
func (b *borrower) lendOrReplace(o *Object) (grant, error) {
	wasNew := o.isNew()
	servedAt := b.servedAt(o)

	checkedAt, refusal := b.core.lend(b.ctx, b.core.settings.Load(), o)
	if refusal == nil {
		return grant{object: o, isLoan: true}, nil
	}

	if hasLeft(refusal) {
		if b.waits.hasWaited { // or slow checks could leave every waiter short of time, and no loan to learn that from
			b.core.noteLoanLength(classOf(b.startedAt, b.endsAt), b.core.now()-servedAt)
		}

		return grant{}, b.ctx.Err()
	}

	if wasNew { // a borrow makes at most one object
		o.Drop(b.caller(), nil) // OnError is not told, as the borrower is
		return grant{}, fmt.Errorf("%w: %w", api.ErrThingPoolInvalid, refusal)
	}

	b.noteTime(checkedAt)

	return b.replace(o, refusal)
}

// replace drops an old object that may not be lent, and asks again, unless the borrower's context has ended.
func (b *borrower) replace(bad *Object, refusal error) (grant, error) {
	b.keepsTurn = true

	if b.core.destroysInBackground() {
		bad.Drop(b.caller(), refusal)
	} else {
		// Its slot is left for ask to free. Freed before, it would go to a later borrower.
		b.destroyed = bad
		defer func() {
			if neverAsked := b.destroyed != nil; neverAsked { // the context has ended, or there was a crash
				b.core.free(bad)
			}
		}()

		b.core.destroy(b.caller(), bad, refusal, keepSlot)
	}

	if err := b.ctx.Err(); err != nil {
		return grant{}, err
	}

	g, queued, err := b.ask()
	if queued != nil {
		return b.await(queued)
	}

	return g, err
}

// noteTime starts MaxWait at the given instant, unless it has started.
func (b *borrower) noteTime(now time.Duration) { b.startedAt = minmax.Min(b.startedAt, now) }

// deadline returns the instant at which MaxWait passes. Get has none, as it could only panic.
func (b *borrower) deadline() time.Duration {
	if b.asked == api.ThingPoolGrow {
		return tasks.Never
	}

	return tasks.Later(b.startedAt, b.began.waitLimit)
}

// readContext notes when and how b's context can end. The context is the user's code.
func (b *borrower) readContext() {
	b.done = b.ctx.Done()
	b.endsAt = tasks.Never

	if b.done == nil {
		return
	}

	if deadline, ok := b.ctx.Deadline(); ok {
		b.endsAt = tasks.Later(b.core.now(), minmax.Max(time.Until(deadline), 0))
	}
}

func (b *borrower) caller() hooks.Caller { return hooks.Caller{Context: b.ctx} }
