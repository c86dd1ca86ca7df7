package stepped

import "slices"

// The channels are real. Each stand-in only waits until its operation cannot block.

// Sender is a channel that is about to be sent on.
type Sender[T any] struct{ c chan<- T }

// To begins a send: c <- v is To(c).Send(v). In one call, v would have a say in the inferred type.
func To[T any](c chan<- T) Sender[T] { return Sender[T]{c} }

// Send is a step that can be taken only while there is room.
func (s Sender[T]) Send(v T) {
	isUnbuffered := s.c != nil && cap(s.c) == 0
	if isUnbuffered && current != nil {
		panic("stepped: a send on an unbuffered channel has no stand-in")
	}

	pause(func() bool { return len(s.c) < cap(s.c) })
	s.c <- v
}

// From is a step that can be taken only while c has a value or is closed: <-c is <-From(c).
func From[T any](c <-chan T) <-chan T {
	pause(func() bool { return canReceive(c) })
	return c
}

// Close is a step that closes c.
func Close[T any](c chan<- T) {
	Step()
	close(c)
}

// Peek is a step before a look at a channel: len(c) is len(Peek(c)).
func Peek[C any](c C) C {
	Step()
	return c
}

func canReceive[T any](c <-chan T) bool {
	if len(c) > 0 {
		return true
	}

	select {
	case _, isOpen := <-c:
		if isOpen {
			panic("stepped: a value from a timer, or from outside the trial, has no stand-in")
		}
		return true
	default:
		return false
	}
}

// A select stays a select, but on proxies of its channels. Go evaluates those in order, so the
// last can take the step, choose a case, and make only that case's proxy ready:
//
//	select {
//	case v := <-Offer(a):
//	case <-Await(2, b):
//	}

// An offer is one case of a select.
type offer struct {
	isNil   bool
	isReady func() bool
	forward func() // receives, and passes the result on to the proxy
}

// Offer gives the proxy for any case of a select but the last.
func Offer[T any](c <-chan T) <-chan T {
	if current == nil {
		return c
	}

	proxy := make(chan T, 1)
	forward := func() {
		if v, isOpen := <-c; isOpen {
			proxy <- v
		} else {
			close(proxy)
		}
	}

	isReady := func() bool { return canReceive(c) }
	current.offers = append(current.offers, offer{c == nil, isReady, forward})
	return proxy
}

// Await gives the proxy for the last case of a select with no default.
// It is a step that can be taken only while some case is ready.
func Await[T any](cases int, c <-chan T) <-chan T {
	if current == nil {
		return c
	}

	proxy := Offer(c)
	offers := current.takeOffers(cases)

	pause(func() bool { return slices.ContainsFunc(offers, func(o offer) bool { return o.isReady() }) })
	forwardOne(offers)
	return proxy
}

// Poll gives the proxy for the last receive of a select with a default.
//
// It is a step even on a context's Done: another thread may cancel because of what this one has
// just done. Only nil channels, such as the Done of context.Background, add no schedule, as no
// thread can make them ready.
func Poll[T any](cases int, c <-chan T) <-chan T {
	if current == nil {
		return c
	}

	proxy := Offer(c)
	offers := current.takeOffers(cases)

	canChange := slices.ContainsFunc(offers, func(o offer) bool { return !o.isNil })
	if canChange {
		Step()
	}

	forwardOne(offers)
	return proxy
}

// takeOffers removes the last n. Any others belong to a select whose operand is running this one.
func (th *thread) takeOffers(n int) []offer {
	first := len(th.offers) - n
	taken := slices.Clone(th.offers[first:])
	th.offers = th.offers[:first]
	return taken
}

// forwardOne makes the receive of a case that is ready, if any is. Each gets a schedule.
func forwardOne(offers []offer) {
	ready := slices.DeleteFunc(offers, func(o offer) bool { return !o.isReady() })
	if len(ready) > 0 {
		ready[choices.choose(len(ready))].forward()
	}
}
