package page

import "context"

//go:generate poolgen -type Conn -bench=false

type Conn struct{}

func dial(context.Context) (*Conn, error) { return &Conn{}, nil }

var (
	pool     *ConnPool
	settings map[string]any
)
