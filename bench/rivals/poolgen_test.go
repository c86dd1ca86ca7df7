//go:build rivals

package rivals

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/bench/workload"
)

// settings is all that NewMessagePool takes.
type settings struct {
	MessagePoolFactory
	MessagePoolConfig
}

func pass(context.Context, *Message) error { return nil }

// validate is the hook under Workload.Validated. A test replaces it, to count the calls.
var validate = pass

//go:noinline
func openGenerated(edit func(*settings)) opener[MessagePoolLease] {
	return func(tb testing.TB, w workload.Workload) pool[MessagePoolLease] {
		s := settings{MessagePoolConfig: DefaultMessagePoolConfig()}
		edit(&s)
		if w.Hooked {
			s.Activate, s.Passivate = pass, pass
		}
		if w.Validated {
			s.Validate, s.TestOnBorrow = validate, true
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
