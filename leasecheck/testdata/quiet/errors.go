package quiet

import (
	"errors"
	"fmt"
	"net"

	"example.com/app/pools"
)

func equalsNil() {
	if l, err := p.Borrow(ctx); nil == err {
		l.Return()
	}
}

func switchOnValue() {
	l, err := p.Borrow(ctx)
	switch err {
	case pools.ErrExhausted:
		return
	case nil:
		l.Return()
	}
}

func switchOnType() {
	l, err := p.Borrow(ctx)
	switch err.(type) {
	case net.Error:
		return
	case nil:
		l.Return()
	}
}

func matched() {
	l, err := p.Borrow(ctx)
	var timeout net.Error
	if errors.Is(err, pools.ErrExhausted) || errors.As(err, &timeout) {
		return
	}
	l.Return()
}

func matchedWithNil() {
	l, err := p.Borrow(ctx)
	if !errors.Is(err, nil) {
		return
	}
	l.Return()
}

func comparedWithAVariable(want error) {
	l, err := p.Borrow(ctx)
	if err != want {
		return
	}
	l.Return()
}

func byAFunction() {
	l, err := p.Borrow(ctx)
	if failed(err) {
		return
	}
	l.Return()
}

func byAClosure() {
	var err error
	bad := func() bool { return err != nil }
	l, err := p.Borrow(ctx)
	if bad() {
		return
	}
	l.Return()
}

func byAFlag() {
	l, err := p.Borrow(ctx)
	ok := err == nil
	use(ok)
	if !ok {
		return
	}
	l.Return()
}

func wrapped() error {
	l, err := p.Borrow(ctx)
	if err = errors.Join(err); err != nil {
		return err
	}
	l.Return()
	return nil
}

type job struct{ err error }

func (j *job) failed() bool { return j.err != nil }

func (j *job) inAField() {
	var l Lease
	if l, j.err = p.Borrow(ctx); j.failed() {
		return
	}
	l.Return()
}

func byEnded() {
	l, _ := p.TryBorrow(ctx)
	if l.Ended() {
		return
	}
	l.Return()
}

func byTheZeroLease() {
	l, _ := p.TryBorrow(ctx)
	if l == (Lease{}) {
		return
	}
	l.Return()
}

func retried() (err error) {
	var l Lease
	for range 3 {
		if l, err = p.Borrow(ctx); err == nil {
			break
		}
	}
	if err != nil {
		return fmt.Errorf("borrow: %w", err)
	}
	defer l.Return()
	return nil
}

func withAFallback() {
	l, err := p.TryBorrow(ctx)
	if failed(err) {
		l, err = keyed.Borrow(ctx, "spare")
	}
	if err != nil {
		return
	}
	l.Return()
}

func bothTestedAtOnce() {
	a, errA := p.Borrow(ctx)
	defer a.Return()
	b, errB := p.Borrow(ctx)
	if errB == nil {
		defer b.Return()
	}
	use(errA)
}
