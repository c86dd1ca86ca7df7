//go:build go1.22

package benchmark

import (
	"context"
	"sync"
	"testing"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// thingPoolBenchSync is a sync.Pool. It runs the hooks, but has no limit, lease
// or context check, so it does less than the bounded pools.
type thingPoolBenchSync struct {
	hooks thingPoolCondHooks
	pool  sync.Pool // of *thingPoolBenchBox
	live  sync.Map  // every box, as a sync.Pool drops some without a word
	held  []*thingPoolBenchBox
}

// thingPoolBenchBox gives an identity to a value that may not be comparable.
type thingPoolBenchBox struct{ value bound.V }

func openThingPoolBenchSync(b *testing.B, f api.ThingPoolFactory, allowed bound.Hooks, objects int) thingPoolBenchSubject {
	s := &thingPoolBenchSync{hooks: bindThingPoolCondHooks(f, allowed), held: make([]*thingPoolBenchBox, objects)}
	b.Cleanup(func() {
		s.live.Range(func(box, _ any) bool {
			s.drop(box.(*thingPoolBenchBox))
			return true
		})
	})
	return s
}

func (s *thingPoolBenchSync) cycle(n int) (err error) {
	for range n {
		box, _ := s.pool.Get().(*thingPoolBenchBox)
		if box == nil || s.hooks.activates {
			if box, err = s.ready(box); err != nil {
				return err
			}
		}
		thingPoolBenchUse(box.value)
		if s.hooks.passivates && !s.passivate(box) {
			continue
		}
		if s.hooks.resets && bound.Reset(box.value) != nil {
			s.drop(box)
			continue
		}
		s.pool.Put(box)
	}
	return nil
}

func (s *thingPoolBenchSync) burst(n int) (err error) {
	for n > 0 {
		held := 0
		for ; held < len(s.held) && held < n; held++ {
			box, _ := s.pool.Get().(*thingPoolBenchBox)
			if box == nil || s.hooks.activates {
				if box, err = s.ready(box); err != nil {
					return err
				}
			}
			thingPoolBenchUse(box.value)
			s.held[held] = box
		}
		for _, box := range s.held[:held] {
			if s.hooks.passivates && !s.passivate(box) {
				continue
			}
			if s.hooks.resets && bound.Reset(box.value) != nil {
				s.drop(box)
				continue
			}
			s.pool.Put(box)
		}
		n -= held
	}
	return nil
}

// ready activates box, or gives a new one if it is nil or bad.
func (s *thingPoolBenchSync) ready(box *thingPoolBenchBox) (*thingPoolBenchBox, error) {
	if box != nil {
		if s.hooks.activate(context.Background(), box.value) == nil {
			return box, nil
		}
		s.drop(box)
	}
	v, err := s.hooks.create(context.Background())
	if err != nil {
		return nil, err
	}
	box = &thingPoolBenchBox{v}
	s.live.Store(box, nil)
	return box, s.hooks.activate(context.Background(), v)
}

// passivate drops box if the hook fails.
func (s *thingPoolBenchSync) passivate(box *thingPoolBenchBox) (kept bool) {
	if kept = s.hooks.passivate(box.value) == nil; !kept {
		s.drop(box)
	}
	return kept
}

func (s *thingPoolBenchSync) drop(box *thingPoolBenchBox) {
	s.live.Delete(box)
	s.hooks.destroy(box.value)
}

// thingPoolBenchUnpooled makes an object for each borrow, and destroys it in place of a return.
type thingPoolBenchUnpooled struct {
	hooks    thingPoolCondHooks
	destroys bool
	held     []bound.V
}

func openThingPoolBenchUnpooled(_ *testing.B, f api.ThingPoolFactory, allowed bound.Hooks, objects int) thingPoolBenchSubject {
	return &thingPoolBenchUnpooled{
		hooks:    bindThingPoolCondHooks(f, allowed&^bound.HookValidate), // without a pool, nobody would test a new object
		destroys: f.Destroy != nil || allowed&bound.HookDestroy != 0,
		held:     make([]thingPoolBenchValue, objects),
	}
}

func (s *thingPoolBenchUnpooled) cycle(n int) error {
	for range n {
		v, err := s.create()
		if err != nil {
			return err
		}
		thingPoolBenchUse(v)
		if s.destroys {
			s.hooks.destroy(v)
		}
	}
	return nil
}

func (s *thingPoolBenchUnpooled) burst(n int) (err error) {
	for n > 0 && err == nil {
		held := 0
		for ; held < len(s.held) && held < n; held++ {
			if s.held[held], err = s.create(); err != nil {
				break
			}
			thingPoolBenchUse(s.held[held])
		}
		if s.destroys {
			for _, v := range s.held[:held] {
				s.hooks.destroy(v)
			}
		}
		n -= held
	}
	return err
}

// create is not inlined, or the object could be on the stack, where no pool would help.
//
//go:noinline
func (s *thingPoolBenchUnpooled) create() (bound.V, error) {
	v, err := s.hooks.create(context.Background())
	if err == nil && s.hooks.activates {
		if err = s.hooks.activate(context.Background(), v); err != nil {
			s.hooks.destroy(v)
		}
	}
	return v, err
}
