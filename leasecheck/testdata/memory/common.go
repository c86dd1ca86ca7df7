package memory

import (
	"context"
	"io"

	"example.com/app/pools"
)

type Message = pools.Message

var (
	messages *pools.MessagePool
	conns    *pools.ConnPool
	ctx      context.Context
	out      io.Writer

	maybe func() bool
	work  func() error
	use   func(...any)
)
