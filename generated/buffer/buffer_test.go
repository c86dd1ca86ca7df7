package buffer

import (
	"testing"

	"github.com/stretchr/testify/assert"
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
