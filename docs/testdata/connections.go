package page

import "context"

type Conn struct{}

func Dial(context.Context, string) (*Conn, error) { return &Conn{}, nil }
func (*Conn) Ping() error                         { return nil }
func checkInStep(*Conn) error                     { return nil }
