//go:build go1.22

package benchmark

import (
	"context"
	"sync"
	"testing"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// thingPoolBenchSync is the subject for a sync.Pool. It runs the hooks, but has no
// limit, lease or context check, so it does less than the bounded pools.
type thingPoolBenchSync struct {
	hooks thingPoolBenchHooks
	pool  sync.Pool // of *thingPoolBenchBox

	// live has a key for each box whose object is yet to be destroyed.
	// A sync.Pool forgets boxes without a word, so the cleanup finds them here.
	live sync.Map

	held []*thingPoolBenchBox // room for one round of burst
}

// A thingPoolBenchBox gives an identity to a value that may not be comparable.
type thingPoolBenchBox struct {
	value bound.V
}

func openThingPoolBenchSync(
	b *testing.B, f api.ThingPoolFactory, allowed bound.Hooks, objects int,
) thingPoolBenchSubject {
	s := &thingPoolBenchSync{
		hooks: newThingPoolBenchHooks(f, allowed),
		held:  make([]*thingPoolBenchBox, objects),
	}
	b.Cleanup(s.dropAll)
	return s
}

func (s *thingPoolBenchSync) cycle(n int) error {
	for range n {
		box, _ := s.pool.Get().(*thingPoolBenchBox)
		if s.needsReadying(box) {
			var err error
			box, err = s.ready(box)
			if err != nil {
				return err
			}
		}

		thingPoolBenchUse(box.value)

		if s.hooks.passivates {
			if err := s.hooks.passivate(box.value); err != nil {
				s.drop(box)
				continue
			}
		}
		if s.hooks.resets {
			if err := bound.Reset(box.value); err != nil {
				s.drop(box)
				continue
			}
		}
		s.pool.Put(box)
	}
	return nil
}

func (s *thingPoolBenchSync) burst(n int) error {
	for n > 0 {
		round := s.held[:minmax.Min(n, len(s.held))]
		n -= len(round)

		for i := range round {
			box, _ := s.pool.Get().(*thingPoolBenchBox)
			if s.needsReadying(box) {
				var err error
				box, err = s.ready(box)
				if err != nil {
					return err
				}
			}
			thingPoolBenchUse(box.value)
			round[i] = box
		}

		for _, box := range round {
			if s.hooks.passivates {
				if err := s.hooks.passivate(box.value); err != nil {
					s.drop(box)
					continue
				}
			}
			if s.hooks.resets {
				if err := bound.Reset(box.value); err != nil {
					s.drop(box)
					continue
				}
			}
			s.pool.Put(box)
		}
	}
	return nil
}

// needsReadying reports whether a hook must run before a borrower has an object.
// box is what the sync.Pool gave, which is nil if it was empty.
func (s *thingPoolBenchSync) needsReadying(box *thingPoolBenchBox) bool {
	return box == nil || s.hooks.activates
}

// ready activates box and gives it back. If box is nil or fails, it gives a new one.
func (s *thingPoolBenchSync) ready(box *thingPoolBenchBox) (*thingPoolBenchBox, error) {
	ctx := context.Background()
	if box != nil {
		if err := s.hooks.activate(ctx, box.value); err == nil {
			return box, nil
		}
		s.drop(box)
	}

	v, err := s.hooks.create(ctx)
	if err != nil {
		return nil, err
	}
	box = &thingPoolBenchBox{value: v}
	s.live.Store(box, nil)

	if err := s.hooks.activate(ctx, v); err != nil {
		return nil, err // the box is in live, so the cleanup destroys its object
	}
	return box, nil
}

// drop destroys the object in box.
func (s *thingPoolBenchSync) drop(box *thingPoolBenchBox) {
	s.live.Delete(box)
	s.hooks.destroy(box.value)
}

// dropAll destroys every object that is left.
func (s *thingPoolBenchSync) dropAll() {
	s.live.Range(func(box, _ any) bool {
		s.drop(box.(*thingPoolBenchBox))
		return true
	})
}
