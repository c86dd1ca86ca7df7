package stress

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// What Thing.Data holds in the stress tests. It is a plain field, and a loan touches
// no atomic of the test's, so only the pool orders one user's writes before the next's.
const (
	stressIdle = iota // as Reset leaves it
	stressLent
	stressGone
)

// stressScale multiplies the work when there is no race detector to slow it down. A
// goroutine must stay busy for longer than another processor takes to wake.
var stressScale = rig.ByRace(1, 25)

// stressPool has no hook but make and destroy, so its loans take the lock-free path.
type stressPool struct {
	*thing.ThingPool
	t                         *testing.T
	made, destroyed, detached atomic.Uint64
	borrowed                  atomic.Uint64 // each goroutine adds its loans when it is done
}

// stressEachSeed runs test on a new pool for each seed, in a bubble, where a lost
// wake-up is a deadlock and so a failure. Goroutines in a bubble do run in parallel.
func stressEachSeed(t *testing.T, quick uint64, test func(p *stressPool, d rig.Dice)) {
	t.Helper()
	rig.EachSeed(t, quick, func(seed uint64) {
		synctest.Test(t, func(t *testing.T) {
			p := &stressPool{t: t}
			p.ThingPool = thing.MustNewThingPool(thing.ThingPoolFactory{Make: p.make, Destroy: p.destroy}, func(c *thing.ThingPoolConfig) {
				c.LIFO, c.MaxIdle, c.MinEvictableIdleTime = seed%3 != 0, -1, 0
			})
			test(p, rig.Seeded(seed, 0))
			p.checkAtRest()
			require.NoError(t, p.Shutdown(context.Background()))
			assert.Equal(t, p.made.Load(), p.destroyed.Load()+p.detached.Load(), "made, against destroyed and detached")
		})
	})
}

// reopen replaces the pool, which must be empty, with one that validates if it is set to.
func (p *stressPool) reopen(edit func(*thing.ThingPoolConfig)) {
	old := p.Config()
	require.NoError(p.t, p.Close())

	f := thing.ThingPoolFactory{Make: p.make, Validate: p.validate, Destroy: p.destroy}
	p.ThingPool = thing.MustNewThingPool(f, func(c *thing.ThingPoolConfig) { *c = old }, edit)
}

func (p *stressPool) validate(_ context.Context, v *thing.Thing) error {
	p.claim(v)
	v.Data = stressIdle

	return nil
}

func (p *stressPool) make(context.Context) (*thing.Thing, error) {
	return &thing.Thing{ID: int(p.made.Add(1))}, nil
}

func (p *stressPool) destroy(_ context.Context, v *thing.Thing) error {
	if v.Data != stressIdle {
		p.t.Errorf("object %d is destroyed while on loan, or twice", v.ID)
	}
	v.Data = stressGone
	p.destroyed.Add(1)
	return nil
}

func (p *stressPool) set(edit func(*thing.ThingPoolConfig)) { assert.NoError(p.t, p.Reconfigure(edit)) }

func (p *stressPool) limit(maxActive, maxIdle int, action thing.ThingPoolAction) {
	p.set(func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxIdle, c.WhenExhausted = maxActive, maxIdle, action })
}

// take borrows an object that must be available. The caller counts the loan.
func (p *stressPool) take() thing.ThingPoolLease {
	lease, err := p.Borrow(context.Background())
	if err != nil {
		p.t.Errorf("Borrow: %v; %+v", err, p.Stats())
		runtime.Goexit()
	}
	p.claim(lease.Value())
	return lease
}

func (p *stressPool) claim(v *thing.Thing) {
	if v.Data != stressIdle {
		p.t.Errorf("object %d is lent while on loan, or after its destroy", v.ID)
	}
	v.Data = stressLent
}

// hold borrows n objects, and counts the loans.
func (p *stressPool) hold(n int) []thing.ThingPoolLease {
	leases := make([]thing.ThingPoolLease, n)
	for i := range leases {
		leases[i] = p.take()
	}
	p.borrowed.Add(uint64(n))
	return leases
}

func stressReturn(leases []thing.ThingPoolLease) {
	for _, lease := range leases {
		lease.Return()
	}
}

// cycle makes about this many loans, burst at a time.
func (p *stressPool) cycle(loans, burst int) {
	leases, rounds := make([]thing.ThingPoolLease, burst), 1+loans/burst
	for range rounds {
		for i := range leases {
			leases[i] = p.take()
		}
		stressReturn(leases)
	}
	p.borrowed.Add(uint64(rounds * burst))
}

// contend has goroutines collide on the pool, which is what gives each processor a lane.
func (p *stressPool) contend(d rig.Dice) {
	p.limit(4, -1, thing.ThingPoolFail)
	work := func() { p.cycle(300*stressScale, 1) }
	stressRace(d, work, work, work, work)
}

// checkAtRest checks the counts, while nothing is on loan and no call is in progress.
func (p *stressPool) checkAtRest() {
	got := p.Stats()
	want := got
	want.Borrowed, want.Made, want.Destroyed, want.Detached = p.borrowed.Load(), p.made.Load(), p.destroyed.Load(), p.detached.Load()
	want.Active, want.Waiting, want.Making, want.Destroying = 0, 0, 0, 0
	want.Idle = int(want.Made - want.Destroyed - want.Detached)
	if c := p.Config(); got != want || got.Idle > rig.Limit(c.MaxIdle) {
		p.t.Fatalf("at rest under MaxIdle %d:\n got %+v\nwant %+v", c.MaxIdle, got, want)
	}
}

// stressRace runs the calls together, each after a tiny random delay, and waits for them.
func stressRace(d rig.Dice, calls ...func()) {
	var racers sync.WaitGroup
	var ready atomic.Int32
	for _, call := range calls {
		delay := d(1 << d(8))
		racers.Go(func() {
			// Spin for a partner on another processor, but not for ever: there may be none.
			ready.Add(1)
			for spins := 0; int(ready.Load()) < min(len(calls), 2) && spins < 3000*stressScale; {
				spins++
			}
			for range delay {
				ready.Load()
			}
			call()
		})
	}
	racers.Wait()
}
