package main

import (
	"context"
	"log/slog"
	"syscall"
	"testing"
	"time"

	"github.com/gomodule/redigo/redis"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// newClient turns every time limit off, and back-off too. So an error can only come
// from the failure itself, and a borrower that the pool forgot would hang the test.
func newClient(t *testing.T, s *server, options ...func(*ConnPoolConfig)) *Client {
	untimed := func(c *ConnPoolConfig) { c.MaxWait, c.MakeTimeout, c.HookTimeout, c.MakeBackoff = 0, 0, 0, 0 }
	options = append([]func(*ConnPoolConfig){untimed}, options...)
	client, err := NewClient(s.network, s.address, slog.New(slog.DiscardHandler), options...)
	require.NoError(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			s.kill() // ends any command that is blocked
		}
		require.NoError(t, client.Shutdown(context.Background()))
		stats := client.Stats()
		assert.Equal(t, stats.Made, stats.Destroyed)
	})
	return client
}

// await polls for a state of the server, which announces none.
func await(reached func() bool) {
	for !reached() {
		time.Sleep(time.Millisecond)
	}
}

// settled gives the pool's stats once its background destroys have ended.
func settled(client *Client) (s ConnPoolStats) {
	await(func() bool {
		s = client.Stats()
		return s.Made == s.Destroyed+uint64(s.Active+s.Idle)
	})
	return s
}

// inEachWayOfDialling runs a test with dials in the pool's goroutines, and in the borrowers'.
func inEachWayOfDialling(t *testing.T, network string, test func(*testing.T, *server, *Client)) {
	for name, makes := range map[string]int{"background": 2, "borrower": 0} {
		t.Run(name, func(t *testing.T) {
			s := startServer(t, network)
			test(t, s, newClient(t, s, func(c *ConnPoolConfig) { c.BackgroundMakes = makes }))
		})
	}
}

func TestThePoolRecoversEachTimeTheServerIsKilledUnderLoad(t *testing.T) {
	inEachWayOfDialling(t, "unix", func(t *testing.T, s *server, client *Client) {
		maxActive := client.pool.Config().MaxActive
		load := startLoad(t, client)
		for range 5 {
			s.kill()
			require.Equal(t, workers, load.failures(), "while the server is down")

			// Each slot can hold one connection to the old server, or one dial that
			// came too soon. Either may turn up late, after commands that succeeded.
			s.start()
			failed := load.countFailures()
			for clean := 0; clean < 10; clean++ {
				if load.failures() > 0 {
					clean = 0
				}
				require.LessOrEqual(t, int(failed.Load()), maxActive, "failures since the restart")
			}
			assert.LessOrEqual(t, s.clientsEver(), maxActive)
		}
	})
}

func TestAKillFailsEveryWaiterAndCostsNoSlot(t *testing.T) {
	inEachWayOfDialling(t, "unix", func(t *testing.T, s *server, client *Client) {
		maxActive := client.pool.Config().MaxActive
		outcomes := make(chan error, workers)
		saturate := func() {
			for range workers {
				go func() {
					_, err := client.Do(context.Background(), "BLPOP", "jobs", 0)
					outcomes <- err
				}()
			}
			await(func() bool {
				blocked := s.info("blocked_clients")
				return blocked >= maxActive && blocked+client.Stats().Waiting == workers
			})
			require.Equal(t, maxActive, s.clientsEver())
		}

		saturate()
		s.kill()
		for range workers {
			require.Error(t, <-outcomes)
		}
		_, err := client.Do(t.Context(), "PING")
		require.ErrorIs(t, err, syscall.ECONNREFUSED, "the borrower is told the cause")

		s.start()
		saturate()
		for range workers {
			_, err := s.control.Do("RPUSH", "jobs", "job")
			require.NoError(t, err)
			require.NoError(t, <-outcomes)
		}
		assert.Equal(t, maxActive, s.clientsEver())
	})
}

func TestARestartWhileIdleCostsNoCommand(t *testing.T) {
	s := startServer(t, "unix")
	client := newClient(t, s, func(c *ConnPoolConfig) { c.TestAfterIdle = time.Nanosecond })
	require.NoError(t, client.pool.Prepare(t.Context()))
	s.kill()
	s.start()

	reply, err := redis.String(client.Do(t.Context(), "ECHO", "again"))
	require.NoError(t, err)
	assert.Equal(t, "again", reply)
	assert.EqualValues(t, 2, settled(client).DestroyedBad)
}

func TestAConnectionThatAFullServerRefusedIsNeverKept(t *testing.T) {
	inEachWayOfDialling(t, "tcp", func(t *testing.T, s *server, client *Client) {
		setMaxClients := func(n int) {
			_, err := s.control.Do("CONFIG", "SET", "maxclients", n)
			require.NoError(t, err)
		}
		setMaxClients(1) // the control connection
		for range 3 {
			_, err := client.Do(t.Context(), "ECHO", "full")
			require.ErrorContains(t, err, "max number of clients reached")
		}
		require.Error(t, client.pool.Prepare(t.Context()))
		require.Zero(t, settled(client).Idle)

		setMaxClients(100)
		reply, err := redis.String(client.Do(t.Context(), "ECHO", "room"))
		require.NoError(t, err)
		assert.Equal(t, "room", reply)
	})
}

func TestAFullServerIsNotDialledForEachCommand(t *testing.T) {
	s := startServer(t, "tcp")
	client := newClient(t, s, func(c *ConnPoolConfig) { c.MakeBackoff = 24 * time.Hour })
	_, err := s.control.Do("CONFIG", "SET", "maxclients", 1)
	require.NoError(t, err)

	for range 10 {
		_, err := client.Do(t.Context(), "PING")
		require.ErrorContains(t, err, "max number of clients reached")
	}
	assert.Equal(t, 1, s.info("rejected_connections"))
}

func TestAnAbandonedCommandTakesItsConnectionWithIt(t *testing.T) {
	s := startServer(t, "unix")
	client := newClient(t, s)
	ctx, cancel := context.WithCancel(t.Context())
	outcome := make(chan error, 1)
	go func() {
		_, err := client.Do(ctx, "BLPOP", "jobs", 0)
		outcome <- err
	}()
	await(func() bool { return s.info("blocked_clients") == 1 })
	cancel()

	assert.ErrorIs(t, <-outcome, context.Canceled)
	assert.EqualValues(t, 1, settled(client).DestroyedInvalidated)
}

func TestAnErrorReplyKeepsItsConnection(t *testing.T) {
	s := startServer(t, "unix")
	client := newClient(t, s)
	for range 3 {
		_, err := client.Do(t.Context(), "INCRBY", "n", "one")
		require.ErrorAs(t, err, new(redis.Error))
	}
	assert.Equal(t, 1, s.clientsEver())
}
