package storm

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

var errStormHook = errors.New("a fault of the storm")

// stormObject is what the storm knows of one Thing. The plain fields belong to its
// one user, so the race detector sees any hand-over that the pool fails to order.
type stormObject struct {
	users     atomic.Int32
	id        int
	dice      rig.Dice
	retires   uint64 // calls of Retire that had begun when its make did
	activated bool
	spoiled   bool // a hook failed on it
	gone      bool // destroyed or detached
}

// factory returns make and destroy, and a random choice of the other hooks.
func (s *stormRig) factory(d rig.Dice) thing.ThingPoolFactory {
	f := thing.ThingPoolFactory{Make: s.make, Destroy: s.destroy, OnError: s.onError, OnLeak: s.onLeak}
	if d.OneIn(3) {
		return f
	}
	s.activates = d.OneIn(2)
	if s.activates {
		f.Activate = func(ctx context.Context, v *thing.Thing) error { return s.hook(ctx, "activate", v) }
		f.Passivate = func(ctx context.Context, v *thing.Thing) error { return s.hook(ctx, "passivate", v) }
	}
	f.Validate = func(ctx context.Context, v *thing.Thing) error { return s.hook(ctx, "validate", v) }
	return f
}

func (s *stormRig) make(ctx context.Context) (v *thing.Thing, err error) {
	o := &stormObject{id: int(s.makes.Add(1)), retires: s.retiresBegun.Load()}
	o.dice = rig.Seeded(s.seed, -o.id)
	s.making.Add(1)
	if live, limit := s.live.Add(1), s.highestCap(); !s.grows && live > int64(limit) {
		s.t.Errorf("%d objects are live under MaxActive %d", live, limit)
	}
	// A make that was admitted before Close may begin just after it, but no time can pass.
	if closed := s.closedAt.Load(); closed != nil && time.Now().After(*closed) {
		s.t.Errorf("a make began %v after Close", time.Since(*closed))
	}
	defer func() {
		s.making.Add(-1)
		if v == nil {
			s.live.Add(-1)
			s.makeFailed.Add(1)
		}
	}()
	if o.id > stormMostMakes { // a loop that never blocks would stop the clock for good
		s.runaway.Do(func() { s.t.Errorf("the pool makes objects in a loop: %+v\n%+v", s.pool().Config(), s.pool().Stats()) })
		return nil, errStormHook
	}
	if err := s.misbehave(ctx, o.dice); err != nil || s.strikes(o.dice, s.failEvery*4) {
		return nil, err
	}
	v = &thing.Thing{ID: o.id}
	v.OnReset = func() { v.ResetError = s.hook(context.Background(), "reset", v) }
	s.objects.Store(v, o)
	s.made.Add(1)
	return v, nil
}

// hook is activate, validate, passivate or reset.
func (s *stormRig) hook(ctx context.Context, name string, v *thing.Thing) error {
	o := s.enter(name, v)
	defer o.users.Add(-1)
	if name == "activate" && o.activated {
		s.t.Errorf("object %d was activated twice with no passivate", o.id)
	}
	o.activated = name == "activate" || o.activated && name != "passivate"
	o.spoiled = true // unless the hook returns nil
	err := s.misbehave(ctx, o.dice)
	o.spoiled = err != nil
	return err
}

func (s *stormRig) destroy(ctx context.Context, v *thing.Thing) error {
	o := s.enter("destroy", v)
	defer func() {
		if errors.Is(ctx.Err(), context.Canceled) {
			s.t.Errorf("destroy's context was cancelled")
		}
		o.users.Add(-1)
		s.destroyed.Add(1)
		s.live.Add(-1)
	}()
	o.gone = true
	if o.spoiled {
		s.spoiled.Add(1)
	}
	return s.misbehave(ctx, o.dice)
}

// enter makes the caller the one user of v, until it takes one from users.
func (s *stormRig) enter(user string, v *thing.Thing) *stormObject {
	found, _ := s.objects.Load(v)
	o := found.(*stormObject)
	switch {
	case o.users.Add(1) != 1:
		s.t.Errorf("%s got object %d, which is in use", user, o.id)
	case o.gone:
		s.t.Errorf("%s got object %d, which is destroyed or detached", user, o.id)
	case o.spoiled && user != "destroy":
		s.t.Errorf("%s got object %d, which has failed a hook", user, o.id)
	}
	return o
}

func (s *stormRig) strikes(d rig.Dice, every int) bool {
	return every > 0 && !s.calm.Load() && d.OneIn(every)
}

// misbehave is the body of every hook. It may be slow, call the pool, and fail in any way.
func (s *stormRig) misbehave(ctx context.Context, d rig.Dice) error {
	s.checkNotOver("a hook")
	if s.strikes(d, s.slowEvery) {
		var done <-chan struct{}
		if d.OneIn(2) {
			done = ctx.Done()
		}
		select {
		case <-time.After(stormDelay(d)):
		case <-done:
			return ctx.Err()
		}
	}
	if s.strikes(d, s.slowEvery) {
		runtime.Gosched()
	}
	if s.strikes(d, s.reenterEvery) && s.reentered.CompareAndSwap(false, true) {
		rig.OneOf(d, s.peers...).operate(d, true)
		s.reentered.Store(false)
	}
	if s.strikes(d, s.failEvery) {
		return stormFail(d)
	}
	return nil
}

func stormFail(d rig.Dice) error {
	switch d(6) {
	case 0:
		panic(errStormHook)
	case 1:
		runtime.Goexit()
	case 2:
		return fmt.Errorf("%w: %w", errStormHook, thing.ErrThingPoolDiscard)
	}
	return errStormHook
}

// stormCaused reports whether err comes from a hook. The pool's own panics do not.
func stormCaused(err error) bool {
	text := err.Error()
	return errors.Is(err, errStormHook) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) ||
		strings.Contains(text, "Goexit") && !strings.Contains(text, "runtime error") || strings.Contains(text, "nil object")
}

func (s *stormRig) onError(err error) {
	s.checkNotOver("OnError")
	if !stormCaused(err) {
		s.t.Errorf("OnError was told of an error that no hook caused: %v", err)
	}
	s.checkGauges(s.pool().Stats())
}

func (s *stormRig) onLeak(leak thing.ThingPoolLeak) {
	s.checkNotOver("OnLeak")
	if leak.Age < stormTick || !strings.Contains(leak.Stack, "(*stormRig).") {
		s.t.Errorf("OnLeak was told of a loan of age %v, from:\n%s", leak.Age, leak.Stack)
	}
	s.checkGauges(s.pool().Stats())
}

func (s *stormRig) checkNotOver(what string) {
	if s.over.Load() {
		s.t.Errorf("%s ran after Shutdown gave nil", what)
	}
}
