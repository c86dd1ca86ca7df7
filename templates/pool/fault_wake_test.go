package pool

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
)

// Ways in which a pool leaves a waiter asleep.

func TestFortyClientsShareTwentyObjects(t *testing.T) {
	inBothOrders(t, sized(20), func(t *testing.T, r *rig) {
		const rounds = 5
		start := time.Now()
		var clients sync.WaitGroup
		for range 40 {
			clients.Go(func() {
				for range rounds {
					lease, err := r.track(r.Borrow(t.Context()))
					assert.NoError(t, err)
					time.Sleep(time.Second)
					lease.Return()
				}
			})
		}
		clients.Wait()
		assert.Equal(t, 2*rounds*time.Second, time.Since(start), "no object rests while a client waits")
		assert.Len(t, r.callsOf("make"), 20)
		r.wantCounts(0, 20, 0)
	})
}

func TestWaiterMakesAnObjectWhenTheOnlyLoanIsLost(t *testing.T) {
	invalidate := func(l ThingPoolLease) { _ = l.Invalidate() }
	for name, tc := range map[string]struct {
		failing string
		end     func(ThingPoolLease)
		calls   string
	}{
		"invalidated":                {"", invalidate, "destroy 1"},
		"invalidated, destroy fails": {"destroy", invalidate, "destroy 1"},
		"validate fails":             {"validate", ThingPoolLease.Return, "validate 1, destroy 1"},
		"passivate fails":            {"passivate", ThingPoolLease.Return, "validate 1, passivate 1, destroy 1"},
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.TestOnReturn = 1, true }, func(_ *testing.T, r *rig) {
				lease := r.borrow()
				waiters := r.queue(2)
				r.calls()
				r.once(tc.failing, fails)
				tc.end(lease)
				r.wantCalls(tc.calls + ", make 2, activate 2")
				waiters[0].wantObject(2)
				waiters[1].wantBlocked()
			})
		})
	}
}

func TestFailedWaiterPassesItsSlotToTheNext(t *testing.T) {
	for hook, lastID := range map[string]int{"make": 2, "activate": 6, "validate": 6} {
		t.Run(hook, func(t *testing.T) {
			withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.TestOnBorrow = 1, true }, func(t *testing.T, r *rig) {
				lease := r.borrow()
				waiters := r.queue(5)
				causes := make([]error, 4)
				for i := range causes {
					causes[i] = fmt.Errorf("failure %d", i)
					r.once(hook, gives(causes[i]))
				}
				require.NoError(t, lease.Invalidate())
				for i, cause := range causes {
					waiters[i].wantError(cause)
					assert.Equal(t, hook != "make", errors.Is(waiters[i].err, ErrThingPoolInvalid))
				}
				waiters[4].wantObject(lastID)
			})
		})
	}
}

func TestNothingVanishesWhenAWaiterGivesUpAsItIsServed(t *testing.T) {
	for grant, release := range map[string]func(ThingPoolLease){
		"object": ThingPoolLease.Return,
		"slot":   func(l ThingPoolLease) { _ = l.Invalidate() },
	} {
		for moment, collide := range map[string]func(first *pending, release func()){
			"cancelled just before": func(first *pending, release func()) { first.cancel(); release() },
			"cancelled just after":  func(first *pending, release func()) { release(); first.cancel() },
			"cancelled meanwhile":   func(first *pending, release func()) { go first.cancel(); release() },
			"timed out":             func(_ *pending, release func()) { time.Sleep(time.Second); release() },
		} {
			t.Run(grant+"/"+moment, func(t *testing.T) {
				withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, 2*time.Second }, func(t *testing.T, r *rig) {
					lease := r.borrow()
					for range 20 {
						first := r.ask()
						pass(time.Second)
						second := r.ask()
						collide(first, func() { release(lease) })
						require.True(t, first.ended())
						if first.err == nil {
							second.wantBlocked()
							first.lease.Return()
						} else if !errors.Is(first.err, ErrThingPoolTimeout) {
							first.wantError(context.Canceled)
						}
						second.wantError(nil)
						lease = second.lease
						r.wantCounts(1, 0, 0)
					}
				})
			})
		}
	}
}

func TestLastReturnReachesABorrowerThatIsAboutToQueue(t *testing.T) {
	for _, lifo := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.LIFO = 1, lifo }, "activate", "passivate")
			for i := range 200 {
				lease := r.borrow()
				borrower := r.launch(func(ctx context.Context, c *pending) { c.lease, c.err = r.track(r.Borrow(ctx)) })
				for range i % 4 {
					runtime.Gosched()
				}
				lease.Return()
				borrower.wantObject(1).Return()
			}
		})
	}
}

// interjector is a context that runs a function the first time that it is asked
// for its channel, which a borrow must do before it waits.
type interjector struct {
	context.Context
	interject func()
}

func (c interjector) Done() <-chan struct{} {
	c.interject()
	return c.Context.Done()
}

func TestReturnInTheMiddleOfABorrowServesIt(t *testing.T) {
	inBothOrders(t, sized(1), func(_ *testing.T, r *rig) {
		r.borrow().Return()
		lease := r.borrow()
		r.launch(func(ctx context.Context, c *pending) {
			c.lease, c.err = r.track(r.Borrow(interjector{ctx, lease.Return}))
		}).wantObject(1)
	})
}

func TestRaisingMaxActiveServesWaitersInOrder(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive = 0 }, func(_ *testing.T, r *rig) {
		waiters := r.queue(5)
		r.set(func(c *ThingPoolConfig) { c.MaxActive = 3 })
		for _, w := range waiters[:3] {
			w.wantError(nil)
		}
		r.wantCounts(3, 0, 2)

		r.set(func(c *ThingPoolConfig) { c.MaxActive = -1 })
		r.wantCounts(5, 0, 0)
	})
}

func TestWaiterHandedABadObjectKeepsItsTurn(t *testing.T) {
	for hook, calls := range map[string]string{"activate": "activate 1", "validate": "activate 1, validate 1"} {
		t.Run(hook, func(t *testing.T) {
			withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.TestOnBorrow = 1, true }, func(_ *testing.T, r *rig) {
				lease := r.borrow()
				waiters := r.queue(2)
				r.calls()
				r.once(hook, fails)
				lease.Return()
				r.wantCalls("passivate 1, " + calls + ", destroy 1, make 2, activate 2, validate 2")
				waiters[0].wantObject(2)
				waiters[1].wantBlocked()
			})
		})
	}
}

func TestReturnIsHandedToAWaiterUnderMaxIdleZero(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.MaxIdle = 1, 0 }, func(_ *testing.T, r *rig) {
		lease := r.borrow()
		waiter := r.ask()
		r.calls()
		lease.Return()
		r.wantCalls("passivate 1, activate 1")
		waiter.wantObject(1).Return()
		r.wantCalls("passivate 1, destroy 1")
	})
}

func TestWaiterIsServedWhenTheEvictorHasTestedItsObject(t *testing.T) {
	for _, tc := range []struct {
		verdict error
		id      int
	}{{nil, 1}, {errScripted, 3}} {
		inBothOrders(t, func(c *ThingPoolConfig) { c.MaxActive, c.TestWhileIdle = 2, true }, func(_ *testing.T, r *rig) {
			leases := r.borrowMany(2)
			leases[0].Return()
			resume := r.stall("validate")
			run := r.start(func(context.Context) error { return r.Evict() })
			waiter := r.queue(1)[0]
			resume(tc.verdict)
			waiter.wantObject(tc.id)
			run.wantError(nil)
		})
	}
}
