package rig

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/poolgen/poolgen/tests/thing"
)

// Operation is one way to make a pool run hooks.
type Operation struct {
	Name       string
	Hooks      string // those that it is sure to run
	Idle       int    // objects that it needs
	Background bool   // the hooks run in a goroutine of the pool
	run        func(context.Context, *Rig) error
}

// Operations lists the ways to make a pool run hooks.
var Operations = []Operation{
	{Name: "Borrow of a new object", Hooks: "make activate validate", run: BorrowOnce},
	{Name: "Borrow of an idle object", Hooks: "activate validate", Idle: 2, run: BorrowOnce},
	{Name: "Borrow of a bad idle object", Hooks: "destroy", Idle: 1, run: spoiled("activate", BorrowOnce)},
	{Name: "Borrow of a bad new object", Hooks: "destroy", run: spoiled("activate", BorrowOnce)},
	{Name: "TryBorrow", Hooks: "make activate validate", run: func(ctx context.Context, r *Rig) error {
		_, err := r.Track(r.TryBorrow(ctx))
		return err
	}},
	{Name: "Do", Hooks: "make activate passivate reset", run: func(ctx context.Context, r *Rig) error {
		return r.Do(ctx, func(*thing.Thing) error { return nil })
	}},
	{Name: "Do that discards", Hooks: "destroy", run: func(ctx context.Context, r *Rig) error {
		return r.Do(ctx, func(*thing.Thing) error { return thing.ErrThingPoolDiscard })
	}},
	{Name: "Return", Hooks: "validate passivate reset", run: func(_ context.Context, r *Rig) error {
		r.Set(func(c *thing.ThingPoolConfig) { c.TestOnBorrow = false })
		r.MustBorrow().Return()
		return nil
	}},
	{Name: "Return over MaxIdle", Hooks: "destroy", run: func(_ context.Context, r *Rig) error {
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxIdle = 0 })
		r.MustBorrow().Return()
		return nil
	}},
	{Name: "Invalidate", Hooks: "destroy", run: func(_ context.Context, r *Rig) error { return r.MustBorrow().Invalidate() }},
	{Name: "Add", Hooks: "make validate passivate reset", run: func(ctx context.Context, r *Rig) error { return r.Add(ctx) }},
	{Name: "Prepare", Hooks: "make validate passivate reset", run: func(ctx context.Context, r *Rig) error {
		r.Set(func(c *thing.ThingPoolConfig) { c.MinIdle = 2 })
		return r.Prepare(ctx)
	}},
	{Name: "Evict", Hooks: "activate validate passivate reset", Idle: 2, run: evictOnce},
	{Name: "Evict of a bad object", Hooks: "destroy", Idle: 2, run: spoiled("validate", evictOnce)},
	{Name: "Clear", Hooks: "destroy", Idle: 2, run: func(_ context.Context, r *Rig) error { r.Clear(); return nil }},
	{Name: "Retire", Hooks: "destroy", Idle: 2, run: func(_ context.Context, r *Rig) error { r.Retire(); return nil }},
	{Name: "Close", Hooks: "destroy", Idle: 2, run: func(_ context.Context, r *Rig) error { return r.Close() }},
	{Name: "Reconfigure", Hooks: "destroy", Idle: 2, run: func(_ context.Context, r *Rig) error {
		return r.Reconfigure(func(c *thing.ThingPoolConfig) { c.MaxIdle = 0 })
	}},
	{Name: "maintenance", Hooks: "activate validate passivate reset", Idle: 2, Background: true, run: maintainOnce},
	{Name: "maintenance of a bad object", Hooks: "destroy", Idle: 2, Background: true, run: spoiled("validate", maintainOnce)},
	{Name: "top-up", Hooks: "make validate passivate reset", Background: true, run: maintainOnce},
	{Name: "background make", Hooks: "make", Background: true, run: func(ctx context.Context, r *Rig) error {
		r.Set(func(c *thing.ThingPoolConfig) { c.BackgroundMakes = 1 })
		return BorrowOnce(ctx, r)
	}},
}

// BorrowOnce borrows an object, and leaves the loan for the audit to end.
func BorrowOnce(ctx context.Context, r *Rig) error {
	_, err := r.Track(r.Borrow(ctx))
	return err
}

func evictOnce(_ context.Context, r *Rig) error { return r.Evict() }

// maintainOnce starts maintenance. The test must pass a second for its first run.
func maintainOnce(_ context.Context, r *Rig) error {
	return r.Reconfigure(func(c *thing.ThingPoolConfig) { c.MinIdle, c.TimeBetweenEvictionRuns = 2, time.Second })
}

func spoiled(hook string, run func(context.Context, *Rig) error) func(context.Context, *Rig) error {
	return func(ctx context.Context, r *Rig) error {
		r.Once(hook, Gives(thing.ErrThingPoolDiscard))
		return run(ctx, r)
	}
}

// Begin runs op until it ends or blocks, and as far as the first run of any maintenance.
func (op Operation) Begin(r *Rig) *Pending {
	defer Pass(time.Second)
	return r.Start(func(ctx context.Context) error { return op.run(ctx, r) })
}

// ForEachHookCall runs test for each hook of each operation, on a pool of four that tests at every chance.
func ForEachHookCall(t *testing.T, test func(t *testing.T, r *Rig, hook string, op Operation)) {
	for _, op := range Operations {
		for hook := range strings.FieldsSeq(op.Hooks) {
			t.Run(op.Name+"/"+hook, func(t *testing.T) {
				Run(t, TestingAtEveryChance, func(t *testing.T, r *Rig) {
					r.Fill(op.Idle)
					test(t, r, hook, op)
				})
			})
		}
	}
}
