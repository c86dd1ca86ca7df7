//go:build rivals

package rivals

import (
	"context"
	"testing"

	commons "github.com/jolestar/go-commons-pool/v2"

	"github.com/poolgen/poolgen/bench/workload"
)

// openCommons resets in the passivate hook, and leaves the time limit to the
// context, as go-commons-pool has no setting for it.
func openCommons(tb testing.TB, w workload.Workload) pool[*Message] {
	background := context.Background()
	create := func(context.Context) (any, error) { return new(Message), nil }
	passivate := func(_ context.Context, o *commons.PooledObject) error {
		o.Object.(*Message).Reset()
		return nil
	}
	config := commons.NewDefaultPoolConfig()
	config.MaxTotal, config.MaxIdle, config.LIFO = w.Objects, w.Objects, !w.FIFO
	if w.Maintained {
		config.TimeBetweenEvictionRuns = evictionPeriod
	}
	p := commons.NewObjectPool(background, commons.NewPooledObjectFactory(create, nil, nil, nil, passivate), config)
	tb.Cleanup(func() { p.Close(background) })
	return pool[*Message]{
		self: p,
		cycle: func(ctx context.Context, n int) {
			for i := range n {
				o, err := p.BorrowObject(ctx)
				must(err)
				o.(*Message).ID = i
				must(p.ReturnObject(ctx, o))
			}
		},
		burst: func(ctx context.Context, held []*Message) {
			for i := range held {
				o, err := p.BorrowObject(ctx)
				must(err)
				held[i] = o.(*Message)
				held[i].ID = i
			}
			for _, m := range held {
				must(p.ReturnObject(ctx, m))
			}
		},
		borrow: func(ctx context.Context) (*Message, *Message, error) {
			if w.Limited {
				limited, cancel := context.WithTimeout(ctx, maxWait)
				defer cancel()
				ctx = limited
			}
			o, err := p.BorrowObject(ctx)
			m, _ := o.(*Message)
			return m, m, err
		},
		giveBack: func(m *Message) { must(p.ReturnObject(background, m)) },
	}
}
