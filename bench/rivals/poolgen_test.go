package rivals

import (
	"context"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/bench/workload"
)

// settings is all that NewMessagePool takes.
type settings struct {
	MessagePoolFactory
	MessagePoolConfig
}

func pass(context.Context, *Message) error { return nil }

// additions turns each one on, with a hook that does nothing or a limit that is never reached.
var additions = map[string]func(*settings){
	"Activate":          func(s *settings) { s.Activate = pass },
	"TestOnBorrow":      func(s *settings) { s.TestOnBorrow, s.Validate = true, pass },
	"TestOnCreate":      func(s *settings) { s.TestOnCreate, s.Validate = true, pass },
	"TestAfterIdle":     func(s *settings) { s.TestAfterIdle, s.Validate = time.Hour, pass },
	"MaxLifetime":       func(s *settings) { s.MaxLifetime = time.Hour },
	"MaxLifetimeJitter": func(s *settings) { s.MaxLifetime, s.MaxLifetimeJitter = time.Hour, time.Minute },
	"MaxWaiters":        func(s *settings) { s.MaxWaiters = math.MaxInt32 },
	"BackgroundMakes":   func(s *settings) { s.BackgroundMakes = 1 },
	"MakeTimeout":       func(s *settings) { s.MakeTimeout = time.Hour },
	"HookTimeout":       func(s *settings) { s.HookTimeout = time.Hour },
	"LeakAfter":         func(s *settings) { s.LeakAfter, s.OnLeak = time.Hour, func(MessagePoolLeak) {} },
}

//go:noinline
func openGenerated(edit func(*settings)) opener[MessagePoolLease] {
	return func(tb testing.TB, w workload.Workload) pool[MessagePoolLease] {
		s := settings{MessagePoolConfig: DefaultMessagePoolConfig()}
		edit(&s)
		if w.Hooked {
			s.Activate, s.Passivate = pass, pass
		}
		p, err := NewMessagePool(s.MessagePoolFactory, func(c *MessagePoolConfig) {
			*c = s.MessagePoolConfig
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
