//go:build stepped

package pool

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/templates/internal/stepped"
	"github.com/poolgen/poolgen/templates/pool/internal/api"
)

// In these a stamp is used for longer than one loan: by Do, which need not change it, or by the next object's record.

func (p *steppedPool) mustDo() {
	_, err := p.do()
	assert.NoError(p.t, err)
}

func TestInterleavedCallsOfDoShareNoObject(t *testing.T) {
	interleave(t, steppedCached, 2, func(p *steppedPool) stepped.Trial {
		p.lendEachOnce()
		return steppedThreads(func() { p.mustDo(); p.mustDo() }, func() { p.mustDo(); p.cycle() })
	})
}

func TestInterleavedDoFindsTheWaiter(t *testing.T) {
	interleave(t, steppedCached, 1, func(p *steppedPool) stepped.Trial {
		p.lendEachOnce()
		return steppedThreads(p.mustDo, p.patientCycle)
	})
}

func TestInterleavedOldLeaseCannotEndALoanOfDo(t *testing.T) {
	interleave(t, []steppedLayout{steppedShared}, 1, func(p *steppedPool) stepped.Trial {
		old := p.take()
		p.giveBack(old)
		return steppedThreads(func() { p.mustDo(); p.mustDo() }, old.Return)
	})
}

func TestInterleavedNewCheckCatchesADoThatHasBegun(t *testing.T) {
	interleave(t, []steppedLayout{steppedShared}, 1, func(p *steppedPool) stepped.Trial {
		loan := p.take()

		return steppedThreads(func() {
			id, err := p.do()
			assert.NoError(p.t, err)
			assert.True(p.t, p.validated[id])
		}, func() {
			p.set(func(c *api.ThingPoolConfig) { c.TestOnBorrow = true })
			p.giveBack(loan)
		})
	})
}

func TestInterleavedCloseMissesNoLoanOfDo(t *testing.T) {
	interleave(t, steppedCached, 1, func(p *steppedPool) stepped.Trial {
		p.lendEachOnce()

		return stepped.Trial{
			Threads: []func(){func() { _, _ = p.do() }, func() { assert.NoError(p.t, p.Shutdown(context.Background())) }},
			Check:   func() { assert.Len(p.t, p.destroyed, p.made) },
		}
	})
}

func TestInterleavedOldLeaseCannotEndALoanOfTheNextObject(t *testing.T) {
	interleave(t, steppedLayouts, 1, func(p *steppedPool) stepped.Trial {
		old := p.take()
		delete(p.held, old.id)

		return steppedThreads(func() {
			_ = old.Invalidate()
			if next, err := p.wait(context.Background()); assert.NoError(p.t, err) {
				stepped.Step()
				assert.False(p.t, next.Ended())
			}
		}, old.Return)
	})
}
