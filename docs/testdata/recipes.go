package page

import "github.com/poolgen/poolgen/generated/conn"

//go:generate poolgen -type Conn -key string -bench=false

type Conn = conn.Conn
