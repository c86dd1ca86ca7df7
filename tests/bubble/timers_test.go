package bubble

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// timers each set the period of one, or turn it off with zero, and have a way to use the pool and see it fire.
var timers = map[string]struct {
	set         func(*thing.ThingPoolConfig, time.Duration)
	awaitFiring func(*testing.T, *subject)
}{
	"TrimAfter":   {func(c *thing.ThingPoolConfig, d time.Duration) { c.TrimAfter = d }, awaitNoneIdle},
	"MaxIdleTime": {func(c *thing.ThingPoolConfig, d time.Duration) { c.MaxIdleTime = d }, awaitNoneIdle},
	"MaxLifetime": {func(c *thing.ThingPoolConfig, d time.Duration) { c.MaxLifetime = d }, awaitNoneIdle},
	"LeakAfter":   {func(c *thing.ThingPoolConfig, d time.Duration) { c.LeakAfter = d }, awaitLeak},
	"maintenance": {func(c *thing.ThingPoolConfig, d time.Duration) {
		c.TimeBetweenEvictionRuns, c.MinEvictableIdleTime = d, d
	}, awaitNoneIdle},
}

// awaitNoneIdle makes one loan, and then calls nothing but the hooks' counters, which cannot wake the pool.
func awaitNoneIdle(t *testing.T, p *subject) {
	p.burst(t, 1)
	await(t, "the destroy of every idle object", func() bool { return p.destroyed.Load() == p.made.Load() })
}

func awaitLeak(t *testing.T, p *subject) {
	before := p.leaks.Load()
	lease := p.borrow(t)
	defer lease.Return()

	await(t, "the report of a leak", func() bool { return p.leaks.Load() > before })
}

func TestTimerRunsOutsideAfterUseInABubble(t *testing.T) {
	for name, timer := range timers {
		t.Run(name, func(t *testing.T) {
			onEachKind(t, func(c *thing.ThingPoolConfig) { rig.Sized(-1)(c); timer.set(c, soon) }, func(t *testing.T, p *subject) {
				for range 3 {
					inside(t, func(t *testing.T) { p.burst(t, 20) })
					timer.awaitFiring(t, p)
				}
			})
		})
	}
}

func TestTimerTurnedOnInABubbleRunsOnceThePoolIsUsedOutside(t *testing.T) {
	for name, timer := range timers {
		for was, period := range map[string]time.Duration{"off": 0, "slow": time.Hour} {
			t.Run(name+" was "+was, func(t *testing.T) {
				onEachKind(t, func(c *thing.ThingPoolConfig) { timer.set(c, period) }, func(t *testing.T, p *subject) {
					p.burst(t, 3)
					inside(t, func(t *testing.T) {
						p.set(t, func(c *thing.ThingPoolConfig) { timer.set(c, soon) })
						p.burst(t, 5)
					})

					timer.awaitFiring(t, p)
				})
			})
		}
	}
}

func TestTimerTurnedOffInABubbleCanBeTurnedOnAgainOutside(t *testing.T) {
	for name, timer := range timers {
		t.Run(name, func(t *testing.T) {
			onEachKind(t, func(c *thing.ThingPoolConfig) { timer.set(c, time.Hour) }, func(t *testing.T, p *subject) {
				p.burst(t, 3)
				inside(t, func(t *testing.T) { p.set(t, func(c *thing.ThingPoolConfig) { timer.set(c, 0) }) })
				p.burst(t, 3)

				p.set(t, func(c *thing.ThingPoolConfig) { timer.set(c, soon) })
				timer.awaitFiring(t, p)
			})
		})
	}
}

func TestLoansInBubblesGoOnBesideATimerThatFiresOutside(t *testing.T) {
	const period = 50 * time.Microsecond

	for name, timer := range timers {
		t.Run(name, func(t *testing.T) {
			onEachKind(t, func(c *thing.ThingPoolConfig) { rig.Sized(-1)(c); timer.set(c, period) }, func(t *testing.T, p *subject) {
				for range 10 {
					p.burst(t, 10)
					inside(t, func(t *testing.T) {
						for size := range 30 {
							p.burst(t, size)
						}
					})
				}

				timer.awaitFiring(t, p)
			})
		})
	}
}

// The clock of a bubble reads decades earlier than the real one.
func TestTimeInABubbleMakesNothingLookOldOutside(t *testing.T) {
	onEachKind(t, func(c *thing.ThingPoolConfig) {
		c.LeakAfter, c.MaxIdleTime, c.MaxLifetime, c.MinEvictableIdleTime = time.Hour, time.Hour, time.Hour, time.Hour
	}, func(t *testing.T, p *subject) {
		var held thing.ThingPoolLease
		inside(t, func(t *testing.T) {
			held = p.borrow(t)
			p.burst(t, 3)
		})

		require.NoError(t, p.Evict())
		p.burst(t, 3)
		time.Sleep(soon) // a chance for an alarm that is wrongly due
		held.Return()

		assert.Zero(t, p.destroyed.Load())
		assert.Zero(t, p.leaks.Load())
	})
}
