//go:build rivals

package rivals

import (
	"context"
	"testing"

	"github.com/jackc/puddle/v2"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/bench/workload"
)

type puddleLoan = *puddle.Resource[*Message]

// openPuddle leaves resetting to the borrower and the time limit to the
// context, as puddle has no setting for either. It always keeps ages.
func openPuddle(tb testing.TB, w workload.Workload) pool[puddleLoan] {
	p, err := puddle.NewPool(&puddle.Config[*Message]{
		Constructor: func(context.Context) (*Message, error) { return new(Message), nil },
		Destructor:  func(*Message) {},
		MaxSize:     int32(w.Objects),
	})
	require.NoError(tb, err)
	tb.Cleanup(p.Close)
	return pool[puddleLoan]{
		self: p,
		cycle: func(ctx context.Context, n int) {
			for i := range n {
				loan, err := p.Acquire(ctx)
				must(err)
				m := loan.Value()
				m.ID = i
				m.Reset()
				loan.Release()
			}
		},
		burst: func(ctx context.Context, held []puddleLoan) {
			for i := range held {
				loan, err := p.Acquire(ctx)
				must(err)
				loan.Value().ID = i
				held[i] = loan
			}
			for _, loan := range held {
				loan.Value().Reset()
				loan.Release()
			}
		},
		borrow: func(ctx context.Context) (puddleLoan, *Message, error) {
			if w.Limited {
				limited, cancel := context.WithTimeout(ctx, maxWait)
				defer cancel()
				ctx = limited
			}
			loan, err := p.Acquire(ctx)
			if err != nil {
				return nil, nil, err
			}
			return loan, loan.Value(), nil
		},
		giveBack: func(loan puddleLoan) {
			loan.Value().Reset()
			loan.Release()
		},
	}
}
