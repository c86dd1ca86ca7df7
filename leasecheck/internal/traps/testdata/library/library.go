// Package library hands out a pool, and calls no Evict.
package library

import (
	"time"

	"example.com/app/options"
	"example.com/app/pools"
)

func Open() (*pools.ConnPool, error) {
	return pools.NewConnPool(pools.ConnPoolFactory{}, func(c *pools.ConnPoolConfig) {
		c.MinEvictableIdleTime = time.Minute // want `maintenance is off`
	})
}

func handedToCodeWithNoEvict() {
	options.Start(pools.MustNewConnPool(pools.ConnPoolFactory{}, func(c *pools.ConnPoolConfig) {
		c.TestWhileIdle = true // want `needed for TestWhileIdle`
	}))
}
