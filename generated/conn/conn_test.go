package conn

import (
	"context"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// openPool gives a pool with the bound hooks alone, and a way to drop its connections at the server.
func openPool(t *testing.T) (pool *ConnPool, hangUp func()) {
	before := Address
	Address, hangUp = serve(t)
	pool = MustNewConnPool(ConnPoolFactory{})
	t.Cleanup(func() {
		assert.NoError(t, pool.Shutdown(context.Background()))
		Address = before
	})
	return pool, hangUp
}

// use makes one exchange, and gives the connection that carried it.
func use(t *testing.T, pool *ConnPool) (used *Conn) {
	require.NoError(t, pool.Do(t.Context(), func(c *Conn) error {
		used = c
		reply, err := c.Echo(t.Context(), "hello")
		assert.Equal(t, "hello", reply)
		return err
	}))
	return used
}

func TestAHealthyConnectionIsReused(t *testing.T) {
	pool, _ := openPool(t)
	assert.Same(t, use(t, pool), use(t, pool))
}

func TestPingReplacesAConnectionThatTheServerDropped(t *testing.T) {
	pool, hangUp := openPool(t)
	first := use(t, pool)
	hangUp()
	assert.NotSame(t, first, use(t, pool))
	assert.EqualValues(t, 1, pool.Stats().DestroyedBad)
}

func TestAConnectionThatIsOutOfStepIsNotKept(t *testing.T) {
	pool, hangUp := openPool(t)
	require.Error(t, pool.Do(t.Context(), func(c *Conn) error {
		hangUp()
		_, err := c.Echo(t.Context(), "hello")
		return err
	}))
	assert.Zero(t, pool.NumIdle())
}

func TestDestroyClosesTheConnection(t *testing.T) {
	pool, _ := openPool(t)
	conn := use(t, pool)
	pool.Clear()
	assert.ErrorIs(t, conn.Ping(t.Context()), net.ErrClosed)
}
