package main

import (
	"context"
	"log/slog"

	"github.com/gomodule/redigo/redis"
)

// Err is not nil once a connection is broken or out of step. As passivate, it
// keeps such a connection from the next borrower. Only Fleet needs -key.
//
//go:generate go tool poolgen -type github.com/gomodule/redigo/redis.Conn -key string -validate ping -passivate Err -destroy hangUp -bench=false

// connect dials and pings. At maxclients Redis accepts a connection, sends an
// error and hangs up, and a server that is stuck accepts one too. Only a command
// shows that such a dial has failed, and that the pool should back off.
func connect(ctx context.Context, network, address string) (redis.Conn, error) {
	conn, err := redis.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	if err := ping(ctx, conn); err != nil {
		hangUp(conn)
		return nil, err
	}
	return conn, nil
}

func ping(ctx context.Context, conn redis.Conn) error {
	_, err := redis.DoContext(conn, ctx, "PING")
	return err
}

// hangUp drops Close's error, which repeats the one that broke the connection.
func hangUp(conn redis.Conn) { _ = conn.Close() }

// Client sends commands to one Redis server. It is safe for concurrent use.
type Client struct{ pool *ConnPool }

// NewClient does not wait for the server, which may start later. The options
// edit the pool's config after the settings here.
func NewClient(network, address string, log *slog.Logger, options ...func(*ConnPoolConfig)) (*Client, error) {
	factory := ConnPoolFactory{
		Make: func(ctx context.Context) (redis.Conn, error) {
			return connect(ctx, network, address)
		},
		OnError: func(err error) { log.Warn("redis pool", "error", err) },
	}
	pool, err := NewConnPool(factory, append([]func(*ConnPoolConfig){settings}, options...)...)
	if err != nil {
		return nil, err
	}
	return &Client{pool}, nil
}

// settings keeps two connections ready, of at most eight.
func settings(c *ConnPoolConfig) {
	c.ForConnections(8)
	c.MinIdle = 2
}

// Do sends one command and gives its reply. It never retries, because a command
// that failed may have run. The command must not change the connection's state,
// as SELECT, MULTI and SUBSCRIBE do.
func (c *Client) Do(ctx context.Context, command string, args ...any) (reply any, err error) {
	err = c.pool.Do(ctx, func(conn redis.Conn) error {
		reply, err = redis.DoContext(conn, ctx, command, args...)
		return err
	})
	return reply, err
}

// Stats returns the pool's gauges and totals.
func (c *Client) Stats() ConnPoolStats { return c.pool.Stats() }

// Shutdown waits for the commands in progress, and closes every connection.
func (c *Client) Shutdown(ctx context.Context) error { return c.pool.Shutdown(ctx) }
