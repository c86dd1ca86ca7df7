//go:build rivals

package rivals

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestWaitLogSkipsTheWarmUpAndKeepsTheLatest(t *testing.T) {
	waits := newWaitLog()
	waits.add(time.Hour)
	waits.open.Store(true)
	waits.add(3)
	waits.add(2)
	assert.Equal(t, []float64{2, 3}, waits.sample().Xs)

	for range waits.waits {
		waits.add(1)
	}
	waits.add(time.Second) // a starved goroutine's wait ends last
	sample := waits.sample()
	assert.Len(t, sample.Xs, len(waits.waits))
	assert.EqualValues(t, 1, sample.Quantile(0.99))
	assert.EqualValues(t, time.Second, sample.Quantile(1))
}
