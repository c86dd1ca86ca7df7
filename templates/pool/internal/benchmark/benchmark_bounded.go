//go:build go1.22

package benchmark

import (
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/pool"
)

// thingPoolBenchSubject is a pool under measurement. An indirect call would be a
// good part of the fastest operations, so each subject spells out the same loops.
type thingPoolBenchSubject interface {
	// cycle borrows and returns n times. Any number of goroutines may call it.
	cycle(n int) error
	// burst borrows every object and then returns them, until it has borrowed n.
	burst(n int) error
}

type thingPoolBenchBounded interface {
	// hold borrows, yields if asked, and returns. It times the borrow unless wait is nil.
	hold(wait *time.Duration, yield bool) error
}

type thingPoolBenchImpl struct {
	name    string
	bounded bool // whether the subject is also a thingPoolBenchBounded
	// open leaves it to b's cleanup to destroy every object.
	open func(b *testing.B, f api.ThingPoolFactory, allowed bound.Hooks, objects int) thingPoolBenchSubject
}

func thingPoolBenchImpls() []thingPoolBenchImpl {
	return []thingPoolBenchImpl{
		{"poolgen", true, openThingPoolBenchGenerated},
		{"cond", true, thingPoolBenchCond{}.open},
		{"cond-broadcast", true, thingPoolBenchCond{broadcast: true}.open},
		{"syncpool", false, openThingPoolBenchSync},
		{"new", false, openThingPoolBenchUnpooled},
	}
}

type thingPoolBenchGenerated struct {
	pool *pool.ThingPool
	held []pool.ThingPoolLease
}

func openThingPoolBenchGenerated(b *testing.B, f api.ThingPoolFactory, allowed bound.Hooks, objects int) thingPoolBenchSubject {
	p, err := pool.Open(f, allowed, func(c *api.ThingPoolConfig) {
		c.MaxActive, c.MaxIdle, c.TestOnBorrow = objects, objects, allowed&bound.HookValidate != 0
	})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = p.Close() })
	return &thingPoolBenchGenerated{p, make([]pool.ThingPoolLease, objects)}
}

func (s *thingPoolBenchGenerated) cycle(n int) error {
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

func (s *thingPoolBenchGenerated) burst(n int) (err error) {
	ctx := context.Background()
	for n > 0 && err == nil {
		held := 0
		for ; held < len(s.held) && held < n; held++ {
			if s.held[held], err = s.pool.Borrow(ctx); err != nil {
				break
			}
			thingPoolBenchUse(s.held[held].Value())
		}
		for _, lease := range s.held[:held] {
			lease.Return()
		}
		n -= held
	}
	return err
}

func (s *thingPoolBenchGenerated) hold(wait *time.Duration, yield bool) error {
	var asked time.Time
	if wait != nil {
		asked = time.Now()
	}
	lease, err := s.pool.Borrow(context.Background())
	if err != nil {
		return err
	}
	if wait != nil {
		*wait = time.Since(asked)
	}
	thingPoolBenchUse(lease.Value())
	if yield {
		runtime.Gosched()
	}
	lease.Return()
	return nil
}

type thingPoolBenchCond struct {
	broadcast bool
	pool      *thingPoolCond
	held      []thingPoolCondLease
}

func (s thingPoolBenchCond) open(b *testing.B, f api.ThingPoolFactory, allowed bound.Hooks, objects int) thingPoolBenchSubject {
	s.pool = openThingPoolCond(f, allowed, thingPoolCondConfig{maxActive: objects, broadcast: s.broadcast})
	s.held = make([]thingPoolCondLease, objects)
	b.Cleanup(s.pool.Close)
	return &s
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

func (s *thingPoolBenchCond) burst(n int) (err error) {
	ctx := context.Background()
	for n > 0 && err == nil {
		held := 0
		for ; held < len(s.held) && held < n; held++ {
			if s.held[held], err = s.pool.Borrow(ctx); err != nil {
				break
			}
			thingPoolBenchUse(s.held[held].Value())
		}
		for _, lease := range s.held[:held] {
			lease.Return()
		}
		n -= held
	}
	return err
}

func (s *thingPoolBenchCond) hold(wait *time.Duration, yield bool) error {
	var asked time.Time
	if wait != nil {
		asked = time.Now()
	}
	lease, err := s.pool.Borrow(context.Background())
	if err != nil {
		return err
	}
	if wait != nil {
		*wait = time.Since(asked)
	}
	thingPoolBenchUse(lease.Value())
	if yield {
		runtime.Gosched()
	}
	lease.Return()
	return nil
}
