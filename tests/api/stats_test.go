package api

import (
	"reflect"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

func TestStatsCountEachEventOnce(t *testing.T) {
	rig.Run(t, aging(rig.Defaults), func(t *testing.T, r *rig.Rig) {
		var want thing.ThingPoolStats
		check := func(event string) {
			t.Helper()
			require.Equal(t, want, r.Stats(), event)
		}
		destroyed := func(cause *uint64, event string) {
			t.Helper()
			*cause++
			want.Destroyed++
			check(event)
		}
		check("New")

		leases := r.BorrowMany(8)
		want.Active, want.Peak, want.Borrowed, want.Made = 8, 8, 8, 8
		check("Borrow")

		r.Detach(leases[0])
		want.Active, want.Detached = 7, 1
		check("Detach")

		r.Once("make", rig.Fails)
		require.Error(t, r.BorrowError())
		want.MakeFailed++
		check("a failed make")

		r.Once("activate", rig.Fails)
		require.Error(t, r.BorrowError())
		want.Made++
		destroyed(&want.DestroyedBad, "a failed activate")

		r.Once("destroy", rig.Fails)
		require.Error(t, leases[1].Invalidate())
		want.Active--
		destroyed(&want.DestroyedInvalidated, "Invalidate")

		leases[2].Return()
		want.Active, want.Idle = 5, 1
		check("Return")

		rig.Pass(time.Hour)
		r.MustEvict()
		want.Idle--
		destroyed(&want.DestroyedEvicted, "Evict")

		leases[3].Return()
		r.Clear()
		want.Active--
		destroyed(&want.DestroyedCleared, "Clear")

		r.Set(func(c *thing.ThingPoolConfig) { c.MaxActive = 3 })
		leases[4].Return()
		want.Active--
		destroyed(&want.DestroyedSurplus, "a lowered MaxActive")

		r.Set(func(c *thing.ThingPoolConfig) { c.MaxLifetime = time.Minute })
		leases[5].Return()
		want.Active--
		destroyed(&want.DestroyedExpired, "MaxLifetime")

		r.Set(func(c *thing.ThingPoolConfig) { c.MaxLifetime = 0 })
		r.Once("passivate", rig.Panics)
		require.Panics(t, leases[6].Return)
		want.Active--
		destroyed(&want.DestroyedBad, "a panic")

		require.NoError(t, r.Close())
		leases[7].Return()
		want.Active--
		destroyed(&want.DestroyedCleared, "Close")
	})
}

func TestStatsTellWaitsThatWereServedFromThoseThatGaveUp(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, 4*time.Second }, func(t *testing.T, r *rig.Rig) {
		lease := r.MustBorrow()
		waiters := r.Queue(3)
		assert.Equal(t, thing.ThingPoolStats{Active: 1, Waiting: 3, Peak: 1, Borrowed: 1, Made: 1, Waits: 3}, r.Stats())

		rig.Pass(time.Second)
		lease.Return()
		rig.Pass(time.Second)
		waiters[1].Cancel()
		rig.Pass(time.Minute)
		r.Ask()
		require.NoError(t, r.Close())
		r.WantCounts(1, 0, 0)
		assert.Equal(t, thing.ThingPoolStats{
			Active: 1, Peak: 1, Borrowed: 2, Made: 1, Waits: 4, Timeouts: 2,
			WaitTime: (1 + 2 + 4) * time.Second, WaitBuckets: [14]uint64{0: 1, 10: 1, 11: 2},
		}, r.Stats())
	})
}

func TestEachWaitBucketEndsAtAPowerOfFourMicroseconds(t *testing.T) {
	rig.Run(t, rig.Sized(1), func(t *testing.T, r *rig.Rig) {
		var want [14]uint64
		lease := r.MustBorrow()
		wait := func(d time.Duration, bucket int) {
			waiter := r.Ask()
			rig.Pass(d)
			lease.Return()
			lease = waiter.WantObject(1)
			want[bucket]++
			require.Equal(t, want, r.Stats().WaitBuckets, "after a wait of %v", d)
		}
		wait(0, 0)
		for bucket := range 13 {
			bound := time.Microsecond << (2 * bucket)
			wait(bound, bucket)
			wait(bound+1, bucket+1)
		}
		wait(rig.Year, 13)
	})
}

func TestBorrowThatQueuesTwiceCountsOnceButForItsTime(t *testing.T) {
	rig.Run(t, makingInBackground(1, 1), func(t *testing.T, r *rig.Rig) {
		r.Fill(1)
		lease := r.MustBorrow()
		waiter := r.Ask()
		r.Once("activate", rig.Fails)
		r.Once("make", r.Takes(time.Second))
		lease.Return()
		rig.Pass(time.Second)
		waiter.WantObject(2)

		s := r.Stats()
		assert.Equal(t, time.Second, s.WaitTime)
		assert.EqualValues(t, 1, s.Waits)
		assert.Equal(t, [14]uint64{0: 1}, s.WaitBuckets)
	})
}

func TestBorrowedIsExactOverManyLoans(t *testing.T) {
	for _, lifo := range []bool{true, false} {
		p := thing.MustNewThingPool(thing.ThingPoolFactory{}, func(c *thing.ThingPoolConfig) { c.LIFO = lifo })
		for i := range uint64(300) {
			p.Get().Return()
			require.Equal(t, i+1, p.Stats().Borrowed)
		}

		var clients sync.WaitGroup
		for range 4 {
			clients.Go(func() {
				for range 2500 {
					p.Get().Return()
				}
			})
		}
		var last thing.ThingPoolStats
		for range 500 {
			s := p.Stats()
			require.True(t, s.Active >= 0 && s.Idle >= 0 && s.Borrowed >= last.Borrowed, "%+v after %+v", s, last)
			last = s
		}
		clients.Wait()
		s := p.Stats()
		assert.Equal(t, thing.ThingPoolStats{Idle: int(s.Made), Peak: int(s.Made), Made: s.Made, MakeTime: s.MakeTime, Borrowed: 10300}, s)
	}
}

func TestStatsHasOnlyBasicTypesSoThatItConverts(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[thing.ThingPoolStats]()) {
		assert.True(t, field.IsExported(), field.Name)
		assert.Contains(t, []string{"int", "uint64", "[14]uint64", "time.Duration"}, field.Type.String(), field.Name)
	}
}

func TestWaiterThatGivesUpAsItIsServedCountsAsALoanOrATimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := rig.New(t, rig.Sized(1), "activate", "passivate")
		var loans, timeouts uint64
		for range 50 {
			lease := r.MustBorrow()
			waiter := r.Ask()
			lease.Return()
			waiter.Cancel()
			require.True(t, waiter.Ended())
			waiter.Lease.Return()
			if loans++; waiter.Err == nil {
				loans++
			} else {
				timeouts++
			}
		}
		s := r.Stats()
		assert.Equal(t, []uint64{loans, timeouts, 50}, []uint64{s.Borrowed, s.Timeouts, s.Waits})
	})
}
