//go:build rivals

package rivals

import (
	"cmp"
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

// The hooks under Workload.Validated and Workload.Destroying. A test replaces them, to count the calls.
var validate, destroy = pass, pass

// refuseLarge is the hook under Workload.Refusing.
func refuseLarge(_ context.Context, m *Message) error {
	if m.isLarge() {
		return ErrMessagePoolDiscard
	}
	return nil
}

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
		if w.Destroying {
			s.Destroy = destroy
		}
		if w.Refusing {
			s.Passivate = refuseLarge
		}
		p, err := NewMessagePool(s.MessagePoolFactory, func(c *MessagePoolConfig) {
			*c = s.MessagePoolConfig
			c.MaxActive, c.MaxIdle, c.LIFO = w.Objects, cmp.Or(w.MaxIdle, w.Objects), !w.FIFO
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
		tb.Cleanup(func() {
			if w.Dropped > 0 { // Shutdown would wait for them for ever
				require.NoError(tb, p.Close())
				return
			}
			require.NoError(tb, p.Shutdown(context.Background()))
		})
		return pool[MessagePoolLease]{
			self:  p,
			cycle: cycleOf(p, w.Calls),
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
			rotate: func(ctx context.Context, held []MessagePoolLease) {
				for i := range held {
					held[i].Return()
					lease, err := p.Borrow(ctx)
					must(err)
					lease.Value().ID = i
					held[i] = lease
				}
			},
			borrow:   borrowOf(p, w.Calls),
			giveBack: MessagePoolLease.Return,
		}
	}
}

//go:noinline
func cycleOf(p *MessagePool, calls workload.Calls) func(context.Context, int) {
	switch calls {
	case workload.GetReturn:
		return func(_ context.Context, n int) {
			for i := range n {
				lease := p.Get()
				lease.Value().ID = i
				lease.Return()
			}
		}
	case workload.Do:
		return func(ctx context.Context, n int) {
			for i := range n {
				must(p.Do(ctx, func(m *Message) error {
					m.ID = i
					return nil
				}))
			}
		}
	case workload.BorrowInvalidate:
		return func(ctx context.Context, n int) {
			for i := range n {
				lease, err := p.Borrow(ctx)
				must(err)
				lease.Value().ID = i
				must(lease.Invalidate())
			}
		}
	default:
		return func(ctx context.Context, n int) {
			for i := range n {
				lease, err := p.Borrow(ctx)
				must(err)
				lease.Value().ID = i
				lease.Return()
			}
		}
	}
}

//go:noinline
func borrowOf(p *MessagePool, calls workload.Calls) func(context.Context) (MessagePoolLease, *Message, error) {
	if calls == workload.GetReturn {
		return func(context.Context) (MessagePoolLease, *Message, error) {
			lease := p.Get()
			return lease, lease.Value(), nil
		}
	}
	return func(ctx context.Context) (MessagePoolLease, *Message, error) {
		lease, err := p.Borrow(ctx)
		if err != nil {
			return lease, nil, err
		}
		return lease, lease.Value(), nil
	}
}
