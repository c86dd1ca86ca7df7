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

func TestEveryPoolDoesTheWorkOfItsWorkloads(t *testing.T) {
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

		if w.Shape == workload.Saturated {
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
			require.Error(t, err)
			assert.Equal(t, want, time.Since(start), "the wait for an exhausted pool")
		}
	})
}

func TestEachAdditionChangesTheConfig(t *testing.T) {
	assert.ElementsMatch(t, workload.Additions, slices.Collect(maps.Keys(additions)))
	for name, turnOn := range additions {
		var config MessagePoolConfig
		turnOn(&config)
		assert.False(t, reflect.ValueOf(config).FieldByName(name).IsZero(), name)
	}
}
