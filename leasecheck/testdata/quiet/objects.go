package quiet

func detached() *Conn {
	l := p.Get()
	defer l.Return()
	c := l.Value()
	l.Detach()
	l.Return()
	c.N++
	return c
}

func perhapsDetachedElsewhere() *Conn {
	l := p.Get()
	defer l.Return()
	c := l.Value()
	take(l)
	return c
}

func endedOnlyOnFailure() (c *Conn, release func(), err error) {
	l := p.Get()
	defer func() {
		if err != nil {
			l.Return()
		}
	}()
	return l.Value(), func() { l.Return() }, work()
}

func newLoan() {
	l := p.Get()
	c := l.Value()
	for c.Ping() != nil {
		_ = l.Invalidate()
		l = p.Get()
		c = l.Value()
	}
	l.Return()
	c = new(Conn)
	c.N++
}

func renewedByAClosure() {
	l := p.Get()
	c := l.Value()
	renew := func() { l = p.Get(); c = l.Value() }
	l.Return()
	renew()
	use(c, l.Value())
	l.Return()
}

func (h *holder) renew() { h.lease = p.Get() }

func (h *holder) renewedByAMethod() {
	h.lease.Return()
	h.renew()
	use(h.lease.Value())
}

func eachInTurn(leases []Lease) {
	for i := range leases {
		use(leases[i].Value())
		leases[i].Return()
	}
}

func copiedOut() (Conn, int) {
	l := p.Get()
	defer l.Return()
	c := l.Value()
	return *c, c.N
}

func compared(seen map[*Conn]bool, assert interface{ Same(a, b any) }) bool {
	first := p.Get()
	c := first.Value()
	first.Return()
	second := p.Get()
	defer second.Return()
	assert.Same(c, second.Value())
	return seen[c] || c == second.Value()
}

func endedTwice() {
	l := p.Get()
	l.Return()
	l.Return()
	if !l.Ended() {
		use(l.Value())
	}
}

func capturedAcrossLoans() {
	l := p.Get()
	c := l.Value()
	l.Detach()
	l = p.Get()
	defer func() {
		l.Return()
		c.N++
	}()
}

func detachedBeforeTheClosureRuns() {
	l := p.Get()
	c := l.Value()
	defer func() {
		l.Return()
		c.N++
	}()
	l.Detach()
}

func detachedSometimes(keep bool) *Conn {
	l := p.Get()
	defer l.Return()
	c := l.Value()
	if keep {
		l.Detach()
	}
	if !keep {
		return nil
	}
	return c
}

func detachedByADeferredCall() *Conn {
	l := p.Get()
	defer l.Return()
	defer l.Detach()
	return l.Value()
}

func resultIsClearedByADeferredCall() (c *Conn) {
	l := p.Get()
	defer l.Return()
	defer func() { c = nil }()
	return l.Value()
}

func droppedWhenItPanics() (err error) {
	l := p.Get()
	defer l.Return()
	defer func() {
		if recover() != nil {
			err = l.Invalidate()
		}
	}()
	return l.Value().Ping()
}

func resultIsAssignedAndReplaced() (c *Conn) {
	l := p.Get()
	defer l.Return()
	c = l.Value()
	copied := *c
	return &copied
}

func clearedAfterItsLoan() *Conn {
	l := p.Get()
	c := l.Value()
	defer func() { use(c) }()
	l.Return()
	c = nil
	return c
}

func checkedAfterItsLoan() {
	l := p.Get()
	c := l.Value()
	l.Return()
	if c != nil {
		use()
	}
}

func replacedInAClosure() {
	l := p.Get()
	c := l.Value()
	l.Return()
	func() {
		c = new(Conn)
		c.N++
	}()
}

func shownToPanic(panics func(func())) {
	l := p.Get()
	l.Return()
	panics(func() { l.Value() })
}
