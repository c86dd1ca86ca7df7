//go:build rivals

package rivals

import (
	"context"
	"testing"
	"time"

	"github.com/poolgen/poolgen/bench/workload"
)

const (
	maxWait        = time.Minute // under Workload.Limited; never reached
	evictionPeriod = time.Second // under Workload.Maintained
)

// pool adapts one pool whose loans are of type L.
type pool[L any] struct {
	self any // the pool alone, to be weighed

	// A call through a func value would be a good part of the fastest
	// operations, so each pool spells out these loops with direct calls.
	cycle func(ctx context.Context, n int)    // borrow, write and return, n times
	burst func(ctx context.Context, held []L) // borrow and write to fill held, then return all

	// Only the pools of the shape Rotation have this one.
	rotate func(ctx context.Context, held []L) // return each loan in turn, then borrow and write in its place

	// The workloads that switch goroutines call every pool through these.
	borrow   func(ctx context.Context) (L, *Message, error)
	giveBack func(L)
}

// hold borrows n objects.
func (p pool[L]) hold(n int) []L {
	held := make([]L, n)
	for i := range held {
		var err error
		held[i], _, err = p.borrow(context.Background())
		must(err)
	}
	return held
}

func (p pool[L]) giveAllBack(held []L) {
	for _, loan := range held {
		p.giveBack(loan)
	}
}

// drop never ends n loans. Each is of an object that has been returned before, as in a running program.
func (p pool[L]) drop(n int) {
	for range n {
		p.giveAllBack(p.hold(1))
		p.hold(1)
	}
}

// An opener makes a pool for a workload, and has tb's cleanup stop its goroutines.
// A function that returns one must be go:noinline: in the copies of closures that
// inlining makes, the compiler inlines no call, which would slow that pool alone.
type opener[L any] func(tb testing.TB, w workload.Workload) pool[L]

// rival is an opener of any type of loan.
type rival interface {
	benchmark(b *testing.B, w workload.Workload)
	checkFairness(t *testing.T, w workload.Workload)
	checkValidation(t *testing.T, w workload.Workload)
	checkKeys(t *testing.T, w workload.Workload)
	checkRefusal(t *testing.T, w workload.Workload)
}

// rivals has the pools that any revision of the generator can build. The files
// that need the present one add theirs, and the build tag "earlier" leaves them out.
var rivals = map[string]rival{
	workload.Poolgen:      openGenerated(func(*settings) {}),
	workload.Channel:      opener[*Message](openChannel),
	workload.ChannelLease: opener[channelLease](openChannelLease),
	workload.Puddle:       opener[puddleLoan](openPuddle),
	workload.Commons:      opener[*Message](openCommons),
	workload.SyncPool:     opener[*Message](openSyncPool),
	workload.Unpooled:     opener[*Message](openUnpooled),
}

// keyedRivals are for the workloads with keys. They have no burst.
// The build tag "keyless" leaves them out, for a revision that writes no keyed pool.
var keyedRivals = map[string]rival{}

// rivalIn gives the pool of that name that can do w.
func rivalIn(w workload.Workload, name string) rival {
	switch {
	case w.Keys > 0:
		return keyedRivals[name]
	case w.Bound && name == workload.Poolgen:
		return opener[BoundPoolLease](openBound)
	}
	return rivals[name]
}

// must is for errors that no workload should meet. It panics, as it runs in any goroutine.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
