package faults

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// Ways in which a pool leaves a waiter asleep.

func TestFortyClientsShareTwentyObjects(t *testing.T) {
	rig.InBothOrders(t, rig.Sized(20), func(t *testing.T, r *rig.Rig) {
		const rounds = 5
		start := time.Now()
		var clients sync.WaitGroup
		for range 40 {
			clients.Go(func() {
				for range rounds {
					lease, err := r.Track(r.Borrow(t.Context()))
					assert.NoError(t, err)
					time.Sleep(time.Second)
					lease.Return()
				}
			})
		}
		clients.Wait()
		assert.Equal(t, 2*rounds*time.Second, time.Since(start), "no object rests while a client waits")
		assert.Len(t, r.CallsOf("make"), 20)
		r.WantCounts(0, 20, 0)
	})
}

func TestWaiterMakesAnObjectWhenTheOnlyLoanIsLost(t *testing.T) {
	invalidate := func(l thing.ThingPoolLease) { _ = l.Invalidate() }
	for name, tc := range map[string]struct {
		failing string
		end     func(thing.ThingPoolLease)
		calls   string
	}{
		"invalidated":                {"", invalidate, "destroy 1"},
		"invalidated, destroy fails": {"destroy", invalidate, "destroy 1"},
		"validate fails":             {"validate", thing.ThingPoolLease.Return, "validate 1, destroy 1"},
		"passivate fails":            {"passivate", thing.ThingPoolLease.Return, "validate 1, passivate 1, destroy 1"},
	} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.TestOnReturn = 1, true }, func(_ *testing.T, r *rig.Rig) {
				lease := r.MustBorrow()
				waiters := r.Queue(2)
				r.Calls()
				r.Once(tc.failing, rig.Fails)
				tc.end(lease)
				r.WantCalls(tc.calls + ", make 2, activate 2")
				waiters[0].WantObject(2)
				waiters[1].WantBlocked()
			})
		})
	}
}

func TestFailedWaiterPassesItsSlotToTheNext(t *testing.T) {
	for hook, lastID := range map[string]int{"make": 2, "activate": 6, "validate": 6} {
		t.Run(hook, func(t *testing.T) {
			rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.TestOnBorrow = 1, true }, func(t *testing.T, r *rig.Rig) {
				lease := r.MustBorrow()
				waiters := r.Queue(5)
				causes := make([]error, 4)
				for i := range causes {
					causes[i] = fmt.Errorf("failure %d", i)
					r.Once(hook, rig.Gives(causes[i]))
				}
				require.NoError(t, lease.Invalidate())
				for i, cause := range causes {
					waiters[i].WantError(cause)
					assert.Equal(t, hook != "make", errors.Is(waiters[i].Err, thing.ErrThingPoolInvalid))
				}
				waiters[4].WantObject(lastID)
			})
		})
	}
}

func TestNothingVanishesWhenAWaiterGivesUpAsItIsServed(t *testing.T) {
	for grant, release := range map[string]func(thing.ThingPoolLease){
		"object": thing.ThingPoolLease.Return,
		"slot":   func(l thing.ThingPoolLease) { _ = l.Invalidate() },
	} {
		for moment, collide := range map[string]func(first *rig.Pending, release func()){
			"cancelled just before": func(first *rig.Pending, release func()) { first.Cancel(); release() },
			"cancelled just after":  func(first *rig.Pending, release func()) { release(); first.Cancel() },
			"cancelled meanwhile":   func(first *rig.Pending, release func()) { go first.Cancel(); release() },
			"timed out":             func(_ *rig.Pending, release func()) { time.Sleep(time.Second); release() },
		} {
			t.Run(grant+"/"+moment, func(t *testing.T) {
				rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, 2*time.Second }, func(t *testing.T, r *rig.Rig) {
					lease := r.MustBorrow()
					for range 20 {
						first := r.Ask()
						rig.Pass(time.Second)
						second := r.Ask()
						collide(first, func() { release(lease) })
						require.True(t, first.Ended())
						if first.Err == nil {
							second.WantBlocked()
							first.Lease.Return()
						} else if !errors.Is(first.Err, thing.ErrThingPoolTimeout) {
							first.WantError(context.Canceled)
						}
						second.WantError(nil)
						lease = second.Lease
						r.WantCounts(1, 0, 0)
					}
				})
			})
		}
	}
}

func TestLastReturnReachesABorrowerThatIsAboutToQueue(t *testing.T) {
	for _, lifo := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			r := rig.New(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.LIFO = 1, lifo }, "activate", "passivate")
			for i := range 200 {
				lease := r.MustBorrow()
				borrower := r.Launch(func(ctx context.Context, c *rig.Pending) { c.Lease, c.Err = r.Track(r.Borrow(ctx)) })
				for range i % 4 {
					runtime.Gosched()
				}
				lease.Return()
				borrower.WantObject(1).Return()
			}
		})
	}
}

func TestReturnInTheMiddleOfABorrowServesIt(t *testing.T) {
	rig.InBothOrders(t, rig.Sized(1), func(_ *testing.T, r *rig.Rig) {
		r.MustBorrow().Return()
		lease := r.MustBorrow()
		r.Launch(func(ctx context.Context, c *rig.Pending) {
			c.Lease, c.Err = r.Track(r.Borrow(rig.Interjector{Context: ctx, Interject: lease.Return}))
		}).WantObject(1)
	})
}

func TestRaisingMaxActiveServesWaitersInOrder(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive = 0 }, func(_ *testing.T, r *rig.Rig) {
		waiters := r.Queue(5)
		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 3 })
		for _, w := range waiters[:3] {
			w.WantError(nil)
		}
		r.WantCounts(3, 0, 2)

		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = -1 })
		r.WantCounts(5, 0, 0)
	})
}

func TestWaiterHandedABadObjectKeepsItsTurn(t *testing.T) {
	for hook, calls := range map[string]string{"activate": "activate 1", "validate": "activate 1, validate 1"} {
		t.Run(hook, func(t *testing.T) {
			rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.TestOnBorrow = 1, true }, func(_ *testing.T, r *rig.Rig) {
				lease := r.MustBorrow()
				waiters := r.Queue(2)
				r.Calls()
				r.Once(hook, rig.Fails)
				lease.Return()
				r.WantCalls("passivate 1, " + calls + ", destroy 1, make 2, activate 2, validate 2")
				waiters[0].WantObject(2)
				waiters[1].WantBlocked()
			})
		})
	}
}

func TestReturnIsHandedToAWaiterUnderMaxIdleZero(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxIdle = 1, 0 }, func(_ *testing.T, r *rig.Rig) {
		lease := r.MustBorrow()
		waiter := r.Ask()
		r.Calls()
		lease.Return()
		r.WantCalls("passivate 1, activate 1")
		waiter.WantObject(1).Return()
		r.WantCalls("passivate 1, destroy 1")
	})
}

func TestWaiterIsServedWhenTheEvictorHasTestedItsObject(t *testing.T) {
	for _, tc := range []struct {
		verdict error
		id      int
	}{{nil, 1}, {rig.ErrScripted, 3}} {
		rig.InBothOrders(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.TestWhileIdle = 2, true }, func(_ *testing.T, r *rig.Rig) {
			leases := r.BorrowMany(2)
			leases[0].Return()
			resume := r.Stall("validate")
			run := r.Start(func(context.Context) error { return r.Evict() })
			waiter := r.Queue(1)[0]
			resume(tc.verdict)
			waiter.WantObject(tc.id)
			run.WantError(nil)
		})
	}
}
