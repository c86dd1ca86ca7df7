package storm

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// A role is what a caller of the pool is doing. Others may be waiting for any but a client, which must not wait for ever.
type role int

const (
	asClient role = iota
	asHolder      // of an object
	asHook        // or anything that a hook waits for
)

// operate makes one random call.
func (k *key) operate(d rig.Dice, as role) {
	ctx, cancel := k.newCall(d, as != asClient)
	defer cancel()

	k.apart(func() {
		if k.isCrowded && d.OneIn(8) {
			k.passOverKeys(d)
			return
		}

		switch n := d(100); {
		case n < 50:
			k.borrow(ctx, d, as, k.lender.Borrow)
		case n < 60:
			k.borrow(ctx, d, as, k.tryBorrow)
		case n < 65 && k.mayGet(as):
			callOf(ctx).endsAt, callOf(ctx).hasDeadline = never, false
			k.borrow(ctx, d, as, k.get)
		case n < 78:
			k.do(ctx, d, as)
		case n < 83:
			k.add(ctx)
		case n < 86:
			k.prepare(ctx)
		case n < 90 && k.evicts:
			k.expect("Evict", k.lender.Evict(), thing.ErrThingPoolClosed)
		case n == 90:
			k.lender.Clear()
		case n == 91:
			k.retire()
		case n == 92:
			k.retireAll()
		case n > 94 && k.reconfigures:
			k.reconfigureAtRandom(d)
		default:
			k.checkedStats()
		}
	})
}

// passOverKeys makes a call that visits every key, and as a rule destroys nothing.
func (s *storm) passOverKeys(d rig.Dice) {
	if s.reconfigures && d.OneIn(4) {
		s.reconfigureAtRandom(d)
	} else {
		s.checkedStats()
	}
}

// mayGet keeps Get, which has no limit, from waiting for the hook that calls it. It can wait for the one make of a
// back-off, and for the destroy of another key's object.
func (s *storm) mayGet(as role) bool {
	neverWaits := !s.reconfigures && !heedsFailures(s.pool.Config())

	return s.grows && (as != asHook || neverWaits)
}

func (k *key) tryBorrow(ctx context.Context) (thing.ThingPoolLease, error) {
	k.trying.Add(1)
	defer k.trying.Add(-1)

	return k.lender.TryBorrow(ctx)
}

// get is Get, with the error that it panics with.
func (k *key) get(context.Context) (lease thing.ThingPoolLease, err error) {
	k.getting.Add(1)
	defer k.getting.Add(-1)

	defer func() {
		switch cause := recover().(type) {
		case nil:
		case hookPanic, runtime.Error:
			panic(cause)
		default:
			err = cause.(error)
		}
	}()

	return k.lender.Get(), nil
}

func (k *key) add(ctx context.Context) {
	k.expect("Add", k.lender.Add(ctx), thing.ErrThingPoolExhausted, thing.ErrThingPoolClosed)
}

func (k *key) prepare(ctx context.Context) {
	k.wasPrepared.Store(true)

	if err := k.lender.Prepare(ctx); errors.Is(err, thing.ErrThingPoolExhausted) {
		k.t.Errorf("Prepare must stop at a cap with no error, but gave: %v", err)
	}
}

// retire is Remove, in a keyed pool.
func (k *key) retire() {
	if k.isKeyed() {
		k.makes.clear(k.now())
	}

	k.retiresBegun.Add(1)
	defer k.retiresEnded.Add(1)

	k.lender.Retire()
}

func (s *storm) retireAll() {
	for _, k := range s.keys {
		k.retiresBegun.Add(1)
		defer k.retiresEnded.Add(1)
	}

	s.pool.Retire()
}

func (k *key) borrow(
	ctx context.Context, d rig.Dice, as role, borrow func(context.Context) (thing.ThingPoolLease, error),
) {
	b := k.beginBorrow(ctx)
	defer b.endIfCrashed()

	lease, err := borrow(ctx)
	defer lease.Return()

	b.end(err)
	if err != nil {
		return
	}

	o := k.use(b.call, d, as, lease.Value())
	k.endLoan(d, lease, o)

	if err := lease.Invalidate(); !lease.Ended() || !errors.Is(err, thing.ErrThingPoolReturned) {
		k.t.Errorf("a lease has not ended: Invalidate gave %v", err)
	}
}

func (k *key) endLoan(d rig.Dice, lease thing.ThingPoolLease, o *object) {
	switch d(12) {
	case 0:
		k.invalidated.Add(1)
		k.expect("Invalidate", lease.Invalidate())

	case 1:
		o.markGone()
		k.detached.Add(1)
		k.addSlots(-1)
		lease.Detach()

	case 2:
		var copies sync.WaitGroup
		for range 3 {
			copies.Go(func() { k.apart(lease.Return) })
		}
		copies.Wait()

	default:
		lease.Return()
	}
}

func (k *key) do(ctx context.Context, d rig.Dice, as role) {
	b := k.beginBorrow(ctx)
	defer b.endIfCrashed()

	err := k.lender.Do(ctx, func(v *thing.Thing) error {
		b.end(nil)
		k.use(b.call, d, as, v)

		if k.strikes(d, 5) {
			return k.failInDo(ctx, d)
		}

		return nil
	})

	if b.hasEnded {
		k.expect("Do", err)
	} else {
		b.end(err)
	}
}

// failInDo fails, and counts the object if that must invalidate it.
func (k *key) failInDo(ctx context.Context, d rig.Dice) (err error) {
	defer func() {
		hasCrashed := err == nil
		if hasCrashed || errors.Is(err, thing.ErrThingPoolDiscard) || errors.Is(err, context.Canceled) {
			k.invalidated.Add(1)
		}
	}()

	failure := fail(d)
	if ctx.Done() != nil { // it may end at any moment, and the count must not depend on when
		return errors.Join(failure, context.Canceled)
	}

	return failure
}

// use checks an object that has just been lent, and holds it for a while.
func (k *key) use(c *call, d rig.Dice, as role, v *thing.Thing) *object {
	o := k.enter("a borrower", v)
	defer o.leave()

	k.borrowed.Add(1)
	k.held.Add(1)
	defer k.held.Add(-1)

	switch {
	case o.key != k:
		k.t.Errorf("an object of %s was lent under %s", o.key.name, k.name)
	case c.wasClosed || c.beganAt > k.closingAt.get():
		k.t.Errorf("object %d was lent to a borrow that began after Close", o.id)
	case c.retires > o.retires:
		k.t.Errorf("object %d was lent to a borrow that began after it was retired", o.id)
	case k.activates && !o.isActivated:
		k.t.Errorf("object %d was lent without activate", o.id)
	case v.Data != 0:
		k.t.Errorf("object %d was lent without reset", o.id)
	}

	v.Data = 1
	o.wasWanted = true

	switch d(8) {
	case 0, 1, 2:
		time.Sleep(delay(d))
	case 3, 4:
		runtime.Gosched()
	case 5:
		k.operate(d, max(as, asHolder))
	}

	return o
}
