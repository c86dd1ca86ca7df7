// Nothing imports a command, so its exported names hide no caller.
package main

import "example.com/app/pools"

func Open() *pools.ConnPool {
	return pools.MustNewConnPool(pools.ConnPoolFactory{}, func(c *pools.ConnPoolConfig) {
		c.MinIdle = 2 // want `needed for MinIdle`
	})
}

var byName = map[string]any{"": pools.MustNewConnPool(pools.ConnPoolFactory{}, func(c *pools.ConnPoolConfig) {
	c.MaxActive = 50
})}

func main() {
	Open().Close()
	byName[""].(*pools.ConnPool).Reconfigure(func(c *pools.ConnPoolConfig) { c.MaxIdle = 50 })
}
