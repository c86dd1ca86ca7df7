//go:build rivals && !keyless

package rivals

import (
	"context"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/internal/load"
)

// runOnRedis is load.Simulate on the real clock, with a redis-server for each host.
func runOnRedis(t *testing.T, plan load.Plan, open load.Opener) load.Result {
	servers := startHosts(t, plan)

	dial := func(ctx context.Context, host string) (load.Conn, error) {
		return dialRedis(ctx, servers[host].address, plan.Servers.Dial)
	}

	var staging sync.WaitGroup
	defer staging.Wait()
	if outage := plan.Servers.Outage; outage.Until > 0 {
		staging.Go(func() { assert.NoError(t, servers[load.OnlyHost].goDown(outage)) })
	}

	return load.Run(plan, dial, open)
}

// startHosts gives a server for each host that the plan calls, by its name.
func startHosts(t *testing.T, plan load.Plan) map[string]*redisServer {
	servers := map[string]*redisServer{}
	for _, stream := range plan.Streams {
		for i := range stream.Hosts.Count {
			host := stream.Hosts.Name(i)
			if servers[host] != nil {
				continue
			}

			server, err := newRedisServer(t.TempDir())
			require.NoError(t, err)
			t.Cleanup(server.kill)
			require.NoError(t, server.start())

			switch stream.Hosts.Health {
			case load.Silent:
				require.NoError(t, freeze(server.process.Process))
			case load.Refusing:
				server.kill()
			case load.Sound:
			}

			servers[host] = server
		}
	}

	return servers
}

// dialRedis ends with a command, as a login would. That gives a dial on loopback the length that the
// case asks for, and keeps it from succeeding with a frozen server, for which the kernel still accepts.
func dialRedis(ctx context.Context, address string, handshake time.Duration) (load.Conn, error) {
	inner, err := redis.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}

	conn := redisConn{inner}
	if err := conn.Query(ctx, handshake); err != nil {
		conn.Close()
		return nil, err
	}

	return conn, nil
}

type redisConn struct{ inner redis.Conn }

// Query waits for a list that stays empty, which holds up this connection and no other.
func (c redisConn) Query(ctx context.Context, work time.Duration) error {
	// Redis rounds down to milliseconds, and zero would be no limit.
	const shortest = 1100 * time.Microsecond
	seconds := strconv.FormatFloat(max(work, shortest).Seconds(), 'f', -1, 64)

	_, err := redis.DoContext(c.inner, ctx, "BLPOP", "empty", seconds)

	return err
}

func (c redisConn) Ping(ctx context.Context) error {
	_, err := redis.DoContext(c.inner, ctx, "PING")
	return err
}

// Close drops the error, which repeats the one that broke the connection.
func (c redisConn) Close() { _ = c.inner.Close() }
