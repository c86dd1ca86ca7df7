//go:build rivals

package rivals

import (
	"context"
	"sync"
	"testing"

	"github.com/poolgen/poolgen/bench/workload"
)

// openSyncPool does less than the bounded pools: it has no limit, order, context or lease.
func openSyncPool(_ testing.TB, w workload.Workload) pool[*Message] {
	p := &sync.Pool{New: func() any { return new(Message) }}
	return pool[*Message]{
		self:  p,
		cycle: syncPoolCycle(p, w),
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
		rotate: func(_ context.Context, held []*Message) {
			for i, m := range held {
				m.Reset()
				p.Put(m)
				held[i] = p.Get().(*Message)
				held[i].ID = i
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

// syncPoolCycle is the same for all of workload.Calls, as sync.Pool has only Get and Put.
//
//go:noinline
func syncPoolCycle(p *sync.Pool, w workload.Workload) func(context.Context, int) {
	switch {
	case w.Churning: // nothing is put, so each Get calls New
		return func(_ context.Context, n int) {
			for i := range n {
				p.Get().(*Message).ID = i
			}
		}
	case w.Refusing:
		return func(_ context.Context, n int) {
			for i := range n {
				m := p.Get().(*Message)
				m.ID = i
				if m.isLarge() {
					continue
				}
				m.Reset()
				p.Put(m)
			}
		}
	default:
		return func(_ context.Context, n int) {
			for i := range n {
				m := p.Get().(*Message)
				m.ID = i
				m.Reset()
				p.Put(m)
			}
		}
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
