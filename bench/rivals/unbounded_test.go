//go:build rivals

package rivals

import (
	"context"
	"sync"
	"testing"

	"github.com/poolgen/poolgen/bench/workload"
)

// openSyncPool does less than the bounded pools: it has no limit, context or lease.
func openSyncPool(testing.TB, workload.Workload) pool[*Message] {
	p := &sync.Pool{New: func() any { return new(Message) }}
	return pool[*Message]{
		self: p,
		cycle: func(_ context.Context, n int) {
			for i := range n {
				m := p.Get().(*Message)
				m.ID = i
				m.Reset()
				p.Put(m)
			}
		},
		burst: func(_ context.Context, held []*Message) {
			for i := range held {
				held[i] = p.Get().(*Message)
				held[i].ID = i
			}
			for _, m := range held {
				m.Reset()
				p.Put(m)
			}
		},
		borrow: func(context.Context) (*Message, *Message, error) {
			m := p.Get().(*Message)
			return m, m, nil
		},
		giveBack: func(m *Message) {
			m.Reset()
			p.Put(m)
		},
	}
}

// openUnpooled allocates for each borrow, and leaves the rest to the collector.
func openUnpooled(testing.TB, workload.Workload) pool[*Message] {
	return pool[*Message]{
		cycle: func(_ context.Context, n int) {
			for i := range n {
				newOnHeap().ID = i
			}
		},
		burst: func(_ context.Context, held []*Message) {
			for i := range held {
				held[i] = &Message{ID: i}
			}
		},
		borrow: func(context.Context) (*Message, *Message, error) {
			m := new(Message)
			return m, m, nil
		},
		giveBack: func(*Message) {},
	}
}

// newOnHeap is not inlined, or the object would be on the stack, where no pool could help.
//
//go:noinline
func newOnHeap() *Message { return new(Message) }
