//go:build stepped

package keyed

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/templates/internal/stepped"
	"github.com/poolgen/poolgen/templates/pool/internal/api"
)

// In these, a slot moves to the key b: an object of a is destroyed, while a borrower of b waits.

// borrowUnless keeps what it borrows. The borrow may fail only with the given error.
func (p *steppedPool) borrowUnless(ctx context.Context, key string, allowed error) {
	if lease, err := p.Borrow(ctx, key); err == nil {
		p.hold(key, lease)
	} else {
		assert.ErrorIs(p.t, err, allowed)
	}
}

func (p *steppedPool) fill(keys ...string) {
	for _, key := range keys {
		assert.NoError(p.t, p.Add(context.Background(), key))
	}
}

func allowTwoForEachKey(c *KeyedThingPoolConfig) { c.PerKey.MaxActive = 2 }

func TestInterleavedMoveOutlivesABorrowerThatGivesUp(t *testing.T) {
	interleaveLocks(t, 1, func(p *steppedPool) stepped.Trial {
		p.fill("a")
		ctx, cancel := context.WithCancel(context.Background())

		return stepped.Trial{Threads: []func(){func() { p.borrowUnless(ctx, "b", context.Canceled) }, cancel}}
	})
}

// The borrower gives up as the destroy ends, and comes back for another key. Only the slot that it left can serve that.
func TestInterleavedMoveThatNobodyAwaitsServesAnotherKey(t *testing.T) {
	interleaveLocks(t, 1, func(p *steppedPool) stepped.Trial {
		p.fill("a")
		ctx, cancel := context.WithCancel(context.Background())
		p.afterDestroy = cancel

		return stepped.Trial{Threads: []func(){func() {
			p.borrowUnless(ctx, "b", context.Canceled)
			p.borrow("c")
		}}}
	})
}

// A slot that was both handed back and freed would let the last two calls make a third object.
func TestInterleavedMoveThatIsGivenUpAsALoanReturnsKeepsTheCap(t *testing.T) {
	interleaveLocks(t, 2, func(p *steppedPool) stepped.Trial {
		p.fill("a")
		loan := p.borrow("c")
		p.set(func(c *KeyedThingPoolConfig) { c.PerKey.BackgroundDestroys = 1 })

		ctx, cancel := context.WithCancel(context.Background())
		p.afterDestroy = cancel

		return stepped.Trial{Threads: []func(){
			func() { p.borrowUnless(ctx, "b", context.Canceled) },
			func() {
				<-stepped.From(ctx.Done())
				loan.giveBack()
				_ = p.Add(context.Background(), "d")
				_ = p.Add(context.Background(), "e")
			},
		}}
	})
}

func TestInterleavedMoveIsOvertakenByAReturnOfItsOwnKey(t *testing.T) {
	interleaveLocks(t, 2, func(p *steppedPool) stepped.Trial {
		p.set(allowTwoForEachKey)
		p.fill("a")
		loan := p.borrow("b")

		return stepped.Trial{
			Threads: []func(){func() { p.borrow("b") }, loan.giveBack},
			Check:   func() { assert.False(p.t, loan.object.destroyed, "the returned object is destroyed") },
		}
	})
}

func TestInterleavedMoveTakesOneOfTwoReturns(t *testing.T) {
	interleaveLocks(t, 2, func(p *steppedPool) stepped.Trial {
		p.set(allowTwoForEachKey)
		one, other := p.borrow("a"), p.borrow("a")

		return stepped.Trial{
			Threads: []func(){func() { p.borrow("b") }, one.giveBack, other.giveBack},
			Check:   func() { assert.NotEqual(p.t, one.object.destroyed, other.object.destroyed, "one is destroyed") },
		}
	})
}

// There is an idle object for each, so TryBorrow must not fail, nor Get pass the cap, whatever the key is doing.
func TestInterleavedMoveLeavesAnIdleObjectToThoseThatDoNotWait(t *testing.T) {
	for name, take := range map[string]func(*steppedPool){
		"TryBorrow": func(p *steppedPool) { assert.True(p.t, p.tryBorrow("b")) },
		"Get":       func(p *steppedPool) { p.hold("b", p.Get("b")) },
	} {
		t.Run(name, func(t *testing.T) {
			interleaveLocks(t, 2, func(p *steppedPool) stepped.Trial {
				p.set(allowTwoForEachKey)
				p.fill("a", "a")

				destroyEnds, signal := context.WithCancel(context.Background())
				p.afterDestroy = func() { signal(); stepped.Step() }

				return stepped.Trial{Threads: []func(){func() { p.borrow("b") }, func() {
					<-stepped.From(destroyEnds.Done())
					take(p)
				}}}
			})
		})
	}
}

func TestInterleavedMoveEndsBeforeShutdownDoes(t *testing.T) {
	interleaveLocks(t, 1, func(p *steppedPool) stepped.Trial {
		p.fill("a")

		return stepped.Trial{Threads: []func(){
			func() {
				if lease, err := p.Borrow(context.Background(), "b"); err == nil {
					p.hold("b", lease).giveBack()
				} else {
					assert.ErrorIs(p.t, err, api.ErrThingPoolClosed)
				}
			},
			func() {
				assert.NoError(p.t, p.Shutdown(context.Background()))

				keys, _ := p.live()
				assert.Empty(p.t, keys, "objects after Shutdown")
			},
		}}
	})
}

// If MaxTotal is lowered before the destroy ends, the slot goes to nobody.
func TestInterleavedMoveYieldsToALoweredMaxTotal(t *testing.T) {
	for name, take := range map[string]func(*steppedPool){
		"Borrow":    func(p *steppedPool) { p.borrow("b") },
		"TryBorrow": func(p *steppedPool) { p.tryBorrow("b") },
	} {
		t.Run(name, func(t *testing.T) {
			interleaveLocks(t, 2, func(p *steppedPool) stepped.Trial {
				p.fill("a")
				loan := p.borrow("c")

				maxTotal := 2
				p.afterDestroy = func() { p.mostLive = maxTotal }

				return stepped.Trial{Threads: []func(){func() { take(p) }, func() {
					p.set(func(c *KeyedThingPoolConfig) { c.MaxTotal = 1 })
					maxTotal = 1
					loan.giveBack()
				}}}
			})
		})
	}
}
