//go:build go1.22

package pool

import (
	"fmt"
	"math"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// settings is a config and what follows from it. Once it is installed it is never changed, only replaced.
type settings struct {
	// The quick paths obey only the store and admission, which refuse them when a decision is needed.
	// A setting that adds a step to each borrow or return must turn its quick path off, in newSettings.
	lendsUnchecked bool // an idle object is lent as it is, so a borrow may skip Core.lend
	returnsQuickly bool // a return only passivates and resets the object and notes the time, and skips Core.takeIn
	returnsBare    bool // and it only calls the passivate and reset that are bound

	// These are sets of the hooks that exist.
	existing  bound.Hooks
	ofFactory bound.Hooks // which stand in for any that are bound
	onBorrow  bound.Hooks // the checks before each loan
	onReturn  bound.Hooks // the checks as an object is taken in
	onCreate  bound.Hooks // what a new object must pass besides

	readsClockOnBorrow bool // to judge an idle object's age, or to count its checks against MaxWait
	makeTakesContext   bool

	// Each of these stays true once it is, as something that began under the old config may still be under way.
	keepsAges        bool // objects note when they were made and returned
	hasWatchedLeaks  bool // a loan may be on the leakWatch
	queuesAllActions bool // a waiter may have queued for a make or its turn at one, and not for a free slot

	agesFrom     time.Duration // the instant at which keepsAges became true
	slotLimit    int           // MaxActive, as limitOf gives it
	idleLimit    int           // MaxIdle, likewise
	waitLimit    time.Duration // MaxWait, but tasks.Never where that is no limit
	prunePeriod  time.Duration // zero if no object is ever pruned
	errExhausted error         // is built once, so that a refusal allocates nothing

	api.ThingPoolConfig
}

// newSettings returns the settings that config gives, if it replaces old at the instant now.
func newSettings(config api.ThingPoolConfig, old *settings, now time.Duration) *settings {
	s := &settings{
		ThingPoolConfig:  config,
		existing:         old.existing,
		ofFactory:        old.ofFactory,
		makeTakesContext: old.makeTakesContext,

		keepsAges:        old.keepsAges,
		agesFrom:         old.agesFrom,
		hasWatchedLeaks:  old.hasWatchedLeaks || config.LeakAfter > 0,
		queuesAllActions: old.queuesAllActions || config.BackgroundMakes > 0 || config.MakeBackoff > 0,

		slotLimit:    limitOf(config.MaxActive),
		idleLimit:    limitOf(config.MaxIdle),
		waitLimit:    tasks.Never,
		prunePeriod:  prunePeriodOf(config.MaxLifetime, config.MaxIdleTime, config.TrimAfter),
		errExhausted: fmt.Errorf("%w %d", api.ErrThingPoolExhausted, config.MaxActive),
	}
	if config.MaxWait > 0 {
		s.waitLimit = config.MaxWait
	}

	s.onBorrow = s.existing & (bound.HookActivate | bound.HookValidate.If(s.TestOnBorrow))
	s.onReturn = s.existing & (bound.HookValidate.If(s.TestOnReturn) | bound.HookPassivate | bound.HookReset)
	s.onCreate = s.existing & bound.HookValidate.If(s.TestOnCreate)

	judgesAgeOnBorrow := s.TestAfterIdle > 0 || s.MaxLifetime > 0 || s.MaxIdleTime > 0
	if judgesAgeOnBorrow || s.TimeBetweenEvictionRuns > 0 {
		s.keepAges(now)
	}

	// A new reason to check an object before its loan belongs here, or in judgesAgeOnBorrow if it is an age.
	checksOnBorrow := s.onBorrow != 0
	s.readsClockOnBorrow = judgesAgeOnBorrow || (checksOnBorrow && s.MaxWait > 0)
	s.lendsUnchecked = !checksOnBorrow && !judgesAgeOnBorrow && s.LeakAfter == 0

	timesPassivate := s.onReturn.Has(bound.HookPassivate) && s.HookTimeout > 0
	s.returnsQuickly = !timesPassivate && !s.onReturn.Has(bound.HookValidate) && s.MaxLifetime == 0 && !s.hasWatchedLeaks
	checksAreBound := s.onReturn == boundOnReturn && s.onReturn&s.ofFactory == 0
	s.returnsBare = s.returnsQuickly && checksAreBound && !s.keepsAges

	return s
}

// makeLimit returns the time limit on the context of make. Zero is none.
func (s *settings) makeLimit() time.Duration {
	// Where makes run one at a time, one that hung would stop the pool for good.
	if s.MakeTimeout == 0 && s.MakeBackoff > 0 {
		return time.Minute
	}

	return s.MakeTimeout
}

// keepAges has settings that are not yet installed keep ages from now on, if they do not already.
func (s *settings) keepAges(now time.Duration) {
	if !s.keepsAges {
		s.keepsAges = true
		s.returnsBare = false
		s.agesFrom = now
	}
}

// limitOf turns a negative limit, which is none, into one that is never reached.
func limitOf(n int) int {
	if n < 0 {
		return math.MaxInt
	}

	return n
}

// installLocked puts s in force for the group. Each core must then adopt it, and be settled.
func (g *Group) installLocked(s *settings) {
	old := g.settings
	g.settings = s

	g.fitUpkeepLocked(old)
}
