//go:build go1.22

package pool

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// settings is a config and what follows from it. It is never changed, only replaced.
type settings struct {
	quickBorrow, quickReturn     bool          // an idle object is lent as it is; a returned one needs at most reset and the time
	onBorrow, onReturn, onCreate bound.Hooks   // those that exist, and always run
	timesBorrow                  bool          // the check of an idle object needs the time, or counts against MaxWait
	watches, keepsAges           bool          // for leaks; and ages. Each stays true, once it is
	queuesForMakes               bool          // so does this: a waiter may need serving though no slot is free
	agesFrom                     time.Duration // since when; no age counts from earlier
	maxActive, maxIdle           int           // never negative
	maxWait                      time.Duration // positive
	exhausted                    error         // built once, so that failing allocates nothing
	api.ThingPoolConfig
}

// ReconfigureLocked puts config in force, and condemns the idle objects that it leaves no room for.
func (g *Group) ReconfigureLocked(config api.ThingPoolConfig) (surplus []Condemned, err error) {
	old := g.settings
	if config.LIFO != old.LIFO {
		return nil, errors.New("ThingPool: LIFO cannot change once the pool exists")
	}
	s := g.applyLocked(config, false)
	for _, c := range g.cores() {
		c.store.SetLimit(s.maxIdle)
		c.surplus = (c.surplus || s.maxActive < old.maxActive) && c.slots.Taken() > s.maxActive
		for c.store.Len() > s.maxIdle || c.hasSurplusLocked() {
			e := c.store.Remove(false)
			if e == nil {
				break
			}
			surplus = append(surplus, Condemned{c, c.condemnLocked(e, &c.totals.DestroyedSurplus)})
		}
	}
	return surplus, nil
}

// applyLocked replaces the settings. With needAges, ages are kept even if config has no use for them.
func (g *Group) applyLocked(config api.ThingPoolConfig, needAges bool) *settings {
	old, checksAges := g.settings, config.TestAfterIdle > 0 || config.MaxLifetime > 0 || config.MaxIdleTime > 0
	s := &settings{
		ThingPoolConfig: config,
		onBorrow:        g.hooks & (bound.HookActivate | bound.HookValidate.If(config.TestOnBorrow)),
		onReturn:        g.hooks & (bound.HookValidate.If(config.TestOnReturn) | bound.HookPassivate | bound.HookReset),
		onCreate:        g.hooks & bound.HookValidate.If(config.TestOnCreate),
		watches:         old.watches || config.LeakAfter > 0,
		keepsAges:       old.keepsAges || needAges || checksAges || config.TimeBetweenEvictionRuns > 0,
		queuesForMakes:  old.queuesForMakes || config.BackgroundMakes > 0,
		agesFrom:        old.agesFrom,
		maxActive:       Limit(config.MaxActive),
		maxIdle:         Limit(config.MaxIdle),
		maxWait:         cmp.Or(bound.Max(config.MaxWait, 0), tasks.Never),
		exhausted:       fmt.Errorf("%w %d", api.ErrThingPoolExhausted, config.MaxActive),
	}
	if s.keepsAges && !old.keepsAges {
		s.agesFrom = g.Tasks.Now()
	}
	s.quickBorrow = s.onBorrow == 0 && !checksAges && s.LeakAfter == 0
	s.timesBorrow = checksAges || s.onBorrow != 0 && s.MaxWait > 0
	s.quickReturn = s.onReturn&^bound.HookReset == 0 && s.MaxLifetime == 0 && !s.watches
	for _, c := range g.cores() {
		c.settings.Store(s)
	}
	g.settings = s
	if s.TimeBetweenEvictionRuns != old.TimeBetweenEvictionRuns {
		g.scheduleMaintenanceLocked()
	}
	g.scheduleLeakCheckLocked()
	return s
}

// Limit turns a negative limit, which is none, into one that is never reached.
func Limit(n int) int { return int(bound.Min(uint(n), math.MaxInt)) }

// age returns how long before now an instant was, as far as the pool knows.
func (s *settings) age(instant, now time.Duration) time.Duration {
	return now - bound.Max(instant, s.agesFrom)
}

// tooOld returns the total that counts e, if it may be neither lent nor kept.
func (c *Core) tooOld(s *settings, e *store.Entry, now time.Duration) *uint64 {
	if s.MaxLifetime > 0 && s.age(e.Born, now) > s.MaxLifetime-time.Duration(e.Jitter*float64(s.MaxLifetimeJitter)) {
		return &c.totals.DestroyedExpired
	} else if s.MaxIdleTime > 0 && s.age(e.IdleSince, now) > s.MaxIdleTime {
		return &c.totals.DestroyedEvicted
	}
	return nil
}
