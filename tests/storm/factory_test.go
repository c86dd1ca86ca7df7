package storm

import (
	"context"
	"errors"
	"strings"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

const mostMakes = 20000 // of a key. It is several times what the clients can ask for

// objectHooks returns destroy, and a random choice of the checks.
func (s *storm) objectHooks(d rig.Dice) thing.ThingPoolFactory {
	check := func(name string) func(context.Context, *thing.Thing) error {
		return func(ctx context.Context, v *thing.Thing) error { return s.check(ctx, name, v) }
	}

	f := thing.ThingPoolFactory{Destroy: s.destroy}
	if d.OneIn(3) {
		return f
	}

	f.Validate = check("validate")
	s.activates = d.OneIn(2)
	if s.activates {
		f.Activate, f.Passivate = check("activate"), check("passivate")
	}

	return f
}

func (k *key) make(ctx context.Context) (v *thing.Thing, err error) {
	began := k.now()
	o := &object{key: k, retires: k.retiresBegun.Load(), wasWanted: true}
	o.id = k.beginMake(callOf(ctx))
	o.dice = rig.Seeded(k.seed, -(k.number*2*mostMakes + o.id))

	defer func() { k.endMake(ctx, began, v != nil) }()

	if o.id > mostMakes { // a loop that never blocks would stop the clock for good
		if !k.t.Failed() {
			k.t.Errorf("the pool makes objects in a loop")
		}
		return nil, errHook
	}

	if callOf(ctx).mayLeave() && k.strikes(o.dice, k.slowEvery*8) {
		return nil, k.neverAnswer(ctx)
	}
	if err := k.misbehave(ctx, "make", o.dice); err != nil {
		return nil, err
	}
	if givesNil := k.strikes(o.dice, k.failEvery*4); givesNil {
		return nil, nil
	}

	made := &thing.Thing{ID: o.id}
	made.OnReset = func() { made.ResetError = k.check(context.Background(), "reset", made) }

	o.madeAt = k.now()
	o.leftAt.set(o.madeAt)
	k.objects.Store(made, o)
	k.living.Store(o, nil)

	return made, nil
}

// check is activate, validate, passivate or reset.
func (s *storm) check(ctx context.Context, name string, v *thing.Thing) error {
	o := s.enter(name, v)
	defer o.leave()

	o.key.checking.Add(1)
	defer o.key.checking.Add(-1)

	switch name {
	case "activate":
		if o.isActivated {
			s.t.Errorf("object %d was activated twice with no passivate", o.id)
		}
		o.isActivated = true
	case "passivate":
		o.isActivated = false
	}

	if c := callOf(ctx); c.isBorrow() {
		o.wasWanted = true
		defer s.checkCheckWasNotCutShort(ctx, c, s.now())
	}

	o.isSpoiled = true // unless the hook returns nil
	err := o.key.misbehave(ctx, name, o.dice)
	o.isSpoiled = err != nil

	if name == "reset" && o.wasWanted {
		o.wasWanted = false
		o.returnedAt.set(s.now())
	}

	return err
}

func (s *storm) destroy(ctx context.Context, v *thing.Thing) error {
	o := s.enter("destroy", v)
	o.markGone()

	k := o.key
	k.destroying.Add(1)

	defer func() {
		if errors.Is(ctx.Err(), context.Canceled) {
			s.t.Errorf("destroy's context was cancelled")
		}

		if o.isSpoiled {
			k.spoiled.Add(1)
		}
		o.leave()
		k.destroyed.Add(1)
		k.destroying.Add(-1)
		k.addSlots(-1)
	}()

	return k.misbehave(ctx, "destroy", o.dice)
}

func (s *storm) onError(err error) {
	s.checkNotOver("OnError")

	if !isCausedByStorm(err) {
		s.t.Errorf("OnError was told of an error that no hook caused: %v", err)
	}
	s.checkedStats()
}

func (s *storm) onLeak(leak thing.ThingPoolLeak) {
	s.checkNotOver("OnLeak")

	if leak.Age < tick || !strings.Contains(leak.Stack, "(*key).") {
		s.t.Errorf("OnLeak was told of a loan of age %v, from:\n%s", leak.Age, leak.Stack)
	}
	s.checkedStats()
}

func (s *storm) checkNotOver(what string) {
	if s.isOver.Load() {
		s.t.Errorf("%s ran after Shutdown gave nil", what)
	}
}
