//go:build go1.22

package pool

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
)

// settings is a config and what follows from it. It is never changed, only replaced.
type settings struct {
	quickBorrow                  bool        // an idle object is lent as it is
	quickReturn                  bool        // a returned object needs at most reset and the time
	onBorrow, onReturn, onCreate bound.Hooks // those that exist, and always run
	agesOnBorrow                 bool
	timesBorrow                  bool          // the check of an idle object needs the time, or counts against MaxWait
	watches, keepsAges           bool          // for leaks; and ages. Each stays true, once it is
	agesFrom                     time.Duration // since when; no age counts from earlier
	maxActive, maxIdle           int           // never negative
	exhausted                    error         // built once, so that failing allocates nothing
	api.ThingPoolConfig
}

// Reedited is [api.Edited] for a pool that exists.
func Reedited(old api.ThingPoolConfig, edit func(*api.ThingPoolConfig)) (api.ThingPoolConfig, error) {
	config, err := api.Edited(old, edit)
	if err == nil && config.LIFO != old.LIFO {
		err = errors.New("ThingPool: LIFO cannot change once the pool exists")
	}
	return config, err
}

// ReconfigureLocked puts config in force, and condemns the idle objects that it leaves no room for.
func (g *Group) ReconfigureLocked(config api.ThingPoolConfig) (surplus []Condemned) {
	old := g.settings
	s := g.applyLocked(config, false)
	for _, c := range g.cores() {
		c.settings.Store(s)
		c.store.SetLimit(s.maxIdle)
		c.surplus = (c.surplus || s.maxActive < old.maxActive) && c.slots.Taken() > s.maxActive
		for c.store.Len() > s.maxIdle || c.hasSurplusLocked() {
			d := c.ShedLocked()
			if d.Entry == nil {
				break
			}
			surplus = append(surplus, d)
		}
	}
	return surplus
}

// applyLocked replaces the group's settings. With needAges, ages are kept even if config has no use for them.
func (g *Group) applyLocked(config api.ThingPoolConfig, needAges bool) *settings {
	old := g.settings
	s := &settings{
		ThingPoolConfig: config,
		onBorrow:        g.hooks & (bound.HookActivate | validateIf(config.TestOnBorrow)),
		onReturn:        g.hooks & (validateIf(config.TestOnReturn) | bound.HookPassivate | bound.HookReset),
		onCreate:        g.hooks & validateIf(config.TestOnCreate),
		watches:         old.watches || config.LeakAfter > 0,
		agesOnBorrow:    config.TestAfterIdle > 0 || config.MaxLifetime > 0 || config.MaxIdleTime > 0,
		agesFrom:        old.agesFrom,
		maxActive:       Limit(config.MaxActive),
		maxIdle:         Limit(config.MaxIdle),
		exhausted:       fmt.Errorf("%w %d", api.ErrThingPoolExhausted, config.MaxActive),
	}
	s.keepsAges = old.keepsAges || needAges || s.agesOnBorrow || s.TimeBetweenEvictionRuns > 0
	if s.keepsAges && !old.keepsAges {
		s.agesFrom = g.Tasks.Now()
	}
	s.quickBorrow = s.onBorrow == 0 && !s.agesOnBorrow && s.LeakAfter == 0
	s.timesBorrow = s.agesOnBorrow || s.onBorrow != 0 && s.MaxWait > 0
	s.quickReturn = s.onReturn&^bound.HookReset == 0 && s.MaxLifetime == 0 && !s.watches
	g.settings = s
	if s.TimeBetweenEvictionRuns != old.TimeBetweenEvictionRuns {
		g.scheduleMaintenanceLocked()
	}
	g.scheduleLeakCheckLocked()
	return s
}

// age returns how long before now an instant was, as far as the pool knows.
func (s *settings) age(instant, now time.Duration) time.Duration {
	if instant < s.agesFrom {
		return now - s.agesFrom
	}
	return now - instant
}

// tooOld returns the total that counts e, if it may be neither lent nor kept.
func (c *Core) tooOld(s *settings, e *store.Entry, now time.Duration) *uint64 {
	switch {
	case s.MaxLifetime > 0 && s.age(e.Born, now) > s.MaxLifetime-time.Duration(e.Jitter*float64(s.MaxLifetimeJitter)):
		return &c.totals.DestroyedExpired
	case s.MaxIdleTime > 0 && s.age(e.IdleSince, now) > s.MaxIdleTime:
		return &c.totals.DestroyedEvicted
	}
	return nil
}

// Limit turns a negative limit, which is none, into one that is never reached.
func Limit(n int) int {
	if n < 0 {
		return math.MaxInt
	}
	return n
}

func validateIf(test bool) bound.Hooks {
	if test {
		return bound.HookValidate
	}
	return 0
}
