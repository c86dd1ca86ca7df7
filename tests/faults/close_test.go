package faults

import (
	"context"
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

// Ways in which Close and Shutdown lose an object or a goroutine.

func TestCloseFailsWaitersAndLeavesLoansUsable(t *testing.T) {
	rig.InBothOrders(t, rig.Sized(2), func(t *testing.T, r *rig.Rig) {
		leases := r.BorrowMany(2)
		waiters := r.Queue(3)
		r.Calls()
		require.NoError(t, r.Close())
		for _, w := range waiters {
			w.WantError(thing.ErrThingPoolClosed)
		}
		require.NoError(t, r.Close())
		r.WantCalls("")
		r.WantCounts(2, 0, 0)

		assert.Equal(t, []int{1, 2}, rig.IDsOf(leases))
		leases[0].Return()
		require.NoError(t, leases[1].Invalidate())
		r.WantCalls("passivate 1, destroy 1, destroy 2")
	})
}

func TestCloseRacingBorrowsAndReturnsDestroysEachObjectOnce(t *testing.T) {
	for i := range 30 {
		synctest.Test(t, func(t *testing.T) {
			r := rig.New(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.LIFO = 3+i%2*3, i%3 > 0 }, "activate", "passivate")
			var clients sync.WaitGroup
			for client := range 6 {
				clients.Go(func() {
					for round := 0; ; round++ {
						lease, err := r.Track(r.Borrow(t.Context()))
						if err != nil {
							assert.ErrorIs(t, err, thing.ErrThingPoolClosed)
							return
						}
						if client == 0 && round == i {
							clients.Go(func() { assert.NoError(t, r.Close()) })
						}
						runtime.Gosched()
						lease.Return()
					}
				})
			}
			clients.Wait()
			assert.EqualValues(t, r.Stats().Made, len(r.CallsOf("destroy")))
		})
	}
}

func TestCloseInTheMiddleOfAnyHookDestroysEachObjectOnce(t *testing.T) {
	rig.ForEachHookCall(t, func(t *testing.T, r *rig.Rig, hook string, op rig.Operation) {
		resume := r.Stall(hook)
		call := op.Begin(r)
		shutdown := r.Start(r.Shutdown)
		shutdown.WantBlocked()
		r.Calls()
		resume(nil)
		require.True(t, call.Ended() && call.Returned)

		makes := r.CallsOf("make")
		if hook == "make" {
			assert.Len(t, makes, 1, "only the make that was under way")
		} else {
			assert.Empty(t, makes)
		}
		r.EndLoans()
		shutdown.WantError(nil)
	})
}

func TestAddAndPrepareFailIfThePoolClosesBeforeTheirObjectIsIn(t *testing.T) {
	for name, call := range map[string]func(rig.Lender, context.Context) error{"Add": rig.Lender.Add, "Prepare": rig.Lender.Prepare} {
		for _, hook := range []string{"make", "validate", "passivate", "reset"} {
			t.Run(name+"/"+hook, func(t *testing.T) {
				rig.PlainAndKeyed(t, func(c *thing.ThingPoolConfig) { c.MinIdle, c.TestOnCreate = 1, true }, func(t *testing.T, r *rig.Rig) {
					resume := r.Stall(hook)
					pending := r.Start(func(ctx context.Context) error { return call(r.Lender, ctx) })

					require.NoError(t, r.Close())
					resume(nil)

					pending.WantError(thing.ErrThingPoolClosed)
					assert.Equal(t, []string{"destroy 1"}, r.CallsOf("destroy"))
					r.WantReports()
				})
			})
		}
	}
}

func TestCloseLosesNothingThatAWaiterWasJustGranted(t *testing.T) {
	for i := range 20 {
		rig.Run(t, rig.Sized(1), func(t *testing.T, r *rig.Rig) {
			lease := r.MustBorrow()
			waiter := r.Ask()
			if i%2 == 0 {
				lease.Return()
			} else {
				require.NoError(t, lease.Invalidate())
			}
			shutdown := r.Launch(func(ctx context.Context, c *rig.Pending) { c.Err = r.Shutdown(ctx) })
			require.NoError(t, r.Close())
			require.True(t, waiter.Ended())
			if waiter.Err != nil {
				waiter.WantError(thing.ErrThingPoolClosed)
			}
			waiter.Lease.Return()
			shutdown.WantError(nil)
		})
	}
}

func TestShutdownWithADeadlineGivesUpAndTheOthersWait(t *testing.T) {
	rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		leases := r.BorrowMany(2)
		resume := r.Stall("destroy")
		r.Spawn(func() { _ = leases[0].Invalidate() })
		patient := []*rig.Pending{r.Start(r.Shutdown), r.Start(r.Shutdown)}
		r.Calls()

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorIs(t, r.Shutdown(ctx), context.DeadlineExceeded)
		r.WantCalls("")
		assert.False(t, leases[1].Ended())

		leases[1].Return()
		for _, shutdown := range patient {
			shutdown.WantBlocked()
		}
		resume(nil)
		for _, shutdown := range patient {
			shutdown.WantError(nil)
		}
	})
}

func TestSwitchingMaintenanceOnAndOffLeavesOneEvictor(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.TestWhileIdle = true }, func(t *testing.T, r *rig.Rig) {
		r.Fill(1)
		for i := range 50 {
			r.Set(func(c *thing.ThingPoolConfig) { c.TimeBetweenEvictionRuns = time.Second })
			rig.Pass(time.Duration(i%2) * time.Second)
			r.Set(func(c *thing.ThingPoolConfig) { c.TimeBetweenEvictionRuns = 0 })
		}
		rig.Pass(time.Minute)
		assert.Len(t, r.CallsOf("validate"), 25)

		r.Set(func(c *thing.ThingPoolConfig) { c.TimeBetweenEvictionRuns = time.Second })
		rig.Pass(10 * time.Second)
		assert.Len(t, r.CallsOf("validate"), 10)

		require.NoError(t, r.Close())
		assert.Empty(t, rig.GoroutinesInThePool())
	})
}
