package quiet

import "example.com/app/pools"

var odd = pools.MustNewConnPool(plain, func(c *config) { c.MaxActive, c.MaxWait = 100, 1 })
