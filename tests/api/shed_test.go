package api

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

const usualLoan = 10 * time.Millisecond

// teachLoans hands the pool's only object over for one loan of the given length, and then again.
// It returns the lease of the second.
func teachLoans(r *rig.Rig, length time.Duration) thing.ThingPoolLease {
	lease := r.MustBorrow()
	waiters := r.Queue(2)

	lease.Return()
	rig.Pass(length)
	waiters[0].Lease.Return()

	return waiters[1].WantObject(1)
}

// waitUntilLeft queues a borrower behind a loan that the pool does not time, and lets it wait.
func waitUntilLeft(r *rig.Rig, held thing.ThingPoolLease, waited, left time.Duration) (*rig.Pending, thing.ThingPoolLease) {
	rig.Pass(usualLoan)
	held.Return()
	held = r.MustBorrow()

	waiter := r.AskWithin(waited + left)
	rig.Pass(waited)

	return waiter, held
}

func TestWaiterIsShedOnlyIfItCannotFinishAndAnotherIsBehindIt(t *testing.T) {
	const none = 0

	for name, tc := range map[string]struct {
		waited, left, leftBehind time.Duration
		isShed                   bool
	}{
		"time for three loans":          {time.Second, 3 * usualLoan, time.Second, true},
		"time for five":                 {time.Second, 5 * usualLoan, time.Second, false},
		"nobody behind":                 {time.Second, usualLoan / 2, none, false},
		"most of its time left":         {2 * usualLoan, 3 * usualLoan, time.Second, false},
		"short of time behind too":      {time.Second, 3 * usualLoan, 7 * usualLoan, true},
		"no more time behind":           {time.Second, 3 * usualLoan, 3 * usualLoan, false},
		"no time for one, or behind it": {time.Second, usualLoan / 3, usualLoan / 3, true},
	} {
		t.Run(name, func(t *testing.T) {
			rig.PlainAndKeyed(t, rig.Sized(1), func(t *testing.T, r *rig.Rig) {
				first, held := waitUntilLeft(r, teachLoans(r, usualLoan), tc.waited, tc.left)

				var behind *rig.Pending
				if tc.leftBehind != none {
					behind = r.AskWithin(tc.leftBehind)
				}
				held.Return()

				if !tc.isShed {
					first.WantObject(1)
					assert.Zero(t, r.Stats().Shed)
					return
				}

				first.WantError(context.DeadlineExceeded)
				assert.ErrorIs(t, first.Err, thing.ErrThingPoolTimeout)
				assert.Regexp(t, `shed.*\(waited 1s; 1 active, 2 waiting\)$`, first.Err)
				behind.WantObject(1)

				s := r.Stats()
				assert.Equal(t, []uint64{1, 0}, []uint64{s.Shed, s.Timeouts}, "Shed, Timeouts")
			})
		})
	}
}

func TestMaxWaitShedsNobody(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxWait = 1, time.Hour }, func(_ *testing.T, r *rig.Rig) {
		held := teachLoans(r, time.Minute)
		first := r.Ask()
		rig.Pass(time.Hour - time.Second)
		r.Ask()

		held.Return()
		first.WantObject(1)
	})
}

func TestWaiterThatWouldHaveToMakeNeedsTimeForThatToo(t *testing.T) {
	rig.Run(t, rig.Sized(1), func(t *testing.T, r *rig.Rig) {
		r.Once("make", r.Takes(300*time.Millisecond))
		first, held := waitUntilLeft(r, teachLoans(r, usualLoan), time.Second, 200*time.Millisecond)
		behind := r.Ask()

		assert.NoError(t, held.Invalidate())
		first.WantError(thing.ErrThingPoolTimeout)
		behind.WantObject(2)
	})
}

func TestLoansThatAreCutShortTeachThePoolToo(t *testing.T) {
	rig.Run(t, rig.Sized(1), func(t *testing.T, r *rig.Rig) {
		held := r.MustBorrow()
		cut, doomed, behind := r.Ask(), r.AskWithin(time.Second+usualLoan), r.Ask()
		assert.NoError(t, held.Invalidate())

		rig.Pass(time.Second)
		assert.NoError(t, cut.WantObject(2).Invalidate())
		doomed.WantError(thing.ErrThingPoolTimeout)
		behind.WantObject(3)
	})
}

func TestSlowLoansWithLongDeadlinesShedNoQuickCall(t *testing.T) {
	rig.Run(t, rig.Sized(1), func(_ *testing.T, r *rig.Rig) {
		held := teachLoans(r, 2*time.Second)
		quick := r.AskWithin(time.Second)
		r.Ask()
		held.Return()
		rig.Pass(time.Millisecond)
		quick.Lease.Return() // to the last of those

		late := r.AskWithin(time.Second)
		r.Ask()
		rig.Pass(900 * time.Millisecond)
		r.EndLoans()
		late.WantObject(1)
	})
}

func TestClassThatHasNoLoanToGoByIsShedForOneTurnOnly(t *testing.T) {
	rig.Run(t, rig.Sized(1), func(_ *testing.T, r *rig.Rig) {
		held := teachLoans(r, 2*time.Second)

		for turn := range 2 {
			quick, slow := r.AskWithin(3*time.Second), r.Ask()
			rig.Pass(2 * time.Second)
			held.Return()

			if turn == 0 {
				quick.WantError(thing.ErrThingPoolTimeout)
				held = slow.WantObject(1)
			} else {
				quick.WantObject(1)
			}
		}
	})
}

func TestOneSlowLoanDoesNotEmptyABacklogThatFits(t *testing.T) {
	rig.Run(t, rig.Sized(1), func(t *testing.T, r *rig.Rig) {
		held := r.MustBorrow()
		var backlog []*rig.Pending
		for range 100 {
			backlog = append(backlog, r.AskWithin(time.Second))
		}
		held.Return()
		rig.Pass(600 * time.Millisecond)

		for _, borrower := range backlog {
			borrower.Lease.Return()
			rig.Pass(time.Millisecond)
		}
		assert.Less(t, r.Stats().Shed, uint64(10))
	})
}

func TestNobodyIsShedForAnObjectThatIsSurplus(t *testing.T) {
	rig.Run(t, rig.Sized(1), func(_ *testing.T, r *rig.Rig) {
		first, held := waitUntilLeft(r, teachLoans(r, usualLoan), time.Second, usualLoan)
		r.Ask()

		r.Set(rig.Sized(0))
		held.Return()
		first.WantBlocked()
	})
}
