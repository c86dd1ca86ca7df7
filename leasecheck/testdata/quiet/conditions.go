package quiet

import (
	"errors"
	"fmt"
)

func sameFlag(pooled bool) {
	var l Lease
	if pooled {
		l = p.Get()
	}
	use()
	if !pooled {
		return
	}
	l.Return()
}

type settings struct{ size int }

func (s *settings) isPooled() bool { return s.size > 0 }

func (s *settings) sameField() {
	var l Lease
	if s.size > 1024 {
		l = p.Get()
	}
	use(s)
	if s.size <= 1024 {
		return
	}
	l.Return()
}

func (s *settings) sameCall(data []byte) {
	var l Lease
	if s.isPooled() && len(data) != 0 {
		l = p.Get()
	}
	if len(data) == 0 || !s.isPooled() {
		return
	}
	l.Return()
}

func sameSwitch(mode string) {
	var l Lease
	if mode == "pooled" {
		l = p.Get()
	}
	switch mode {
	case "plain":
	case "pooled":
		l.Return()
	}
}

func objectIsTheFlag() {
	var l Lease
	var c *Conn
	for maybe(0) {
		if c == nil {
			l = p.Get()
			c = l.Value()
		}
		if c.Ping() != nil {
			_ = l.Invalidate()
			c = nil
		}
	}
	if c == nil {
		return
	}
	l.Return()
}

func batches(items []int) {
	var l Lease
	n := 0
	for range items {
		if n == 0 {
			l = p.Get()
		}
		l.Value().N++
		if n++; n == 10 {
			l.Return()
			n = 0
		}
	}
	if n > 0 {
		l.Return()
	}
}

func handOverHand() {
	current := p.Get()
	for maybe(0) {
		next := p.Get()
		current.Return()
		current = next
		use(current.Value())
	}
	current.Return()
}

func endedByOutcome() {
	l := p.Get()
	c := l.Value()
	err := c.Ping()
	if err != nil {
		_ = l.Invalidate()
	}
	if err == nil {
		c.N++
		l.Return()
	}
}

func endedWithANewError() (err error) {
	l := p.Get()
	c := l.Value()
	if maybe(0) {
		l.Return()
		err = fmt.Errorf("bad")
	} else if cause := work(); cause != nil {
		err = errors.Join(cause, l.Invalidate())
	}
	if err != nil {
		return err
	}
	c.N++
	l.Return()
	return nil
}
