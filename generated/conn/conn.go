// Package conn is a sample: a pool of TCP connections with its hooks bound at
// generation time. The server answers each line with the same line.
package conn

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/textproto"
	"time"
)

//go:generate go run ../../cmd/poolgen -type Conn -make dial -validate Ping -passivate checkInStep -bench-factory benchFactory

// Address is the server's host and port. Set it before the first borrow.
var Address string

// Conn is a connection to the server. Its Close is bound as destroy by default.
type Conn struct {
	socket    net.Conn
	text      *textproto.Conn
	outOfStep bool // an exchange failed, so its reply may yet arrive
}

// Dial connects to the server at address.
func Dial(ctx context.Context, address string) (*Conn, error) {
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return &Conn{socket: socket, text: textproto.NewConn(socket)}, nil
}

func dial(ctx context.Context) (*Conn, error) { return Dial(ctx, Address) }

// Echo sends a line and gives the reply. It gives up when ctx ends.
func (c *Conn) Echo(ctx context.Context, line string) (reply string, err error) {
	stop := context.AfterFunc(ctx, func() { _ = c.socket.SetDeadline(time.Now()) })
	if err = c.text.PrintfLine("%s", line); err == nil {
		reply, err = c.text.ReadLine()
	}
	if !stop() {
		err = ctx.Err()
	}
	c.outOfStep = c.outOfStep || err != nil
	return reply, err
}

// Ping checks that the server still answers.
func (c *Conn) Ping(ctx context.Context) error {
	reply, err := c.Echo(ctx, "ping")
	if err == nil && reply != "ping" {
		return fmt.Errorf("the server answered a ping with %q", reply)
	}
	return err
}

// Close hangs up.
func (c *Conn) Close() error { return c.text.Close() }

// checkInStep keeps one borrower's reply from reaching the next.
func checkInStep(c *Conn) error {
	if c.outOfStep {
		return errors.New("an exchange was cut short")
	}
	return nil
}
