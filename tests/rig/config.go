package rig

import (
	"math"
	"time"

	"github.com/poolgen/poolgen/tests/thing"
)

// Defaults leaves every setting as it is.
func Defaults(*thing.ThingPoolConfig) {}

// Sized lets n objects exist, and keeps them all.
func Sized(n int) func(*thing.ThingPoolConfig) {
	return func(c *thing.ThingPoolConfig) { c.MaxActive, c.MaxIdle = n, n }
}

// TestingAtEveryChance lets four objects exist, and validates them on borrow, on return and while idle.
func TestingAtEveryChance(c *thing.ThingPoolConfig) {
	c.MaxActive, c.TestOnBorrow, c.TestOnReturn, c.TestWhileIdle = 4, true, true, true
}

// DestroyingInBackground is Sized, with this many BackgroundDestroys.
func DestroyingInBackground(objects, destroys int) func(*thing.ThingPoolConfig) {
	return func(c *thing.ThingPoolConfig) {
		c.MaxActive, c.MaxIdle, c.BackgroundDestroys = objects, objects, destroys
	}
}

// KeepingFourYoung has maintenance keep four objects idle, and replace each after five minutes.
func KeepingFourYoung(c *thing.ThingPoolConfig) {
	c.MinIdle, c.MaxLifetime, c.TimeBetweenEvictionRuns, c.NumTestsPerEvictionRun = 4, 5*time.Minute, time.Minute, -1
}

// Limit turns a negative limit, which is none, into a number to compare with.
func Limit(limit int) int {
	if limit < 0 {
		return math.MaxInt
	}
	return limit
}
