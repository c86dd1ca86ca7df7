package pool

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// Ways in which a pool loses slots, or has too many objects.

func TestAbandonedWaitsLeaveNothingBehind(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, time.Second }, func(_ *testing.T, r *rig) {
		lease := r.borrow()
		waiters := r.queue(100)
		for i := 0; i < 100; i += 2 {
			waiters[i].cancel()
			waiters[i].wantError(context.Canceled)
		}
		r.wantCounts(1, 0, 50)
		pass(time.Second)
		for i := 1; i < 100; i += 2 {
			waiters[i].wantError(ErrThingPoolTimeout)
		}
		r.wantCounts(1, 0, 0)
		lease.Return()
		r.wantCounts(0, 1, 0)
	})
}

func TestContextThatEndsInAHookLeavesNoSlotTaken(t *testing.T) {
	for _, hook := range []string{"make", "activate", "validate"} {
		t.Run(hook, func(t *testing.T) {
			withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.TestOnBorrow = 1, true }, func(_ *testing.T, r *rig) {
				r.once(hook, awaitsContext)
				borrowers := r.queue(2)
				borrowers[0].cancel()
				borrowers[0].wantError(context.Canceled)
				borrowers[1].wantError(nil)
				r.wantCounts(1, 0, 0)
			})
		})
	}
}

func TestSlowMakesNeverPassMaxActive(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) {
		c.MaxActive, c.MinIdle, c.TimeBetweenEvictionRuns = 4, 4, time.Second
	}, func(t *testing.T, r *rig) {
		r.always("make", r.takes(time.Minute))
		r.start(r.Add).wantBlocked()
		r.start(r.Prepare).wantBlocked()
		pass(time.Second) // maintenance takes the third slot
		borrowers := r.queue(3)
		assert.ErrorIs(t, r.Add(t.Context()), ErrThingPoolExhausted)
		assert.NoError(t, r.Prepare(t.Context()))
		pass(3 * time.Minute)
		for _, b := range borrowers {
			b.wantError(nil)
		}
		assert.Len(t, r.callsOf("make"), 4)
		r.wantCounts(3, 1, 0)
	})
}

func TestSlowDestroyKeepsItsSlot(t *testing.T) {
	for name, destroy := range map[string]func(*rig, ThingPoolLease){
		"Invalidate":  func(_ *rig, l ThingPoolLease) { _ = l.Invalidate() },
		"Return":      func(r *rig, l ThingPoolLease) { r.once("passivate", fails); l.Return() },
		"Clear":       func(r *rig, l ThingPoolLease) { l.Return(); r.Clear() },
		"Retire":      func(r *rig, l ThingPoolLease) { r.Retire(); l.Return() },
		"Evict":       func(r *rig, l ThingPoolLease) { l.Return(); r.once("validate", fails); _ = r.Evict() },
		"Reconfigure": func(r *rig, l ThingPoolLease) { l.Return(); r.set(func(c *ThingPoolConfig) { c.MaxIdle = 0 }) },
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.TestWhileIdle = 1, true }, func(t *testing.T, r *rig) {
				lease := r.borrow()
				resume := r.stall("destroy")
				r.spawn(func() { destroy(r, lease) }).wantBlocked()
				assert.ErrorIs(t, r.tryBorrowError(), ErrThingPoolExhausted)
				assert.ErrorIs(t, r.Add(t.Context()), ErrThingPoolExhausted)
				waiter := r.queue(1)[0]
				resume(nil)
				waiter.wantObject(2)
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
				p := MustNewThingPool(ThingPoolFactory{}, sized(n), func(c *ThingPoolConfig) {
					c.WhenExhausted, c.LIFO = ThingPoolFail, lifo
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
	inBothOrders(t, defaults, func(_ *testing.T, r *rig) {
		returnAll(r.borrowMany(5)[:4])
		r.calls()
		r.set(func(c *ThingPoolConfig) { c.MaxActive = 3 })
		r.wantCalls("destroy 1, destroy 2")
		r.wantCounts(1, 2, 0)
	})
}

func TestLoweredMaxActiveServesNobodyUntilLoansAreUnderIt(t *testing.T) {
	inBothOrders(t, sized(4), func(_ *testing.T, r *rig) {
		returnAll(r.borrowMany(4))
		leases := r.borrowMany(4)
		waiter := r.ask()
		r.set(func(c *ThingPoolConfig) { c.MaxActive = 2 })
		returnAll(leases[:2])
		r.wantCounts(2, 0, 1)
		id := leases[2].Value().ID
		leases[2].Return()
		waiter.wantObject(id)
	})
}

func TestMaxActiveLoweredAndRaisedAgainKeepsWhatNowFits(t *testing.T) {
	inBothOrders(t, defaults, func(t *testing.T, r *rig) {
		returnAll(r.borrowMany(6))
		leases := r.borrowMany(6)
		r.set(func(c *ThingPoolConfig) { c.MaxActive = 1 })
		leases[0].Return()
		r.set(func(c *ThingPoolConfig) { c.MaxActive = 4 })
		returnAll(leases)
		r.wantCounts(0, 4, 0)
		assert.EqualValues(t, 2, r.Stats().DestroyedSurplus)
	})
}

func TestSlowDestroysOfSurplusDoNotCostMoreObjects(t *testing.T) {
	withRig(t, sized(4), func(_ *testing.T, r *rig) {
		leases := r.borrowMany(4)
		r.set(func(c *ThingPoolConfig) { c.MaxActive = 2 })
		r.always("destroy", r.takes(time.Second))
		for _, lease := range leases {
			r.spawn(lease.Return)
		}
		pass(time.Second)
		r.wantCounts(0, 2, 0)
	})
}

func TestLoweredMaxIdleDestroysIdleSurplusAtOnceAndLoansAsTheyReturn(t *testing.T) {
	inBothOrders(t, defaults, func(t *testing.T, r *rig) {
		returnAll(r.borrowMany(6))
		leases := r.borrowMany(6)
		ids := idsOf(leases)
		returnAll(leases[:3])
		r.calls()
		r.set(func(c *ThingPoolConfig) { c.MaxIdle = 2 })
		r.wantCalls(fmt.Sprint("destroy ", ids[0]))
		leases[3].Return()
		assert.Equal(t, []string{fmt.Sprint("destroy ", ids[3])}, r.callsOf("destroy"))

		r.set(func(c *ThingPoolConfig) { c.MaxIdle = 8 })
		returnAll(leases)
		r.wantCounts(0, 4, 0)
	})
}

func TestTopUpStopsAtTheLowerLimitAndDoesNotChurn(t *testing.T) {
	for name, tc := range map[string]struct {
		edit        func(*ThingPoolConfig)
		loans, idle int
	}{
		"MaxIdle":            {func(c *ThingPoolConfig) { c.MaxIdle = 2 }, 0, 2},
		"MaxIdle 0":          {func(c *ThingPoolConfig) { c.MaxIdle = 0 }, 0, 0},
		"MaxActive":          {defaults, 7, 1},
		"MaxActive, used up": {defaults, 8, 0},
		"MaxActive, grow":    {func(c *ThingPoolConfig) { c.WhenExhausted = ThingPoolGrow }, 7, 1},
		"MaxActive 0":        {func(c *ThingPoolConfig) { c.MaxActive = 0 }, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(c *ThingPoolConfig) {
				c.MinIdle, c.TimeBetweenEvictionRuns = 5, time.Second
				tc.edit(c)
			}, func(t *testing.T, r *rig) {
				r.borrowMany(tc.loans)
				pass(time.Minute)
				r.wantCounts(tc.loans, tc.idle, 0)
				assert.Len(t, r.callsOf("make"), tc.loans+tc.idle)
				r.wantReports()
			})
		})
	}
}

func TestOverlappingReturnsLeaveMaxIdle(t *testing.T) {
	inBothOrders(t, func(c *ThingPoolConfig) { c.MaxIdle = 2 }, func(_ *testing.T, r *rig) {
		leases := r.borrowMany(8)
		r.always("passivate", r.takes(time.Second))
		for _, lease := range leases {
			r.spawn(lease.Return).wantBlocked()
		}
		pass(time.Second)
		r.wantCounts(0, 2, 0)
	})
}

func TestReturnsDuringAnEvictionRunLeaveMaxIdle(t *testing.T) {
	inBothOrders(t, func(c *ThingPoolConfig) { c.MaxIdle, c.TestWhileIdle = 2, true }, func(_ *testing.T, r *rig) {
		leases := r.borrowMany(8)
		returnAll(leases[:2])
		resume := r.stall("validate")
		run := r.start(func(context.Context) error { return r.Evict() })
		returnAll(leases)
		resume(nil)
		run.wantError(nil)
		r.wantCounts(0, 2, 0)
	})
}
