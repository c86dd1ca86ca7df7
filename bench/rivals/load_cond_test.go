//go:build rivals && !earlier

package rivals

import (
	"context"

	"github.com/poolgen/poolgen/bench/workload"
	"github.com/poolgen/poolgen/internal/load"
)

func init() { loadPools[workload.Cond] = forEachHost(openCondHost) }

type condHost struct {
	pool    *messagePoolCond
	handles *load.Handles[Message]
}

// lostID marks a Message whose connection is lost. The sync.Cond version has no
// Invalidate, but it destroys an object that fails to passivate.
const lostID = -1

func openCondHost(s load.Settings, dial hostDial) hostPool {
	handles := &load.Handles[Message]{
		Dial: func(ctx context.Context, _ string) (load.Conn, error) { return dial(ctx) },
	}

	dropIfLost := func(_ context.Context, m *Message) error {
		if m.ID == lostID {
			return load.ErrLost
		}
		return nil
	}
	factory := MessagePoolFactory{
		Make:      handles.MakeOnly,
		Validate:  handles.Validate,
		Passivate: dropIfLost,
		Destroy:   handles.Destroy,
	}

	hooks := messagePoolBound
	if s.TestOnBorrow {
		hooks |= messagePoolHookValidate
	}

	return condHost{openMessagePoolCond(factory, hooks, messagePoolCondConfig{maxActive: s.Size}), handles}
}

func (h condHost) borrow(ctx context.Context) (hostLoan, error) {
	lease, err := h.pool.Borrow(ctx)
	if err != nil {
		return hostLoan{}, err
	}

	end := func(keep bool) {
		if !keep {
			lease.Value().ID = lostID
		}
		lease.Return()
	}

	return hostLoan{h.handles.Conn(lease.Value()), end}, nil
}

func (h condHost) close() { h.pool.Close() }
