package pool

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// These look inside the pool, as which path a call takes shows only in its speed.

// cyclesWithoutTheLock reports whether a front alone can serve a borrow and its return.
func cyclesWithoutTheLock(p *ThingPool) bool {
	f := p.currentFront()
	e := f.pop(false)
	return e != nil && f.push(e.seat)
}

func TestLongLoansDoNotKeepThePoolOnItsLock(t *testing.T) {
	for name, c := range map[string]struct{ maxIdle, held int }{
		"as many as MaxIdle": {8, 8},
		"one in every seat":  {-1, thingPoolSeatMask},
	} {
		t.Run(name, func(t *testing.T) {
			p := MustNewThingPool(ThingPoolFactory{}, func(config *ThingPoolConfig) { config.MaxIdle = c.maxIdle })
			held := make([]ThingPoolLease, c.held)
			for i := range held {
				p.Get().Return()
				held[i] = p.Get()
			}
			p.Get().Return()
			assert.False(t, cyclesWithoutTheLock(p), "the loans have every seat")

			for range 2 * thingPoolLap {
				p.Get().Return()
			}
			assert.True(t, cyclesWithoutTheLock(p))

			returnAll(held)
			want := c.held + 1
			if c.maxIdle >= 0 {
				want = c.maxIdle
			}
			assert.Equal(t, want, p.NumIdle())
			assert.Zero(t, p.NumActive())
		})
	}
}

func TestCalmPoolGoesBackToOneFrontAndLendsEveryObject(t *testing.T) {
	p := MustNewThingPool(ThingPoolFactory{})
	a, b := p.Get(), p.Get()
	a.Return()
	b.Return()
	first := p.currentFront().lane
	first.collided()
	assert.Nil(t, p.shared.Load())

	p.lock()
	second := p.nextLaneLocked()
	p.unlock()
	for range thingPoolCalmAfter {
		second.count(thingPoolLap)
	}
	assert.Same(t, second.front.Load(), p.shared.Load())
	assert.Empty(t, p.open, "no object stays behind in another lane, out of order")
	assert.Equal(t, 2, p.NumIdle())
}
