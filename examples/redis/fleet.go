package main

import (
	"context"
	"log/slog"

	"github.com/gomodule/redigo/redis"
)

// Fleet sends commands to any number of Redis servers, with a cap on the
// connections to each and on all together. It is safe for concurrent use.
type Fleet struct{ pool *KeyedConnPool }

// NewFleet needs no list of servers: one is known from its first command, and
// forgotten some minutes after its last. The options edit the pool's config
// after the settings here.
func NewFleet(log *slog.Logger, options ...func(*KeyedConnPoolConfig)) (*Fleet, error) {
	factory := KeyedConnPoolFactory{
		Make: func(ctx context.Context, address string) (redis.Conn, error) {
			return connect(ctx, "tcp", address)
		},
		OnError: func(address string, err error) { log.Warn("redis pool", "server", address, "error", err) },
	}
	pool, err := NewKeyedConnPool(factory, append([]func(*KeyedConnPoolConfig){fleetSettings}, options...)...)
	if err != nil {
		return nil, err
	}
	return &Fleet{pool}, nil
}

func fleetSettings(c *KeyedConnPoolConfig) {
	settings(&c.PerKey)
	// Well above MaxActive, so that a server that hangs cannot take every slot.
	c.MaxTotal = 32
}

// Do is [Client.Do], for the server at address.
func (f *Fleet) Do(ctx context.Context, address, command string, args ...any) (reply any, err error) {
	err = f.pool.Do(ctx, address, func(conn redis.Conn) error {
		reply, err = redis.DoContext(conn, ctx, command, args...)
		return err
	})
	return reply, err
}

// Remove closes the connections to a server that has left the fleet. Commands in
// progress finish first, and a later one dials again.
func (f *Fleet) Remove(address string) { f.pool.Remove(address) }

// Stats returns the gauges and totals of all servers together.
func (f *Fleet) Stats() ConnPoolStats { return f.pool.Stats() }

// Shutdown waits for the commands in progress, and closes every connection.
func (f *Fleet) Shutdown(ctx context.Context) error { return f.pool.Shutdown(ctx) }
