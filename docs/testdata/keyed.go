package page

import "context"

type Conn struct{}

func Dial(context.Context, string) (*Conn, error) { return &Conn{}, nil }
func (*Conn) Ping(context.Context) error          { return nil }
