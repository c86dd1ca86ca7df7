package model

import (
	"time"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// A scene is a run of steps that single draws would seldom put together.

// burst lends enough objects to make the store grow, and takes most of them back.
func (r *modelRun) burst() {
	r.reconfigure(func(c *thing.ThingPoolConfig) {
		c.MaxActive, c.MaxIdle = rig.OneOf(r.dice, -1, 200), rig.OneOf(r.dice, -1, 200, 130)
	})
	n := 130 + r.dice(30)
	for range 1 + r.dice(2) {
		r.repeat(n, func() { r.begin(modelBorrower{method: rig.OneOf(r.dice, "TryBorrow", "Get")}) })
		r.repeat(n+r.dice(20), r.giveBack)
	}
}

// overload has borrowers with deadlines come faster than loans of one length end.
func (r *modelRun) overload() {
	r.reconfigure(func(c *thing.ThingPoolConfig) {
		c.MaxActive = 1
		c.WhenExhausted = thing.ThingPoolBlock
		c.MaxWait = 0
		c.MaxWaiters = 0
	})

	loanTicks := 1 + r.dice(2)
	patience := loanTicks * (2 + r.dice(9))
	arrive := func() { r.begin(modelBorrower{method: "Borrow", patience: patience}) }

	for range 4 + r.dice(12) {
		r.repeat(1+r.dice(3), arrive)
		r.finishMake()
		r.repeat(loanTicks, r.passTick)

		rig.OneOf(r.dice, r.giveBack, r.giveBack, r.giveBack, r.invalidate)()
		r.finishDestroy()
	}
}

// outage fails every make for a time, under MakeBackoff, while borrowers keep coming.
func (r *modelRun) outage() {
	r.reconfigure(func(c *thing.ThingPoolConfig) { c.MakeBackoff = rig.OneOf[time.Duration](r.dice, 2, 8, 64) * r.tick })
	r.setDown(true)

	for range 4 + r.dice(12) {
		r.repeat(r.dice(3), func() { r.borrow(rig.OneOf(r.dice, "Borrow", "Borrow", "TryBorrow")) })
		r.repeat(rig.OneOf(r.dice, 1, 1, 1, 2, 8), r.passTick)

		rig.OneOf(r.dice, r.finishMake, r.finishMake, r.finishStalled, r.invalidate, r.add)()
	}

	r.setDown(false)
}

func (r *modelRun) setDown(isDown bool) {
	r.take(modelStep{},
		func() { r.pool.locked(func() { r.pool.script.isDown = isDown }) },
		func(m *modelPool) { m.script.isDown = isDown })
}
