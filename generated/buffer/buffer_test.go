package buffer

import (
	"bytes"
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABufferComesBackEmpty(t *testing.T) {
	pool := MustNewBufferPool(BufferPoolFactory{})
	lease := pool.Get()
	first := lease.Value()
	first.WriteString("private")
	lease.Return()

	second := pool.Get().Value() //poolgen:ignore it stays on loan
	assert.Same(t, first, second)
	assert.Empty(t, second.String())
}

func TestALargeBufferIsDroppedQuietly(t *testing.T) {
	pool := MustNewBufferPool(BufferPoolFactory{OnError: func(err error) { t.Error(err) }})
	lease := pool.Get()
	lease.Value().Grow(MaxCapacity + 1)
	lease.Return()
	assert.Zero(t, pool.NumIdle())
}

// write has a warm pool lend a buffer through Do, and writes so many bytes to it.
func write(t *testing.T, pool *BufferPool, size int) {
	pool.Get().Return()
	pool.Get().Return()

	require.NoError(t, pool.Do(t.Context(), func(b *bytes.Buffer) error {
		assert.Zero(t, b.Len())
		_, err := b.Write(make([]byte, size))
		return err
	}))
}

func TestDoKeepsASmallBufferAndDropsALargeOne(t *testing.T) {
	pool := MustNewBufferPool(BufferPoolFactory{OnError: func(err error) { t.Error(err) }})

	write(t, pool, 1)
	assert.Equal(t, 1, pool.NumIdle())

	write(t, pool, MaxCapacity+1)
	assert.Zero(t, pool.NumIdle())
	assert.EqualValues(t, 1, pool.Stats().DestroyedBad)
}

func TestTheFactorysPassivateStandsInForTheBoundOne(t *testing.T) {
	var seen []int
	pool := MustNewBufferPool(BufferPoolFactory{Passivate: func(_ context.Context, b *bytes.Buffer) error {
		seen = append(seen, b.Len())
		return nil
	}})

	write(t, pool, MaxCapacity+1)
	assert.Equal(t, 1, pool.NumIdle())
	assert.Equal(t, []int{0, 0, MaxCapacity + 1}, seen)
}
