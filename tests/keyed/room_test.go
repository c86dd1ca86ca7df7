package keyed

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/thing"
)

// gatedKeys is a keyed pool whose destroys wait until open is called.
func gatedKeys(edit func(*thing.KeyedThingPoolConfig)) (p *thing.KeyedThingPool, open func()) {
	gate, open := context.WithCancel(context.Background())
	return thing.MustNewKeyedThingPool(thing.KeyedThingPoolFactory{
		Make:    func(context.Context, string) (*thing.Thing, error) { return &thing.Thing{}, nil },
		Destroy: func(context.Context, *thing.Thing) error { <-gate.Done(); return nil },
	}, edit), open
}

// askKey starts a borrow that returns its object at once, and lets it come to rest.
func askKey(ctx context.Context, p *thing.KeyedThingPool, key string) <-chan error {
	result := make(chan error, 1)
	go func() {
		lease, err := p.Borrow(ctx, key)
		lease.Return()
		result <- err
	}()
	synctest.Wait()
	return result
}

func TestReturnPastAWaiterThatGaveUpServesAnotherKey(t *testing.T) {
	for range 20 { // the waiter that gives up may reach the mutex before the return does
		synctest.Test(t, func(t *testing.T) {
			p, open := gatedKeys(func(c *thing.KeyedThingPoolConfig) { c.MaxTotal = 1 })
			open()
			lease := p.Get("a")
			ctx, giveUp := context.WithCancel(t.Context())
			askKey(ctx, p, "a")
			other := askKey(t.Context(), p, "b")
			giveUp()
			lease.Return()
			synctest.Wait()
			require.Len(t, other, 1, "b waits while %d objects are idle and %d on loan", p.NumIdle(), p.NumActive())
		})
	}
}

func TestAddUnderALoweredMaxTotalKeepsMaxIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, open := gatedKeys(func(c *thing.KeyedThingPoolConfig) {
			c.PerKey.MaxIdle, c.PerKey.WhenExhausted, c.PerKey.BackgroundDestroys = 1, thing.ThingPoolGrow, 1
		})
		require.NoError(t, p.Add(t.Context(), "a"))
		require.NoError(t, p.Add(t.Context(), "b"))
		require.NoError(t, p.Reconfigure(func(c *thing.KeyedThingPoolConfig) { c.MaxTotal = 1 }))
		require.NoError(t, p.Add(t.Context(), "b"))
		assert.LessOrEqual(t, p.KeyStats("b").Idle, 1)
		open()
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		assert.NoError(t, p.Shutdown(ctx))
		assert.Equal(t, p.Stats().Made, p.Stats().Destroyed)
	})
}

func TestCloseEndsAWaitForRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, open := gatedKeys(func(c *thing.KeyedThingPoolConfig) { c.MaxTotal, c.PerKey.BackgroundDestroys = 1, 1 })
		defer open()
		p.Get("a").Return()
		result := askKey(t.Context(), p, "b")
		require.Equal(t, 1, p.Stats().Waiting)
		require.NoError(t, p.Close())
		synctest.Wait()
		require.Len(t, result, 1, "the borrower still waits")
		assert.ErrorIs(t, <-result, thing.ErrThingPoolClosed)
	})
}

func TestWaitForRoomCountsOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, open := gatedKeys(func(c *thing.KeyedThingPoolConfig) {
			c.MaxTotal, c.PerKey.BackgroundDestroys, c.PerKey.BackgroundMakes = 1, 1, 1
		})
		p.Get("a").Return()
		result := askKey(t.Context(), p, "b")
		assert.Equal(t, 1, p.Stats().Waiting, "Waiting")
		open()
		require.NoError(t, <-result)
		assert.EqualValues(t, 1, p.Stats().Waits, "Waits")
	})
}

func TestReturnPastMaxTotalServesTheWaiterOfAnotherKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, open := gatedKeys(func(c *thing.KeyedThingPoolConfig) { c.MaxTotal = 1 })
		open()
		held := p.Get("a")
		result := askKey(t.Context(), p, "b")
		for range 100 {
			next := p.Get("a")
			held.Return()
			held = next
			synctest.Wait()
		}
		assert.Len(t, result, 1, "b still waits, though %d objects were destroyed for it", p.Stats().DestroyedSurplus)
		held.Return()
	})
}
