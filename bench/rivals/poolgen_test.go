package rivals

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/bench/workload"
)

// additions turns each one on, with a limit that is never reached.
var additions = map[string]func(*MessagePoolConfig){
	"TestOnCreate":      func(c *MessagePoolConfig) { c.TestOnCreate = true },
	"TestAfterIdle":     func(c *MessagePoolConfig) { c.TestAfterIdle = time.Hour },
	"MaxLifetime":       func(c *MessagePoolConfig) { c.MaxLifetime = time.Hour },
	"MaxLifetimeJitter": func(c *MessagePoolConfig) { c.MaxLifetime, c.MaxLifetimeJitter = time.Hour, time.Minute },
	"MaxWaiters":        func(c *MessagePoolConfig) { c.MaxWaiters = math.MaxInt32 },
	"BackgroundMakes":   func(c *MessagePoolConfig) { c.BackgroundMakes = 1 },
	"MakeTimeout":       func(c *MessagePoolConfig) { c.MakeTimeout = time.Hour },
	"HookTimeout":       func(c *MessagePoolConfig) { c.HookTimeout = time.Hour },
	"LeakAfter":         func(c *MessagePoolConfig) { c.LeakAfter = time.Hour },
}

func openGenerated(edit func(*MessagePoolConfig)) opener[MessagePoolLease] {
	return func(tb testing.TB, w workload.Workload) pool[MessagePoolLease] {
		pass := func(context.Context, *Message) error { return nil }
		// These two run only under an addition that calls for them.
		factory := MessagePoolFactory{Validate: pass, OnLeak: func(MessagePoolLeak) {}}
		if w.Hooked {
			factory.Activate, factory.Passivate = pass, pass
		}
		p, err := NewMessagePool(factory, edit, func(c *MessagePoolConfig) {
			c.MaxActive, c.MaxIdle, c.LIFO = w.Objects, w.Objects, !w.FIFO
			if w.Churning {
				c.MaxIdle = 0
			}
			if w.Limited {
				c.MaxWait = maxWait
			}
			if w.Maintained {
				c.TimeBetweenEvictionRuns = evictionPeriod
			}
		})
		require.NoError(tb, err)
		tb.Cleanup(func() { require.NoError(tb, p.Shutdown(context.Background())) })
		return pool[MessagePoolLease]{
			self: p,
			cycle: func(ctx context.Context, n int) {
				for i := range n {
					lease, err := p.Borrow(ctx)
					must(err)
					lease.Value().ID = i
					lease.Return()
				}
			},
			burst: func(ctx context.Context, held []MessagePoolLease) {
				for i := range held {
					lease, err := p.Borrow(ctx)
					must(err)
					lease.Value().ID = i
					held[i] = lease
				}
				for _, lease := range held {
					lease.Return()
				}
			},
			borrow: func(ctx context.Context) (MessagePoolLease, *Message, error) {
				lease, err := p.Borrow(ctx)
				if err != nil {
					return lease, nil, err
				}
				return lease, lease.Value(), nil
			},
			giveBack: MessagePoolLease.Return,
		}
	}
}
