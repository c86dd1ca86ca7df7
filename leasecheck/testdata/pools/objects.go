package pools

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net"
	"strings"
	"time"
	"unsafe"
)

type (
	Header   struct{ Size int }
	Settings struct{ Name string }
)

// A Message has a field of each kind.
type Message struct {
	Body    []byte
	Header  *Header
	Labels  map[string]string
	Text    bytes.Buffer
	Scratch [16]byte
	Reader  *bufio.Reader
	Socket  net.Conn

	// The next borrower does not get what these refer to.
	Settings *Settings
	Result   []byte
	Out      io.Writer
	Args     []any
	Name     string
	Builder  strings.Builder
	Once     bytes.Buffer
	At       time.Time
	arena    []byte
}

func NewMessage(settings *Settings) *Message {
	socket, _ := net.Dial("unix", "never called")

	return &Message{Header: &Header{}, Settings: settings, Socket: socket, Reader: bufio.NewReader(socket)}
}

func (m *Message) Reset() {
	m.Body = m.Body[:0]
	m.Text.Reset()
	m.Args = m.Args[:0]
	m.Result = nil
	m.Out = nil
	m.Once = bytes.Buffer{}
	clear(m.Labels)
}

// The names of these methods say nothing of whether they copy.

func (m *Message) Copy() []byte  { return m.Body[1:] }
func (m *Message) Bytes() []byte { return append([]byte(nil), m.Body...) }

func (m *Message) View() string           { return unsafe.String(unsafe.SliceData(m.Body), len(m.Body)) }
func (m *Message) Cast() string           { return *(*string)(unsafe.Pointer(&m.Body)) }
func (m *Message) Parts() ([]byte, error) { return bytes.TrimSpace(m.Text.Bytes()), nil }

func (m *Message) Give() []byte {
	body := m.Body
	m.Body = nil

	return body
}

func (m *Message) SetBody(body []byte) { m.Body = body }

func (m *Message) Get(copied bool) []byte {
	if copied {
		return bytes.Clone(m.Body)
	}

	return m.Body
}

func (m *Message) Carve(n int) []byte {
	if len(m.arena) < n {
		m.arena = make([]byte, 1024)
	}

	carved := m.arena[:n]
	m.arena = m.arena[n:]

	return carved
}

type MessagePoolLease struct{ message *Message }

func (l MessagePoolLease) Value() *Message  { return l.message }
func (l MessagePoolLease) Detach() *Message { return l.message }
func (MessagePoolLease) Return()            {}
func (MessagePoolLease) Invalidate() error  { return nil }
func (MessagePoolLease) Ended() bool        { return false }

type MessagePool struct{}

func (*MessagePool) Borrow(context.Context) (l MessagePoolLease, err error)    { return }
func (*MessagePool) TryBorrow(context.Context) (l MessagePoolLease, err error) { return }
func (*MessagePool) Get() (l MessagePoolLease)                                 { return }
func (*MessagePool) Do(context.Context, func(*Message) error) error            { return nil }
func (*MessagePool) NumActive() int                                            { return 0 }
func (*MessagePool) Retire()                                                   {}

// An Event holds its lease.
type Event struct {
	Line  []byte
	Lease EventPoolLease
}

func (e *Event) Reset() { *e = Event{Line: e.Line[:0]} }

func (e *Event) Write(data []byte) (int, error) {
	e.Line = append(e.Line, data...)

	return len(data), nil
}

type EventPoolLease struct{ event *Event }

func (l EventPoolLease) Value() *Event   { return l.event }
func (l EventPoolLease) Detach() *Event  { return l.event }
func (EventPoolLease) Return()           {}
func (EventPoolLease) Invalidate() error { return nil }
func (EventPoolLease) Ended() bool       { return false }

type EventPool struct{}

func (*EventPool) Borrow(context.Context) (l EventPoolLease, err error)    { return }
func (*EventPool) TryBorrow(context.Context) (l EventPoolLease, err error) { return }
func (*EventPool) Get() (l EventPoolLease)                                 { return }
func (*EventPool) Take() *Event                                            { return nil }
func (*EventPool) Put(*Event)                                              {}
func (*EventPool) NumActive() int                                          { return 0 }
func (*EventPool) Retire()                                                 {}
