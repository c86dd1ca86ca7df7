package uses

func variable() {
	l := p.Get()
	c := l.Value()
	l.Return()
	c.N++  // want `^c is used after Return at line 6$`
	use(c) // want `c is used after Return`
}

func value() {
	l := p.Get()
	_ = l.Invalidate()
	use(l.Value()) // want `^Value is called after Invalidate at line 13, and panics$`
}

func detach() {
	l := p.Get()
	l.Return()
	l.Detach() // want `Detach is called after Return`
}

func copies() {
	l := p.Get()
	var pinger interface{ Ping() error } = l.Value()
	same := l
	same.Return()
	use(
		1,
		pinger, // want `pinger is used after Return`
	)
}

func onOnePath() int {
	l, err := p.Borrow(ctx)
	if err != nil {
		return 0
	}
	defer l.Return()
	c := l.Value()
	if c.Ping() != nil {
		_ = l.Invalidate()
	}
	return c.N // want `c is used after Invalidate`
}

func onTheNextTurn() {
	l := p.Get()
	c := l.Value()
	for {
		c.N++ // want `c is used after Return`
		l.Return()
	}
}

func oldVariableOfANewLoan() {
	l := p.Get()
	c := l.Value()
	l.Return()
	l = p.Get()
	defer l.Return()
	c.N++ // want `c is used after Return`
}

func parameter(l Lease) {
	c := l.Value()
	l.Return()
	c.N++ // want `c is used after Return`
}

func received(leases chan Lease) {
	for l := range leases {
		c := l.Value()
		l.Return()
		c.N++ // want `c is used after Return`
	}
}

func field(s *struct{ lease Lease }) {
	s.lease.Return()
	use(s.lease.Value()) // want `Value is called after Return`
}

func inALaterClosure() {
	l := p.Get()
	c := l.Value()
	l.Return()
	go func() {
		c.N++ // want `c is used after Return`
	}()
}

func bothCaptured() {
	l, other := p.Get(), p.Get()
	c, d := l.Value(), other.Value()
	defer func() {
		l.Return()
		d.N++
		other.Return()
		c.N++ // want `c is used after Return`
	}()
}

func afterItWasLent() {
	l := p.Get()
	c := l.Value()
	take(l)
	l.Return()
	c.N++ // want `c is used after Return`
}

func bareReturn() (c *Conn) {
	l := p.Get()
	c = l.Value()
	l.Return()
	return // want `returned after Return`
}

func deferred() (*Conn, error) {
	l, err := keyed.Borrow(ctx, "a")
	if err != nil {
		return nil, err
	}
	defer l.Return()
	c := l.Value()
	return c, nil // want `returned from a function that defers`
}

func deferredAsAnInterface() any {
	l := p.Get()
	defer l.Return()
	return l.Value() // want `returned from a function that defers`
}

func deferredInAClosure() (c *Conn) {
	l := p.Get()
	defer func() {
		if maybe(0) {
			_ = l.Invalidate()
		} else {
			l.Return()
		}
	}()
	c = l.Value()
	return // want `returned from a function that defers`
}
