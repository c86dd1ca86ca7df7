package faults

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// Ways in which a busy pool turns unfair, or stops looking after its objects.

func TestWaitersThatStayAreServedInOrderOfArrival(t *testing.T) {
	rig.Run(t, rig.Sized(1), func(_ *testing.T, r *rig.Rig) {
		lease := r.MustBorrow()
		waiters := r.Queue(30)
		for i := 0; i < 30; i += 3 {
			waiters[i].Cancel()
		}
		for i, w := range waiters {
			if i%3 == 0 {
				w.WantError(context.Canceled)
				continue
			}
			w.WantBlocked()
			lease.Return()
			lease = w.WantObject(1)
		}
	})
}

func TestBorrowRightAfterAReturnCannotOvertakeAWaiter(t *testing.T) {
	for _, lifo := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			r := rig.New(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.LIFO = 1, lifo }, "activate", "passivate")
			r.MustBorrow().Return()
			lease := r.MustBorrow()
			for i := range 20 {
				waiter := r.Ask()
				if i%2 == 0 {
					lease.Return()
				} else {
					require.NoError(t, lease.Invalidate())
				}
				require.ErrorIs(t, r.TryBorrowError(), thing.ErrThingPoolExhausted)
				require.ErrorIs(t, r.Add(t.Context()), thing.ErrThingPoolExhausted)
				waiter.WantError(nil)
				lease = waiter.Lease
			}
		})
	}
}

func TestWaitersWhoseContextsHaveEndedAreSkipped(t *testing.T) {
	rig.Run(t, rig.Sized(1), func(_ *testing.T, r *rig.Rig) {
		r.Always("activate", func(ctx context.Context, _ int) error { return ctx.Err() })
		lease := r.MustBorrow()
		for range 10 {
			waiters := r.Queue(6)
			r.Calls()
			for _, w := range waiters[:5] {
				w.Cancel()
			}
			lease.Return()
			lease = waiters[5].WantObject(1)
			r.WantCalls("passivate 1, activate 1")
			for _, w := range waiters[:5] {
				w.WantError(context.Canceled)
			}
		}
	})
}

func TestServerThatIsDownCostsOneMakePerBorrow(t *testing.T) {
	for _, background := range []int{0, 2} {
		rig.Run(t, func(c *thing.ThingPoolConfig) {
			c.MaxActive, c.TestOnBorrow, c.BackgroundMakes = 3, true, background
		}, func(t *testing.T, r *rig.Rig) {
			r.Fill(3)
			r.Always("validate", rig.Fails)
			r.Always("make", func(context.Context, int) error { time.Sleep(time.Second); return rig.ErrScripted })
			borrowers := r.Queue(10)
			rig.Pass(time.Hour)
			for _, b := range borrowers {
				b.WantError(rig.ErrScripted)
			}
			assert.Len(t, r.CallsOf("make"), 10)
			r.WantCounts(0, 0, 0)

			r.Heal()
			assert.Equal(t, []int{4, 5, 6}, rig.IDsOf(r.BorrowMany(3)))
		})
	}
}

func TestSurplusOfABurstAgesOutWhileOneClientStaysBusy(t *testing.T) {
	for _, onLoanDuringRuns := range []bool{true, false} {
		rig.Run(t, func(c *thing.ThingPoolConfig) {
			c.MaxActive, c.MaxIdle, c.TestWhileIdle = 20, 20, true
			c.TimeBetweenEvictionRuns, c.MinEvictableIdleTime = time.Second, 30*time.Second
		}, func(t *testing.T, r *rig.Rig) {
			stayBusy := func(seconds int) {
				for range seconds {
					lease := r.MustBorrow()
					if !onLoanDuringRuns {
						lease.Return()
					}
					rig.Pass(time.Second)
					lease.Return()
				}
			}
			rig.ReturnAll(r.BorrowMany(20))
			stayBusy(20)
			validated := r.CallsOf("validate")
			for id := 1; id < 20; id++ {
				assert.Contains(t, validated, fmt.Sprint("validate ", id))
			}
			stayBusy(30)
			r.WantCounts(0, 1, 0)
			assert.Equal(t, 20, r.MustBorrow().Value().ID)
		})
	}
}

func TestShortenedMaintenancePeriodAppliesAtOnce(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MinIdle, c.TimeBetweenEvictionRuns = 1, time.Hour }, func(_ *testing.T, r *rig.Rig) {
		rig.Pass(time.Minute)
		r.Set(func(c *thing.ThingPoolConfig) { c.TimeBetweenEvictionRuns = time.Second })
		rig.Pass(time.Second - 1)
		r.WantCalls("")
		rig.Pass(1)
		r.WantCalls("make 1, passivate 1")
	})
}

func TestOverlappingRunsLeaveMinIdleUnderTheSoftLimit(t *testing.T) {
	for _, testWhileIdle := range []bool{false, true} {
		rig.InBothOrders(t, func(c *thing.ThingPoolConfig) {
			c.MinIdle, c.SoftMinEvictableIdleTime, c.NumTestsPerEvictionRun = 3, time.Minute, -1
			c.TimeBetweenEvictionRuns, c.TestWhileIdle = rig.Year, testWhileIdle
		}, func(_ *testing.T, r *rig.Rig) {
			r.Fill(8)
			rig.Pass(2 * time.Minute)
			r.Always("destroy", r.Takes(time.Second))
			r.Always("validate", r.Takes(time.Second))
			runs := make([]*rig.Pending, 4)
			for i := range runs {
				runs[i] = r.Start(func(context.Context) error { return r.Evict() })
				runs[i].WantBlocked()
			}
			rig.Pass(time.Minute)
			for _, run := range runs {
				run.WantError(nil)
			}
			r.WantCounts(0, 3, 0)
		})
	}
}
