package conn

import (
	"context"
	"io"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// benchFactory gives the generated benchmarks real connections to a local server.
func benchFactory(b *testing.B) ConnPoolFactory {
	address, _ := serve(b)
	return ConnPoolFactory{Make: func(ctx context.Context) (*Conn, error) { return Dial(ctx, address) }}
}

// serve runs an echo server until the test ends. hangUp drops its open connections.
func serve(tb testing.TB) (address string, hangUp func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	var open sync.Map
	hangUp = func() {
		for socket := range open.Range {
			_ = socket.(net.Conn).Close()
		}
	}
	tb.Cleanup(func() {
		_ = listener.Close()
		hangUp()
	})
	go func() {
		for {
			socket, err := listener.Accept()
			if err != nil {
				return
			}
			open.Store(socket, nil)
			go func() {
				_, _ = io.Copy(socket, socket)
				_ = socket.Close()
				open.Delete(socket)
			}()
		}
	}()
	return listener.Addr().String(), hangUp
}
