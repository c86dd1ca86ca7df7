package storm

import (
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// A stop is the state of things while every goroutine is blocked. The pool then owes nobody anything.
type stop struct {
	now    time.Duration
	config config
	stats  thing.ThingPoolStats
	live   int
	keys   []*keyAtStop
}

type keyAtStop struct {
	*key
	stats   thing.ThingPoolStats
	makes   makeSummary
	resting []*object // those with no user
}

func (s *storm) stopAndCheck() {
	at := s.stop()

	s.checkSums(at)
	s.checkPeak(at)
	s.checkGrowth(at)
	s.checkWaiters(at)
	if s.isKeyed() {
		s.checkKeys(at)
	}

	for _, k := range at.keys {
		k.checkGauges(at)
		k.checkIdleLimits(at)

		for _, ctx := range k.makes.errands {
			assert.Error(s.t, ctx.Err(), "the context of a make that has ended, which may hold a timer")
		}
	}
}

func (s *storm) stop() *stop {
	synctest.Wait()

	at := &stop{now: s.now(), config: s.pool.Config(), stats: s.checkedStats(), live: int(s.live.Load())}
	for _, k := range s.keys {
		makes := k.makes.summarize(at.now, makeBackoff(at.config))
		at.keys = append(at.keys, &keyAtStop{key: k, stats: s.pool.KeyStats(k.name), makes: makes})
	}

	for found := range s.living.Range {
		if o := found.(*object); o.users.Load() == 0 {
			k := at.keys[o.key.number]
			k.resting = append(k.resting, o)
		}
	}

	return at
}

// awaitingDestroy returns how many of the resting objects the pool has condemned. It does not say which.
func (k *keyAtStop) awaitingDestroy() int { return k.stats.Destroying - int(k.destroying.Load()) }

// surelyIdle returns how many of the resting objects that match must be idle. It may be negative.
func (k *keyAtStop) surelyIdle(matches func(*object) bool) int {
	count := -k.awaitingDestroy()
	for _, o := range k.resting {
		if matches(o) {
			count++
		}
	}

	return count
}

// checkGauges checks that each slot is where Stats says, and so that none is lost, whoever has left a hook running.
func (k *keyAtStop) checkGauges(at *stop) {
	held, checking := int(k.held.Load()), int(k.checking.Load())

	check := func(holds bool, rule string) {
		if !holds {
			k.t.Errorf("%s: %s, with %d held, %d in checks, %d in destroy, %d resting and %d in make: %+v",
				k.name, rule, held, checking, k.destroying.Load(), len(k.resting), k.makes.running, k.stats)
		}
	}

	check(k.stats.Making == k.makes.running, "Making is off")
	check(k.awaitingDestroy() >= 0, "Destroying misses a destroy")
	check(k.stats.Idle+k.awaitingDestroy() == len(k.resting), "Idle and Destroying do not account for the resting objects")
	check(held <= k.stats.Active && k.stats.Active <= held+checking, "Active is off")
	check(k.stats.Idle <= rig.Limit(at.config.PerKey.MaxIdle), "Idle is over MaxIdle")
}

// checkIdleLimits checks that no object is idle at twice a limit.
func (k *keyAtStop) checkIdleLimits(at *stop) {
	if len(k.resting) == 0 {
		return
	}

	// overdue counts those whose time began at since. One that has just had an idle test is given a little longer.
	overdue := func(limit time.Duration, since func(*object) time.Duration) int {
		if limit == 0 || !k.hasPrunedAlikeSince(at.now-2*limit, at.config) {
			return 0
		}

		return k.surelyIdle(func(o *object) bool { return at.now-since(o) > 2*limit && at.now-o.leftAt.get() > limit })
	}
	madeAt := func(o *object) time.Duration { return o.madeAt }
	returnedAt := func(o *object) time.Duration { return o.returnedAt.get() }

	// Trimming counts from when a prune first sees the object idle, which an idle test can put off.
	leftAt := func(o *object) time.Duration { return o.leftAt.get() }

	c := at.config.PerKey
	assert.LessOrEqual(k.t, overdue(c.MaxLifetime, madeAt), 0, "%s: idle at twice MaxLifetime", k.name)
	assert.LessOrEqual(k.t, overdue(c.MaxIdleTime, returnedAt), 0, "%s: idle at twice MaxIdleTime", k.name)
	assert.LessOrEqual(k.t, overdue(c.TrimAfter, leftAt), max(c.MinIdle, 0), "%s: idle at twice TrimAfter", k.name)
}

// hasPrunedAlikeSince reports whether the settings that pruning goes by have been those of c since an instant.
func (s *storm) hasPrunedAlikeSince(at time.Duration, c config) bool {
	limitsOf := func(c thing.ThingPoolConfig) [4]time.Duration {
		return [...]time.Duration{c.MaxLifetime, c.MaxIdleTime, c.TrimAfter, time.Duration(c.MinIdle)}
	}

	return s.configsSince(at).all(func(other config) bool { return limitsOf(other.PerKey) == limitsOf(c.PerKey) })
}

// checkKeys checks that Keys has each key that holds something or must be remembered, and no other.
func (s *storm) checkKeys(at *stop) {
	listed := s.listedKeys()
	isOpen := s.closingAt.get() == never

	for _, k := range at.keys {
		isInUse := k.slots.Load() > 0 || k.stats.Waiting > 0
		mustRemember := isOpen && k.makes.isSurelyFailing && s.configsSince(k.makes.surelyFailedAt).alwaysHeedFailures()
		mayRemember := isOpen && (k.wasPrepared.Load() || k.makes.mayBeFailing && heedsFailures(at.config))
		mayExpectSlot := at.stats.Destroying > 0

		if (isInUse || mustRemember) && !listed[k.name] {
			s.t.Errorf("Keys lacks %s: %+v", k.name, k.makes)
		}
		if listed[k.name] && !isInUse && !mayRemember && !mayExpectSlot {
			s.t.Errorf("Keys has %s, which holds nothing", k.name)
		}
	}
}
