//go:build rivals

package rivals

import (
	"context"
	"maps"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/bench/workload"
)

func TestEveryBoundedPoolResetsReusesAndBounds(t *testing.T) {
	workloads, err := workload.Select([]string{string(workload.Compare)}, nil)
	require.NoError(t, err)
	unbounded := []string{workload.SyncPool, workload.Unpooled, workload.ThreeCAS} // these keep no set of objects
	for _, w := range workloads {
		for _, name := range w.Pools {
			if !slices.Contains(unbounded, name) {
				t.Run(w.Name+"/"+name, func(t *testing.T) { rivals[name].checkFairness(t, w) })
			}
		}
	}
}

func (open opener[L]) checkFairness(t *testing.T, w workload.Workload) {
	synctest.Test(t, func(t *testing.T) {
		ctx, p, held := t.Context(), open(t, w), make([]L, w.Objects)
		objects := map[*Message]bool{}
		borrowAll := func() {
			for i := range held {
				loan, message, err := p.borrow(ctx)
				require.NoError(t, err)
				assert.Zero(t, message.ID, "the last borrower's data")
				message.ID, held[i], objects[message] = 1, loan, true
			}
		}
		returnAll := func() {
			for _, loan := range held {
				p.giveBack(loan)
			}
		}
		for _, use := range []func(){func() { p.burst(ctx, held) }, func() { p.cycle(ctx, 3) }, func() {}} {
			use()
			borrowAll()
			returnAll()
		}
		assert.Len(t, objects, w.Objects, "objects made")

		if w.FIFO {
			clear(objects)
			for range w.Objects {
				loan, message, err := p.borrow(ctx)
				require.NoError(t, err)
				objects[message] = true
				p.giveBack(loan)
			}
			assert.Len(t, objects, w.Objects, "objects lent in one rotation")
		}

		borrowAll()
		defer returnAll()
		want := time.Hour
		ctx, cancel := context.WithTimeout(ctx, want)
		defer cancel()
		if w.Limited {
			want = maxWait
		}
		start := time.Now()
		_, _, err := p.borrow(ctx)
		require.Error(t, err, "a borrow past the limit")
		assert.Equal(t, want, time.Since(start), "the wait for an exhausted pool")
	})
}

func TestSyncPoolResetsAndReuses(t *testing.T) {
	const borrows = 1000
	p, objects := openSyncPool(t, workload.Workload{}), map[*Message]bool{}
	for range borrows {
		p.cycle(t.Context(), 2)
		p.burst(t.Context(), make([]*Message, 2))
		loan, message, err := p.borrow(t.Context())
		require.NoError(t, err)
		require.Zero(t, message.ID, "the last borrower's data")
		message.ID, objects[message] = 1, true
		p.giveBack(loan)
	}
	assert.Less(t, len(objects), borrows, "objects made") // under -race, it drops some on purpose
}

func TestNewAllocatesForEachBorrow(t *testing.T) {
	ctx, p, held := t.Context(), openUnpooled(t, workload.Workload{}), make([]*Message, 8)
	assert.EqualValues(t, 8, testing.AllocsPerRun(100, func() { p.cycle(ctx, 8) }))
	assert.EqualValues(t, 8, testing.AllocsPerRun(100, func() { p.burst(ctx, held) }))
}

func TestEveryPoolOfTheHookWorkloadValidatesOncePerBorrow(t *testing.T) {
	workloads, err := workload.Select([]string{"hook"}, nil)
	require.NoError(t, err)
	for _, name := range workloads[0].Pools {
		t.Run(name, func(t *testing.T) { rivals[name].checkValidation(t, workloads[0]) })
	}
}

func (open opener[L]) checkValidation(t *testing.T, w workload.Workload) {
	calls := 0
	validate = func(context.Context, *Message) error { calls++; return nil }
	defer func() { validate = pass }()
	open(t, w).cycle(t.Context(), 10)
	assert.Equal(t, 10, calls)
}

func TestChannelLeaseEndsOnce(t *testing.T) {
	p := openChannelLease(t, workload.Workload{Objects: 2})
	lease, _, err := p.borrow(t.Context())
	require.NoError(t, err)
	_, _, err = p.borrow(t.Context())
	require.NoError(t, err)
	lease.Return()
	lease.Return()
	assert.Len(t, p.self.(*leasingChannel).idle, 1)
	assert.Panics(t, func() { lease.Value() })
}

func TestEveryKeyedPoolResetsAndKeepsAnObjectForEachKey(t *testing.T) {
	workloads, err := workload.Select([]string{"keyed-serial", "keys-100", "keys-blocked-100"}, nil)
	require.NoError(t, err)
	for _, w := range workloads {
		for _, name := range w.Pools {
			t.Run(w.Name+"/"+name, func(t *testing.T) { keyedRivals[name].checkKeys(t, w) })
		}
	}
}

func (open opener[L]) checkKeys(t *testing.T, w workload.Workload) {
	p, loans := open(t, w), map[*Message]int{}
	for range 3 {
		p.cycle(t.Context(), 100)
		for range 64 {
			loan, message, err := p.borrow(t.Context())
			require.NoError(t, err)
			assert.Zero(t, message.ID, "the last borrower's data")
			message.ID = 1
			loans[message]++
			p.giveBack(loan)
		}
	}
	assert.Equal(t, slices.Repeat([]int{3}, 64), slices.Collect(maps.Values(loans)))
}
