package wrappers

import (
	"fmt"

	"example.com/app/pools"
)

func givesALease() error {
	l, err := pools.Acquire(ctx) // want `^the lease is not ended on the path that returns at line 15$`
	if err != nil {
		return err
	}
	if err := pools.Ping(l); err != nil {
		return err
	}
	pools.Release(l, nil)
	return nil
}

func givesALeaseAndAFlag() {
	if l, ok := pools.TryAcquire(ctx); ok { // want `not ended`
		use(l.Value())
	}
}

func endsALease() {
	l := conns.Get()
	c := l.Value()
	pools.Release(l, work())
	c.N++ // want `^c is used after Release at line 30$`
}

func givesAnObjectAndItsLease() []byte {
	m, _ := pools.GetMessage() // want `thrown away`
	use(m)
	m, l := pools.GetMessage()
	defer l.Return()
	return m.Body // want `returned from a function that defers`
}

func givesAFunction() []byte {
	m, release := pools.GetWithRelease() // want `not ended`
	if maybe() {
		return nil
	}
	release()
	use(m) // want `^m is used after the end of the loan at line \d+$`

	body, release := pools.GetBody()
	defer release()
	return body // want `returned from a function that defers`
}

func givesAWrapper() ([]byte, error) {
	s, err := pools.Open(ctx) // want `not ended`
	if err != nil {
		return nil, err
	}
	if _, err := s.Read(nil); err != nil {
		return nil, err
	}
	defer s.Close()
	return s.Body(), nil // want `returned from a function that defers`
}

func givesAnInterface() {
	r, err := pools.OpenReader(ctx) // want `not ended`
	if err == nil {
		_, _ = r.Read(nil)
	}
}

func isGivenAWrapper(s *pools.Session) []byte {
	defer s.Close()
	return s.Body() // want `returned from a function that defers`
}

type holder struct{ lease pools.ConnPoolLease }

func wrapperIsDropped() (*holder, error) {
	h := &holder{lease: conns.Get()} // want `not ended`
	if err := work(); err != nil {
		return nil, err
	}
	return h, nil
}

func takenAndNotPut() {
	e := pools.Events.Take() // want `^the pooled object is not given back on the path that returns at line \d+$`
	fmt.Fprint(e, "text")
	if maybe() {
		return
	}
	pools.Events.Put(e)
}

func eachWayToTake(encoder pools.Encoder) {
	pools.NewEvent().Add("never sent")            // want `not given back`
	_ = pools.TakeEvent().Line                    // want `not given back`
	pools.EventByHand().Add("")                   // want `not given back`
	if e, err := encoder.Encode(""); err == nil { // want `not given back`
		use(e.Line)
	}
}

func eachWayToPut(e *pools.Event, kind int) {
	switch kind {
	case 0:
		pools.Events.Put(e)
		use(e.Line) // want `e is used after Put`
	case 1:
		e.Free()
		use(e.Line) // want `e is used after Free`
	case 2:
		pools.Recycle(e)
		use(e.Line) // want `e is used after Recycle`
	default:
		e.Add("text").Send(out)
		use(e.Line) // want `e is used after Send`
	}
}

func putTwice() {
	e := pools.NewEvent()
	defer e.Free() // want `^the pooled object is given back again after Send at line \d+, which can end another's loan$`
	e.Send(out)
}

func putWithNoLeaseInIt() {
	l := pools.Events.Get() // want `not ended`
	pools.Events.Put(l.Value())
}

func wiped() {
	e := pools.NewEvent()
	*e = pools.Event{} // want `^this wipes the lease in the pooled object, so the call at line \d+ cannot give it back$`
	e.Free()

	e = pools.NewEvent()
	defer e.Free()
	e.Reset() // want `wipes the lease`
}

func shownToAHook(hook func(*pools.Event)) {
	e := pools.NewEvent() // want `not given back`
	hook(e)
	if maybe() {
		return
	}
	e.Free()
}

type encoder struct{ event *pools.Event }

func (c *encoder) finish() []byte {
	line := c.event.Line
	c.event.Free()
	return line // want `line points into the pooled object, and is used after Free`
}

func sentAndPut(queue chan *pools.Event) {
	e := pools.NewEvent()
	queue <- e // want `the pooled object is sent on a channel`
	e.Free()
}

type writer struct {
	lease   pools.MessagePoolLease
	message *Message
}

func (w *writer) Close() error {
	if _, err := w.message.Text.WriteTo(out); err != nil {
		return err // want `^Close ends the loan on other paths, but not on this one$`
	}
	w.lease.Return()
	return nil
}

func putEvent(e *pools.Event) {
	if cap(e.Line) > 1024 {
		return // want `putEvent ends the loan on other paths`
	}
	e.Free()
}

func wrapperAfterItsFree() []byte {
	m, l := pools.GetMessage()
	g := &guarded{m, l}
	g.Free()
	return g.Bytes() // want `this call uses the pooled object after Free`
}

func behindAnInterface() []byte {
	v := pools.AcquireView()
	defer pools.ReleaseView(v)
	return v.Text() // want `memory of the pooled object is returned`
}

func shownAsAView(handle func(pools.View) error, complain func(pools.View)) {
	e := pools.NewEvent() // want `not given back`
	if handle(e) != nil {
		complain(e)
		return
	}
	e.Free()
}

func wipedByItsConstructor() *pools.Event {
	e := pools.NewEvent()
	*e = pools.Event{} // want `^this wipes the lease in the pooled object, so nothing can give it back$`
	return e
}
