package api

import (
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// quiet is the time within which a pool under ForMemory holds only what is in use.
const quiet = 30 * time.Second

var forMemory = (*thing.ThingPoolConfig).ForMemory

// burstFromMany is burst, with a goroutine for each loan.
func (p *barePool) burstFromMany(n int) {
	var borrowing, returning sync.WaitGroup
	borrowing.Add(n)

	for range n {
		returning.Go(func() {
			lease := p.Get()
			defer lease.Return()

			borrowing.Done()
			borrowing.Wait()
		})
	}

	returning.Wait()
}

// singleLoans are the ways to use one object for a moment.
var singleLoans = map[string]func(*testing.T, *barePool){
	"Get": func(_ *testing.T, p *barePool) { p.Get().Return() },
	"Do": func(t *testing.T, p *barePool) {
		require.NoError(t, p.Do(t.Context(), func(*thing.Thing) error { return nil }))
	},
}

// trickle calls loan once in each pause, for a time.
func trickle(length, pause time.Duration, loan func()) {
	for range length / pause {
		loan()
		rig.Pass(pause)
	}
}

func TestForMemoryMakesOnlyTheObjectsOfOneBurst(t *testing.T) {
	const size = 500

	for name, burst := range map[string]func(*barePool, int){
		"one goroutine":   (*barePool).burst,
		"many goroutines": (*barePool).burstFromMany,
	} {
		t.Run(name, func(t *testing.T) {
			onBarePoolsInBothOrders(t, forMemory, func(t *testing.T, p *barePool) {
				for _, seconds := range []time.Duration{1, 3, 5, 9, 2, 9, 9, 7, 5, 9} {
					burst(p, size)
					rig.Pass(seconds * time.Second)
					runtime.GC()
					runtime.GC()
				}

				assert.Equal(t, size, p.made)
				assert.Equal(t, size, p.NumIdle())
			})
		})
	}
}

func TestForMemoryHoldsOnlyTheObjectsInUseAfterQuiet(t *testing.T) {
	onBarePoolsInBothOrders(t, forMemory, func(t *testing.T, p *barePool) {
		p.watches = true

		for _, inUse := range []int{0, 3, 100, 0} {
			p.burstFromMany(500)
			held := p.getMany(inUse)

			rig.Pass(quiet)
			assert.Zero(t, p.NumIdle())
			assert.Equal(t, inUse, p.NumActive())
			assert.Equal(t, inUse, p.survivors())

			rig.ReturnAll(held)
			rig.Pass(3 * time.Second) // so that the next burst falls elsewhere in the period
		}
	})
}

func TestForMemoryTrimsALoanThatComesBackAfterTheQuiet(t *testing.T) {
	onBarePoolsInBothOrders(t, forMemory, func(t *testing.T, p *barePool) {
		held := p.getMany(500)
		rig.Pass(time.Hour)
		rig.ReturnAll(held)
		require.Equal(t, 500, p.NumIdle())

		rig.Pass(quiet)
		assert.Zero(t, p.NumIdle())
	})
}

// Under FIFO a trickle goes through all the objects in turn, so they are all in use.
func TestForMemoryKeepsOneObjectForATrickle(t *testing.T) {
	for name, loan := range singleLoans {
		t.Run(name, func(t *testing.T) {
			onBarePools(t, forMemory, func(t *testing.T, p *barePool) {
				p.watches = true
				p.burst(500)

				trickle(quiet, 10*time.Millisecond, func() { loan(t, p) })
				assert.Equal(t, 1, p.NumIdle())
				assert.Equal(t, 1, p.survivors())
				assert.Equal(t, 500, p.made)
			})
		})
	}
}

func TestForMemoryNeverTrimsAnObjectThatIsInUse(t *testing.T) {
	for name, loan := range singleLoans {
		t.Run(name, func(t *testing.T) {
			onBarePoolsInBothOrders(t, forMemory, func(t *testing.T, p *barePool) {
				for _, pause := range []time.Duration{100 * time.Millisecond, 3 * time.Second, 9 * time.Second} {
					trickle(5*time.Minute, pause, func() { loan(t, p) })
					assert.Equal(t, 1, p.made, "with a loan every %v", pause)
				}

				rig.Pass(quiet)
				assert.Zero(t, p.NumIdle())
			})
		})
	}
}

func TestTrimmingSeesTheFirstLoanOfAnAddedObject(t *testing.T) {
	for name, loan := range singleLoans {
		t.Run(name, func(t *testing.T) {
			onBarePoolsInBothOrders(t, forMemory, func(t *testing.T, p *barePool) {
				p.Clear() // or the loan would be the first of a cache, which is never a quick one
				require.NoError(t, p.Add(t.Context()))
				rig.Pass(4 * time.Second)
				loan(t, p)

				rig.Pass(9 * time.Second)
				assert.Equal(t, 1, p.NumIdle())
			})
		})
	}
}

func TestForMemoryNeverTrimsObjectsThatNestedCallsOfDoUse(t *testing.T) {
	const depth = 5

	onBarePoolsInBothOrders(t, forMemory, func(t *testing.T, p *barePool) {
		var nest func(int) error
		nest = func(left int) error {
			if left == 0 {
				return nil
			}

			return p.Do(t.Context(), func(*thing.Thing) error { return nest(left - 1) })
		}

		trickle(5*time.Minute, 7*time.Second, func() { require.NoError(t, nest(depth)) })
		assert.Equal(t, depth, p.made)
	})
}

func TestForMemoryGivesBackItsOwnMemoryAfterQuiet(t *testing.T) {
	const allowed = 40 * kB // a word for each of 20,000 objects would be 160 kB

	afterPeak := func(meanwhile func(*barePool)) func(*testing.T, *barePool) {
		return func(t *testing.T, p *barePool) {
			before := liveHeap()

			for _, peak := range rig.ByRace([]int{3000}, []int{20_000, 40_000}) {
				p.burst(peak)
				p.burst(peak)
				meanwhile(p)
				assert.Less(t, liveHeap()-before, allowed, "after a peak of %d", peak)
			}
		}
	}

	t.Run("no loan", func(t *testing.T) {
		onBarePoolsInBothOrders(t, forMemory, afterPeak(func(*barePool) { rig.Pass(quiet) }))
	})
	t.Run("a long loan", func(t *testing.T) {
		onBarePoolsInBothOrders(t, forMemory, afterPeak(func(p *barePool) {
			p.drop(1)
			rig.Pass(quiet)
		}))
	})
	t.Run("a trickle", func(t *testing.T) {
		onBarePools(t, forMemory, afterPeak(func(p *barePool) {
			trickle(quiet, 100*time.Millisecond, func() { p.burst(1) })
		}))
	})
}
