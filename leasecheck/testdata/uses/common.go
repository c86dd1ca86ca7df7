package uses

import (
	"context"

	"example.com/app/pools"
)

type (
	Lease = pools.ConnPoolLease
	Conn  = pools.Conn
)

var (
	p     *pools.ConnPool
	keyed *pools.KeyedConnPool
	ctx   context.Context

	maybe  func(int) bool
	number func() int
	work   func() error
	failed func(error) bool
	use    func(...any)
	take   func(Lease)
)
