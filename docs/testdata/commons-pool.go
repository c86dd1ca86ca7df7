package page

import "context"

//go:generate poolgen -type Conn -bench=false

type Conn struct{}

func (*Conn) Send(string) error { return nil }

var (
	ctx     context.Context
	factory ConnPoolFactory
	message string
)
