package pool

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Ways in which a busy pool turns unfair, or stops looking after its objects.

func TestWaitersThatStayAreServedInOrderOfArrival(t *testing.T) {
	withRig(t, sized(1), func(_ *testing.T, r *rig) {
		lease := r.borrow()
		waiters := r.queue(30)
		for i := 0; i < 30; i += 3 {
			waiters[i].cancel()
		}
		for i, w := range waiters {
			if i%3 == 0 {
				w.wantError(context.Canceled)
				continue
			}
			w.wantBlocked()
			lease.Return()
			lease = w.wantObject(1)
		}
	})
}

func TestBorrowRightAfterAReturnCannotOvertakeAWaiter(t *testing.T) {
	for _, lifo := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.LIFO = 1, lifo }, "activate", "passivate")
			r.borrow().Return()
			lease := r.borrow()
			for i := range 20 {
				waiter := r.ask()
				if i%2 == 0 {
					lease.Return()
				} else {
					require.NoError(t, lease.Invalidate())
				}
				require.ErrorIs(t, r.tryBorrowError(), ErrThingPoolExhausted)
				require.ErrorIs(t, r.Add(t.Context()), ErrThingPoolExhausted)
				waiter.wantError(nil)
				lease = waiter.lease
			}
		})
	}
}

func TestWaitersWhoseContextsHaveEndedAreSkipped(t *testing.T) {
	withRig(t, sized(1), func(_ *testing.T, r *rig) {
		r.always("activate", func(ctx context.Context, _ int) error { return ctx.Err() })
		lease := r.borrow()
		for range 10 {
			waiters := r.queue(6)
			r.calls()
			for _, w := range waiters[:5] {
				w.cancel()
			}
			lease.Return()
			lease = waiters[5].wantObject(1)
			r.wantCalls("passivate 1, activate 1")
			for _, w := range waiters[:5] {
				w.wantError(context.Canceled)
			}
		}
	})
}

func TestServerThatIsDownCostsOneMakePerBorrow(t *testing.T) {
	for _, background := range []int{0, 2} {
		withRig(t, func(c *ThingPoolConfig) {
			c.MaxActive, c.TestOnBorrow, c.BackgroundMakes = 3, true, background
		}, func(t *testing.T, r *rig) {
			r.fill(3)
			r.always("validate", fails)
			r.always("make", func(context.Context, int) error { time.Sleep(time.Second); return errScripted })
			borrowers := r.queue(10)
			pass(time.Hour)
			for _, b := range borrowers {
				b.wantError(errScripted)
			}
			assert.Len(t, r.callsOf("make"), 10)
			r.wantCounts(0, 0, 0)

			r.heal()
			assert.Equal(t, []int{4, 5, 6}, idsOf(r.borrowMany(3)))
		})
	}
}

func TestSurplusOfABurstAgesOutWhileOneClientStaysBusy(t *testing.T) {
	for _, onLoanDuringRuns := range []bool{true, false} {
		withRig(t, func(c *ThingPoolConfig) {
			c.MaxActive, c.MaxIdle, c.TestWhileIdle = 20, 20, true
			c.TimeBetweenEvictionRuns, c.MinEvictableIdleTime = time.Second, 30*time.Second
		}, func(t *testing.T, r *rig) {
			stayBusy := func(seconds int) {
				for range seconds {
					lease := r.borrow()
					if !onLoanDuringRuns {
						lease.Return()
					}
					pass(time.Second)
					lease.Return()
				}
			}
			returnAll(r.borrowMany(20))
			stayBusy(20)
			validated := r.callsOf("validate")
			for id := 1; id < 20; id++ {
				assert.Contains(t, validated, fmt.Sprint("validate ", id))
			}
			stayBusy(30)
			r.wantCounts(0, 1, 0)
			assert.Equal(t, 20, r.borrow().Value().ID)
		})
	}
}

func TestShortenedMaintenancePeriodAppliesAtOnce(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MinIdle, c.TimeBetweenEvictionRuns = 1, time.Hour }, func(_ *testing.T, r *rig) {
		pass(time.Minute)
		r.set(func(c *ThingPoolConfig) { c.TimeBetweenEvictionRuns = time.Second })
		pass(time.Second - 1)
		r.wantCalls("")
		pass(1)
		r.wantCalls("make 1, passivate 1")
	})
}

func TestOverlappingRunsLeaveMinIdleUnderTheSoftLimit(t *testing.T) {
	for _, testWhileIdle := range []bool{false, true} {
		inBothOrders(t, func(c *ThingPoolConfig) {
			c.MinIdle, c.SoftMinEvictableIdleTime, c.NumTestsPerEvictionRun = 3, time.Minute, -1
			c.TimeBetweenEvictionRuns, c.TestWhileIdle = year, testWhileIdle
		}, func(_ *testing.T, r *rig) {
			r.fill(8)
			pass(2 * time.Minute)
			r.always("destroy", r.takes(time.Second))
			r.always("validate", r.takes(time.Second))
			runs := make([]*pending, 4)
			for i := range runs {
				runs[i] = r.start(func(context.Context) error { return r.Evict() })
				runs[i].wantBlocked()
			}
			pass(time.Minute)
			for _, run := range runs {
				run.wantError(nil)
			}
			r.wantCounts(0, 3, 0)
		})
	}
}
