package wrappers

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"example.com/app/pools"
)

func endedByAWrapper() (err error) {
	l, err := pools.Acquire(ctx)
	if err != nil {
		return err
	}
	defer func() { pools.Release(l, err) }()
	return pools.Ping(l)
}

func endedIfItSaysSo() {
	l, ok := pools.TryAcquire(ctx)
	if !ok || !pools.Check(l) {
		return
	}
	use(l.Value())
	pools.Park(l)
}

func lentOnlySometimes(size int) {
	m, l := pools.GetIfSmall(size)
	use(m)
	if size <= 1024 {
		l.Return()
	}
}

func wrapperOutlivesItsLoan() int {
	s, err := pools.Open(ctx)
	if err != nil {
		return 0
	}
	defer s.Close()
	s.Close()
	_, _ = s.Read(nil)
	return s.Count
}

func closedAsAnInterface(closeLater func(io.Closer)) {
	r, err := pools.OpenReader(ctx)
	if err != nil {
		return
	}
	if maybe() {
		closeLater(r)
		return
	}
	r.Close()
}

func withheld() {
	if e := pools.EventIf(maybe()); e.Enabled() {
		e.Send(out)
	}
	if e := pools.EventIf(maybe()); e != nil {
		e.Send(out)
	}
	enabled := maybe()
	if e := pools.EventIf(enabled); enabled {
		e.Send(out)
	}
	pools.EventIf(maybe()).Add("text").Send(out)
}

type sink interface {
	Offer(any) bool
	Submit(io.Writer) error
}

func handedToUnknownCode(s sink, submit func(*pools.Event) error, consume func(*pools.Event)) {
	consume(pools.NewEvent())

	if e := pools.NewEvent(); !s.Offer(e) {
		e.Free()
	}

	e := pools.NewEvent()
	if err := submit(e); err != nil {
		e.Free()
	}
}

func freeIfEvent(w io.Writer) {
	if e, ok := w.(*pools.Event); ok {
		e.Free()
	}
}

func endedAfterAnAssertion() { freeIfEvent(pools.NewEvent()) }

func manyAtOnce(n int) {
	var events []*pools.Event
	for range n {
		events = append(events, pools.NewEvent())
	}
	for _, e := range events {
		use(e.Line)
		e.Free()
	}
}

func destroyedAndThenPut() {
	e := pools.NewEvent()
	defer pools.Events.Put(e)
	if maybe() {
		_ = e.Lease.Invalidate()
	}
}

func wipedButForItsLease() {
	e := pools.NewEvent()
	*e = pools.Event{Lease: e.Lease}
	l := e.Lease
	*e = pools.Event{}
	l.Return()
}

type counted struct {
	event *pools.Event
	users int
	once  sync.Once
}

func (c *counted) release() {
	if c.users--; c.users == 0 {
		c.event.Free()
	}
}

func (c *counted) close() { c.once.Do(c.event.Free) }

func shared() {
	c := &counted{event: pools.NewEvent(), users: 2}
	c.release()
	use(c.event.Line)
	c.release()

	c = &counted{event: pools.NewEvent()}
	c.close()
}

func (c *encoder) renew() {
	c.event.Free()
	c.event = pools.NewEvent()
	use(c.event.Line)
}

func (c *encoder) renewedByAMethod() {
	use(c.event.Line)
	c.renew()
	use(c.event.Line)
}

func putOnce() {
	e := pools.NewEvent()
	defer func() {
		if e != nil {
			e.Free()
		}
	}()
	if maybe() {
		e.Free()
		e = nil
	}
}

func registeredFirst(register func(*holder)) {
	h := new(holder)
	register(h)
	h.lease = conns.Get()
}

func (w *writer) checkOpen() error {
	if w.message == nil {
		return io.ErrClosedPipe
	}
	return nil
}

func (w *writer) Release() error {
	if err := w.checkOpen(); err != nil {
		return err
	}
	w.message = nil
	w.lease.Return()
	return nil
}

func offer(queue chan *pools.Event, e *pools.Event) bool {
	select {
	case queue <- e:
		return true
	default:
		return false
	}
}

func refusedByAQueue(queue chan *pools.Event) {
	if e := pools.NewEvent(); !offer(queue, e) {
		e.Free()
	}
}

func keptInAContainer(all *sync.Map, latest *atomic.Pointer[pools.Event]) {
	all.Store(0, pools.NewEvent())
	latest.Store(pools.NewEvent())
}

func closedByItsReader(post func(io.Reader)) {
	if body, err := pools.OpenReader(ctx); err == nil {
		post(body)
	}
}

type client struct{ *pools.ConnPool }

func (client) Do(_ context.Context, onReply func([]byte) error) error { return onReply(nil) }

func notThePoolsDo(c client) (kept []byte) {
	_ = c.Do(ctx, func(reply []byte) error {
		kept = reply
		return nil
	})
	return kept
}

func putRecord(e *pools.Event) error {
	if _, err := out.Write(e.Line); err != nil {
		return err
	}
	e.Free()
	return nil
}

type guarded struct {
	*Message
	lease pools.MessagePoolLease
}

func (g *guarded) Free() { g.lease.Return() }

func (g *guarded) size() int {
	if g.lease.Ended() {
		return 0
	}
	return len(g.Body)
}

func asksItsLease(g *guarded) int {
	g.Free()
	return g.size()
}

func leftInAResultBesideAnError() (e *pools.Event, err error) {
	e = pools.NewEvent()
	if err = work(); err != nil {
		e.Free()
		return
	}
	return
}
