// Package library hands out a pool, and calls no Evict.
package library

import (
	"time"

	"example.com/app/pools"
)

func Open() (*pools.ConnPool, error) {
	return pools.NewConnPool(pools.ConnPoolFactory{}, func(c *pools.ConnPoolConfig) {
		c.MinEvictableIdleTime = time.Minute // want `maintenance is off`
	})
}
