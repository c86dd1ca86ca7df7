//go:build go1.22

package pool

import (
	"errors"
	"fmt"
	"time"
)

// thingPoolSettings is a config and what follows from it. It is never changed, only replaced.
type thingPoolSettings struct {
	quickBorrow bool           // an idle object is lent as it is
	quickReturn bool           // a returned object needs at most reset and the time
	onBorrow    thingPoolHooks // the hooks that every borrow runs
	onReturn    thingPoolHooks
	keepsAges   bool          // stays true, once it is
	agesFrom    time.Duration // since when; no age counts from earlier
	exhausted   error         // built once, so that failing allocates nothing
	ThingPoolConfig
}

// Config returns the current settings.
func (p *ThingPool) Config() ThingPoolConfig { return p.settings.Load().ThingPoolConfig }

// Reconfigure applies all of edit's changes at once, or none and gives an error.
// LIFO cannot change. Below a lowered limit, idle objects are destroyed now,
// oldest first, and those on loan as they come back. A borrow in progress keeps
// its WhenExhausted and MaxWait. If another call changes the config while edit
// runs, edit runs again on the result.
func (p *ThingPool) Reconfigure(edit func(*ThingPoolConfig)) error {
	for {
		old := p.Config()
		config, err := old.edited(edit)
		if err != nil {
			return err
		}
		if config.LIFO != old.LIFO {
			return errors.New("ThingPool: LIFO cannot change once the pool exists")
		}
		p.lock()
		if p.Config() != old {
			p.unlock()
			continue
		}
		p.applyLocked(config, false)
		surplus := p.trimLocked(old.MaxActive)
		p.serveLocked()
		p.unlock()
		p.destroyAll(surplus)
		return nil
	}
}

// applyLocked puts config in force. With needAges, ages are kept even if config has no use for them.
func (p *ThingPool) applyLocked(config ThingPoolConfig, needAges bool) {
	old := p.settings.Load()
	s := &thingPoolSettings{
		ThingPoolConfig: config,
		onBorrow:        p.hooks & (thingPoolHookActivate | thingPoolValidateIf(config.TestOnBorrow)),
		onReturn:        p.hooks & (thingPoolValidateIf(config.TestOnReturn) | thingPoolHookPassivate | thingPoolHookReset),
		agesFrom:        old.agesFrom,
		exhausted:       fmt.Errorf("%w %d", ErrThingPoolExhausted, config.MaxActive),
	}
	agesOnBorrow := s.TestAfterIdle > 0 || s.MaxLifetime > 0
	s.keepsAges = old.keepsAges || needAges || agesOnBorrow || s.TimeBetweenEvictionRuns > 0
	if s.keepsAges && !old.keepsAges {
		s.agesFrom = p.now()
	}
	s.quickBorrow = s.onBorrow == 0 && !agesOnBorrow && s.LeakAfter == 0
	s.quickReturn = s.onReturn&^thingPoolHookReset == 0 && s.MaxLifetime == 0
	p.settings.Store(s)

	if s.TimeBetweenEvictionRuns != old.TimeBetweenEvictionRuns {
		p.scheduleMaintenanceLocked(p.now())
	}
	p.scheduleLeakCheckLocked()
}

// trimLocked condemns the idle objects that new limits leave no room for.
func (p *ThingPool) trimLocked(oldMaxActive int) (surplus []*thingPoolEntry) {
	s := p.settings.Load()
	lowered := oldMaxActive < 0 || s.MaxActive < oldMaxActive
	p.surplus = (p.surplus || lowered) && thingPoolOver(p.slots.taken(), s.MaxActive)
	p.sealAllLocked()
	for p.idle.len > 0 && (p.hasSurplusLocked() || thingPoolOver(p.idle.len, s.MaxIdle)) {
		surplus = append(surplus, p.condemnLocked(p.idle.take(false), &p.totals.DestroyedSurplus))
	}
	return surplus
}

// age returns how long before now an instant was, as far as the pool knows.
func (s *thingPoolSettings) age(instant, now time.Duration) time.Duration {
	if instant < s.agesFrom {
		return now - s.agesFrom
	}
	return now - instant
}

// expired reports whether e has outlived its lifetime.
func (s *thingPoolSettings) expired(e *thingPoolEntry, now time.Duration) bool {
	return s.MaxLifetime > 0 && s.age(e.born, now) > s.MaxLifetime-time.Duration(e.jitter*float64(s.MaxLifetimeJitter))
}

// thingPoolOver reports whether n is above a limit. A negative limit is none.
func thingPoolOver(n, limit int) bool { return limit >= 0 && n > limit }
