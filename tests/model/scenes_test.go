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

	loanTicks := rig.OneOf(r.dice, 1, 1, 2, 4)
	patience := 3 + r.dice(9)
	arrive := func() { r.begin(modelBorrower{method: "Borrow", patience: patience}) }

	for range 4 + r.dice(12) {
		for range loanTicks {
			r.passTick()
			r.repeat(1+r.dice(2), arrive)
			r.finishMake()
		}

		rig.OneOf(r.dice, r.giveBack, r.giveBack, r.giveBack, r.invalidate)()
		r.finishDestroy()
	}
}

// outage fails every make for a time, under MakeBackoff, while borrowers keep coming.
func (r *modelRun) outage() {
	backoff := rig.OneOf[time.Duration](r.dice, 2, 8, 64) * r.tick
	r.reconfigure(func(c *thing.ThingPoolConfig) { c.MakeBackoff = backoff })
	r.setDown(true)

	for range 4 + r.dice(12) {
		r.repeat(r.dice(3), func() { r.borrow(rig.OneOf(r.dice, "Borrow", "Borrow", "TryBorrow")) })
		r.repeat(rig.OneOf(r.dice, 1, 1, 1, 2, 8), r.passTick)

		rig.OneOf(r.dice, r.finishMake, r.finishMake, r.finishStalled, r.invalidate, r.add)()
	}

	r.setDown(false)
}

// growBehindQueue has borrowers that may grow the pool queue for a pause, behind one that needs a free slot.
func (r *modelRun) growBehindQueue() {
	twoBorrows := func() { r.repeat(2, func() { r.begin(modelBorrower{method: "Borrow"}) }) }

	r.reconfigure(func(c *thing.ThingPoolConfig) {
		c.MaxActive = 1
		c.WhenExhausted = thing.ThingPoolBlock
		c.MakeBackoff = r.tick
	})
	twoBorrows()

	r.reconfigure(func(c *thing.ThingPoolConfig) { c.WhenExhausted = thing.ThingPoolGrow })
	r.setDown(true)
	twoBorrows()
	r.setDown(false)
	r.passTick()
}

// loseDials leaves makes to stall for seconds after their borrowers have gone, while others wait.
func (r *modelRun) loseDials() {
	lost := 1 + r.dice(3)
	wasAccepted := r.reconfigure(func(c *thing.ThingPoolConfig) {
		*c = thing.DefaultThingPoolConfig()
		c.LIFO = r.model.LIFO
		c.MakeTimeout = rig.OneOf(r.dice, 0, 0, 5*time.Second)
		c.MaxActive = r.model.total - len(r.model.idle) + 1 + lost
	})
	if !wasAccepted { // a timer of a few ticks may be left, which could fire millions of times
		return
	}
	r.simply(r.pool.Clear, (*modelPool).clear)

	// The first make shows the pool that they take time.
	r.begin(modelBorrower{method: "Borrow", stallsIn: "make"})
	r.passTick()
	r.finishStalled()

	r.repeat(lost, func() { r.begin(modelBorrower{method: "Borrow", stallsIn: "make", patience: 1}) })
	r.repeat(r.dice(3), func() { r.begin(modelBorrower{method: "Borrow"}) })
	r.pass(rig.OneOf[time.Duration](r.dice, 1, 2, 9, 11) * max(time.Second, r.tick))
	r.repeat(lost, r.finishStalled)
}

func (r *modelRun) setDown(isDown bool) {
	r.take(modelStep{},
		func() { r.pool.locked(func() { r.pool.script.isDown = isDown }) },
		func(m *modelPool) { m.script.isDown = isDown })
}
