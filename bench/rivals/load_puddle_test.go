//go:build rivals && !keyless

package rivals

import (
	"context"

	"github.com/jackc/puddle/v2"

	"github.com/poolgen/poolgen/internal/load"
)

type puddleHost struct {
	pool *puddle.Pool[load.Conn]
	ping bool
}

func openPuddleHost(s load.Settings, dial hostDial) hostPool {
	pool, err := puddle.NewPool(&puddle.Config[load.Conn]{
		Constructor: puddle.Constructor[load.Conn](dial),
		Destructor:  load.Conn.Close,
		MaxSize:     int32(s.Size),
	})
	must(err)

	return puddleHost{pool, s.TestOnBorrow}
}

// borrow does the test on borrow itself, as puddle has no hook for it.
func (h puddleHost) borrow(ctx context.Context) (hostLoan, error) {
	for {
		resource, err := h.pool.Acquire(ctx)
		if err != nil {
			return hostLoan{}, err
		}

		if h.ping && resource.Value().Ping(ctx) != nil {
			resource.Destroy()
			continue
		}

		end := func(keep bool) {
			if keep {
				resource.Release()
			} else {
				resource.Destroy()
			}
		}

		return hostLoan{resource.Value(), end}, nil
	}
}

func (h puddleHost) close() { h.pool.Close() }
