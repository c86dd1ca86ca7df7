// Package load measures how much a pool of connections serves when it is overloaded, or its servers are slow or down.
//
// A [Case] is one such situation, with its parameters, and gives a [Plan]. [Simulate] runs a plan against
// simulated servers, on the clock of testing/synctest. [Run] does so against any servers, on any clock.
package load

import (
	"context"
	"errors"
	"sync"
	"time"
)

// A Conn is a connection to one host. Once a call has failed or been cut short, it is of no more use.
type Conn interface {
	// Query keeps the connection busy for the given time.
	Query(ctx context.Context, work time.Duration) error
	Ping(ctx context.Context) error
	Close()
}

// A Dial opens a connection, or gives up when its context ends.
type Dial func(ctx context.Context, host string) (Conn, error)

// ErrLost is in the error of a query that has cost its connection.
var ErrLost = errors.New("the connection is lost")

// A Pool is the pool under test.
type Pool interface {
	// Do lends use a connection to host. It keeps the connection, unless use's error matches [ErrLost].
	// A pool without keys is only ever asked for [OnlyHost].
	Do(ctx context.Context, host string, use func(Conn) error) error

	// Close closes every connection. No call of Do is running.
	Close()
}

// An Opener makes an empty pool.
type Opener func(Settings, Dial) Pool

// Settings are all that a case tells its pool. They have poolgen's names, and zero is unset.
type Settings struct {
	Size     int // the most connections to one host
	Hosts    int // how many hosts a keyed pool will be asked for; zero for a pool without keys
	MaxTotal int

	MaxWait      time.Duration
	MakeTimeout  time.Duration
	MakeBackoff  time.Duration
	HookTimeout  time.Duration
	TestOnBorrow bool
}

// Keyed reports whether the pool must tell hosts apart.
func (s Settings) Keyed() bool { return s.Hosts > 0 }

// Slots is the most connections that the pool may have at once.
func (s Settings) Slots() int {
	slots := s.Size * max(s.Hosts, 1)
	if s.MaxTotal > 0 {
		return min(slots, s.MaxTotal)
	}

	return slots
}

// Handles lets a pool that was generated for another type hold connections: each *T stands for one.
// T must not be empty, as the address tells handles apart.
type Handles[T any] struct {
	Dial  Dial
	conns sync.Map // from *T to Conn
}

// Make dials, and gives a new handle for the connection.
func (h *Handles[T]) Make(ctx context.Context, host string) (*T, error) {
	conn, err := h.Dial(ctx, host)
	if err != nil {
		return nil, err
	}

	handle := new(T)
	h.conns.Store(handle, conn)

	return handle, nil
}

// MakeOnly is Make for a pool without keys.
func (h *Handles[T]) MakeOnly(ctx context.Context) (*T, error) { return h.Make(ctx, OnlyHost) }

// Validate pings the handle's connection.
func (h *Handles[T]) Validate(ctx context.Context, handle *T) error { return h.Conn(handle).Ping(ctx) }

// Destroy closes the handle's connection.
func (h *Handles[T]) Destroy(_ context.Context, handle *T) error {
	h.Conn(handle).Close()
	h.conns.Delete(handle)

	return nil
}

// Conn gives the connection of a handle, and panics if that was destroyed.
func (h *Handles[T]) Conn(handle *T) Conn {
	conn, _ := h.conns.Load(handle)
	return conn.(Conn)
}

// Using adapts use to the Do of a generated pool, which destroys an object when it is given the error discard.
func (h *Handles[T]) Using(use func(Conn) error, discard error) func(*T) error {
	return func(handle *T) error {
		err := use(h.Conn(handle))
		if errors.Is(err, ErrLost) {
			return errors.Join(err, discard)
		}

		return err
	}
}
