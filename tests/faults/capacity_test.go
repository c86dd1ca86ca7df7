package faults

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// Ways in which a pool loses slots, or has too many objects.

func TestAbandonedWaitsLeaveNothingBehind(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, time.Second }, func(_ *testing.T, r *rig.Rig) {
		lease := r.MustBorrow()
		waiters := r.Queue(100)
		for i := 0; i < 100; i += 2 {
			waiters[i].Cancel()
			waiters[i].WantError(context.Canceled)
		}
		r.WantCounts(1, 0, 50)
		rig.Pass(time.Second)
		for i := 1; i < 100; i += 2 {
			waiters[i].WantError(thing.ErrThingPoolTimeout)
		}
		r.WantCounts(1, 0, 0)
		lease.Return()
		r.WantCounts(0, 1, 0)
	})
}

func TestContextThatEndsInAHookLeavesNoSlotTaken(t *testing.T) {
	for _, hook := range []string{"make", "activate", "validate"} {
		t.Run(hook, func(t *testing.T) {
			rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.TestOnBorrow = 1, true }, func(_ *testing.T, r *rig.Rig) {
				r.Once(hook, rig.AwaitsContext)
				borrowers := r.Queue(2)
				borrowers[0].Cancel()
				borrowers[0].WantError(context.Canceled)
				if hook == "make" {
					rig.Pass(10 * time.Second) // for which it outlives its borrower
				}
				borrowers[1].WantError(nil)
				r.WantCounts(1, 0, 0)
			})
		})
	}
}

func TestSlowMakesNeverPassMaxActive(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) {
		c.MaxActive, c.MinIdle, c.TimeBetweenEvictionRuns = 4, 4, time.Second
	}, func(t *testing.T, r *rig.Rig) {
		r.Always("make", r.Takes(time.Minute))
		r.Start(r.Add).WantBlocked()
		r.Start(r.Prepare).WantBlocked()
		rig.Pass(time.Second) // maintenance takes the third slot
		borrowers := r.Queue(3)
		assert.ErrorIs(t, r.Add(t.Context()), thing.ErrThingPoolExhausted)
		assert.NoError(t, r.Prepare(t.Context()))
		rig.Pass(3 * time.Minute)
		for _, b := range borrowers {
			b.WantError(nil)
		}
		assert.Len(t, r.CallsOf("make"), 4)
		r.WantCounts(3, 1, 0)
	})
}

func TestSlowDestroyKeepsItsSlot(t *testing.T) {
	for name, destroy := range map[string]func(*rig.Rig, thing.ThingPoolLease){
		"Invalidate": func(_ *rig.Rig, l thing.ThingPoolLease) { _ = l.Invalidate() },
		"Return":     func(r *rig.Rig, l thing.ThingPoolLease) { r.Once("passivate", rig.Fails); l.Return() },
		"Clear":      func(r *rig.Rig, l thing.ThingPoolLease) { l.Return(); r.Clear() },
		"Retire":     func(r *rig.Rig, l thing.ThingPoolLease) { r.Retire(); l.Return() },
		"Evict":      func(r *rig.Rig, l thing.ThingPoolLease) { l.Return(); r.Once("validate", rig.Fails); _ = r.Evict() },
		"Reconfigure": func(r *rig.Rig, l thing.ThingPoolLease) {
			l.Return()
			r.Set(func(c *thing.ThingPoolConfig) { c.MaxIdle = 0 })
		},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.TestWhileIdle = 1, true }, func(t *testing.T, r *rig.Rig) {
				lease := r.MustBorrow()
				resume := r.Stall("destroy")
				r.Spawn(func() { destroy(r, lease) }).WantBlocked()
				assert.ErrorIs(t, r.TryBorrowError(), thing.ErrThingPoolExhausted)
				assert.ErrorIs(t, r.Add(t.Context()), thing.ErrThingPoolExhausted)
				waiter := r.Queue(1)[0]
				resume(nil)
				waiter.WantObject(2)
			})
		})
	}
}

// The pool has no hook, and the holders share no lock, so only the pool orders their writes.
func TestHoldersOfOneObjectEachNeverExhaustThePool(t *testing.T) {
	for _, n := range []int{2, 8, 20} {
		for _, lifo := range []bool{true, false} {
			t.Run(fmt.Sprintf("%d/lifo=%t", n, lifo), func(t *testing.T) {
				const rounds = 300
				p := thing.MustNewThingPool(thing.ThingPoolFactory{}, rig.Sized(n), func(c *thing.ThingPoolConfig) {
					c.WhenExhausted, c.LIFO = thing.ThingPoolFail, lifo
				})
				var holders sync.WaitGroup
				for range n {
					holders.Go(func() {
						for i := range rounds {
							lease, err := p.Borrow(t.Context())
							if !assert.NoError(t, err) {
								return
							}
							lease.Value().ID++
							if i%7 == 0 {
								runtime.Gosched()
							}
							lease.Return()
						}
					})
				}
				holders.Wait()

				uses := 0
				for range p.NumIdle() {
					uses += p.Get().Detach().ID
				}
				assert.Equal(t, n*rounds, uses)
				assert.LessOrEqual(t, p.Stats().Made, uint64(n))
			})
		}
	}
}

func TestLoweredMaxActiveDestroysIdleSurplusAtOnce(t *testing.T) {
	rig.InBothOrders(t, rig.Defaults, func(_ *testing.T, r *rig.Rig) {
		rig.ReturnAll(r.BorrowMany(5)[:4])
		r.Calls()
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 3 })
		r.WantCalls("destroy 1, destroy 2")
		r.WantCounts(1, 2, 0)
	})
}

func TestLoweredMaxActiveServesNobodyUntilLoansAreUnderIt(t *testing.T) {
	rig.InBothOrders(t, rig.Sized(4), func(_ *testing.T, r *rig.Rig) {
		rig.ReturnAll(r.BorrowMany(4))
		leases := r.BorrowMany(4)
		waiter := r.Ask()
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 2 })
		rig.ReturnAll(leases[:2])
		r.WantCounts(2, 0, 1)
		id := leases[2].Value().ID
		leases[2].Return()
		waiter.WantObject(id)
	})
}

func TestMaxActiveLoweredAndRaisedAgainKeepsWhatNowFits(t *testing.T) {
	rig.InBothOrders(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		rig.ReturnAll(r.BorrowMany(6))
		leases := r.BorrowMany(6)
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 1 })
		leases[0].Return()
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 4 })
		rig.ReturnAll(leases)
		r.WantCounts(0, 4, 0)
		assert.EqualValues(t, 2, r.Stats().DestroyedSurplus)
	})
}

func TestSlowDestroysOfSurplusDoNotCostMoreObjects(t *testing.T) {
	rig.Run(t, rig.Sized(4), func(_ *testing.T, r *rig.Rig) {
		leases := r.BorrowMany(4)
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 2 })
		r.Always("destroy", r.Takes(time.Second))
		for _, lease := range leases {
			r.Spawn(lease.Return)
		}
		rig.Pass(time.Second)
		r.WantCounts(0, 2, 0)
	})
}

func TestLoweredMaxIdleDestroysIdleSurplusAtOnceAndLoansAsTheyReturn(t *testing.T) {
	rig.InBothOrders(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		rig.ReturnAll(r.BorrowMany(6))
		leases := r.BorrowMany(6)
		ids := rig.IDsOf(leases)
		rig.ReturnAll(leases[:3])
		r.Calls()
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxIdle = 2 })
		r.WantCalls(fmt.Sprint("destroy ", ids[0]))
		leases[3].Return()
		assert.Equal(t, []string{fmt.Sprint("destroy ", ids[3])}, r.CallsOf("destroy"))

		r.Set(func(c *thing.ThingPoolConfig) { c.MaxIdle = 8 })
		rig.ReturnAll(leases)
		r.WantCounts(0, 4, 0)
	})
}

func TestTopUpStopsAtTheLowerLimitAndDoesNotChurn(t *testing.T) {
	for name, tc := range map[string]struct {
		edit        func(*thing.ThingPoolConfig)
		loans, idle int
	}{
		"MaxIdle":            {func(c *thing.ThingPoolConfig) { c.MaxIdle = 2 }, 0, 2},
		"MaxIdle 0":          {func(c *thing.ThingPoolConfig) { c.MaxIdle = 0 }, 0, 0},
		"MaxActive":          {rig.Defaults, 7, 1},
		"MaxActive, used up": {rig.Defaults, 8, 0},
		"MaxActive, grow":    {func(c *thing.ThingPoolConfig) { c.WhenExhausted = thing.ThingPoolGrow }, 7, 1},
		"MaxActive 0":        {func(c *thing.ThingPoolConfig) { c.MaxActive = 0 }, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, func(c *thing.ThingPoolConfig) {
				c.MinIdle, c.TimeBetweenEvictionRuns = 5, time.Second
				tc.edit(c)
			}, func(t *testing.T, r *rig.Rig) {
				r.BorrowMany(tc.loans)
				rig.Pass(time.Minute)
				r.WantCounts(tc.loans, tc.idle, 0)
				assert.Len(t, r.CallsOf("make"), tc.loans+tc.idle)
				r.WantReports()
			})
		})
	}
}

func TestOverlappingReturnsLeaveMaxIdle(t *testing.T) {
	rig.InBothOrders(t, func(c *thing.ThingPoolConfig) { c.MaxIdle = 2 }, func(_ *testing.T, r *rig.Rig) {
		leases := r.BorrowMany(8)
		r.Always("passivate", r.Takes(time.Second))
		for _, lease := range leases {
			r.Spawn(lease.Return).WantBlocked()
		}
		rig.Pass(time.Second)
		r.WantCounts(0, 2, 0)
	})
}

func TestReturnsDuringAnEvictionRunLeaveMaxIdle(t *testing.T) {
	rig.InBothOrders(t, func(c *thing.ThingPoolConfig) { c.MaxIdle, c.TestWhileIdle = 2, true }, func(_ *testing.T, r *rig.Rig) {
		leases := r.BorrowMany(8)
		rig.ReturnAll(leases[:2])
		resume := r.Stall("validate")
		run := r.Start(func(context.Context) error { return r.Evict() })
		rig.ReturnAll(leases)
		resume(nil)
		run.WantError(nil)
		r.WantCounts(0, 2, 0)
	})
}
