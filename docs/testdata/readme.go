package page

import "context"

type Conn struct{}

func dial(context.Context) (*Conn, error)        { return &Conn{}, nil }
func (*Conn) Ping(context.Context) error         { return nil }
func (*Conn) Err() error                         { return nil }
func (*Conn) Send(context.Context, string) error { return nil }
