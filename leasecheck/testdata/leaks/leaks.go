package leaks

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"testing"

	"example.com/app/pools"
)

func earlyReturn() error {
	l, err := p.Borrow(ctx) // want `returns at line 19$`
	if err != nil {
		return err
	}
	if err := l.Value().Ping(); err != nil {
		return err
	}
	l.Return()
	return nil
}

func fallsOffTheEnd() {
	l := p.Get() // want `returns at line 28$`
	use(l.Value())
}

func errorIsReused() error {
	l, err := keyed.TryBorrow(ctx, "a") // want `returns at line 36$`
	if err != nil {
		return err
	}
	if err = work(); err != nil {
		return err
	}
	defer l.Return()
	return nil
}

func capturedErrorIsReused() (err error) {
	defer func() { err = errors.Join(err, work()) }()
	l, err := p.Borrow(ctx) // want `returns at line 50$`
	use()
	if err != nil {
		return
	}
	if err = work(); err != nil {
		return
	}
	l.Return()
	return
}

func errorOrSomethingElse() {
	l, err := p.Borrow(ctx) // want `returns at line 59$`
	if err != nil || maybe(0) {
		return
	}
	l.Return()
}

func beforeTheErrorIsTested() {
	l, err := p.Borrow(ctx) // want `returns at line 67$`
	if ctx.Err() != nil {
		return
	}
	if err == nil {
		l.Return()
	}
}

func afterAnOpaqueTest() {
	l, err := p.Borrow(ctx) // want `returns at line 80$`
	if failed(err) {
		return
	}
	if l.Value().N > 0 {
		return
	}
	l.Return()
}

func afterASwitch() {
	l, err := p.Borrow(ctx) // want `returns at line 93$`
	switch {
	case errors.Is(err, pools.ErrExhausted):
		return
	case err != nil:
		return
	case maybe(0):
		return
	}
	l.Return()
}

func beforeTheCapture() {
	l := p.Get() // want `returns at line 101$`
	if maybe(0) {
		return
	}
	defer func() { l.Return() }()
}

func overwritten() {
	l := p.Get() // want `returns at line 111$`
	use(l.Value())
	l = p.Get()
	l.Return()
}

func secondLoan() {
	l := p.Get()
	l.Return()
	l = p.Get() // want `returns at line 118$`
	_ = l
}

func deferHoldsTheFirstLoan() {
	l := p.Get()
	defer l.Return()
	l = p.Get() // want `returns at line 125$`
	use(l.Value())
}

func secondBorrowFails() error {
	a, err := p.Borrow(ctx) // want `returns at line 134$`
	if err != nil {
		return err
	}
	b, err := p.Borrow(ctx)
	if err != nil {
		return err
	}
	a.Return()
	b.Return()
	return nil
}

func onALaterTurn() {
	for i := 0; i < 9; i++ {
		l := p.Get() // want `returns at line 145$`
		if i > 0 {
			return
		}
		l.Return()
	}
}

func forever() {
	for {
		l := p.Get() // want `comes back to borrow again`
		if maybe(0) {
			continue
		}
		l.Return()
	}
}

func inASelect(done chan int) {
	l := p.Get() // want `returns at line 167$`
	select {
	case <-done:
		l.Return()
	case <-ctx.Done():
		return
	}
}

func inAnIterator(all iter.Seq[int]) {
	for range all {
		l := p.Get() // want `returns at line 175$`
		if maybe(0) {
			return
		}
		l.Return()
	}
}

func outOfAnIterator(all iter.Seq[int]) {
	l := p.Get() // want `returns at line 185$`
	for range all {
		if maybe(0) {
			return
		}
	}
	l.Return()
}

func borrowedSometimes(pooled bool) {
	var l Lease
	if pooled {
		l = p.Get() // want `returns at line 197$`
	}
	if work() != nil {
		return
	}
	if pooled {
		l.Return()
	}
}

func endedSometimes() {
	l := p.Get() // want `returns at line 209$`
	if maybe(0) {
		l.Return()
	}
}

func onlyTheObjectIsHandedOn() *Conn {
	l := p.Get() // want `returns at line 213$`
	return l.Value()
}

var literal = func() {
	var l = p.Get() // want `returns at line 219$`
	use(l.Value())
}

func generic[T any](T) {
	l := p.Get() // want `returns at line 224$`
	use(l.Value())
}

type embedding struct{ *pools.ConnPool }

func (e embedding) promoted() {
	l := e.Get() // want `returns at line 231$`
	use(l.Value())
}

type lender interface {
	Borrow(context.Context) (Lease, error)
}

func throughAnInterface(from lender, t testing.TB) {
	l, err := from.Borrow(ctx) // want `returns at line 243$`
	if err != nil {
		t.Fatal(err)
	}
	use(l.Value())
}

func thrownAway() error {
	p.Get()                 // want `thrown away`
	_ = keyed.Get("a")      // want `thrown away`
	use(p.Get().Value())    // want `thrown away`
	_, _ = p.TryBorrow(ctx) // want `thrown away`
	_, err := p.Borrow(ctx) // want `thrown away`
	if failed(err) {
		return fmt.Errorf("borrow: %w", err)
	}
	return nil
}

func silenceIsNarrow() {
	p.Get() //poolgen:ignore
	p.Get() // want `thrown away`
	//poolgen:ignore for a reason
	p.Get()
	p.Get()              // want `thrown away`
	if p.Get().Ended() { //poolgen:ignore
		use()
	} else { //poolgen:ignored is another word
		p.Get() // want `thrown away`
	}
}

// There are 2^40 paths here, and the leak is on those that take the first branch's other side.
func manyBranches(quiet bool) {
	if quiet {
		use()
	}
	l := p.Get() // want `returns at line 287$`
	use(maybe(1) && maybe(-1), maybe(2) && maybe(-2), maybe(3) && maybe(-3), maybe(4) && maybe(-4))
	use(maybe(5) && maybe(-5), maybe(6) && maybe(-6), maybe(7) && maybe(-7), maybe(8) && maybe(-8))
	use(maybe(9) && maybe(-9), maybe(10) && maybe(-10), maybe(11) && maybe(-11), maybe(12) && maybe(-12))
	use(maybe(13) && maybe(-13), maybe(14) && maybe(-14), maybe(15) && maybe(-15), maybe(16) && maybe(-16))
	use(maybe(17) && maybe(-17), maybe(18) && maybe(-18), maybe(19) && maybe(-19), maybe(20) && maybe(-20))
	use(maybe(21) && maybe(-21), maybe(22) && maybe(-22), maybe(23) && maybe(-23), maybe(24) && maybe(-24))
	use(maybe(25) && maybe(-25), maybe(26) && maybe(-26), maybe(27) && maybe(-27), maybe(28) && maybe(-28))
	use(maybe(29) && maybe(-29), maybe(30) && maybe(-30), maybe(31) && maybe(-31), maybe(32) && maybe(-32))
	use(maybe(33) && maybe(-33), maybe(34) && maybe(-34), maybe(35) && maybe(-35), maybe(36) && maybe(-36))
	use(maybe(37) && maybe(-37), maybe(38) && maybe(-38), maybe(39) && maybe(-39), maybe(40) && maybe(-40))
	if !quiet {
		return
	}
	l.Return()
}
