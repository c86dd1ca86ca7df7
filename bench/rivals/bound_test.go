//go:build rivals

package rivals

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/bench/workload"
)

func init() { errBoundDiscard = ErrBoundPoolDiscard }

// openBound is the generated pool under Workload.Bound. It has no burst.
func openBound(tb testing.TB, w workload.Workload) pool[BoundPoolLease] {
	p, err := NewBoundPool(BoundPoolFactory{}, func(c *BoundPoolConfig) { c.MaxActive, c.MaxIdle = w.Objects, w.Objects })
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, p.Shutdown(context.Background())) })

	return pool[BoundPoolLease]{
		self: p,
		cycle: func(ctx context.Context, n int) {
			for i := range n {
				lease, err := p.Borrow(ctx)
				must(err)
				lease.Value().ID = i
				lease.Return()
			}
		},
		borrow: func(ctx context.Context) (BoundPoolLease, *Message, error) {
			lease, err := p.Borrow(ctx)
			if err != nil {
				return lease, nil, err
			}
			return lease, lease.Value(), nil
		},
		giveBack: BoundPoolLease.Return,
	}
}
