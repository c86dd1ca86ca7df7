package main

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/gomodule/redigo/redis"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// newFleet turns every time limit off, and back-off too, as newClient does.
func newFleet(t *testing.T, maxActive, maxTotal int) *Fleet {
	fleet, err := NewFleet(slog.New(slog.DiscardHandler), func(c *KeyedConnPoolConfig) {
		c.PerKey.MaxActive, c.MaxTotal = maxActive, maxTotal
		c.PerKey.MaxWait, c.PerKey.MakeTimeout, c.PerKey.HookTimeout, c.PerKey.MakeBackoff = 0, 0, 0, 0
	})
	require.NoError(t, err)
	t.Cleanup(func() {
		if !t.Failed() { // or else a command may be blocked
			require.NoError(t, fleet.Shutdown(context.Background()))
			stats := fleet.Stats()
			assert.Equal(t, stats.Made, stats.Destroyed)
		}
	})
	return fleet
}

// startNamedServer gives a server whose key "name" holds its address.
func startNamedServer(t *testing.T) *server {
	s := startServer(t, "tcp")
	_, err := s.control.Do("SET", "name", s.address)
	require.NoError(t, err)
	return s
}

// traffic is a few workers that ask one server for its name without a pause.
type traffic struct {
	replies, failures atomic.Int64
	stop              func()
}

func startTraffic(t *testing.T, fleet *Fleet, s *server) *traffic {
	running, cancel := context.WithCancel(t.Context())
	var group sync.WaitGroup
	tr := &traffic{stop: func() { cancel(); group.Wait() }}
	t.Cleanup(tr.stop)
	for range 4 {
		group.Go(func() {
			for running.Err() == nil {
				if name, err := redis.String(fleet.Do(context.Background(), s.address, "GET", "name")); err != nil {
					tr.failures.Add(1)
				} else {
					assert.Equal(t, s.address, name, "a command went to another server")
					tr.replies.Add(1)
				}
			}
		})
	}
	return tr
}

// awaitMore returns once each count has gone up by 50.
func awaitMore(counts ...*atomic.Int64) {
	for _, count := range counts {
		goal := count.Load() + 50
		await(func() bool { return count.Load() >= goal })
	}
}

func TestTheOtherServersGoOnWhenOneIsKilledAndOneRemovedUnderLoad(t *testing.T) {
	const maxTotal = 6
	killed, removed, first, second := startNamedServer(t), startNamedServer(t), startNamedServer(t), startNamedServer(t)
	fleet := newFleet(t, 3, maxTotal)
	toKilled, toRemoved := startTraffic(t, fleet, killed), startTraffic(t, fleet, removed)
	toFirst, toSecond := startTraffic(t, fleet, first), startTraffic(t, fleet, second)
	awaitMore(&toKilled.replies, &toRemoved.replies, &toFirst.replies, &toSecond.replies)
	require.Zero(t, toKilled.failures.Load())

	killed.kill()
	awaitMore(&toKilled.failures, &toRemoved.replies, &toFirst.replies, &toSecond.replies)

	fleet.Remove(removed.address) // commands that overlap it succeed
	awaitMore(&toRemoved.replies)
	toRemoved.stop()
	fleet.Remove(removed.address)
	await(func() bool { return removed.clientsNow() == 0 && !slices.Contains(fleet.pool.Keys(), removed.address) })
	awaitMore(&toKilled.failures, &toFirst.replies, &toSecond.replies)

	toKilled.stop()
	_, err := fleet.Do(t.Context(), killed.address, "PING")
	assert.ErrorIs(t, err, syscall.ECONNREFUSED, "the caller is told the cause")
	for _, tr := range []*traffic{toRemoved, toFirst, toSecond} {
		tr.stop()
		assert.Zero(t, tr.failures.Load())
	}
	assert.LessOrEqual(t, fleet.Stats().Peak, maxTotal)
	requireCap(t, fleet, maxTotal, first, second, removed)
}

// requireCap has the servers count the connections that blocked commands can hold at once.
func requireCap(t *testing.T, fleet *Fleet, maxTotal int, servers ...*server) {
	each := fleet.pool.Config().PerKey.MaxActive
	var group sync.WaitGroup
	for _, s := range servers {
		for range each {
			group.Go(func() {
				_, err := fleet.Do(context.Background(), s.address, "BLPOP", "jobs", 0)
				assert.NoError(t, err)
			})
		}
	}
	blocked := 0
	await(func() bool {
		blocked = 0
		for _, s := range servers {
			blocked += s.info("blocked_clients")
		}
		return blocked >= maxTotal && blocked+fleet.Stats().Waiting == each*len(servers)
	})
	require.Equal(t, maxTotal, blocked)

	for _, s := range servers {
		for range each {
			_, err := s.control.Do("RPUSH", "jobs", "job")
			require.NoError(t, err)
		}
	}
	group.Wait()
}

func TestIdleConnectionsToOneServerMakeRoomForAnother(t *testing.T) {
	quiet, busy := startNamedServer(t), startNamedServer(t)
	fleet := newFleet(t, 2, 2)
	require.NoError(t, fleet.pool.Add(t.Context(), quiet.address))
	require.NoError(t, fleet.pool.Add(t.Context(), quiet.address))
	require.Equal(t, 2, quiet.clientsNow())

	name, err := redis.String(fleet.Do(t.Context(), busy.address, "GET", "name"))
	require.NoError(t, err)
	assert.Equal(t, busy.address, name)
	assert.EqualValues(t, 1, fleet.Stats().DestroyedSurplus)
	await(func() bool { return quiet.clientsNow() == 1 })
}
