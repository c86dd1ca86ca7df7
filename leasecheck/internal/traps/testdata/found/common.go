package found

import "example.com/app/pools"

type (
	config  = pools.ConnPoolConfig
	keyed   = pools.KeyedConnPoolConfig
	factory = pools.ConnPoolFactory
)

var (
	plain  factory
	perKey pools.KeyedConnPoolFactory
)
