package quiet

import (
	"math"
	"time"

	"example.com/app/options"
)

const (
	short = 2 * time.Millisecond
	count = int64(time.Millisecond)
)

func durations(c *config, n int, other *struct{ MaxWait time.Duration }) {
	c.MaxWait = 0
	c.MaxWait = -1
	c.TestAfterIdle = 1
	c.MaxWait = 500 * time.Nanosecond
	c.MaxWait = short / 2
	c.MaxWait = options.Short
	c.MaxWait = time.Duration(5 * count)
	c.MaxWait = time.Duration(n)
	c.MaxWait = 5e9
	c.MaxWait = math.MaxInt64
	c.MaxWait *= 2
	c.MaxWaiters = 500
	other.MaxWait = 500
	_ = options.WithWaitMillis(500)
}

func scaledLater(c *config) {
	c.MaxWait = 500
	c.MaxWait *= time.Millisecond
}
