package api

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

func TestErrorAndStatsAccountForEverySlot(t *testing.T) {
	rig.PlainAndKeyed(t, func(c *thing.ThingPoolConfig) {
		c.MaxActive, c.MaxWait, c.TestWhileIdle = 5, time.Second, true
	}, func(t *testing.T, r *rig.Rig) {
		leases := r.BorrowMany(3)
		r.Fill(1)

		r.Stall("validate")
		r.Spawn(func() { _ = r.Evict() })
		r.Stall("destroy")
		r.Spawn(func() { _ = leases[0].Invalidate() })
		r.Stall("make")
		r.Ask()

		assert.ErrorContains(t, r.BorrowError(), "(waited 1s; 2 active, 1 waiting, 1 making, 1 destroying, 1 in an idle test)")

		s := r.Stats()
		assert.Equal(t, []int{2, 1, 1}, []int{s.Active, s.Making, s.Destroying}, "Active, Making, Destroying")
	})
}

func TestTimeoutAfterBadObjectsCountsTheIdleOnesAsIdle(t *testing.T) {
	rig.Run(t, func(c *thing.ThingPoolConfig) {
		c.MaxActive, c.MaxWait, c.TestOnBorrow, c.BackgroundDestroys = 3, time.Second, true, 1
	}, func(t *testing.T, r *rig.Rig) {
		r.Fill(3)
		r.Once("validate", rig.RefusedAfter(r, 2*time.Second, "dead"))
		r.Stall("destroy")

		assert.ErrorContains(t, r.BorrowError(), "0 active, 1 waiting, 2 idle, 1 destroying")
	})
}

func TestRefusedCountsBorrowsThatFailAsExhaustedWithoutAWait(t *testing.T) {
	rig.PlainAndKeyed(t, func(c *thing.ThingPoolConfig) {
		c.MaxActive, c.MaxWaiters, c.MaxWait = 1, 1, time.Second
	}, func(t *testing.T, r *rig.Rig) {
		r.MustBorrow()
		assert.Error(t, r.TryBorrowError())
		assert.Error(t, r.Add(t.Context()), "which is no borrow")

		waiter := r.Ask()
		assert.ErrorContains(t, r.BorrowError(), "MaxWaiters")
		rig.Pass(time.Second)
		waiter.WantError(thing.ErrThingPoolTimeout)

		r.Set(func(c *thing.ThingPoolConfig) { c.WhenExhausted = thing.ThingPoolFail })
		assert.Error(t, r.BorrowError())

		assert.EqualValues(t, 3, r.Stats().Refused)
	})
}
