package rivals

import (
	"context"
	"maps"
	"reflect"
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
	for _, w := range workloads {
		for _, name := range w.Pools {
			if name != workload.SyncPool && name != workload.Unpooled { // these keep no set of objects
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

func TestEachAdditionSetsItsField(t *testing.T) {
	assert.ElementsMatch(t, workload.Additions, slices.Collect(maps.Keys(additions)))
	for name, turnOn := range additions {
		var s settings
		turnOn(&s)
		assert.False(t, reflect.ValueOf(s).FieldByName(name).IsZero(), name)
	}
}
