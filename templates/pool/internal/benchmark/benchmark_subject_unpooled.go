//go:build go1.22

package benchmark

import (
	"context"
	"testing"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// thingPoolBenchUnpooled is the subject for no pool at all. It makes an object
// in place of a borrow, and destroys it in place of a return.
type thingPoolBenchUnpooled struct {
	hooks thingPoolBenchHooks
	held  []bound.V // room for one round of burst
}

func openThingPoolBenchUnpooled(
	_ *testing.B, f api.ThingPoolFactory, allowed bound.Hooks, objects int,
) thingPoolBenchSubject {
	allowed &^= bound.HookValidate // without a pool, nobody would test a new object

	return &thingPoolBenchUnpooled{
		hooks: newThingPoolBenchHooks(f, allowed),
		held:  make([]thingPoolBenchValue, objects),
	}
}

func (s *thingPoolBenchUnpooled) cycle(n int) error {
	for range n {
		v, err := s.create()
		if err != nil {
			return err
		}
		thingPoolBenchUse(v)
		if s.hooks.destroys {
			s.hooks.destroy(v)
		}
	}
	return nil
}

func (s *thingPoolBenchUnpooled) burst(n int) error {
	for n > 0 {
		round := s.held[:minmax.Min(n, len(s.held))]
		n -= len(round)

		for i := range round {
			v, err := s.create()
			if err != nil {
				for _, earlier := range round[:i] {
					s.hooks.destroy(earlier)
				}
				return err
			}
			round[i] = v
			thingPoolBenchUse(v)
		}

		if s.hooks.destroys {
			for _, v := range round {
				s.hooks.destroy(v)
			}
		}
	}
	return nil
}

// create makes and activates an object. If it were inlined, the object could
// be on the stack, where no pool would help.
//
//go:noinline
func (s *thingPoolBenchUnpooled) create() (bound.V, error) {
	v, err := s.hooks.create(context.Background())
	if err != nil {
		return v, err
	}

	if s.hooks.activates {
		if err := s.hooks.activate(context.Background(), v); err != nil {
			s.hooks.destroy(v)
			return v, err
		}
	}
	return v, nil
}
