package stress

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// Each round here is one short race, with no later traffic that could hide a mistake.

// stressRounds repeats a race, on pools that have and have not seen contention.
func stressRounds(t *testing.T, round func(p *stressPool, d rig.Dice)) {
	t.Helper()
	stressEachSeed(t, 6, func(p *stressPool, d rig.Dice) {
		if d.OneIn(2) {
			p.contend(d)
		}
		for i := 0; i < 60 && !p.t.Failed(); i++ {
			round(p, d)
			p.checkAtRest()
		}
	})
}

// lendAll sets both limits to n, and lends n objects that have been idle, so that they return with no lock.
func (p *stressPool) lendAll(n int) []thing.ThingPoolLease {
	p.limit(n, n, thing.ThingPoolBlock)
	stressReturn(p.hold(n))
	return p.hold(n)
}

func TestStressLastReturnWakesTheBorrower(t *testing.T) {
	stressRounds(t, func(p *stressPool, d rig.Dice) {
		leases := p.lendAll(1 + d(3))
		stressRace(d, leases[0].Return, func() { stressReturn(p.hold(1)) })
		stressReturn(leases)
	})
}

func TestStressCancelledWaiterLosesNothing(t *testing.T) {
	stressRounds(t, func(p *stressPool, d rig.Dice) {
		lease := p.lendAll(1)[0]
		ctx, cancel := context.WithCancel(context.Background())
		impatient := func() {
			lease, err := p.Borrow(ctx)
			defer lease.Return()
			if !errors.Is(err, context.Canceled) && assert.NoError(p.t, err) {
				p.claim(lease.Value())
				p.borrowed.Add(1)
			}
		}
		end := rig.OneOf(d, lease.Return, func() {
			_ = lease.Value().Reset()
			assert.NoError(p.t, lease.Invalidate())
		})
		stressRace(d, impatient, cancel, end, func() { stressReturn(p.hold(1)) })
	})
}

func TestStressOneCopyOfALeaseEndsIt(t *testing.T) {
	stressRounds(t, func(p *stressPool, d rig.Dice) {
		lease := p.lendAll(1)[0]
		v := lease.Value()
		_ = v.Reset()
		var resets, others atomic.Int32
		v.OnReset = func() { resets.Add(1) }
		invalidate := func() {
			if err := lease.Invalidate(); !errors.Is(err, thing.ErrThingPoolReturned) && assert.NoError(p.t, err) {
				others.Add(1)
			}
		}
		detach := func() {
			defer func() { _ = recover() }() // the losers panic
			assert.Same(p.t, v, lease.Detach())
			p.detached.Add(1)
			others.Add(1)
		}
		end := func() func() { return rig.OneOf(d, lease.Return, lease.Return, invalidate, detach) }
		var next thing.ThingPoolLease
		stressRace(d, end(), end(), end(), func() { next = p.hold(1)[0] })

		assert.EqualValues(p.t, 1, resets.Load()+others.Load(), "calls that ended the loan")
		require.False(p.t, next.Ended(), "a stale copy ended the next loan")
		v.OnReset = nil
		next.Return()
	})
}

// The goroutine that is behind has less to do, so it catches up, and the two meet on lease after lease.
func TestStressCopiesOfManyLeasesEndEachOnce(t *testing.T) {
	stressEachSeed(t, 4, func(p *stressPool, d rig.Dice) {
		for range stressScale {
			leases := p.lendAll(rig.OneOf(d, 100, 1000))
			sweep := func() { stressReturn(leases) }
			stressRace(d, sweep, sweep)
			p.checkAtRest()
		}
	})
}

func TestStressRetireMissesNoReturn(t *testing.T) {
	stressRounds(t, func(p *stressPool, d rig.Dice) {
		leases := p.lendAll(rig.OneOf(d, 2, 3, 10))
		old := p.made.Load()
		stressRace(d, func() { stressReturn(leases[1:]) }, func() {
			p.Retire()
			stressReturn(p.hold(1)) // so that the lock-free path is open when the last old object comes back
		})
		leases[0].Return()
		assert.Equal(p.t, old, p.destroyed.Load(), "objects from before Retire, against those destroyed")
	})
}

func TestStressLoweredLimitMissesNoReturn(t *testing.T) {
	stressRounds(t, func(p *stressPool, d rig.Dice) {
		n := rig.OneOf(d, 1, 2, 9)
		leases, lower := p.lendAll(n), d(n)
		maxActive, maxIdle := lower, n
		if d.OneIn(2) {
			maxActive, maxIdle = n, lower
		}
		stressRace(d, func() { stressReturn(leases) }, func() { p.limit(maxActive, maxIdle, thing.ThingPoolBlock) })
		assert.Equal(p.t, lower, p.NumIdle())
	})
}

func TestStressOverlappingReturnsFillMaxIdleExactly(t *testing.T) {
	stressRounds(t, func(p *stressPool, d rig.Dice) {
		maxIdle := rig.OneOf(d, 1, 2, 8, 9)
		p.limit(-1, maxIdle, thing.ThingPoolFail)
		one, other := p.hold(maxIdle), p.hold(1+d(maxIdle))
		stressRace(d, func() { stressReturn(one) }, func() { stressReturn(other) })
		assert.Equal(p.t, maxIdle, p.NumIdle())
	})
}

func TestStressCloseMissesNoReturn(t *testing.T) {
	stressEachSeed(t, 200, func(p *stressPool, d rig.Dice) {
		if d.OneIn(20) {
			p.contend(d)
		}
		leases := p.lendAll(rig.OneOf(d, 1, 2, 9))
		borrowUntilClosed := func() {
			for range 20 {
				lease, err := p.Borrow(context.Background())
				if err != nil {
					assert.ErrorIs(p.t, err, thing.ErrThingPoolClosed)
					return
				}
				p.claim(lease.Value())
				p.borrowed.Add(1)
				lease.Return()
			}
		}
		calls := []func(){func() { stressReturn(leases) }, func() { assert.NoError(p.t, p.Close()) }, borrowUntilClosed}
		stressRace(d, calls[:2+d(2)]...)
		assert.Equal(p.t, p.made.Load(), p.destroyed.Load(), "made, against destroyed")
	})
}
