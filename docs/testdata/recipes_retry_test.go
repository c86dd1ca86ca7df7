package page

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/poolgen/poolgen/generated/conn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const poolSize = 4

// An echoServer listens on loopback until the test ends.
type echoServer struct {
	listener net.Listener
	sockets  sync.Map
}

func serve(t *testing.T) *echoServer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)

	s := &echoServer{listener: listener}
	t.Cleanup(s.stop)

	go func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			s.sockets.Store(socket, nil)
			go io.Copy(socket, socket)
		}
	}()

	return s
}

// restart drops every connection, and accepts new ones.
func (s *echoServer) restart() {
	for socket := range s.sockets.Range {
		socket.(net.Conn).Close()
	}
}

func (s *echoServer) stop() {
	s.listener.Close()
	s.restart()
}

// dial pings, so that the server knows of the connection by the time it returns.
func (s *echoServer) dial(ctx context.Context) (*Conn, error) {
	c, err := conn.Dial(ctx, s.listener.Addr().String())
	if err != nil {
		return nil, err
	}

	return c, c.Ping(ctx)
}

// fullPool gives a pool whose connections are all made, and idle.
func fullPool(t *testing.T, s *echoServer) *ConnPool {
	pool := MustNewConnPool(ConnPoolFactory{Make: s.dial}, func(c *ConnPoolConfig) {
		c.ForConnections(poolSize)
		c.MaxWait, c.MakeTimeout = time.Hour, time.Hour // so that a slow machine fails no test
	})
	t.Cleanup(func() { pool.Close() })

	for range poolSize {
		require.NoError(t, pool.Add(t.Context()))
	}

	return pool
}

func pinging(t *testing.T) func(*Conn) error {
	return func(c *Conn) error { return c.Ping(t.Context()) }
}

func TestARetryGetsPastEveryDeadConnection(t *testing.T) {
	server := serve(t)
	pool := fullPool(t, server)
	server.restart()

	for range 2 {
		require.Error(t, pool.Do(t.Context(), pinging(t)), "a plain retry must fail, or this shows nothing")
	}
	assert.NoError(t, doWithRetry(t.Context(), pool, pinging(t)))
	assert.EqualValues(t, poolSize+1, pool.Stats().Made)
}

func TestEveryCallerOfACrowdGetsPastARestart(t *testing.T) {
	server := serve(t)
	pool := fullPool(t, server)

	for range 50 {
		server.restart()

		var callers sync.WaitGroup
		for range 4 * poolSize {
			callers.Go(func() { assert.NoError(t, doWithRetry(t.Context(), pool, pinging(t))) })
		}
		callers.Wait()
	}
}

func TestARetryOnAServerThatStaysDownGivesTheDialsError(t *testing.T) {
	server := serve(t)
	pool := fullPool(t, server)
	server.stop()

	var hook *ConnPoolHookError
	require.ErrorAs(t, doWithRetry(t.Context(), pool, pinging(t)), &hook)
	assert.Equal(t, "make", hook.Hook)
}

func TestOnlyAHangUpIsRetriedAndOnlyOnce(t *testing.T) {
	for name, tc := range map[string]struct {
		err         error
		endsContext bool
		calls, idle int
	}{
		"success":          {calls: 1, idle: poolSize},
		"a refusal":        {err: errors.New("no such key"), calls: 1, idle: poolSize},
		"a timeout":        {err: &net.OpError{Err: os.ErrDeadlineExceeded}, calls: 1, idle: poolSize - 1},
		"an ended context": {err: io.EOF, endsContext: true, calls: 1, idle: poolSize - 1},
		"two hang-ups":     {err: io.EOF, calls: 2, idle: 0},
	} {
		t.Run(name, func(t *testing.T) {
			pool := fullPool(t, serve(t))
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()

			calls := 0
			err := doWithRetry(ctx, pool, func(*Conn) error {
				calls++
				if tc.endsContext {
					cancel()
				}
				return tc.err
			})

			assert.ErrorIs(t, err, tc.err)
			assert.Equal(t, tc.calls, calls)
			assert.Equal(t, tc.idle, pool.NumIdle())
		})
	}
}

func TestADialThatHangsUpIsNotRetried(t *testing.T) {
	pool := MustNewConnPool(ConnPoolFactory{Make: func(context.Context) (*Conn, error) { return nil, io.EOF }})

	assert.ErrorIs(t, doWithRetry(t.Context(), pool, pinging(t)), io.EOF)
	assert.EqualValues(t, 1, pool.Stats().MakeFailed)
}
