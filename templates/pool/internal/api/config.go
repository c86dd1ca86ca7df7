//go:build go1.22

// Package api holds the plain data of a pool: its config, errors, factory and stats.
package api

import (
	"errors"
	"fmt"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// ThingPoolConfig holds a pool's settings. The first thirteen are those of commons-pool, with its defaults. The
// others are off at zero, their default, and may not be negative. To read a file, use [ThingPoolConfig.Apply].
type ThingPoolConfig struct {
	// MaxActive caps all objects, idle ones too; only ThingPoolGrow and Get pass it.
	// Default 8; zero: no object; negative: no cap.
	MaxActive int `json:"maxActive" yaml:"maxActive"`

	// MaxIdle caps idle objects: one more is destroyed on return.
	// Default 8, even when MaxActive is raised; negative: no cap.
	MaxIdle int `json:"maxIdle" yaml:"maxIdle"`

	// MinIdle is the target of top-up, and the floor of soft eviction. Default 0.
	MinIdle int `json:"minIdle" yaml:"minIdle"`

	// WhenExhausted is what Borrow does at MaxActive. Default ThingPoolBlock.
	WhenExhausted ThingPoolAction `json:"whenExhausted" yaml:"whenExhausted"`

	// MaxWait limits a borrow's wait. Zero or negative, the default: no limit.
	MaxWait time.Duration `json:"maxWait" yaml:"maxWait"`

	// LIFO lends the object that was returned last, under contention on the same processor; false lends the one
	// idle longest. Default true. It cannot change.
	LIFO bool `json:"lifo" yaml:"lifo"`

	// TestOnBorrow validates before each loan. Default: whether validate is bound.
	TestOnBorrow bool `json:"testOnBorrow" yaml:"testOnBorrow"`

	// TestOnReturn validates on Return, Add and top-up.
	TestOnReturn bool `json:"testOnReturn" yaml:"testOnReturn"`

	// TestWhileIdle activates, validates, passivates and resets what an eviction run would keep.
	TestWhileIdle bool `json:"testWhileIdle" yaml:"testWhileIdle"`

	// TimeBetweenEvictionRuns is the period of maintenance: an eviction run, then top-up. Zero or negative, the
	// default: none, so that MinIdle, TestWhileIdle and the three fields below act only through Evict and Prepare.
	TimeBetweenEvictionRuns time.Duration `json:"timeBetweenEvictionRuns" yaml:"timeBetweenEvictionRuns"`

	// NumTestsPerEvictionRun is how many idle objects a run examines; -n is one in n, rounded up. Default 3.
	NumTestsPerEvictionRun int `json:"numTestsPerEvictionRun" yaml:"numTestsPerEvictionRun"`

	// MinEvictableIdleTime lets a run destroy an object that has been idle for longer.
	// Default 30 minutes; zero or negative: off.
	MinEvictableIdleTime time.Duration `json:"minEvictableIdleTime" yaml:"minEvictableIdleTime"`

	// SoftMinEvictableIdleTime is the same, but leaves MinIdle objects. Default off.
	SoftMinEvictableIdleTime time.Duration `json:"softMinEvictableIdleTime" yaml:"softMinEvictableIdleTime"`

	// TestOnCreate validates each new object.
	TestOnCreate bool `json:"testOnCreate" yaml:"testOnCreate"`

	// TestAfterIdle validates on borrow, if the object has been idle this long.
	TestAfterIdle time.Duration `json:"testAfterIdle" yaml:"testAfterIdle"`

	// MaxLifetime is the age past which an object is neither lent nor kept. It never cuts a loan short.
	// An idle object is destroyed within twice this age, with or without maintenance.
	MaxLifetime time.Duration `json:"maxLifetime" yaml:"maxLifetime"`

	// MaxLifetimeJitter shortens each object's lifetime by a random duration up to this, which is at most MaxLifetime.
	MaxLifetimeJitter time.Duration `json:"maxLifetimeJitter" yaml:"maxLifetimeJitter"`

	// MaxWaiters makes Borrow fail as exhausted while this many are waiting.
	MaxWaiters int `json:"maxWaiters" yaml:"maxWaiters"`

	// BackgroundMakes has the pool make objects for Borrow in goroutines of its own, this many at a time. The
	// borrower waits, and takes whichever object comes first; a make outlives a borrower that gives up.
	BackgroundMakes int `json:"backgroundMakes" yaml:"backgroundMakes"`

	// MakeTimeout is a deadline on the context of make, which must heed it.
	// With none, a borrower's own make goes on for up to 10 seconds after the borrower has left, and under
	// MakeBackoff every make has a minute. One that nobody awaits, and that looks lost, may be ended for a waiter.
	MakeTimeout time.Duration `json:"makeTimeout" yaml:"makeTimeout"`

	// HookTimeout is the same for activate, validate, passivate and destroy. It replaces the caller's cancellation:
	// an impatient borrower leaves at once, and spoils no object.
	HookTimeout time.Duration `json:"hookTimeout" yaml:"hookTimeout"`

	// LeakAfter reports a loan that is older, if it began while this was set. The loan goes on.
	LeakAfter time.Duration `json:"leakAfter" yaml:"leakAfter"`

	// BackgroundDestroys has the pool destroy objects in goroutines of its own, this many at a time. Only Invalidate
	// and Shutdown then wait for a destroy.
	BackgroundDestroys int `json:"backgroundDestroys" yaml:"backgroundDestroys"`

	// MaxIdleTime is the idle time past which an object is never lent.
	// It is destroyed within twice this time, with or without maintenance.
	MaxIdleTime time.Duration `json:"maxIdleTime" yaml:"maxIdleTime"`

	// MakeBackoff is the longest pause between makes, from one that fails until one succeeds. They then run one at a
	// time, and the pauses double from a 64th of this, with jitter. A borrow that finds nothing idle and may not make
	// waits if objects are on loan. If none is, it fails at once, with an error that wraps the last make's.
	MakeBackoff time.Duration `json:"makeBackoff" yaml:"makeBackoff"`

	// TrimAfter destroys an idle object that nobody has borrowed for one to two such periods, but leaves MinIdle.
	// It needs no maintenance, and adds nothing to the cost of a loan.
	TrimAfter time.Duration `json:"trimAfter" yaml:"trimAfter"`
}

// DefaultThingPoolConfig returns the config that the options of [pool.NewThingPool] start from.
func DefaultThingPoolConfig() ThingPoolConfig {
	return ThingPoolConfig{
		MaxActive:                8,
		MaxIdle:                  8,
		WhenExhausted:            ThingPoolBlock,
		MaxWait:                  -1,
		LIFO:                     true,
		TestOnBorrow:             bound.Bound.Has(bound.HookValidate),
		TimeBetweenEvictionRuns:  -1,
		NumTestsPerEvictionRun:   3,
		MinEvictableIdleTime:     30 * time.Minute,
		SoftMinEvictableIdleTime: -1,
	}
}

// Edited returns c after the edits, and an error for each value that has no meaning.
func Edited(c ThingPoolConfig, edits ...func(*ThingPoolConfig)) (ThingPoolConfig, error) {
	for _, edit := range edits {
		if edit == nil {
			return c, errors.New("ThingPool: a function that should edit the config is nil")
		}
		edit(&c)
	}

	return c, c.check()
}

// check gives an error for each value that has no meaning. A new field belongs here, and in [NamesOf].
func (c *ThingPoolConfig) check() error {
	_, actionErr := c.WhenExhausted.MarshalText()

	var jitterErr error
	if c.MaxLifetime > 0 && c.MaxLifetimeJitter > c.MaxLifetime {
		jitterErr = fmt.Errorf("ThingPool: MaxLifetimeJitter %v is above MaxLifetime %v",
			c.MaxLifetimeJitter, c.MaxLifetime)
	}

	return errors.Join(
		actionErr,
		notNegative("TestAfterIdle", c.TestAfterIdle),
		notNegative("MaxLifetime", c.MaxLifetime),
		notNegative("MaxLifetimeJitter", c.MaxLifetimeJitter),
		notNegative("MaxWaiters", c.MaxWaiters),
		notNegative("BackgroundMakes", c.BackgroundMakes),
		notNegative("MakeTimeout", c.MakeTimeout),
		notNegative("HookTimeout", c.HookTimeout),
		notNegative("LeakAfter", c.LeakAfter),
		notNegative("BackgroundDestroys", c.BackgroundDestroys),
		notNegative("MaxIdleTime", c.MaxIdleTime),
		notNegative("MakeBackoff", c.MakeBackoff),
		notNegative("TrimAfter", c.TrimAfter),
		jitterErr,
	)
}

func notNegative[T int | time.Duration](field string, value T) error {
	if value < 0 {
		return fmt.Errorf("ThingPool: %s is negative; 0 turns it off", field)
	}

	return nil
}
