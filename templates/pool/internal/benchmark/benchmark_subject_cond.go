//go:build go1.22

package benchmark

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// thingPoolBenchCond is the subject for the sync.Cond pool.
type thingPoolBenchCond struct {
	pool *thingPoolCond
	held []thingPoolCondLease // room for one round of burst
}

// A thingPoolBenchCondOpener opens one of the two variants of the sync.Cond pool.
type thingPoolBenchCondOpener struct {
	broadcast bool
}

func (o thingPoolBenchCondOpener) open(
	b *testing.B, f api.ThingPoolFactory, allowed bound.Hooks, objects int,
) thingPoolBenchSubject {
	config := thingPoolCondConfig{maxActive: objects, broadcast: o.broadcast}
	p := openThingPoolCond(f, allowed, config)
	b.Cleanup(p.Close)

	return &thingPoolBenchCond{pool: p, held: make([]thingPoolCondLease, objects)}
}

func (s *thingPoolBenchCond) cycle(n int) error {
	ctx := context.Background()
	for range n {
		lease, err := s.pool.Borrow(ctx)
		if err != nil {
			return err
		}
		thingPoolBenchUse(lease.Value())
		lease.Return()
	}
	return nil
}

func (s *thingPoolBenchCond) burst(n int) error {
	ctx := context.Background()
	for n > 0 {
		round := s.held[:minmax.Min(n, len(s.held))]
		n -= len(round)

		for i := range round {
			lease, err := s.pool.Borrow(ctx)
			if err != nil {
				for _, earlier := range round[:i] {
					earlier.Return()
				}
				return err
			}
			round[i] = lease
			thingPoolBenchUse(lease.Value())
		}

		for _, lease := range round {
			lease.Return()
		}
	}
	return nil
}

func (s *thingPoolBenchCond) hold(wait *time.Duration, yield bool) error {
	var began time.Time
	if wait != nil {
		began = time.Now()
	}
	lease, err := s.pool.Borrow(context.Background())
	if err != nil {
		return err
	}
	if wait != nil {
		*wait = time.Since(began)
	}

	thingPoolBenchUse(lease.Value())
	if yield {
		runtime.Gosched()
	}

	lease.Return()
	return nil
}
