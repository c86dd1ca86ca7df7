package keyed

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

func failOneMake(r *rig.Keyed, key string) {
	r.Once("make", rig.Fails)
	r.Ask(key).WantError(rig.ErrScripted)
}

func TestKeyWhoseLastMakeFailedHasOneMakeAtATimeUnderMaxTotal(t *testing.T) {
	for maxTotal, want := range map[int]int{-1: 3, 64: 1} {
		rig.RunKeyed(t, maxTotal, rig.Defaults, func(t *testing.T, r *rig.Keyed) {
			failOneMake(r, "dead")

			r.Always("make", r.Takes(time.Second))
			borrowers := []*rig.Pending{r.Wait("dead"), r.Wait("dead"), r.Wait("dead")}
			assert.Equal(t, want, r.Pool.KeyStats("dead").Making)

			rig.Pass(2 * time.Second) // one success ends it
			for _, borrower := range borrowers {
				borrower.WantError(nil)
			}
		})
	}
}

func TestTryBorrowOfAFailedKeyIsRefusedWhileItsMakeRuns(t *testing.T) {
	rig.RunKeyed(t, 64, rig.Defaults, func(t *testing.T, r *rig.Keyed) {
		failOneMake(r, "dead")
		r.Stall("make")
		r.Wait("dead")

		tried := r.Try("dead")
		tried.WantError(thing.ErrThingPoolExhausted)
		assert.ErrorIs(t, tried.Err, rig.ErrScripted)
		assert.NotContains(t, tried.Err.Error(), "Max")
	})
}

func TestFailedKeyIsRememberedForAMinuteAfterItsLastCall(t *testing.T) {
	rig.RunKeyed(t, 64, func(c *thing.ThingPoolConfig) { c.TimeBetweenEvictionRuns = time.Second }, func(t *testing.T, r *rig.Keyed) {
		for range 3 {
			failOneMake(r, "dead")
			rig.Pass(time.Minute - 1)
			r.Pool.Clear()
			r.WantKeys("dead")
		}
		assert.EqualValues(t, 3, r.Pool.KeyStats("dead").MakeFailed)

		rig.Pass(1)
		assert.Zero(t, r.Pool.KeyStats("dead"))
		r.WantKeys("")
		assert.EqualValues(t, 3, r.Pool.Stats().MakeFailed)
	})
}

func TestFailedKeyIsForgottenAtOnceWhereItsFailureHasNoBearing(t *testing.T) {
	rig.RunKeyed(t, -1, rig.Defaults, func(_ *testing.T, r *rig.Keyed) {
		failOneMake(r, "uncapped")
		r.WantKeys("")

		r.SetMaxTotal(1)
		failOneMake(r, "removed")
		failOneMake(r, "closed")
		r.Pool.Remove("removed")
		r.WantKeys("closed")

		_ = r.Pool.Close()
		r.WantKeys("")
	})
}

func TestOnlyAboutAThousandFailedKeysAreRemembered(t *testing.T) {
	rig.RunKeyed(t, 64, rig.Defaults, func(t *testing.T, r *rig.Keyed) {
		r.Always("make", rig.Fails)
		for i := range 3000 {
			assert.Error(t, r.Pool.Add(t.Context(), strconv.Itoa(i)))
		}

		keys := r.Pool.Keys()
		assert.InDelta(t, 1000, len(keys), 100)
		assert.Contains(t, keys, "2999")
		assert.EqualValues(t, 3000, r.Pool.Stats().MakeFailed)
	})
}

func TestQueueOfAKeyWhoseMakesAllFailStaysShort(t *testing.T) {
	rig.RunKeyed(t, 64, rig.Defaults, func(t *testing.T, r *rig.Keyed) {
		r.Always("make", rig.RefusedAfter(r.Rig, dialTime, "refused"))

		for range 500 {
			r.Ask("dead")
			rig.Pass(dialTime / 3)
		}
		assert.Less(t, r.Pool.Stats().Waiting, 60)
	})
}

func TestFailedKeysTakeNoObjectOnceTheirMakesHoldHalfOfTheSlots(t *testing.T) {
	rig.RunKeyed(t, 4, rig.Defaults, func(t *testing.T, r *rig.Keyed) {
		dead := []string{"w", "x", "y", "z"}
		for _, key := range dead {
			failOneMake(r, key)
		}
		r.Fill("a b c d")

		r.Always("destroy", r.Takes(time.Second))
		r.Always("make", r.Takes(time.Minute))
		retries := []*rig.Pending{r.Wait("w"), r.Wait("x"), r.Wait("y")}

		for range 2 { // while the slots are on their way, and once they have come
			r.Try("z").WantError(thing.ErrThingPoolExhausted)
			assert.Equal(t, 2, r.Pool.NumIdle())
			rig.Pass(time.Second)
		}

		rig.Pass(3 * time.Minute)
		for _, retry := range retries {
			retry.WantError(nil)
		}
	})
}

func TestWhileAKeyRetriesAFreeSlotGoesFirstToOneThatHasNoMakeRunning(t *testing.T) {
	rig.RunKeyed(t, 3, rig.Defaults, func(t *testing.T, r *rig.Keyed) {
		held := r.MustBorrow("held")
		failOneMake(r, "dead")
		r.Stall("make")
		r.Stall("make")
		r.Wait("dead")
		r.Wait("suspect")
		earlier, sound := r.Wait("suspect"), r.Wait("sound")

		assert.NoError(t, held.Invalidate())
		sound.WantError(nil)
		earlier.WantBlocked()
	})
}

func TestFirstLostMakeOfAKeyGivesWayToAnotherKeyAndItsRetryDoesNot(t *testing.T) {
	rig.RunKeyed(t, 1, func(c *thing.ThingPoolConfig) { c.MakeTimeout = time.Minute }, func(t *testing.T, r *rig.Keyed) {
		held := dialSlowly(r, "sound")[0]

		for _, keptFor := range []time.Duration{time.Second, time.Minute} {
			assert.NoError(t, held.Invalidate())
			r.Heal()
			r.Once("make", rig.AwaitsContext)
			r.Wait("dead").Cancel()
			sound := r.Wait("sound")

			rig.Pass(keptFor - 1)
			sound.WantBlocked()
			rig.Pass(1)
			sound.WantError(nil)
			held = sound.Lease
		}
	})
}

func TestNobodyIsShedForAKeyThatIsCurbed(t *testing.T) {
	rig.RunKeyed(t, 2, rig.Defaults, func(_ *testing.T, r *rig.Keyed) {
		held := r.MustBorrow("a")
		failOneMake(r, "x")
		failOneMake(r, "y")
		r.Stall("make")
		r.Wait("x")
		r.Wait("y")

		first, second := r.AskWithin("a", time.Second), r.AskWithin("a", time.Second)
		rig.Pass(100 * time.Millisecond)
		held.Return()
		rig.Pass(700 * time.Millisecond)
		first.WantObject(1).Return()
		second.WantObject(1)
	})
}

func TestFailureOfLongAgoFailsNoBorrowerWhileTheFirstWaitsForItsSlot(t *testing.T) {
	rig.RunKeyed(t, 2, func(c *thing.ThingPoolConfig) { c.MakeBackoff = time.Second }, func(t *testing.T, r *rig.Keyed) {
		assert.NoError(t, r.Pool.Prepare(t.Context(), "a"))
		failOneMake(r, "a")
		r.Fill("b b")
		rig.Pass(10 * time.Minute)

		resume := r.Stall("destroy")
		first, second := r.Wait("a"), r.Wait("a")
		resume(nil)
		first.WantError(nil)
		second.WantError(nil)
	})
}
