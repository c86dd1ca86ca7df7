//go:build rivals && !earlier

package rivals

import (
	"context"
	"testing"

	"github.com/poolgen/poolgen/bench/workload"
)

func init() {
	rivals[workload.Cond], rivals[workload.CondBroadcast] = openCond(false), openCond(true)
}

//go:noinline
func openCond(broadcast bool) opener[messagePoolCondLease] {
	return func(tb testing.TB, w workload.Workload) pool[messagePoolCondLease] {
		config := messagePoolCondConfig{maxActive: w.Objects, broadcast: broadcast, fifo: w.FIFO, keepAges: w.Maintained}
		if w.Limited {
			config.maxWait = maxWait
		}
		factory, bound := MessagePoolFactory{}, messagePoolBound
		if w.Validated {
			factory.Validate, bound = validate, bound|messagePoolHookValidate
		}
		p := openMessagePoolCond(factory, bound, config)
		tb.Cleanup(p.Close)
		return pool[messagePoolCondLease]{
			self: p,
			cycle: func(ctx context.Context, n int) {
				for i := range n {
					lease, err := p.Borrow(ctx)
					must(err)
					lease.Value().ID = i
					lease.Return()
				}
			},
			burst: func(ctx context.Context, held []messagePoolCondLease) {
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
			borrow: func(ctx context.Context) (messagePoolCondLease, *Message, error) {
				lease, err := p.Borrow(ctx)
				if err != nil {
					return lease, nil, err
				}
				return lease, lease.Value(), nil
			},
			giveBack: messagePoolCondLease.Return,
		}
	}
}
