// Package swept is two packages away from the call of Evict.
package swept

import (
	"example.com/app/pools"
	"example.com/app/swept/service"
)

func start() {
	service.Start(pools.MustNewConnPool(pools.ConnPoolFactory{}, func(c *pools.ConnPoolConfig) { c.TestWhileIdle = true }))
}
