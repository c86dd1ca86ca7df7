//go:build rivals && !keyless

package rivals

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/poolgen/poolgen/internal/load"
)

// idleLimit is for the rivals that can close idle connections. It is the keyed pool's default.
const idleLimit = 30 * time.Minute

// A hostPool is a rival's pool of connections to one host.
type hostPool interface {
	borrow(ctx context.Context) (hostLoan, error)
	close()
}

type hostLoan struct {
	conn load.Conn
	end  func(keep bool)
}

// A hostDial is a dial to one host, within the case's MakeTimeout.
type hostDial func(context.Context) (load.Conn, error)

// hostPools is what a program makes of a pool that has no keys: a map with one for each host.
type hostPools struct {
	settings load.Settings // with the Size of one host's pool
	dial     load.Dial
	open     func(load.Settings, hostDial) hostPool

	mu    sync.Mutex // guards pools
	pools map[string]hostPool
}

// forEachHost splits the total cap evenly, as a map has none. That takes knowing the number
// of hosts, which the keyed pool is not told. With more hosts than slots, it passes the cap.
func forEachHost(open func(load.Settings, hostDial) hostPool) load.Opener {
	return func(s load.Settings, dial load.Dial) load.Pool {
		if s.MaxTotal > 0 {
			share := max(s.MaxTotal/s.Hosts, 1)
			s.Size = min(s.Size, share)
		}

		return &hostPools{settings: s, dial: dial, open: open, pools: map[string]hostPool{}}
	}
}

func (p *hostPools) Do(ctx context.Context, host string, use func(load.Conn) error) error {
	waiting, cancel := within(ctx, p.settings.MaxWait)
	defer cancel()

	loan, err := p.poolOf(host).borrow(waiting)
	if err != nil {
		return err
	}

	err = use(loan.conn)
	loan.end(!errors.Is(err, load.ErrLost))

	return err
}

func (p *hostPools) poolOf(host string) hostPool {
	p.mu.Lock()
	defer p.mu.Unlock()

	if p.pools[host] == nil {
		p.pools[host] = p.open(p.settings, func(ctx context.Context) (load.Conn, error) {
			ctx, cancel := within(ctx, p.settings.MakeTimeout)
			defer cancel()

			return p.dial(ctx, host)
		})
	}

	return p.pools[host]
}

func (p *hostPools) Close() {
	for _, pool := range p.pools {
		pool.close()
	}
}

// within is context.WithTimeout, for a limit that is off at zero.
func within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if limit == 0 {
		return ctx, func() {}
	}

	return context.WithTimeout(ctx, limit)
}
