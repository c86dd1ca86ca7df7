package page

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	dialTime = time.Millisecond
	minIdle  = 2
)

func slowDial(context.Context) (*Conn, error) {
	time.Sleep(dialTime)
	return new(Conn), nil
}

func noClose(context.Context, *Conn) error { return nil }

// withWarmPool runs test in a bubble, on a pool of connections that has minIdle of them idle.
func withWarmPool(t *testing.T, test func(*testing.T, *ConnPool)) {
	synctest.Test(t, func(t *testing.T) {
		pool := MustNewConnPool(ConnPoolFactory{Make: slowDial, Destroy: noClose}, func(c *ConnPoolConfig) {
			c.ForConnections(poolSize)
			c.MinIdle = minIdle
		})
		require.NoError(t, pool.Prepare(t.Context()))

		test(t, pool)
		require.NoError(t, pool.Shutdown(t.Context()))
	})
}

// objects counts what exists, once the pool's goroutines have done all that they can.
func objects(pool interface{ Stats() ConnPoolStats }) int {
	synctest.Wait()
	stats := pool.Stats()

	return int(stats.Made - stats.Destroyed)
}

func borrow(t *testing.T, pool *ConnPool) ConnPoolLease {
	lease, err := pool.Borrow(t.Context())
	require.NoError(t, err)

	return lease
}

func doNothing(*Conn) error { return nil }

func TestSuspendingDestroysIdleObjectsNowAndLoansAsTheyComeBack(t *testing.T) {
	withWarmPool(t, func(t *testing.T, pool *ConnPool) {
		lease := borrow(t, pool)

		require.NoError(t, suspend(pool))
		assert.Equal(t, 1, objects(pool))
		assert.False(t, lease.Ended())

		lease.Return()
		assert.Zero(t, objects(pool))
	})
}

func TestALoanThatOutlastsTheSuspensionIsKept(t *testing.T) {
	withWarmPool(t, func(t *testing.T, pool *ConnPool) {
		lease := borrow(t, pool)
		require.NoError(t, suspend(pool))
		require.NoError(t, resume(pool, poolSize))

		lease.Return()
		assert.Equal(t, 1, pool.NumIdle())
	})
}

func TestABorrowThatIsMakingGetsItsObject(t *testing.T) {
	withWarmPool(t, func(t *testing.T, pool *ConnPool) {
		pool.Clear()
		time.AfterFunc(dialTime/2, func() { assert.NoError(t, suspend(pool)) })

		assert.NoError(t, pool.Do(t.Context(), doNothing))
		assert.Zero(t, objects(pool))
	})
}

func TestASuspendedPoolRefusesOrTimesOut(t *testing.T) {
	withWarmPool(t, func(t *testing.T, pool *ConnPool) {
		require.NoError(t, suspend(pool))

		_, err := pool.TryBorrow(t.Context())
		assert.ErrorIs(t, err, ErrConnPoolExhausted)
		assert.ErrorIs(t, pool.Add(t.Context()), ErrConnPoolExhausted)

		began := time.Now()
		assert.ErrorIs(t, pool.Do(t.Context(), doNothing), ErrConnPoolTimeout)
		assert.Equal(t, 5*time.Second, time.Since(began))

		require.NoError(t, pool.Reconfigure(func(c *ConnPoolConfig) { c.WhenExhausted = ConnPoolFail }))
		assert.ErrorIs(t, pool.Do(t.Context(), doNothing), ErrConnPoolExhausted)
	})
}

func TestWaitersAreServedInOrderOnlyAfterResume(t *testing.T) {
	withWarmPool(t, func(t *testing.T, pool *ConnPool) {
		lease := borrow(t, pool)
		require.NoError(t, suspend(pool))

		served := make(chan int, 3)
		for turn := range cap(served) {
			go func() {
				assert.NoError(t, pool.Do(t.Context(), func(*Conn) error { served <- turn; return nil }))
			}()
			synctest.Wait()
		}

		lease.Return()
		pool.Get().Return()
		time.Sleep(time.Second)
		assert.Empty(t, served)

		require.NoError(t, resume(pool, 1))
		for turn := range cap(served) {
			assert.Equal(t, turn, <-served)
		}
	})
}

func TestGetAndGrowAreNotSuspended(t *testing.T) {
	withWarmPool(t, func(t *testing.T, pool *ConnPool) {
		require.NoError(t, suspend(pool))
		require.NoError(t, pool.Reconfigure(func(c *ConnPoolConfig) { c.WhenExhausted = ConnPoolGrow }))

		got, grown := pool.Get(), borrow(t, pool)
		assert.Equal(t, 2, objects(pool))

		got.Return()
		grown.Return()
		assert.Zero(t, objects(pool))
	})
}

func TestMinIdleIsKeptOnlyAfterResume(t *testing.T) {
	withWarmPool(t, func(t *testing.T, pool *ConnPool) {
		require.NoError(t, suspend(pool))
		require.NoError(t, pool.Prepare(t.Context()))
		time.Sleep(time.Minute)
		assert.EqualValues(t, minIdle, pool.Stats().Made)

		require.NoError(t, resume(pool, poolSize))
		time.Sleep(pool.Config().TimeBetweenEvictionRuns + minIdle*dialTime)
		assert.Equal(t, minIdle, objects(pool))
	})
}

func TestMaxTotalSuspendsEveryKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := MustNewKeyedConnPool(KeyedConnPoolFactory{
			Make:    func(ctx context.Context, _ string) (*Conn, error) { return slowDial(ctx) },
			Destroy: noClose,
		}, func(c *KeyedConnPoolConfig) { c.PerKey.ForConnections(poolSize) })

		require.NoError(t, pool.Add(t.Context(), "idle"))
		lease := pool.Get("lent")
		require.NoError(t, pool.Reconfigure(func(c *KeyedConnPoolConfig) { c.MaxTotal = 0 }))
		assert.Equal(t, 1, objects(pool))

		keys := []string{"idle", "lent", "new"}
		results := make(chan error, len(keys))
		for _, key := range keys {
			go func() { results <- pool.Do(t.Context(), key, doNothing) }()
		}
		synctest.Wait()

		lease.Return()
		time.Sleep(time.Second)
		assert.Empty(t, results)
		assert.Zero(t, objects(pool))

		require.NoError(t, pool.Reconfigure(func(c *KeyedConnPoolConfig) { c.MaxTotal = -1 }))
		for range keys {
			assert.NoError(t, <-results)
		}
		require.NoError(t, pool.Shutdown(t.Context()))
	})
}
