// Package pools gets ConnPool, KeyedConnPool, and CheckedPool, which has a bound validate.
package pools

import "context"

type Conn struct{}

func (*Conn) Ping() error { return nil }

func Ping(context.Context, *Conn) error { return nil }

func (p *ConnPool) Warm() error { return p.Prepare(context.Background()) }
