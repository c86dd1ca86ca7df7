package api

import (
	"context"
	"log"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// LeakAfter and OnLeak.

func leakingAfterAMinute(c *thing.ThingPoolConfig) { c.LeakAfter = time.Minute }

func TestEachOverdueLoanIsReportedOnceAndGoesOn(t *testing.T) {
	rig.Run(t, leakingAfterAMinute, func(t *testing.T, r *rig.Rig) {
		leases := r.BorrowMany(2)
		rig.Pass(30 * time.Second)
		leases = append(leases, r.MustBorrow())
		rig.Pass(30*time.Second - 1)
		assert.Empty(t, r.LeaksSoFar())
		rig.Pass(time.Second)
		assert.Len(t, r.LeaksSoFar(), 2)
		rig.Pass(rig.Year)
		require.Len(t, r.LeaksSoFar(), 3)
		for _, leak := range r.LeaksSoFar() {
			assert.InDelta(t, time.Minute, leak.Age, float64(time.Second))
		}

		r.WantCounts(3, 0, 0)
		rig.ReturnAll(leases)
		r.WantCounts(0, 3, 0)
		r.MustBorrow()
		rig.Pass(time.Hour)
		assert.Len(t, r.LeaksSoFar(), 4, "a new loan of the same object")
	})
}

func TestLoanThatEndsInTimeIsNotReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := rig.New(t, leakingAfterAMinute, "activate", "passivate")
		for range 3 {
			leases := r.BorrowMany(3)
			rig.Pass(59 * time.Second)
			leases[0].Return()
			require.NoError(t, leases[1].Invalidate())
			r.Detach(leases[2])
		}
		rig.Pass(rig.Year)
		assert.Empty(t, r.LeaksSoFar())
	})
}

func TestWaitDoesNotCountTowardsALeak(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.LeakAfter = 0, time.Minute }, func(t *testing.T, r *rig.Rig) {
		r.Ask()
		rig.Pass(time.Hour)
		r.Set(rig.Sized(1))
		rig.Pass(59 * time.Second)
		assert.Empty(t, r.LeaksSoFar())
		rig.Pass(2 * time.Second)
		assert.Len(t, r.LeaksSoFar(), 1)
	})
}

func leakThroughBorrow(p *thing.ThingPool) func() {
	lease, _ := p.Borrow(context.Background())
	return lease.Return
}

func leakThroughTryBorrow(p *thing.ThingPool) func() {
	lease, _ := p.TryBorrow(context.Background())
	return lease.Return
}

func leakThroughGet(p *thing.ThingPool) func() { return p.Get().Return }

func leakThroughDo(p *thing.ThingPool) func() {
	_ = p.Do(context.Background(), func(*thing.Thing) error { rig.Pass(time.Hour); return nil })
	return func() {}
}

func TestLeakStackBeginsAtTheBorrow(t *testing.T) {
	for name, leak := range map[string]func(*thing.ThingPool) func(){
		"Borrow": leakThroughBorrow, "TryBorrow": leakThroughTryBorrow, "Get": leakThroughGet, "Do": leakThroughDo,
	} {
		t.Run(name, func(t *testing.T) {
			rig.Run(t, leakingAfterAMinute, func(t *testing.T, r *rig.Rig) {
				for range 2 { // a new object, and then an idle one
					end := leak(r.Lender.(*thing.ThingPool))
					rig.Pass(time.Hour)
					end()
				}
				require.Len(t, r.LeaksSoFar(), 2)
				for _, leak := range r.LeaksSoFar() {
					assert.Regexp(t, `^(\S+\(\*ThingPool\)\.[A-Z]\w+\n.*\n)+\S+\.leakThrough`+name+`\n\t.*leak_test\.go:\d+\n`, leak.Stack)
					assert.Contains(t, leak.Stack, "TestLeakStackBeginsAtTheBorrow")
				}
			})
		})
	}
}

func TestLeakAfterFollowsReconfigure(t *testing.T) {
	rig.Run(t, rig.Defaults, func(t *testing.T, r *rig.Rig) {
		r.MustBorrow() // began unwatched
		r.Set(func(c *thing.ThingPoolConfig) { c.LeakAfter = rig.Year })
		r.MustBorrow()
		rig.Pass(time.Hour)
		r.Set(leakingAfterAMinute)
		rig.Pass(time.Second)
		require.Len(t, r.LeaksSoFar(), 1)
		assert.Equal(t, time.Hour, r.LeaksSoFar()[0].Age)

		r.MustBorrow()
		r.Set(func(c *thing.ThingPoolConfig) { c.LeakAfter = 0 })
		rig.Pass(rig.Year)
		assert.Len(t, r.LeaksSoFar(), 1)
	})
}

func TestLeakThatHoldsUpShutdownIsReported(t *testing.T) {
	rig.Run(t, leakingAfterAMinute, func(t *testing.T, r *rig.Rig) {
		r.MustBorrow()
		shutdown := r.Start(r.Shutdown)
		rig.Pass(time.Hour)
		assert.Len(t, r.LeaksSoFar(), 1)
		shutdown.WantBlocked()
	})
}

func TestOnLeakThatPanicsOrHangsHidesNoOtherLeak(t *testing.T) {
	rig.Run(t, leakingAfterAMinute, func(t *testing.T, r *rig.Rig) {
		r.Once("OnLeak", rig.Panics)
		resume := r.Stall("OnLeak")
		leases := r.BorrowMany(3)
		rig.Pass(time.Hour)
		assert.Len(t, r.LeaksSoFar(), 2, "reports come one at a time")
		r.WantReports(rig.ErrScripted)
		resumeFirst := resume
		resume = r.Stall("OnLeak")
		resumeFirst(nil)
		assert.Len(t, r.LeaksSoFar(), 3)

		rig.ReturnAll(leases)
		shutdown := r.Start(r.Shutdown)
		shutdown.WantBlocked()
		resume(nil)
		shutdown.WantError(nil)
	})
}

func TestLeakGoesToOnErrorOrElseToTheLog(t *testing.T) {
	var logged, reported strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	for out, f := range map[*strings.Builder]thing.ThingPoolFactory{
		&logged:   {},
		&reported: {OnError: func(err error) { reported.WriteString(err.Error()) }},
	} {
		synctest.Test(t, func(t *testing.T) {
			p := thing.MustNewThingPool(f, leakingAfterAMinute)
			lease := p.Get()
			rig.Pass(time.Hour)
			lease.Return()
			assert.NoError(t, p.Shutdown(t.Context()))
			assert.Contains(t, out.String(), "TestLeakGoesToOnErrorOrElseToTheLog")
		})
	}
	assert.Equal(t, 1, strings.Count(logged.String(), "lasted 1m0s"))
	assert.Equal(t, 1, strings.Count(reported.String(), "lasted 1m0s"))
}
