package api

import (
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// withAndWithoutCaps runs test under the default settings and under ForMemory.
func withAndWithoutCaps(t *testing.T, test func(*testing.T, *barePool)) {
	t.Helper()

	t.Run("defaults", func(t *testing.T) { onBarePoolsInBothOrders(t, rig.Defaults, test) })
	t.Run("ForMemory", func(t *testing.T) { onBarePoolsInBothOrders(t, forMemory, test) })
}

// keepOnly lifts MaxActive, which dropped leases would use up, and sets MaxIdle.
func keepOnly(maxIdle int) func(*thing.ThingPoolConfig) {
	return func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxIdle = -1, maxIdle }
}

// waysToDrop each drop n leases, and leave nothing idle.
var waysToDrop = map[string]func(p *barePool, n int){
	"new": (*barePool).drop,
	"returned before": func(p *barePool, n int) {
		for range n {
			p.burst(1)
			p.drop(1)
		}
	},
	"all idle at once": func(p *barePool, n int) {
		p.burst(n)
		p.drop(n)
	},
}

// forEachWayToDrop runs test for each of waysToDrop.
func forEachWayToDrop(t *testing.T, test func(t *testing.T, drop func(*barePool, int))) {
	t.Helper()

	for name, drop := range waysToDrop {
		t.Run(name, func(t *testing.T) { test(t, drop) })
	}
}

func TestValueOfADroppedLeaseIsCollected(t *testing.T) {
	const drops = 1000

	forEachWayToDrop(t, func(t *testing.T, drop func(*barePool, int)) {
		t.Run("while open", func(t *testing.T) {
			withAndWithoutCaps(t, func(t *testing.T, p *barePool) {
				p.watches = true
				drop(p, drops)

				require.Equal(t, drops, p.NumActive())
				assert.Zero(t, p.survivors())
			})
		})

		t.Run("after Close", func(t *testing.T) {
			withAndWithoutCaps(t, func(t *testing.T, p *barePool) {
				p.watches = true
				drop(p, drops)
				require.NoError(t, p.Close())

				require.Equal(t, drops, p.NumActive())
				assert.Zero(t, p.survivors())
			})
		})
	})
}

func TestValueIsCollectedOnlyOnceItsLeaseIsDropped(t *testing.T) {
	for name, edit := range map[string]func(*thing.ThingPoolConfig){
		"ForMemory":       forMemory,
		"ForConnections":  func(c *thing.ThingPoolConfig) { c.ForConnections(20) },
		"LeakAfter":       func(c *thing.ThingPoolConfig) { c.MaxActive, c.LeakAfter = 20, rig.Year },
		"BackgroundMakes": func(c *thing.ThingPoolConfig) { c.MaxActive, c.BackgroundMakes = 20, 2 },
	} {
		t.Run(name, func(t *testing.T) {
			onBarePoolsInBothOrders(t, edit, func(t *testing.T, p *barePool) {
				p.watches = true
				p.burst(5)

				leases := make([]thing.ThingPoolLease, 10)
				for i := range leases {
					var err error
					leases[i], err = p.Borrow(t.Context())
					require.NoError(t, err)
				}
				assert.Equal(t, 10, p.survivors())

				clear(leases[4:])
				assert.Equal(t, 4, p.survivors())
				rig.ReturnAll(leases)
			})
		})
	}
}

func TestDroppedLeasesLeaveLittleInThePool(t *testing.T) {
	const allowed = 200 * kB // a word for each of 50,000 would be 400 kB
	drops := rig.ByRace(3000, 50_000)

	for _, way := range []string{"new", "returned before"} {
		t.Run(way, func(t *testing.T) {
			withAndWithoutCaps(t, func(t *testing.T, p *barePool) {
				before := liveHeap()
				waysToDrop[way](p, drops)

				assert.Less(t, liveHeap()-before, allowed)
			})
		})
	}

	t.Run("all idle at once", func(t *testing.T) {
		onBarePoolsInBothOrders(t, forMemory, func(t *testing.T, p *barePool) {
			before := liveHeap()
			waysToDrop["all idle at once"](p, drops)
			rig.Pass(quiet)

			assert.Less(t, liveHeap()-before, allowed)
		})
	})
}

// afterDrops runs test on pools that have lost a thousand leases, in each way.
func afterDrops(t *testing.T, edit func(*thing.ThingPoolConfig), test func(*testing.T, *barePool)) {
	t.Helper()

	forEachWayToDrop(t, func(t *testing.T, drop func(*barePool, int)) {
		onBarePools(t, edit, func(t *testing.T, p *barePool) {
			drop(p, 1000)
			test(t, p)
		})
	})
}

func TestMaxIdleHoldsExactlyAfterDrops(t *testing.T) {
	const maxIdle = 8

	afterDrops(t, keepOnly(maxIdle), func(t *testing.T, p *barePool) {
		for _, size := range []int{1, 7, 8, 9, 30, 8, 100, 3} {
			leases := p.getMany(size)
			want := p.NumIdle()

			for _, lease := range leases {
				lease.Return()
				want = min(want+1, maxIdle)
				require.Equal(t, want, p.NumIdle(), "in a burst of %d", size)
			}

			p.drop(2)
		}
	})
}

func TestRandomDropsLeaveLIFOOrderAndStatsExact(t *testing.T) {
	for name, maxIdle := range map[string]int{"MaxIdle 1": 1, "MaxIdle 8": 8, "no MaxIdle": -1} {
		t.Run(name, func(t *testing.T) {
			afterDrops(t, keepOnly(maxIdle), func(t *testing.T, p *barePool) {
				followStack(t, p, rig.Seeded(1, maxIdle))
			})
		})
	}
}

// followStack makes random loans, returns and drops on a pool with nothing idle, and holds it to a plain stack.
func followStack(t *testing.T, p *barePool, dice rig.Dice) {
	var (
		maxIdle = rig.Limit(p.Config().MaxIdle)
		want    = p.Stats()
		idle    []int // IDs, oldest first
		held    []thing.ThingPoolLease
	)

	borrow := func() {
		wantID := p.made + 1
		if len(idle) > 0 {
			wantID, idle = idle[len(idle)-1], idle[:len(idle)-1]
		} else {
			want.Made++
		}
		want.Active++
		want.Borrowed++

		lease := p.Get()
		held = append(held, lease)
		require.Equal(t, wantID, lease.Value().ID, "the object lent")
	}

	giveBack := func(lease thing.ThingPoolLease) {
		if len(idle) < maxIdle {
			idle = append(idle, lease.Value().ID)
		} else {
			want.Destroyed++
			want.DestroyedSurplus++
		}
		want.Active--

		lease.Return()
	}

	for range 150 {
		for range dice(20) {
			borrow()
		}

		for range dice(len(held) + 1) {
			i := dice(len(held))
			if !dice.OneIn(8) {
				giveBack(held[i])
			}
			held = slices.Delete(held, i, i+1)
		}

		want.Idle = len(idle)
		want.Peak = p.Stats().Peak // the most of any moment, so the stack gives only its floor
		require.GreaterOrEqual(t, want.Peak, want.Active+want.Idle)
		require.Equal(t, want, p.Stats())
	}
}

func TestWarmLoansAllocateNothingAfterDrops(t *testing.T) {
	for name, edit := range map[string]func(*thing.ThingPoolConfig){"MaxIdle 8": keepOnly(8), "ForMemory": forMemory} {
		t.Run(name, func(t *testing.T) {
			afterDrops(t, edit, func(t *testing.T, p *barePool) {
				leases := make([]thing.ThingPoolLease, 8)
				loans := func() {
					for range 100 { // many in one run, as AllocsPerRun rounds down
						for i := range leases {
							leases[i] = p.Get()
						}
						rig.ReturnAll(leases)
						_ = p.Do(t.Context(), func(*thing.Thing) error { return nil })
					}
				}

				assert.Zero(t, testing.AllocsPerRun(10, loans))
			})
		})
	}
}

func TestLongLoansRetainMemoryLinearInTheirNumber(t *testing.T) {
	const allowedForEach = 1 * kB // a word for each of 400 others would be 3.2 kB
	loans := rig.ByRace(100, 400)

	for name, churn := range map[string]func(*barePool){
		"growth":   func(*barePool) {},
		"Clear":    (*barePool).Clear,
		"Retire":   (*barePool).Retire,
		"trimming": func(*barePool) { rig.Pass(quiet) },
	} {
		t.Run(name, func(t *testing.T) {
			onBarePoolsInBothOrders(t, forMemory, func(t *testing.T, p *barePool) {
				before := liveHeap()

				held := make([]thing.ThingPoolLease, loans)
				for i := range held {
					p.burst(i + 1)
					held[i] = p.Get()
					churn(p)
				}
				p.Clear()

				assert.Less(t, liveHeap()-before, loans*allowedForEach)
				runtime.KeepAlive(held)
			})
		})
	}
}
