package page

import (
	"context"
	"testing"
)

//go:generate poolgen -type Conn -bench=false

type Conn struct{}

func Dial(context.Context, string) (*Conn, error) { return &Conn{}, nil }
func startServer(*testing.B) string               { return "" }
