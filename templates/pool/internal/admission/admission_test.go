package admission

import (
	"math"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func takeAll(c *Counter) (n int) {
	for c.TryTake() {
		n++
	}
	return n
}

func TestCounterAdmitsUpToItsLimitOnlyWhileOpen(t *testing.T) {
	var c Counter
	assert.False(t, c.TryTake(), "it starts shut")
	c.Open(5)
	assert.True(t, c.TryTake())
	assert.Equal(t, 1, c.Taken())
	assert.True(t, c.TryTake(), "Taken changes nothing")
	c.Shut()
	assert.False(t, c.TryTake(), "Shut shuts it")
	assert.Equal(t, 2, c.Taken())

	c.FreeLocked()
	c.Open(5)
	c.Shut()
	c.Open(3)
	assert.Equal(t, 2, takeAll(&c), "the last limit holds")

	c.Shut()
	c.FreeLocked()
	c.FreeLocked()
	assert.False(t, c.TryTake(), "a slot that is freed is not on offer until Open")
	c.Open(5)
	assert.Equal(t, 4, takeAll(&c))
}

func TestCounterKeepsSlotsThatAreOverItsLimit(t *testing.T) {
	var c Counter
	for range 7 {
		c.TakeLocked()
	}
	c.Open(5)
	assert.False(t, c.TryTake())
	assert.Equal(t, 7, c.Taken())
	c.Open(math.MaxInt)
	assert.True(t, c.TryTake())
	assert.Equal(t, 8, c.Taken())
}

func TestNoSlotIsLostOrGivenTwiceAsTheLimitChanges(t *testing.T) {
	const limit = 5000
	var c Counter
	var took atomic.Int64
	var takers sync.WaitGroup
	for range 4 {
		takers.Go(func() {
			for range limit {
				took.Add(int64(takeAll(&c)))
			}
		})
	}
	for n := range limit {
		c.Shut()
		c.Open(n + 1)
	}
	takers.Wait()
	assert.EqualValues(t, limit, took.Load()+int64(takeAll(&c)))
	assert.Equal(t, limit, c.Taken())
}
