//go:build go1.22

package pool

import (
	"context"
	"runtime"
	"testing"
	"time"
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
	// hold borrows, yields and returns. It times the borrow unless wait is nil.
	hold(wait *time.Duration) error
}

type thingPoolBenchImpl struct {
	name    string
	bounded bool // whether the subject is also a thingPoolBenchBounded
	// open leaves it to b's cleanup to destroy every object.
	open func(b *testing.B, f ThingPoolFactory, bound thingPoolHooks, objects int) thingPoolBenchSubject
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
	pool *ThingPool
	held []ThingPoolLease
}

func openThingPoolBenchGenerated(b *testing.B, f ThingPoolFactory, bound thingPoolHooks, objects int) thingPoolBenchSubject {
	p, err := openThingPool(f, bound, func(c *ThingPoolConfig) {
		c.MaxActive, c.MaxIdle, c.TestOnBorrow = objects, objects, bound&thingPoolHookValidate != 0
	})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = p.Close() })
	return &thingPoolBenchGenerated{p, make([]ThingPoolLease, objects)}
}

func (s *thingPoolBenchGenerated) cycle(n int) error {
	ctx := context.Background()
	for range n {
		lease, err := s.pool.Borrow(ctx)
		if err != nil {
			return err
		}
		_ = lease.Value()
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
			_ = s.held[held].Value()
		}
		for _, lease := range s.held[:held] {
			lease.Return()
		}
		n -= held
	}
	return err
}

func (s *thingPoolBenchGenerated) hold(wait *time.Duration) error {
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
	_ = lease.Value()
	runtime.Gosched()
	lease.Return()
	return nil
}

type thingPoolBenchCond struct {
	broadcast bool
	pool      *thingPoolCond
	held      []thingPoolCondLease
}

func (s thingPoolBenchCond) open(b *testing.B, f ThingPoolFactory, bound thingPoolHooks, objects int) thingPoolBenchSubject {
	s.pool = openThingPoolCond(f, bound, thingPoolCondConfig{maxActive: objects, broadcast: s.broadcast})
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
		_ = lease.Value()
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
			_ = s.held[held].Value()
		}
		for _, lease := range s.held[:held] {
			lease.Return()
		}
		n -= held
	}
	return err
}

func (s *thingPoolBenchCond) hold(wait *time.Duration) error {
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
	_ = lease.Value()
	runtime.Gosched()
	lease.Return()
	return nil
}
