package page

import (
	"context"
	"testing"
)

type Conn struct{}

func (*Conn) Ping() error { return nil }

func dial() *Conn                                 { return &Conn{} }
func Dial(context.Context, string) (*Conn, error) { return &Conn{}, nil }
func startServer(*testing.B) string               { return "" }
