package admission

import (
	"math"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func takeAll(c *Counter) (n int) {
	for c.Take() {
		n++
	}
	return n
}

func TestCounterAdmitsUpToItsLimitOnlyWhileOpen(t *testing.T) {
	var c Counter
	assert.False(t, c.Take(), "it starts shut")
	c.Open(5)
	assert.True(t, c.Take())
	assert.Equal(t, 1, c.Taken())
	assert.False(t, c.Take(), "Taken shuts it")

	c.Open(5)
	c.Open(3)
	assert.Equal(t, 2, takeAll(&c), "the last limit holds")
	c.Open(5)
	c.Add(-2)
	assert.False(t, c.Take(), "Add shuts it")
	c.Open(5)
	assert.Equal(t, 4, takeAll(&c))
}

func TestCounterKeepsSlotsThatAreOverItsLimit(t *testing.T) {
	var c Counter
	c.Add(7)
	c.Open(5)
	assert.False(t, c.Take())
	assert.Equal(t, 7, c.Taken())
	c.Open(math.MaxInt)
	assert.True(t, c.Take())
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
		c.Open(n + 1)
	}
	takers.Wait()
	assert.EqualValues(t, limit, took.Load()+int64(takeAll(&c)))
	assert.Equal(t, limit, c.Taken())
}
