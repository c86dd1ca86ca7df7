package pool

import (
	"context"
	"log"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// LeakAfter and OnLeak.

func leakingAfterAMinute(c *ThingPoolConfig) { c.LeakAfter = time.Minute }

func TestEachOverdueLoanIsReportedOnceAndGoesOn(t *testing.T) {
	withRig(t, leakingAfterAMinute, func(t *testing.T, r *rig) {
		leases := r.borrowMany(2)
		pass(30 * time.Second)
		leases = append(leases, r.borrow())
		pass(30*time.Second - 1)
		assert.Empty(t, r.leaksSoFar())
		pass(time.Second)
		assert.Len(t, r.leaksSoFar(), 2)
		pass(year)
		require.Len(t, r.leaksSoFar(), 3)
		for _, leak := range r.leaksSoFar() {
			assert.InDelta(t, time.Minute, leak.Age, float64(time.Second))
		}

		r.wantCounts(3, 0, 0)
		returnAll(leases)
		r.wantCounts(0, 3, 0)
		r.borrow()
		pass(time.Hour)
		assert.Len(t, r.leaksSoFar(), 4, "a new loan of the same object")
	})
}

func TestLoanThatEndsInTimeIsNotReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, leakingAfterAMinute, "activate", "passivate")
		for range 3 {
			leases := r.borrowMany(3)
			pass(59 * time.Second)
			leases[0].Return()
			require.NoError(t, leases[1].Invalidate())
			r.detach(leases[2])
		}
		pass(year)
		assert.Empty(t, r.leaksSoFar())
	})
}

func TestWaitDoesNotCountTowardsALeak(t *testing.T) {
	withRig(t, func(c *ThingPoolConfig) { c.MaxActive, c.LeakAfter = 0, time.Minute }, func(t *testing.T, r *rig) {
		r.ask()
		pass(time.Hour)
		r.set(sized(1))
		pass(59 * time.Second)
		assert.Empty(t, r.leaksSoFar())
		pass(2 * time.Second)
		assert.Len(t, r.leaksSoFar(), 1)
	})
}

func leakThroughBorrow(p *ThingPool) func() {
	lease, _ := p.Borrow(context.Background())
	return lease.Return
}

func leakThroughTryBorrow(p *ThingPool) func() {
	lease, _ := p.TryBorrow(context.Background())
	return lease.Return
}

func leakThroughGet(p *ThingPool) func() { return p.Get().Return }

func leakThroughDo(p *ThingPool) func() {
	_ = p.Do(context.Background(), func(*Thing) error { pass(time.Hour); return nil })
	return func() {}
}

func TestLeakStackBeginsAtTheBorrow(t *testing.T) {
	for name, leak := range map[string]func(*ThingPool) func(){
		"Borrow": leakThroughBorrow, "TryBorrow": leakThroughTryBorrow, "Get": leakThroughGet, "Do": leakThroughDo,
	} {
		t.Run(name, func(t *testing.T) {
			withRig(t, leakingAfterAMinute, func(t *testing.T, r *rig) {
				for range 2 { // a new object, and then an idle one
					end := leak(r.lender.(*ThingPool))
					pass(time.Hour)
					end()
				}
				require.Len(t, r.leaksSoFar(), 2)
				for _, leak := range r.leaksSoFar() {
					assert.Regexp(t, `^(\S+\(\*ThingPool\)\.[A-Z]\w+\n.*\n)+\S+\.leakThrough`+name+`\n\t.*leak_test\.go:\d+\n`, leak.Stack)
					assert.Contains(t, leak.Stack, "TestLeakStackBeginsAtTheBorrow")
				}
			})
		})
	}
}

func TestLeakAfterFollowsReconfigure(t *testing.T) {
	withRig(t, defaults, func(t *testing.T, r *rig) {
		r.borrow() // began unwatched
		r.set(func(c *ThingPoolConfig) { c.LeakAfter = year })
		r.borrow()
		pass(time.Hour)
		r.set(leakingAfterAMinute)
		pass(time.Second)
		require.Len(t, r.leaksSoFar(), 1)
		assert.Equal(t, time.Hour, r.leaksSoFar()[0].Age)

		r.borrow()
		r.set(func(c *ThingPoolConfig) { c.LeakAfter = 0 })
		pass(year)
		assert.Len(t, r.leaksSoFar(), 1)
	})
}

func TestLeakThatHoldsUpShutdownIsReported(t *testing.T) {
	withRig(t, leakingAfterAMinute, func(t *testing.T, r *rig) {
		r.borrow()
		shutdown := r.start(r.Shutdown)
		pass(time.Hour)
		assert.Len(t, r.leaksSoFar(), 1)
		shutdown.wantBlocked()
	})
}

func TestOnLeakThatPanicsOrHangsHidesNoOtherLeak(t *testing.T) {
	withRig(t, leakingAfterAMinute, func(t *testing.T, r *rig) {
		r.once("OnLeak", panics)
		resume := r.stall("OnLeak")
		leases := r.borrowMany(3)
		pass(time.Hour)
		assert.Len(t, r.leaksSoFar(), 2, "reports come one at a time")
		r.wantReports(errScripted)
		resumeFirst := resume
		resume = r.stall("OnLeak")
		resumeFirst(nil)
		assert.Len(t, r.leaksSoFar(), 3)

		returnAll(leases)
		shutdown := r.start(r.Shutdown)
		shutdown.wantBlocked()
		resume(nil)
		shutdown.wantError(nil)
	})
}

func TestLeakGoesToOnErrorOrElseToTheLog(t *testing.T) {
	var logged, reported strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&logged)
	for out, f := range map[*strings.Builder]ThingPoolFactory{
		&logged:   {},
		&reported: {OnError: func(err error) { reported.WriteString(err.Error()) }},
	} {
		synctest.Test(t, func(t *testing.T) {
			p := MustNewThingPool(f, leakingAfterAMinute)
			lease := p.Get()
			pass(time.Hour)
			lease.Return()
			assert.NoError(t, p.Shutdown(t.Context()))
			assert.Contains(t, out.String(), "TestLeakGoesToOnErrorOrElseToTheLog")
		})
	}
	assert.Equal(t, 1, strings.Count(logged.String(), "lasted 1m0s"))
	assert.Equal(t, 1, strings.Count(reported.String(), "lasted 1m0s"))
}
