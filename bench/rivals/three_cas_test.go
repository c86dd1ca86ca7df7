//go:build rivals

package rivals

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

// threeCAS has the words that a loan must swap, each in a cache line of its own.
type threeCAS struct {
	top   atomic.Uint64 // of the idle objects, swapped by the borrow and by the return
	_     [120]byte
	stamp atomic.Uint64 // of the object, swapped to end the lease
	_     [120]byte
}

// cycle keeps the words' values in registers, so that the swaps are all that it does.
//
//go:noinline
func (w *threeCAS) cycle(n int) {
	top, stamp := w.top.Load(), w.stamp.Load()
	for range n {
		w.top.CompareAndSwap(top, top+1)
		w.stamp.CompareAndSwap(stamp, stamp+1)
		w.top.CompareAndSwap(top+1, top+2)
		top, stamp = top+2, stamp+1
	}
}

func measureThreeCAS(b *testing.B) {
	words := new(threeCAS)
	measure(b, 1, repeat(batch, func() { words.cycle(batch) }))
}

func TestEverySwapOfThreeCASSucceeds(t *testing.T) {
	var words threeCAS
	words.cycle(4)
	words.cycle(6)
	assert.EqualValues(t, 20, words.top.Load())
	assert.EqualValues(t, 10, words.stamp.Load())
}
