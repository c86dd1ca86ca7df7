package api

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// orderCheck holds a pool to the order of a plain slice.
type orderCheck struct {
	t    *testing.T
	p    *thing.ThingPool
	idle []int // oldest first
	held []thing.ThingPoolLease
	made int
}

// forEachShape runs test on pools of n objects, in both orders, with and without hooks to run.
func forEachShape(t *testing.T, n, maxIdle int, test func(*orderCheck)) {
	for _, lifo := range []bool{true, false} {
		for _, hooks := range []bool{false, true} {
			t.Run(fmt.Sprintf("%d/maxIdle=%d/lifo=%t/hooks=%t", n, maxIdle, lifo, hooks), func(t *testing.T) {
				o := &orderCheck{t: t}
				f := thing.ThingPoolFactory{Make: func(context.Context) (*thing.Thing, error) { o.made++; return &thing.Thing{ID: o.made}, nil }}
				if hooks {
					f.Activate = func(context.Context, *thing.Thing) error { return nil }
					f.Passivate = f.Activate
				}
				o.p = thing.MustNewThingPool(f, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxIdle, c.LIFO = n, maxIdle, lifo })
				test(o)
			})
		}
	}
}

func (o *orderCheck) borrow(n int) {
	lifo := o.p.Config().LIFO
	for range n {
		want := o.made + 1
		if last := len(o.idle) - 1; last >= 0 && lifo {
			want, o.idle = o.idle[last], o.idle[:last]
		} else if last >= 0 {
			want, o.idle = o.idle[0], o.idle[1:]
		}
		lease, err := o.p.TryBorrow(context.Background())
		if err != nil || lease.Value().ID != want {
			require.NoError(o.t, err)
			require.Equal(o.t, want, lease.Value().ID)
		}
		o.held = append(o.held, lease)
	}
	o.checkCounts()
}

// giveBack returns n loans, each chosen by pick from those that are left.
func (o *orderCheck) giveBack(n int, pick func(int) int) {
	maxIdle := o.p.Config().MaxIdle
	for range n {
		i, last := pick(len(o.held)), len(o.held)-1
		if len(o.idle) < maxIdle {
			o.idle = append(o.idle, o.held[i].Value().ID)
		}
		o.held[i].Return()
		o.held[i], o.held = o.held[last], o.held[:last]
	}
	o.checkCounts()
}

func (o *orderCheck) checkCounts() {
	if s := o.p.Stats(); s.Active != len(o.held) || s.Idle != len(o.idle) {
		o.t.Fatalf("%d active and %d idle; want %d and %d", s.Active, s.Idle, len(o.held), len(o.idle))
	}
}

func TestLendingOrderIsExactForWholeBursts(t *testing.T) {
	for _, n := range []int{3, 9, 70, 200, 2000} {
		forEachShape(t, n, n, func(o *orderCheck) {
			for range 2 {
				o.borrow(n)
				o.giveBack(n, func(held int) int { return held - 1 })
			}
			o.borrow(n)
		})
	}
}

func TestLendingOrderIsExactForMixedBursts(t *testing.T) {
	for _, n := range []int{3, 9, 70, 200, 2000} {
		for _, maxIdle := range []int{n, n * 2 / 3} {
			forEachShape(t, n, maxIdle, func(o *orderCheck) {
				random := rand.New(rand.NewPCG(uint64(n), uint64(maxIdle)))
				burst := func(most int) int {
					return random.IntN(min(most, []int{1, 2, 9, 20, 140, 300}[random.IntN(6)]) + 1)
				}
				o.borrow(n)
				o.giveBack(n*3/4, random.IntN)
				for range 80 {
					o.borrow(burst(n - len(o.held)))
					o.giveBack(burst(len(o.held)), random.IntN)
					if random.IntN(20) == 0 { // these visit the idle objects, and must leave them in order
						require.NoError(o.t, o.p.Reconfigure(rig.Defaults))
					} else if random.IntN(50) == 0 {
						require.NoError(o.t, o.p.Evict())
					}
				}
				o.borrow(len(o.idle))
			})
		}
	}
}

func TestFIFOIsExactAfterContention(t *testing.T) {
	p := thing.MustNewThingPool(thing.ThingPoolFactory{}, rig.Sized(20), func(c *thing.ThingPoolConfig) { c.LIFO = false })
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for range 1000 {
				p.Get().Return()
			}
		})
	}
	clients.Wait()

	leases := make([]thing.ThingPoolLease, 20)
	for i := range leases {
		leases[i] = p.Get()
		leases[i].Value().ID = i
	}
	for _, lease := range leases {
		clients.Go(lease.Return)
		clients.Wait()
	}
	for i := range leases {
		assert.Equal(t, i, p.Get().Value().ID) //poolgen:ignore it stays on loan
	}
}
