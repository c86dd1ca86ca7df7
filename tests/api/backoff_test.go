package api

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

const (
	longestPause = 64 * time.Second
	firstPause   = longestPause / 64
)

func backingOff(c *thing.ThingPoolConfig) { c.MakeBackoff = longestPause }

func failOneMake(r *rig.Rig) {
	r.Once("make", rig.Fails)
	require.ErrorIs(r.T, r.BorrowError(), rig.ErrScripted)
	r.Calls()
}

func TestPausesBetweenFailedMakesDoubleWithJitter(t *testing.T) {
	rig.PlainAndKeyed(t, backingOff, func(t *testing.T, r *rig.Rig) {
		const step = firstPause / 8

		var tries []time.Time
		r.Always("make", func(context.Context, int) error {
			tries = append(tries, time.Now())
			return rig.ErrScripted
		})
		for len(tries) < 20 {
			require.ErrorIs(t, r.BorrowError(), rig.ErrScripted)
			time.Sleep(step)
		}

		lengths := map[time.Duration]bool{}
		for i := range len(tries) - 1 {
			pause, most := tries[i+1].Sub(tries[i]), min(firstPause<<i, longestPause)
			assert.True(t, pause >= most/2 && pause <= most, "pause %d is %v, of at most %v", i, pause, most)
			lengths[pause] = true
		}
		assert.Greater(t, len(lengths), 10, "different lengths")
		assert.Zero(t, r.Stats().Refused)
	})
}

func TestMakesThatFailTogetherCountAsOne(t *testing.T) {
	rig.Run(t, backingOff, func(_ *testing.T, r *rig.Rig) {
		r.Times(8, "make", rig.RefusedAfter(r, time.Second, "down"))
		r.Queue(8)

		rig.Pass(time.Second + firstPause)
		r.MustBorrow()
	})
}

func TestOneMakeRunsAtATimeUntilOneSucceeds(t *testing.T) {
	rig.PlainAndKeyed(t, backingOff, func(t *testing.T, r *rig.Rig) {
		failOneMake(r)
		rig.Pass(firstPause)

		resume := r.Stall("make")
		retry := r.Ask()
		assert.ErrorIs(t, r.BorrowError(), rig.ErrScripted)
		assert.ErrorIs(t, r.TryBorrowError(), rig.ErrScripted)
		assert.ErrorIs(t, r.Add(t.Context()), rig.ErrScripted)

		resume(nil)
		retry.WantObject(1)

		r.Always("make", r.Takes(time.Second))
		r.Queue(3)
		assert.Equal(t, 3, r.Stats().Making)
	})
}

func TestBorrowerWaitsOutAPauseIfObjectsAreOnLoan(t *testing.T) {
	for background := range 2 {
		rig.PlainAndKeyed(t, func(c *thing.ThingPoolConfig) { backingOff(c); c.BackgroundMakes = background }, func(t *testing.T, r *rig.Rig) {
			held := r.MustBorrow()
			failOneMake(r)

			waiters := r.Queue(3)
			refusal := r.TryBorrowError()
			assert.ErrorIs(t, refusal, thing.ErrThingPoolExhausted)
			assert.ErrorIs(t, refusal, rig.ErrScripted)

			held.Return()
			waiters[0].WantObject(1)
			waiters[1].WantBlocked()

			rig.Pass(firstPause)
			waiters[1].WantObject(2)
			waiters[2].WantObject(3)
		})
	}
}

func TestWaitersFailOnceNoObjectCanCome(t *testing.T) {
	rig.PlainAndKeyed(t, backingOff, func(t *testing.T, r *rig.Rig) {
		held := r.MustBorrow()
		failOneMake(r)
		waiters := r.Queue(3)

		require.NoError(t, held.Invalidate())
		for _, waiter := range waiters {
			waiter.WantError(rig.ErrScripted)
		}
		r.WantCalls("destroy 1")
	})
}

func TestOneFailedMakeFailsNoWaiterWhileAnotherRuns(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { backingOff(c); c.MaxActive = 2 }, func(_ *testing.T, r *rig.Rig) {
		fail, succeed := r.Stall("make"), r.Stall("make")
		borrowers := r.Queue(3)

		fail(rig.ErrScripted)
		borrowers[2].WantBlocked()
		succeed(nil)
		borrowers[2].WantObject(2)
	})
}

func TestFailureOfLongAgoFailsNoBorrower(t *testing.T) {
	rig.Run(t, backingOff, func(_ *testing.T, r *rig.Rig) {
		failOneMake(r)
		rig.Pass(time.Hour)

		resume := r.Stall("make")
		borrowers := r.Queue(2)
		resume(nil)
		borrowers[1].WantObject(2)
	})
}

func TestCancelledAddStartsNoPause(t *testing.T) {
	rig.Run(t, backingOff, func(_ *testing.T, r *rig.Rig) {
		r.Once("make", rig.AwaitsContext)
		add := r.Start(r.Add)
		add.Cancel()
		add.WantError(context.Canceled)

		r.MustBorrow()
	})
}

func TestTopUpsKeepToThePauses(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) {
		c.MakeBackoff, c.MinIdle, c.TimeBetweenEvictionRuns = 64*time.Hour, 2, time.Minute
	}, func(t *testing.T, r *rig.Rig) {
		failOneMake(r)
		assert.ErrorIs(t, r.Prepare(t.Context()), rig.ErrScripted)

		rig.Pass(29 * time.Minute)
		r.WantCalls("")
		r.WantReports()

		rig.Pass(32 * time.Minute)
		r.WantCounts(0, 2, 0)
	})
}

func TestTurningMakeBackoffOffServesTheWaiters(t *testing.T) {
	rig.Run(t, backingOff, func(_ *testing.T, r *rig.Rig) {
		r.MustBorrow()
		failOneMake(r)
		waiter := r.Queue(1)[0]

		r.Set(func(c *thing.ThingPoolConfig) { c.MakeBackoff = 0 })
		waiter.WantObject(2)
	})
}

func TestMakeThatHangsUnderMakeBackoffHasAMinute(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { backingOff(c); c.BackgroundMakes = 4 }, func(_ *testing.T, r *rig.Rig) {
		failOneMake(r)
		rig.Pass(firstPause)

		r.Once("make", rig.AwaitsContext)
		r.Ask().Cancel()
		rig.Pass(time.Minute + 2*firstPause)
		r.MustBorrow()
	})
}

func TestMakeThatThePoolHasEndedLooksLikeNobodysCancellation(t *testing.T) {
	rig.Run(t, backingOff, func(t *testing.T, r *rig.Rig) {
		r.Once("make", rig.AwaitsContext)
		r.Ask().Cancel()
		rig.Pass(10 * time.Second)

		err := r.BorrowError()
		assert.ErrorContains(t, err, "backing off")
		assert.NotErrorIs(t, err, context.Canceled)
	})
}

func TestGetWaitsForThePauseAndNotForTheWaitersAheadOfIt(t *testing.T) {
	rig.PlainAndKeyed(t, func(c *thing.ThingPoolConfig) { backingOff(c); c.MaxActive = 2 }, func(_ *testing.T, r *rig.Rig) {
		r.MustBorrow()
		failOneMake(r)
		waiters := r.Queue(2)
		get := r.Spawn(func() { r.TrackedGet() })
		get.WantBlocked()

		rig.Pass(firstPause)
		get.WantError(nil)
		waiters[1].WantBlocked()
	})
}

func TestTryBorrowWaitsForNoPauseUnderGrow(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { backingOff(c); c.WhenExhausted = thing.ThingPoolGrow }, func(t *testing.T, r *rig.Rig) {
		r.MustBorrow()
		failOneMake(r)

		assert.ErrorIs(t, r.TryBorrowError(), thing.ErrThingPoolExhausted)
	})
}
