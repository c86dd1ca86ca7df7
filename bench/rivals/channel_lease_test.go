//go:build rivals

package rivals

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/poolgen/poolgen/bench/workload"
)

// leasingChannel is one buffered channel with the lease of the generated pool:
// the least that a pool can do if every object is to pass through a channel.
type leasingChannel struct{ idle chan *channelEntry }

type channelEntry struct {
	generation atomic.Uint64 // loans ended so far
	pool       *leasingChannel
	value      *Message
	_          [40]byte // gives each entry a cache line of its own
}

type channelLease struct {
	entry      *channelEntry
	generation uint64
}

func (p *leasingChannel) Borrow(ctx context.Context) (channelLease, error) {
	if err := ctx.Err(); err != nil {
		return channelLease{}, err
	}
	select {
	case e := <-p.idle:
		return channelLease{e, e.generation.Load()}, nil
	default:
	}
	select {
	case e := <-p.idle:
		return channelLease{e, e.generation.Load()}, nil
	case <-ctx.Done():
		return channelLease{}, ctx.Err()
	}
}

func (l channelLease) Value() *Message {
	if l.entry == nil || l.entry.generation.Load() != l.generation {
		panic("the loan has ended")
	}
	return l.entry.value
}

func (l channelLease) Return() {
	if e := l.entry; e != nil && e.generation.CompareAndSwap(l.generation, l.generation+1) {
		e.value.Reset()
		e.pool.idle <- e
	}
}

func openChannelLease(_ testing.TB, w workload.Workload) pool[channelLease] {
	p := &leasingChannel{idle: make(chan *channelEntry, w.Objects)}
	for range w.Objects {
		p.idle <- &channelEntry{pool: p, value: new(Message)}
	}
	return pool[channelLease]{
		self: p,
		cycle: func(ctx context.Context, n int) {
			for i := range n {
				lease, err := p.Borrow(ctx)
				must(err)
				lease.Value().ID = i
				lease.Return()
			}
		},
		burst: func(ctx context.Context, held []channelLease) {
			for i := range held {
				lease, err := p.Borrow(ctx)
				must(err)
				lease.Value().ID = i
				held[i] = lease
			}
			for _, lease := range held {
				lease.Return()
			}
		},
		borrow: func(ctx context.Context) (channelLease, *Message, error) {
			lease, err := p.Borrow(ctx)
			if err != nil {
				return lease, nil, err
			}
			return lease, lease.Value(), nil
		},
		giveBack: channelLease.Return,
	}
}
