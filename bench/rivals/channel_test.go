//go:build rivals

package rivals

import (
	"context"
	"testing"
	"time"

	"github.com/poolgen/poolgen/bench/workload"
)

// channelPool is the pool that most programs write for themselves: a buffered
// channel, filled at the start. It has no lease, so it cannot tell a second return.
type channelPool struct {
	idle    chan *Message
	limited bool
}

func (p *channelPool) get(ctx context.Context) (*Message, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// Only a borrow that must wait pays for a timer and a full select.
	select {
	case m := <-p.idle:
		return m, nil
	default:
	}
	var timeout <-chan time.Time
	if p.limited {
		timer := time.NewTimer(maxWait)
		defer timer.Stop()
		timeout = timer.C
	}
	select {
	case m := <-p.idle:
		return m, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-timeout:
		return nil, context.DeadlineExceeded
	}
}

func (p *channelPool) put(m *Message) {
	m.Reset()
	p.idle <- m
}

func openChannel(_ testing.TB, w workload.Workload) pool[*Message] {
	p := &channelPool{idle: make(chan *Message, w.Objects), limited: w.Limited}
	for range w.Objects {
		p.idle <- new(Message)
	}
	return pool[*Message]{
		self: p,
		cycle: func(ctx context.Context, n int) {
			for i := range n {
				m, err := p.get(ctx)
				must(err)
				m.ID = i
				p.put(m)
			}
		},
		burst: func(ctx context.Context, held []*Message) {
			for i := range held {
				m, err := p.get(ctx)
				must(err)
				m.ID = i
				held[i] = m
			}
			for _, m := range held {
				p.put(m)
			}
		},
		borrow: func(ctx context.Context) (*Message, *Message, error) {
			m, err := p.get(ctx)
			return m, m, err
		},
		giveBack: p.put,
	}
}
