// Package pools has the shape of poolgen's output. The script vet.txtar in cmd/poolgen checks the real thing.
package pools

import (
	"context"
	"errors"
)

var ErrExhausted = errors.New("exhausted")

type Conn struct {
	N        int
	Features []string
	Counts   map[string]int
}

func (c *Conn) Greet(feature string) { c.Features = append(c.Features, feature) }

func (*Conn) Ping() error { return nil }

type ConnPoolLease struct{ conn *Conn }

func (l ConnPoolLease) Value() *Conn    { return l.conn }
func (l ConnPoolLease) Detach() *Conn   { return l.conn }
func (ConnPoolLease) Return()           {}
func (ConnPoolLease) Invalidate() error { return nil }
func (ConnPoolLease) Ended() bool       { return false }

type ConnPool struct{}

func (*ConnPool) Borrow(context.Context) (l ConnPoolLease, err error)    { return }
func (*ConnPool) TryBorrow(context.Context) (l ConnPoolLease, err error) { return }
func (*ConnPool) Get() (l ConnPoolLease)                                 { return }
func (*ConnPool) NumActive() int                                         { return 0 }
func (*ConnPool) Retire()                                                {}

type KeyedConnPool struct{}

func (*KeyedConnPool) Borrow(context.Context, string) (l ConnPoolLease, err error)    { return }
func (*KeyedConnPool) TryBorrow(context.Context, string) (l ConnPoolLease, err error) { return }
func (*KeyedConnPool) Get(string) (l ConnPoolLease)                                   { return }
func (*KeyedConnPool) NumActive() int                                                 { return 0 }
func (*KeyedConnPool) Retire()                                                        {}

func (*ConnPool) Do(context.Context, func(*Conn) error) error              { return nil }
func (*KeyedConnPool) Do(context.Context, string, func(*Conn) error) error { return nil }
