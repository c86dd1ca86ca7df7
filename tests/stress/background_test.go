package stress

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// These race a call with one of the pool's own goroutines.

func TestStressBorrowerThatLeavesItsHooksLosesNothing(t *testing.T) {
	stressEachSeed(t, 6, func(p *stressPool, d rig.Dice) {
		p.reopen(func(c *thing.ThingPoolConfig) { c.MaxActive, c.TestOnBorrow, c.HookTimeout = 1, true, time.Second })

		for i := 0; i < 100 && !p.t.Failed(); i++ {
			if mustMake := d.OneIn(2); mustMake {
				p.Clear()
			}
			destroyed := p.destroyed.Load()

			ctx, cancel := context.WithCancel(context.Background())
			impatient := func() {
				lease, err := p.Borrow(ctx)
				defer lease.Return()

				if err != nil {
					assert.ErrorIs(p.t, err, context.Canceled)
					return
				}
				p.claim(lease.Value())
				p.borrowed.Add(1)
			}

			stressRace(d, impatient, cancel, func() { p.cycle(0, 1) })
			synctest.Wait()

			p.checkAtRest()
			assert.Equal(p.t, destroyed, p.destroyed.Load(), "objects destroyed")
		}
	})
}

// The calls wake at the instant of a prune, which may find nothing idle and stop its timer.
func TestStressPruningMissesNoReturn(t *testing.T) {
	const limit = 2 * time.Second

	stressRounds(t, func(p *stressPool, d rig.Dice) {
		trims := d.OneIn(2)
		p.set(func(c *thing.ThingPoolConfig) {
			c.TrimAfter, c.MaxIdleTime = 0, limit
			if trims {
				c.TrimAfter, c.MaxIdleTime = limit, 0
			}
		})

		leases := p.lendAll(1 + d(3))
		early := d(len(leases))
		stressReturn(leases[:early])

		atPrune := time.Duration(1+d(3)) * limit / 2
		later := func(call func()) func() {
			return func() {
				time.Sleep(atPrune)
				call()
			}
		}
		calls := []func(){later(func() { stressReturn(leases) }), later(func() { p.cycle(0, 1) })}
		stressRace(d, calls[:1+d(2)]...)

		rig.Pass(2 * limit)
		assert.Zero(p.t, p.NumIdle(), "idle objects, at twice their limit")
	})
}
