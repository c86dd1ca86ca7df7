//go:build stepped

package keyed

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/templates/internal/stepped"
	"github.com/poolgen/poolgen/templates/pool/internal/api"
)

// These run under TestInterleavings, in the templates folder. Besides its own checks, each
// scenario fails if a thread hangs, a cap is passed, an object has two users, or a count or Keys is off.

func TestInterleavedReturnFindsTheWaiterOfAnotherKey(t *testing.T) {
	interleave(t, 1, func(p *steppedPool) stepped.Trial {
		loan := p.borrow("a")
		return stepped.Trial{Threads: []func(){loan.giveBack, func() { p.borrow("b") }}}
	})
}

func TestInterleavedBorrowAndShedShareOneIdleObject(t *testing.T) {
	interleave(t, 1, func(p *steppedPool) stepped.Trial {
		p.borrow("a").giveBack()

		var aWins, bWins bool
		return stepped.Trial{
			Threads: []func(){func() { aWins = p.tryBorrow("a") }, func() { bWins = p.tryBorrow("b") }},
			Check:   func() { assert.NotEqual(p.t, aWins, bWins, "one has the slot") },
		}
	})
}

func TestInterleavedBorrowOutlivesItsKey(t *testing.T) {
	interleave(t, 2, func(p *steppedPool) stepped.Trial {
		loan := p.borrow("a")
		loan.object.held = false
		return stepped.Trial{Threads: []func(){
			func() { assert.NoError(p.t, loan.Invalidate()) },
			func() { p.borrow("a") },
		}}
	})
}

func TestInterleavedFirstCallersShareTheirKey(t *testing.T) {
	interleave(t, 2, func(p *steppedPool) stepped.Trial {
		return stepped.Trial{Threads: []func(){p.cycle("a"), func() { assert.NotErrorIs(p.t, p.Add(context.Background(), "a"), api.ErrThingPoolClosed) }}}
	})
}

func TestInterleavedRemoveSparesNoObjectAndFailsNoBorrow(t *testing.T) {
	for name, idle := range map[string]bool{"idle": true, "on loan": false} {
		t.Run(name, func(t *testing.T) {
			interleave(t, 2, func(p *steppedPool) stepped.Trial {
				loan := p.borrow("a")
				if idle {
					loan.giveBack()
				}
				removed := false
				return stepped.Trial{Threads: []func(){
					func() { p.Remove("a"); removed = true },
					func() {
						loan.giveBack()
						after := removed
						next := p.borrow("a")
						assert.False(p.t, after && next.object == loan.object, "a borrow after Remove got the old object")
						next.giveBack()
					},
				}, Check: func() { assert.True(p.t, loan.object.destroyed, "the old object is destroyed") }}
			})
		})
	}
}
