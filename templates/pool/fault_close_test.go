package pool

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Ways in which Close and Shutdown lose an object or a goroutine.

func TestCloseFailsWaitersAndLeavesLoansUsable(t *testing.T) {
	inBothOrders(t, sized(2), func(t *testing.T, r *rig) {
		leases := r.borrowMany(2)
		waiters := r.queue(3)
		r.calls()
		require.NoError(t, r.Close())
		for _, w := range waiters {
			w.wantError(ErrThingPoolClosed)
		}
		require.NoError(t, r.Close())
		r.wantCalls("")
		r.wantCounts(2, 0, 0)

		assert.Equal(t, []int{1, 2}, idsOf(leases))
		leases[0].Return()
		require.NoError(t, leases[1].Invalidate())
		r.wantCalls("passivate 1, destroy 1, destroy 2")
	})
}

func TestCloseRacingBorrowsAndReturnsDestroysEachObjectOnce(t *testing.T) {
	for i := range 30 {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.LIFO = 3+i%2*3, i%3 > 0 }, "activate", "passivate")
			var clients sync.WaitGroup
			for client := range 6 {
				clients.Go(func() {
					for round := 0; ; round++ {
						lease, err := r.track(r.Borrow(t.Context()))
						if err != nil {
							assert.ErrorIs(t, err, ErrThingPoolClosed)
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
			assert.EqualValues(t, r.Stats().Made, len(r.callsOf("destroy")))
		})
	}
}

func TestCloseInTheMiddleOfAnyHookDestroysEachObjectOnce(t *testing.T) {
	forEachHookCall(t, func(t *testing.T, r *rig, hook string, op operation) {
		resume := r.stall(hook)
		call := op.begin(r)
		shutdown := r.start(r.Shutdown)
		shutdown.wantBlocked()
		r.calls()
		resume(nil)
		require.True(t, call.ended() && call.returned)

		makes := r.callsOf("make")
		if hook == "make" {
			assert.Len(t, makes, 1, "only the make that was under way")
		} else {
			assert.Empty(t, makes)
		}
		r.endLoans()
		shutdown.wantError(nil)
	})
}

func TestAddAndPrepareFailIfThePoolClosesBeforeTheirObjectIsIn(t *testing.T) {
	for name, call := range map[string]func(lender, context.Context) error{"Add": lender.Add, "Prepare": lender.Prepare} {
		for _, hook := range []string{"make", "validate", "passivate", "reset"} {
			t.Run(name+"/"+hook, func(t *testing.T) {
				plainAndKeyed(t, func(c *ThingPoolConfig) { c.MinIdle, c.TestOnCreate = 1, true }, func(t *testing.T, r *rig) {
					resume := r.stall(hook)
					pending := r.start(func(ctx context.Context) error { return call(r.lender, ctx) })

					require.NoError(t, r.Close())
					resume(nil)

					pending.wantError(ErrThingPoolClosed)
					assert.Equal(t, []string{"destroy 1"}, r.callsOf("destroy"))
					r.wantReports()
				})
			})
		}
	}
}

func TestCloseLosesNothingThatAWaiterWasJustGranted(t *testing.T) {
	for i := range 20 {
		withRig(t, sized(1), func(t *testing.T, r *rig) {
			lease := r.borrow()
			waiter := r.ask()
			if i%2 == 0 {
				lease.Return()
			} else {
				require.NoError(t, lease.Invalidate())
			}
			shutdown := r.launch(func(ctx context.Context, c *pending) { c.err = r.Shutdown(ctx) })
			require.NoError(t, r.Close())
			require.True(t, waiter.ended())
			if waiter.err != nil {
				waiter.wantError(ErrThingPoolClosed)
			}
			waiter.lease.Return()
			shutdown.wantError(nil)
		})
	}
}

func TestShutdownWithADeadlineGivesUpAndTheOthersWait(t *testing.T) {
	withRig(t, defaults, func(t *testing.T, r *rig) {
		leases := r.borrowMany(2)
		resume := r.stall("destroy")
		r.spawn(func() { _ = leases[0].Invalidate() })
		patient := []*pending{r.start(r.Shutdown), r.start(r.Shutdown)}
		r.calls()

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		require.ErrorIs(t, r.Shutdown(ctx), context.DeadlineExceeded)
		r.wantCalls("")
		assert.False(t, leases[1].Ended())

		leases[1].Return()
		for _, shutdown := range patient {
			shutdown.wantBlocked()
		}
		resume(nil)
		for _, shutdown := range patient {
			shutdown.wantError(nil)
		}
	})
}

func TestSwitchingMaintenanceOnAndOffLeavesOneEvictor(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.TestWhileIdle = true }, func(t *testing.T, r *rig) {
		r.fill(1)
		for i := range 50 {
			r.set(func(c *ThingPoolConfig) { c.TimeBetweenEvictionRuns = time.Second })
			pass(time.Duration(i%2) * time.Second)
			r.set(func(c *ThingPoolConfig) { c.TimeBetweenEvictionRuns = 0 })
		}
		pass(time.Minute)
		assert.Len(t, r.callsOf("validate"), 25)

		r.set(func(c *ThingPoolConfig) { c.TimeBetweenEvictionRuns = time.Second })
		pass(10 * time.Second)
		assert.Len(t, r.callsOf("validate"), 10)

		require.NoError(t, r.Close())
		assert.Empty(t, goroutinesInThePool())
	})
}

// goroutinesInThePool gives the stacks of those that run a pool's code, or that a pool started.
func goroutinesInThePool() []string {
	synctest.Wait()
	dump := make([]byte, 1<<20)
	stacks := strings.Split(string(dump[:runtime.Stack(dump, true)]), "\n\n")
	return slices.DeleteFunc(stacks, func(stack string) bool {
		return !strings.Contains(stack, "(*ThingPool)") && !strings.Contains(stack, "Tracker).run") // a caller's, or its own
	})
}
