package pool

import (
	"context"
	"strings"
	"testing"
	"time"
)

// operation is one way to make a pool run hooks.
type operation struct {
	name       string
	hooks      string // those that it is sure to run
	idle       int    // objects that it needs
	background bool   // the hooks run in a goroutine of the pool
	run        func(context.Context, *rig) error
}

var operations = []operation{
	{name: "Borrow of a new object", hooks: "make activate validate", run: borrowOnce},
	{name: "Borrow of an idle object", hooks: "activate validate", idle: 2, run: borrowOnce},
	{name: "Borrow of a bad idle object", hooks: "destroy", idle: 1, run: spoiled("activate", borrowOnce)},
	{name: "Borrow of a bad new object", hooks: "destroy", run: spoiled("activate", borrowOnce)},
	{name: "TryBorrow", hooks: "make activate validate", run: func(ctx context.Context, r *rig) error {
		_, err := r.track(r.TryBorrow(ctx))
		return err
	}},
	{name: "Do", hooks: "make activate passivate reset", run: func(ctx context.Context, r *rig) error {
		return r.Do(ctx, func(*Thing) error { return nil })
	}},
	{name: "Do that discards", hooks: "destroy", run: func(ctx context.Context, r *rig) error {
		return r.Do(ctx, func(*Thing) error { return ErrThingPoolDiscard })
	}},
	{name: "Return", hooks: "validate passivate reset", run: func(_ context.Context, r *rig) error {
		r.set(func(c *ThingPoolConfig) { c.TestOnBorrow = false })
		r.borrow().Return()
		return nil
	}},
	{name: "Return over MaxIdle", hooks: "destroy", run: func(_ context.Context, r *rig) error {
		r.set(func(c *ThingPoolConfig) { c.MaxIdle = 0 })
		r.borrow().Return()
		return nil
	}},
	{name: "Invalidate", hooks: "destroy", run: func(_ context.Context, r *rig) error { return r.borrow().Invalidate() }},
	{name: "Add", hooks: "make validate passivate reset", run: func(ctx context.Context, r *rig) error { return r.Add(ctx) }},
	{name: "Prepare", hooks: "make validate passivate reset", run: func(ctx context.Context, r *rig) error {
		r.set(func(c *ThingPoolConfig) { c.MinIdle = 2 })
		return r.Prepare(ctx)
	}},
	{name: "Evict", hooks: "activate validate passivate reset", idle: 2, run: evictOnce},
	{name: "Evict of a bad object", hooks: "destroy", idle: 2, run: spoiled("validate", evictOnce)},
	{name: "Clear", hooks: "destroy", idle: 2, run: func(_ context.Context, r *rig) error { r.Clear(); return nil }},
	{name: "Retire", hooks: "destroy", idle: 2, run: func(_ context.Context, r *rig) error { r.Retire(); return nil }},
	{name: "Close", hooks: "destroy", idle: 2, run: func(_ context.Context, r *rig) error { return r.Close() }},
	{name: "Reconfigure", hooks: "destroy", idle: 2, run: func(_ context.Context, r *rig) error {
		return r.Reconfigure(func(c *ThingPoolConfig) { c.MaxIdle = 0 })
	}},
	{name: "maintenance", hooks: "activate validate passivate reset", idle: 2, background: true, run: maintainOnce},
	{name: "maintenance of a bad object", hooks: "destroy", idle: 2, background: true, run: spoiled("validate", maintainOnce)},
	{name: "top-up", hooks: "make validate passivate reset", background: true, run: maintainOnce},
	{name: "background make", hooks: "make", background: true, run: func(ctx context.Context, r *rig) error {
		r.set(func(c *ThingPoolConfig) { c.BackgroundMakes = 1 })
		return borrowOnce(ctx, r)
	}},
}

func borrowOnce(ctx context.Context, r *rig) error {
	_, err := r.track(r.Borrow(ctx))
	return err
}

func evictOnce(_ context.Context, r *rig) error { return r.Evict() }

// maintainOnce starts maintenance. The test must pass a second for its first run.
func maintainOnce(_ context.Context, r *rig) error {
	return r.Reconfigure(func(c *ThingPoolConfig) { c.MinIdle, c.TimeBetweenEvictionRuns = 2, time.Second })
}

func spoiled(hook string, run func(context.Context, *rig) error) func(context.Context, *rig) error {
	return func(ctx context.Context, r *rig) error {
		r.once(hook, gives(ErrThingPoolDiscard))
		return run(ctx, r)
	}
}

// begin runs op until it ends or blocks, and as far as the first run of any maintenance.
func (op operation) begin(r *rig) *pending {
	defer pass(time.Second)
	return r.start(func(ctx context.Context) error { return op.run(ctx, r) })
}

func testingAtEveryChance(c *ThingPoolConfig) {
	c.MaxActive, c.TestOnBorrow, c.TestOnReturn, c.TestWhileIdle = 4, true, true, true
}

// forEachHookCall runs test for each hook of each operation, on a pool of four that tests at every chance.
func forEachHookCall(t *testing.T, test func(t *testing.T, r *rig, hook string, op operation)) {
	for _, op := range operations {
		for hook := range strings.FieldsSeq(op.hooks) {
			t.Run(op.name+"/"+hook, func(t *testing.T) {
				withRig(t, testingAtEveryChance, func(t *testing.T, r *rig) {
					r.fill(op.idle)
					test(t, r, hook, op)
				})
			})
		}
	}
}
