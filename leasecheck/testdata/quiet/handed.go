package quiet

import (
	"iter"
	"log"
	"os"
	"testing"
)

type holder struct {
	lease Lease
	conn  *Conn
	exit  func(int)
}

var global Lease

func returned() (Lease, error) { return p.Borrow(ctx) }

func namedResult() (l Lease, err error) {
	defer use()
	l, err = p.Borrow(ctx)
	return
}

func stored(h *holder, m map[int]Lease, list []Lease, c chan Lease) []Lease {
	global = p.Get()
	h.lease, _ = p.Borrow(ctx)
	m[0] = p.Get()
	c <- p.Get()
	take(p.Get())
	use(p.Get(), holder{lease: p.Get()})
	l := p.Get()
	use(&l)
	return append(list, p.Get())
}

func capturedAfter() func() {
	l := p.Get()
	return func() { l.Return() }
}

func capturedBefore() {
	var l Lease
	defer func() { l.Return() }()
	l = p.Get()
}

func assignedInAClosure(all iter.Seq[int]) {
	var l Lease
	for range all {
		l = p.Get()
		break
	}
	l.Return()
}

func methodValue(t *testing.T) {
	t.Cleanup(p.Get().Return)
	go p.Get().Return()
	defer p.Get().Return()
	use(p.Get().Detach())
}

func die() { log.Fatal() }

func pathsThatEnd(t *testing.T, tb testing.TB, h *holder) {
	l := p.Get()
	switch number() {
	case 0:
		panic(0)
	case 1:
		log.Fatalf("")
	case 2:
		os.Exit(1)
	case 3:
		t.Fatal()
	case 4:
		tb.Fatal()
	case 5:
		tb.Skip()
	case 6:
		die()
	case 7:
		h.exit(1)
	default:
		l.Return()
	}
}

func (h *holder) Get() Lease { return h.lease }

func notABorrow(h *holder) { use(h.Get().Value()) }

type otherPoolLease struct{}

func (otherPoolLease) Return() {}

func notALease(from interface{ Borrow() otherPoolLease }) { from.Borrow() }

// This one leaks on purpose.
//
//poolgen:ignore
func silenced() {
	p.Get()
	p.Get()
}
