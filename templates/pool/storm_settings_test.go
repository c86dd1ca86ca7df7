package pool

import (
	"math"
	"time"
)

// stormSettings lists an edit for each setting that Reconfigure may change. Each
// draws a value, with durations of a few ticks.
func stormSettings(d stormDice, tick time.Duration) []func(*ThingPoolConfig) {
	ticks := func(values ...time.Duration) time.Duration { return stormOneOf(d, values...) * tick }
	return []func(*ThingPoolConfig){
		func(c *ThingPoolConfig) { c.MaxActive = stormOneOf(d, 2, 1, 3, 4, 8, 20, 0, -1, math.MaxInt) },
		func(c *ThingPoolConfig) { c.MaxIdle = stormOneOf(d, -1, 8, 0, 1, 2, 3, 20, 150, math.MaxInt) },
		func(c *ThingPoolConfig) { c.MinIdle = stormOneOf(d, 0, 1, 2, 3, 10, -1) },
		func(c *ThingPoolConfig) {
			c.WhenExhausted = stormOneOf(d, ThingPoolBlock, ThingPoolBlock, ThingPoolFail, ThingPoolGrow)
		},
		func(c *ThingPoolConfig) { c.MaxWait = ticks(0, 1, 2, 5, -1) },
		func(c *ThingPoolConfig) { c.TestOnBorrow = d.oneIn(2) },
		func(c *ThingPoolConfig) { c.TestOnReturn = d.oneIn(2) },
		func(c *ThingPoolConfig) { c.TestWhileIdle = d.oneIn(2) },
		func(c *ThingPoolConfig) { c.TimeBetweenEvictionRuns = ticks(0, 1, 2, 5, -1) },
		func(c *ThingPoolConfig) {
			c.NumTestsPerEvictionRun = stormOneOf(d, 1, 2, 3, 0, -1, -2, -3, math.MaxInt, math.MinInt)
		},
		func(c *ThingPoolConfig) { c.MinEvictableIdleTime = ticks(0, 1, 3, 8, -1) },
		func(c *ThingPoolConfig) { c.SoftMinEvictableIdleTime = ticks(0, 1, 2, 4, -1) },
		func(c *ThingPoolConfig) { c.TestOnCreate = d.oneIn(2) },
		func(c *ThingPoolConfig) { c.TestAfterIdle = ticks(0, 1, 3) },
		func(c *ThingPoolConfig) {
			c.MaxLifetime = ticks(0, 1, 4, 10)
			c.MaxLifetimeJitter = c.MaxLifetime * time.Duration(d(3)) / 2
		},
		func(c *ThingPoolConfig) { c.MaxWaiters = stormOneOf(d, 0, 1, 3) },
		func(c *ThingPoolConfig) { c.BackgroundMakes = stormOneOf(d, 0, 1, 2, 5) },
		func(c *ThingPoolConfig) { c.MakeTimeout = ticks(0, 1, 3) },
		func(c *ThingPoolConfig) { c.HookTimeout = ticks(0, 1, 2) },
		func(c *ThingPoolConfig) { c.LeakAfter = ticks(0, 1, 4) },
		func(c *ThingPoolConfig) { c.BackgroundDestroys = stormOneOf(d, 0, 1, 2, 5) },
		func(c *ThingPoolConfig) { c.MaxIdleTime = ticks(0, 1, 3, 6) },
	}
}

// stormConfig draws a config, which may be near to the default or far from it.
func stormConfig(d stormDice, tick time.Duration) ThingPoolConfig {
	c := DefaultThingPoolConfig()
	c.LIFO = d.oneIn(2)
	rarity := stormOneOf(d, 10, 3, 2, 1)
	for i, edit := range stormSettings(d, tick) {
		if isLimit := i < 2; isLimit || d.oneIn(rarity) {
			edit(&c)
		}
	}
	switch d(5) { // corners that independent draws seldom reach
	case 0: // a long queue
		c.MaxActive, c.WhenExhausted, c.MaxWaiters, c.BackgroundMakes = 1+d(3), ThingPoolBlock, 0, d(3)
	case 1: // a busy evictor
		c.MaxActive, c.MaxIdle, c.MinIdle = 12, 8, 4
		c.TestWhileIdle, c.TimeBetweenEvictionRuns, c.NumTestsPerEvictionRun = true, tick, -1
	}
	return c
}

// stormEdit changes a few settings, and the two limits more often than the rest.
func stormEdit(d stormDice, tick time.Duration, c *ThingPoolConfig) {
	settings := stormSettings(d, tick)
	for range 1 + d(3) {
		if d.oneIn(3) {
			stormOneOf(d, settings[:2]...)(c)
		} else {
			stormOneOf(d, settings...)(c)
		}
	}
}
