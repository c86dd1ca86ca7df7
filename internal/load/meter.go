package load

import (
	"context"
	"sync"
)

// A meter counts a pool's connections from the outside. One is open from the start of its dial.
type meter struct {
	inner Dial

	mu                sync.Mutex // guards the fields below
	dials, peak, open int
}

func (m *meter) dial(ctx context.Context, host string) (Conn, error) {
	m.opened()

	conn, err := m.inner(ctx, host)
	if err != nil {
		m.closed()
		return nil, err
	}

	return &meteredConn{Conn: conn, meter: m}, nil
}

func (m *meter) opened() {
	m.mu.Lock()
	defer m.mu.Unlock()

	m.dials++
	m.open++
	m.peak = max(m.peak, m.open)
}

func (m *meter) closed() {
	m.mu.Lock()
	defer m.mu.Unlock()

	m.open--
}

func (m *meter) read() (dials, peak, open int) {
	m.mu.Lock()
	defer m.mu.Unlock()

	return m.dials, m.peak, m.open
}

type meteredConn struct {
	Conn
	meter *meter
}

func (c *meteredConn) Close() {
	c.Conn.Close()
	c.meter.closed()
}
