package pools

import (
	"bytes"
	"context"
	"io"
)

// These wrappers are in another package than their callers, so all that is known of them comes from facts.

var (
	conns    *ConnPool
	hosts    *KeyedConnPool
	messages *MessagePool
	Events   *EventPool
)

func Acquire(ctx context.Context) (ConnPoolLease, error) { return conns.Borrow(ctx) }

func AcquireFrom(ctx context.Context, host string) (ConnPoolLease, error) {
	return hosts.Borrow(ctx, host)
}

func TryAcquire(ctx context.Context) (ConnPoolLease, bool) {
	l, err := conns.TryBorrow(ctx)
	if err != nil {
		return ConnPoolLease{}, false
	}

	return l, true
}

func Release(l ConnPoolLease, err error) {
	if err != nil {
		_ = l.Invalidate()
		return
	}

	l.Return()
}

func Ping(l ConnPoolLease) error { return l.Value().Ping() }

// Check ends the loan if it gives false.
func Check(l ConnPoolLease) bool {
	if Ping(l) != nil {
		_ = l.Invalidate()
		return false
	}

	return true
}

var Parked = make(chan ConnPoolLease, 1)

func Park(l ConnPoolLease) { Parked <- l }

func GetMessage() (*Message, MessagePoolLease) {
	l := messages.Get()

	return l.Value(), l
}

func GetWithRelease() (*Message, func()) {
	l := messages.Get()

	return l.Value(), l.Return
}

func GetBody() (body []byte, release func()) {
	l := messages.Get()

	return l.Value().Body, func() { l.Return() }
}

// GetIfSmall gives a lease only sometimes.
func GetIfSmall(size int) (*Message, MessagePoolLease) {
	if size > 1024 {
		return new(Message), MessagePoolLease{}
	}

	return GetMessage()
}

func WithMessage(use func(*Message)) {
	l := messages.Get()
	defer l.Return()

	use(l.Value())
}

func WithDo(ctx context.Context, use func(*Message) error) error {
	return messages.Do(ctx, func(m *Message) error { return use(m) })
}

// A Session wraps a loan.
type Session struct {
	lease   MessagePoolLease
	message *Message
	Count   int
	closed  bool
}

func Open(ctx context.Context) (*Session, error) {
	l, err := messages.Borrow(ctx)
	if err != nil {
		return nil, err
	}

	return &Session{lease: l, message: l.Value()}, nil
}

func OpenReader(ctx context.Context) (io.ReadCloser, error) {
	s, err := Open(ctx)
	if err != nil {
		return nil, err
	}

	return s, nil
}

func (s *Session) Body() []byte { return s.message.Body }

func (s *Session) Read(into []byte) (int, error) {
	if s.closed {
		return 0, io.EOF
	}

	return copy(into, s.Body()), nil
}

func (s *Session) Close() error {
	if s.closed {
		return nil
	}

	s.closed = true
	s.lease.Return()

	return nil
}

func NewEvent() *Event { return Events.Take() }

var TakeEvent = Events.Take

func EventByHand() *Event {
	l := Events.Get()
	e := l.Value()
	e.Lease = l

	return e
}

func EventIf(enabled bool) *Event {
	if !enabled {
		return nil
	}

	return NewEvent()
}

func (e *Event) Enabled() bool { return e != nil }
func (e *Event) Free()         { e.Lease.Return() }

func (e *Event) Add(text string) *Event {
	e.Line = append(e.Line, text...)

	return e
}

func (e *Event) Send(w io.Writer) {
	if e == nil {
		return
	}

	_, _ = w.Write(e.Line)
	Recycle(e)
}

func Recycle(e *Event) {
	if cap(e.Line) > 1024 {
		e.Lease.Detach()
		return
	}

	Events.Put(e)
}

type Encoder interface{ Encode(string) (*Event, error) }

type plain struct{}

func (plain) Encode(text string) (*Event, error) { return NewEvent().Add(text), nil }

// These deal in memory alone.

type Record struct {
	Key, Value []byte
	Size       int
}

func NewRecord(value []byte) *Record { return &Record{Value: value} }

func (r *Record) Clone() *Record {
	clone := *r
	clone.Value = bytes.Clone(r.Value)

	return &clone
}

func (r *Record) Own()                { r.Value = bytes.Clone(r.Value) }
func (r *Record) Len() int            { return r.Size }
func (r *Record) Print(w io.Writer)   { _, _ = w.Write(r.Value) }
func (r *Record) SetValue(v []byte)   { r.Value = v }
func (r *Record) CopyValue(v []byte)  { r.Value = append(r.Value[:0], v...) }
func (r *Record) Parse(v []byte) bool { r.Value = v; return r.parse() }
func (r *Record) parse() bool         { return len(r.Value) > 0 && r.Value[0] == '{' }

var cache = map[string][]byte{}

func Remember(key string, value []byte) { cache[key] = value }

func WriteLater(w io.Writer, data []byte) { go func() { _, _ = w.Write(data) }() }

func WriteNow(w io.Writer, data []byte) {
	done := make(chan bool)
	go func() {
		_, _ = w.Write(data)
		close(done)
	}()
	<-done
}

// A View is all that callers see of an event.
type View interface{ Text() []byte }

func (e *Event) Text() []byte { return e.Line }

func AcquireView() View { return NewEvent() }

func ReleaseView(v View) {
	if e, ok := v.(*Event); ok {
		e.Free()
	}
}

func AcquirePatiently(ctx context.Context) (ConnPoolLease, error) {
	if l, err := conns.TryBorrow(ctx); err == nil {
		return l, nil
	}

	return conns.Borrow(ctx)
}
