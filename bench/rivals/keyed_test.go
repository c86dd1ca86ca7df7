//go:build rivals && !keyless

package rivals

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/puddle/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/bench/workload"
)

func init() {
	keyedRivals[workload.Poolgen] = opener[MessagePoolLease](openKeyed)
	keyedRivals[workload.Map] = opener[MessagePoolLease](openMap)
	keyedRivals[workload.MapPuddle] = opener[puddleLoan](openMapOfPuddles)
}

// A rotation deals out the keys that a workload's loans go round.
type rotation struct {
	keys  []string
	dealt atomic.Int64
}

func newRotation(w workload.Workload) *rotation {
	return &rotation{keys: keyNames(cmp.Or(w.UsedKeys, w.Keys))}
}

// deal reserves n turns, and gives the index of the first. It is shared, so a loop calls it only once.
func (r *rotation) deal(n int) int {
	if n > 1 {
		n++ // or whole rounds would have every goroutine start at the same key
	}
	return int((r.dealt.Add(int64(n)) - int64(n)) % int64(len(r.keys)))
}

func (r *rotation) after(at int) int {
	if at++; at == len(r.keys) {
		return 0
	}
	return at
}

func openKeyed(tb testing.TB, w workload.Workload) pool[MessagePoolLease] {
	p, err := NewKeyedMessagePool(KeyedMessagePoolFactory{}, func(c *KeyedMessagePoolConfig) {
		c.PerKey.MaxActive, c.PerKey.MaxIdle, c.MaxTotal = w.Objects, w.Objects, w.MaxTotal
	})
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, p.Shutdown(context.Background())) })
	keys := keyNames(w.Keys + w.Blocked)
	for _, key := range keys[:min(w.Keys, w.MaxTotal/w.Objects)] {
		for range w.Objects {
			require.NoError(tb, p.Add(context.Background(), key))
		}
	}
	block(tb, p, keys[w.Keys:])
	turns := newRotation(w)
	return pool[MessagePoolLease]{
		self: p,
		cycle: func(ctx context.Context, n int) {
			for i, at := 0, turns.deal(n); i < n; i, at = i+1, turns.after(at) {
				lease, err := p.Borrow(ctx, turns.keys[at])
				must(err)
				lease.Value().ID = i
				lease.Return()
			}
		},
		borrow: func(ctx context.Context) (MessagePoolLease, *Message, error) {
			return withValue(p.Borrow(ctx, turns.keys[turns.deal(1)]))
		},
		giveBack: MessagePoolLease.Return,
	}
}

// block holds the one object of each key, with a waiter behind it, until tb's cleanup.
func block(tb testing.TB, p *KeyedMessagePool, keys []string) {
	var waiters sync.WaitGroup
	tb.Cleanup(waiters.Wait)
	for _, key := range keys {
		held, err := p.Borrow(context.Background(), key)
		require.NoError(tb, err)
		tb.Cleanup(held.Return)
		waiters.Go(func() {
			assert.NoError(tb, p.Do(context.Background(), key, func(*Message) error { return nil }))
		})
	}
	for len(keys) > 0 && p.Stats().Waiting < len(keys) {
		time.Sleep(time.Millisecond)
	}
}

func withValue(lease MessagePoolLease, err error) (MessagePoolLease, *Message, error) {
	if err != nil {
		return lease, nil, err
	}
	return lease, lease.Value(), nil
}

// A poolMap is the keyed pool that programs write for themselves. It has no total cap, and forgets no key.
type poolMap[P any] struct {
	mu    sync.RWMutex
	pools map[string]*P
}

func newPoolMap[P any](w workload.Workload, open func() *P) *poolMap[P] {
	m := &poolMap[P]{pools: map[string]*P{}}
	for _, key := range keyNames(w.Keys) {
		m.pools[key] = open()
	}
	return m
}

func (m *poolMap[P]) get(key string) *P {
	m.mu.RLock()
	p := m.pools[key]
	m.mu.RUnlock()
	return p
}

func openMap(tb testing.TB, w workload.Workload) pool[MessagePoolLease] {
	m, turns := newPoolMap(w, func() *MessagePool {
		p := MustNewMessagePool(MessagePoolFactory{}, func(c *MessagePoolConfig) { c.MaxActive, c.MaxIdle = w.Objects, w.Objects })
		for range w.Objects {
			require.NoError(tb, p.Add(context.Background()))
		}
		return p
	}), newRotation(w)
	return pool[MessagePoolLease]{
		self: m,
		cycle: func(ctx context.Context, n int) {
			for i, at := 0, turns.deal(n); i < n; i, at = i+1, turns.after(at) {
				lease, err := m.get(turns.keys[at]).Borrow(ctx)
				must(err)
				lease.Value().ID = i
				lease.Return()
			}
		},
		borrow: func(ctx context.Context) (MessagePoolLease, *Message, error) {
			return withValue(m.get(turns.keys[turns.deal(1)]).Borrow(ctx))
		},
		giveBack: MessagePoolLease.Return,
	}
}

func openMapOfPuddles(tb testing.TB, w workload.Workload) pool[puddleLoan] {
	m, turns := newPoolMap(w, func() *puddle.Pool[*Message] {
		p := openPuddle(tb, w).self.(*puddle.Pool[*Message])
		for range w.Objects {
			require.NoError(tb, p.CreateResource(context.Background()))
		}
		return p
	}), newRotation(w)
	return pool[puddleLoan]{
		self: m,
		cycle: func(ctx context.Context, n int) {
			for i, at := 0, turns.deal(n); i < n; i, at = i+1, turns.after(at) {
				loan, err := m.get(turns.keys[at]).Acquire(ctx)
				must(err)
				message := loan.Value()
				message.ID = i
				message.Reset()
				loan.Release()
			}
		},
		borrow: func(ctx context.Context) (puddleLoan, *Message, error) {
			loan, err := m.get(turns.keys[turns.deal(1)]).Acquire(ctx)
			if err != nil {
				return nil, nil, err
			}
			return loan, loan.Value(), nil
		},
		giveBack: func(loan puddleLoan) {
			loan.Value().Reset()
			loan.Release()
		},
	}
}
