//go:build go1.22

package pool

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
)

// Add makes an object and takes it in as Return would, so a new object that
// fails a hook, or is over MaxIdle, is destroyed with no error. At MaxActive it
// gives [ErrThingPoolExhausted], except under ThingPoolGrow. Its other errors are
// ctx's, make's and [ErrThingPoolClosed].
func (p *ThingPool) Add(ctx context.Context) error {
	if err := p.admit(ctx, p.settings.Load().WhenExhausted); err != nil {
		return err
	}
	e, err := p.makeObject(ctx, false)
	if err == nil {
		_ = p.stock(ctx, e) // OnError has been told
	}
	return err
}

// Prepare adds objects until MinIdle are idle, as far as MaxActive allows. It
// gives an error if it ends short because a hook failed or MaxIdle is lower.
func (p *ThingPool) Prepare(ctx context.Context) error {
	dropped, err := p.topUp(ctx)
	s := p.settings.Load()
	switch {
	case err != nil:
		return err
	case thingPoolOver(s.MinIdle, s.MaxIdle):
		return fmt.Errorf("ThingPool: cannot keep MinIdle %d objects under MaxIdle %d", s.MinIdle, s.MaxIdle)
	case dropped != nil && p.NumIdle() < s.MinIdle:
		return fmt.Errorf("%w: %w", ErrThingPoolInvalid, dropped)
	}
	return nil
}

// topUp makes one attempt for each object that is missing at its start. It gives
// the error of the last object that a hook refused, and the error that ended it.
func (p *ThingPool) topUp(ctx context.Context) (dropped, err error) {
	if err := p.usable(ctx); err != nil {
		return nil, err
	}
	s := p.settings.Load()
	if s.MinIdle <= 0 {
		return nil, nil
	}
	attempts := s.MinIdle - p.NumIdle()
	if room := s.MaxActive - p.slots.taken(); s.MaxActive >= 0 && room < attempts {
		attempts = room
	}
	for range attempts {
		if s, idle := p.settings.Load(), p.NumIdle(); idle >= s.MinIdle || thingPoolOver(idle+1, s.MaxIdle) {
			break
		}
		if err := p.admit(ctx, ThingPoolFail); errors.Is(err, ErrThingPoolExhausted) {
			break
		} else if err != nil {
			return dropped, err
		}
		e, err := p.makeObject(ctx, false)
		if err != nil {
			return dropped, err
		}
		if err := p.stock(ctx, e); err != nil {
			dropped = err
		}
	}
	return dropped, nil
}

// makeObject fills a slot that the caller holds, or frees it.
func (p *ThingPool) makeObject(ctx context.Context, toLend bool) (e *thingPoolEntry, err error) {
	if p.slots.closed() {
		p.release()
		return nil, ErrThingPoolClosed
	}
	defer func() {
		p.lock()
		defer p.unlock()
		p.endMakeLocked(e, toLend)
	}()
	return p.callMake(ctx)
}

// endMakeLocked accounts for a make, which failed if e is nil.
func (p *ThingPool) endMakeLocked(e *thingPoolEntry, toLend bool) {
	if e == nil {
		p.totals.MakeFailed++
		p.releaseLocked()
		p.serveLocked()
		return
	}
	p.totals.Made++
	p.setOutLocked(e, toLend)
}

// callMake runs the make hook and wraps its object.
func (p *ThingPool) callMake(ctx context.Context) (*thingPoolEntry, error) {
	if timeout := p.settings.Load().MakeTimeout; timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	e := &thingPoolEntry{pool: p, epoch: p.epoch.Load(), jitter: rand.Float64()}
	var err error
	if p.factory.Make != nil {
		e.value, err = p.factory.Make(ctx)
	} else {
		e.value, err = thingPoolMake(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("ThingPool: make: %w", err)
	}
	if e.value == nil {
		return nil, errors.New("ThingPool: make gave a nil object and no error")
	}
	if p.settings.Load().keepsAges {
		e.born = p.now()
	}
	return e, nil
}

// stock takes in a new object that no borrower is waiting for.
func (p *ThingPool) stock(ctx context.Context, e *thingPoolEntry) error {
	s := p.settings.Load()
	e.lane = p.currentFront().lane
	return p.takeBack(ctx, e, s.onReturn|thingPoolValidateIf(s.TestOnCreate))
}
