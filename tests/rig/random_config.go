package rig

import (
	"math"
	"time"

	"github.com/poolgen/poolgen/tests/thing"
)

// randomSettings lists an edit for each setting that the models and storms vary. Each
// draws a value, with durations of a few ticks. A new setting joins it once the model has its rule.
func randomSettings(d Dice, tick time.Duration) []func(*thing.ThingPoolConfig) {
	ticks := func(values ...time.Duration) time.Duration { return OneOf(d, values...) * tick }
	return []func(*thing.ThingPoolConfig){
		func(c *thing.ThingPoolConfig) { c.MaxActive = OneOf(d, 2, 1, 3, 4, 8, 20, 0, -1, math.MaxInt) },
		func(c *thing.ThingPoolConfig) { c.MaxIdle = OneOf(d, -1, 8, 0, 1, 2, 3, 20, 150, math.MaxInt) },
		func(c *thing.ThingPoolConfig) { c.MinIdle = OneOf(d, 0, 1, 2, 3, 10, -1) },
		func(c *thing.ThingPoolConfig) {
			c.WhenExhausted = OneOf(d, thing.ThingPoolBlock, thing.ThingPoolBlock, thing.ThingPoolFail, thing.ThingPoolGrow)
		},
		func(c *thing.ThingPoolConfig) { c.MaxWait = ticks(0, 1, 2, 5, -1) },
		func(c *thing.ThingPoolConfig) { c.TestOnBorrow = d.OneIn(2) },
		func(c *thing.ThingPoolConfig) { c.TestOnReturn = d.OneIn(2) },
		func(c *thing.ThingPoolConfig) { c.TestWhileIdle = d.OneIn(2) },
		func(c *thing.ThingPoolConfig) { c.TimeBetweenEvictionRuns = ticks(0, 1, 2, 5, -1) },
		func(c *thing.ThingPoolConfig) {
			c.NumTestsPerEvictionRun = OneOf(d, 1, 2, 3, 0, -1, -2, -3, math.MaxInt, math.MinInt)
		},
		func(c *thing.ThingPoolConfig) { c.MinEvictableIdleTime = ticks(0, 1, 3, 8, -1) },
		func(c *thing.ThingPoolConfig) { c.SoftMinEvictableIdleTime = ticks(0, 1, 2, 4, -1) },
		func(c *thing.ThingPoolConfig) { c.TestOnCreate = d.OneIn(2) },
		func(c *thing.ThingPoolConfig) { c.TestAfterIdle = ticks(0, 1, 3) },
		func(c *thing.ThingPoolConfig) {
			c.MaxLifetime = ticks(0, 1, 4, 10)
			c.MaxLifetimeJitter = c.MaxLifetime * time.Duration(d(3)) / 2
		},
		func(c *thing.ThingPoolConfig) { c.MaxWaiters = OneOf(d, 0, 1, 3) },
		func(c *thing.ThingPoolConfig) { c.BackgroundMakes = OneOf(d, 0, 1, 2, 5) },
		func(c *thing.ThingPoolConfig) { c.MakeTimeout = ticks(0, 1, 3) },
		func(c *thing.ThingPoolConfig) { c.HookTimeout = ticks(0, 1, 2) },
		func(c *thing.ThingPoolConfig) { c.LeakAfter = ticks(0, 1, 4) },
		func(c *thing.ThingPoolConfig) { c.BackgroundDestroys = OneOf(d, 0, 1, 2, 5) },
		func(c *thing.ThingPoolConfig) { c.MaxIdleTime = ticks(0, 1, 3, 6) },
		func(c *thing.ThingPoolConfig) { c.MakeBackoff = ticks(0, 1, 4, 64) },
		func(c *thing.ThingPoolConfig) { c.TrimAfter = ticks(0, 1, 2, 5) },
	}
}

// RandomConfig draws a config, which may be near to the default or far from it.
func RandomConfig(d Dice, tick time.Duration) thing.ThingPoolConfig {
	c := thing.DefaultThingPoolConfig()
	c.LIFO = d.OneIn(2)
	rarity := OneOf(d, 10, 3, 2, 1)
	for i, edit := range randomSettings(d, tick) {
		if isLimit := i < 2; isLimit || d.OneIn(rarity) {
			edit(&c)
		}
	}
	switch d(5) { // corners that independent draws seldom reach
	case 0: // a long queue
		c.MaxActive, c.WhenExhausted, c.MaxWaiters, c.BackgroundMakes = 1+d(3), thing.ThingPoolBlock, 0, d(3)
	case 1: // a busy evictor
		c.MaxActive, c.MaxIdle, c.MinIdle = 12, 8, 4
		c.TestWhileIdle, c.TimeBetweenEvictionRuns, c.NumTestsPerEvictionRun = true, tick, -1
	}
	return c
}

// RandomEdit changes a few settings, and the two limits more often than the rest.
func RandomEdit(d Dice, tick time.Duration, c *thing.ThingPoolConfig) {
	settings := randomSettings(d, tick)
	for range 1 + d(3) {
		if d.OneIn(3) {
			OneOf(d, settings[:2]...)(c)
		} else {
			OneOf(d, settings...)(c)
		}
	}
}
