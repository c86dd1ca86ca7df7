package load

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

// Simulate runs a plan against simulated servers. Only they take time: the pool's own work takes none.
func Simulate(t *testing.T, plan Plan, open Opener) (result Result) {
	t.Helper()

	synctest.Test(t, func(*testing.T) {
		servers := &simulatedServers{Servers: plan.Servers, start: time.Now()}
		result = Run(plan, servers.dial, open)
	})

	return result
}

// roundTrip is how long a refusal takes, and the least that a ping does.
const roundTrip = 200 * time.Microsecond

var (
	errRefused = errors.New("connection refused")
	errReset   = errors.New("connection reset")
)

// simulatedServers are all the hosts of a run. They never queue, so any wait is the pool's doing.
type simulatedServers struct {
	Servers
	start time.Time
}

func (s *simulatedServers) now() time.Duration { return time.Since(s.start) }

func (s *simulatedServers) dial(ctx context.Context, host string) (Conn, error) {
	health := HealthOf(host)
	if health == Silent {
		<-ctx.Done()
		return nil, ctx.Err()
	}

	if health == Refusing || s.Outage.contains(s.now()) {
		if err := pause(ctx, roundTrip); err != nil {
			return nil, err
		}
		return nil, errRefused
	}

	conn := &simulatedConn{servers: s, opened: s.now()}
	if err := conn.exchange(ctx, s.Dial); err != nil {
		return nil, err
	}

	return conn, nil
}

type simulatedConn struct {
	servers *simulatedServers
	opened  time.Duration
	lost    bool
}

func (c *simulatedConn) Query(ctx context.Context, work time.Duration) error {
	s := c.servers
	if s.SlowBy > 0 && s.now() >= s.SlowFrom {
		work = scale(work, s.SlowBy)
	}

	return c.exchange(ctx, work)
}

func (c *simulatedConn) Ping(ctx context.Context) error {
	return c.exchange(ctx, roundTrip+c.servers.Ping)
}

func (c *simulatedConn) Close() { c.lost = true }

// exchange waits for a reply that takes the given time.
func (c *simulatedConn) exchange(ctx context.Context, takes time.Duration) error {
	if c.lost {
		return errReset
	}

	if err := pause(ctx, takes); err != nil {
		c.lost = true
		return err
	}

	life := Span{From: c.opened, Until: c.servers.now()}
	if life.overlap(c.servers.Outage) > 0 {
		c.lost = true
		return errReset
	}

	return nil
}

// pause waits for the given time, unless ctx ends first.
func pause(ctx context.Context, d time.Duration) error {
	// The deadline wins a tie, which select would settle by chance.
	if deadline, limited := ctx.Deadline(); limited && time.Until(deadline) <= d {
		<-ctx.Done()
		return ctx.Err()
	}

	timer := time.NewTimer(d)
	defer timer.Stop()

	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
