//go:build rivals && !keyless

package rivals

import (
	"context"

	commons "github.com/jolestar/go-commons-pool/v2"

	"github.com/poolgen/poolgen/internal/load"
)

type commonsHost struct{ pool *commons.ObjectPool }

func openCommonsHost(s load.Settings, dial hostDial) hostPool {
	create := func(ctx context.Context) (any, error) { return dial(ctx) }
	destroy := func(_ context.Context, o *commons.PooledObject) error {
		o.Object.(load.Conn).Close()
		return nil
	}
	validate := func(ctx context.Context, o *commons.PooledObject) bool {
		return o.Object.(load.Conn).Ping(ctx) == nil
	}
	factory := commons.NewPooledObjectFactory(create, destroy, validate, nil, nil)

	config := commons.NewDefaultPoolConfig()
	config.MaxTotal = s.Size
	config.MaxIdle = s.Size
	config.TestOnBorrow = s.TestOnBorrow
	config.MinEvictableIdleTime = idleLimit
	config.TimeBetweenEvictionRuns = idleLimit

	return commonsHost{commons.NewObjectPool(context.Background(), factory, config)}
}

func (h commonsHost) borrow(ctx context.Context) (hostLoan, error) {
	object, err := h.pool.BorrowObject(ctx)
	if err != nil {
		return hostLoan{}, err
	}

	// InvalidateObject dials a replacement for those who wait. With the borrower's context,
	// which has usually ended, that dial would fail.
	end := func(keep bool) {
		if keep {
			must(h.pool.ReturnObject(context.Background(), object))
		} else {
			must(h.pool.InvalidateObject(context.Background(), object))
		}
	}

	return hostLoan{object.(load.Conn), end}, nil
}

func (h commonsHost) close() { h.pool.Close(context.Background()) }
