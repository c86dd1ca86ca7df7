package storm

import (
	"time"

	"github.com/stretchr/testify/assert"
)

// checkWaiters checks that nobody waits beside an idle object or a free slot, unless a rule says so.
func (s *storm) checkWaiters(at *stop) {
	claiming := 0 // keys that may take any other's idle object

	for _, k := range at.keys {
		if k.stats.Waiting == 0 {
			continue
		}

		assert.Zero(s.t, k.stats.Idle, "%s: idle objects, while borrowers wait", k.name)
		assert.Equal(s.t, never, s.closingAt.get(), "%s: borrowers wait on a closed pool", k.name)

		k.checkWhoWaits(at)

		if k.mayHoldUpItself(at) {
			continue
		}

		assert.GreaterOrEqual(s.t, at.live, maxTotal(at.config),
			"%s: borrowers wait beside a free slot: %+v, %+v", k.name, k.stats, k.makes)

		if k.makes.running == 0 && !k.mayBeCurbed(at) && !k.mayBeHot(at) {
			claiming++
		}
	}

	// Each destroy may be making room for one key.
	if claiming > at.stats.Destroying {
		assert.Zero(s.t, at.stats.Idle, "idle objects, while only MaxTotal holds up %d keys", claiming)
	}
}

// checkWhoWaits checks that TryBorrow waits only for a hook, and Get only for that or for the end of a pause.
func (k *keyAtStop) checkWhoWaits(at *stop) {
	if hookIsRunning := k.makes.running > 0 || k.checking.Load() > 0 || at.stats.Destroying > 0; hookIsRunning {
		return
	}

	assert.Zero(k.t, k.trying.Load(), "%s: calls of TryBorrow that wait for another borrower", k.name)

	if !k.makes.mayBePausing {
		assert.Zero(k.t, k.getting.Load(), "%s: calls of Get that wait for another borrower", k.name)
	}
}

// mayHoldUpItself reports whether a rule of the key's own may forbid a make for its next waiter.
func (k *keyAtStop) mayHoldUpItself(at *stop) bool {
	c, slots, makes := at.config, int(k.slots.Load()), k.makes

	isAtMaxActive := slots >= maxActive(c)

	inBackground := c.PerKey.BackgroundMakes
	hasItsMakes := inBackground > 0 && makes.running >= min(inBackground, k.stats.Waiting)

	hasItsOneMake := heedsFailures(c) && makes.mayBeFailing && makes.running > 0

	// Through a pause, borrowers wait only if an object could come back to them.
	waitsOutPause := makes.mayBePausing && slots > k.stats.Destroying

	return isAtMaxActive || hasItsMakes || hasItsOneMake || waitsOutPause
}

// mayBeCurbed reports whether the key has failed, while the makes of such keys hold half of MaxTotal. It claims nothing then.
func (k *keyAtStop) mayBeCurbed(at *stop) bool {
	retrying := at.stats.Destroying // each may be making room for such a make
	for _, other := range at.keys {
		if other.makes.mayBeFailing {
			retrying += other.makes.running
		}
	}

	return k.makes.mayBeFailing && retrying > 0 && 2*retrying >= maxTotal(at.config)
}

// mayBeHot reports whether other keys may keep their idle objects from this one, as its own will soon come back.
// That takes makes that take time, and its waiter looks again after the time of one.
func (k *keyAtStop) mayBeHot(at *stop) bool {
	var makeLength time.Duration
	for _, other := range at.keys {
		makeLength = max(makeLength, other.makes.longest)
	}

	hadAnObject := k.slots.Load() > 0 || at.now-k.slotsChangedAt.get() < makeLength

	return makeLength > 0 && hadAnObject && k.borrowed.Load() >= 2
}
