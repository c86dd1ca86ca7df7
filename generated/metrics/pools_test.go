package metrics

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// busyPool gives a pool whose Stats all differ, so that no sample can pass for
// another. It leaves at zero those that overloadedPool is for. Both must be
// called in a synctest bubble.
func busyPool(t *testing.T) *ConnPool {
	var makeErr error
	pool := MustNewConnPool(ConnPoolFactory{
		Make: func(context.Context) (*Conn, error) { return new(Conn), makeErr },
		Passivate: func(_ context.Context, c *Conn) error {
			if c.Broken {
				return errors.New("broken")
			}
			return nil
		},
	}, func(c *ConnPoolConfig) {
		c.MaxActive, c.MaxIdle = 11, 4
		c.MaxLifetime, c.MinEvictableIdleTime, c.NumTestsPerEvictionRun = time.Hour, time.Minute, -1
	})
	t.Cleanup(func() { pool.Close() })
	add := func(n int) {
		for range n {
			require.NoError(t, pool.Add(t.Context()))
		}
	}

	add(1)
	pool.Clear()
	for range 2 {
		lease := pool.Get()
		lease.Value().Broken = true
		lease.Return()
	}
	for range 3 {
		require.NoError(t, pool.Get().Invalidate())
	}
	add(4 + 6) // 6 over MaxIdle
	time.Sleep(2 * time.Minute)
	require.NoError(t, pool.Evict())
	for range 5 {
		lease := pool.Get()
		time.Sleep(2 * time.Hour)
		lease.Return()
	}
	makeErr = errors.New("refused")
	for range 8 {
		require.ErrorIs(t, pool.Add(t.Context()), makeErr)
	}
	makeErr = nil
	var loans []ConnPoolLease
	for range 11 + 7 {
		loans = append(loans, pool.Get())
	}
	for _, lease := range loans[:7] {
		lease.Detach()
	}
	require.NoError(t, pool.Reconfigure(func(c *ConnPoolConfig) { c.MaxActive = 9 }))

	// A wait on each side of each bound holds the exporters' bounds to the pool's.
	for bound := time.Microsecond; bound < time.Minute; bound *= 4 {
		for _, patience := range []time.Duration{bound, bound + 1} {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			_, err := pool.Borrow(ctx)
			cancel()
			require.ErrorIs(t, err, context.DeadlineExceeded)
		}
	}
	for range 10 {
		go func() {
			_, err := pool.Borrow(context.Background())
			assert.ErrorIs(t, err, ErrConnPoolClosed)
		}()
	}
	synctest.Wait()
	return pool
}

// overloadedPool gives a pool with 2 makes and 3 destroys that hang. It has shed
// 4 waiters of 6, refused 5 borrows, and spent 7.5 seconds on 6 makes, of which 2 failed.
func overloadedPool(t *testing.T) *ConnPool {
	var makeErr error
	makeTime := 1250 * time.Millisecond
	pause := func(d time.Duration) {
		select {
		case <-time.After(d):
		case <-t.Context().Done():
		}
	}
	pool := MustNewConnPool(ConnPoolFactory{
		Make:    func(context.Context) (*Conn, error) { pause(makeTime); return new(Conn), makeErr },
		Destroy: func(context.Context, *Conn) error { pause(time.Hour); return nil },
	}, func(c *ConnPoolConfig) { c.MaxActive = 1 })
	t.Cleanup(func() { pool.Close() })

	makeErr = errors.New("refused")
	for range 2 {
		require.ErrorIs(t, pool.Add(t.Context()), makeErr)
	}
	makeErr = nil

	only := pool.Get()
	for range 5 {
		_, err := pool.TryBorrow(t.Context())
		require.ErrorIs(t, err, ErrConnPoolExhausted)
	}

	// The first waiter's loan of a second leaves the next four with too little time for theirs.
	var waiters sync.WaitGroup
	queue := func(patience time.Duration, want error) {
		waiters.Go(func() {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			assert.ErrorIs(t, pool.Do(ctx, func(*Conn) error { pause(time.Second); return nil }), want)
		})
		synctest.Wait()
	}
	queue(time.Minute, nil)
	for range 4 {
		queue(1500*time.Millisecond, ErrConnPoolTimeout)
	}
	queue(time.Minute, nil)
	only.Return()
	waiters.Wait()

	loans := []ConnPoolLease{pool.Get(), pool.Get(), pool.Get(), pool.Get()}
	for _, lease := range loans[:3] {
		go func() { assert.NoError(t, lease.Invalidate()) }()
	}
	require.NoError(t, pool.Reconfigure(func(c *ConnPoolConfig) { c.MaxActive = 8 }))
	makeTime = time.Hour
	for range 2 {
		go func() { _ = pool.Add(t.Context()) }() // it races with Close, once the test has ended
	}
	synctest.Wait()
	return pool
}

// idlePools gives a pool of each type, with 2 and 3 idle objects.
func idlePools(t *testing.T) (*ConnPool, *BufferPool) {
	conns := MustNewConnPool(ConnPoolFactory{}, func(c *ConnPoolConfig) { c.MinIdle = 2 })
	buffers := MustNewBufferPool(BufferPoolFactory{}, func(c *BufferPoolConfig) { c.MinIdle = 3 })
	require.NoError(t, conns.Prepare(t.Context()))
	require.NoError(t, buffers.Prepare(t.Context()))
	return conns, buffers
}
