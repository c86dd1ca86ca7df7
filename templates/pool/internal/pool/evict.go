//go:build go1.22

package pool

import (
	"slices"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/hooks"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
)

// evictionState is guarded by the mutex.
type evictionState struct {
	runs          uint32 // so far, by which each has a number
	madeAtLastRun uint32 // the low bits of the count of makes

	// Maintenance makes one run at a time. Those of Evict may overlap it, and each other.
	isRunning  bool
	isDueAgain bool // a period has ended while it ran
}

// Evict is the pool's Evict.
func (g *Group) Evict() error {
	if g.closed.Load() {
		return api.ErrThingPoolClosed
	}

	var surplus []*Object

	g.LockWithoutCores()
	if !g.settings.keepsAges {
		withAges := *g.settings
		withAges.keepAges(g.Tasks.Now())
		g.installLocked(&withAges)

		// There is no surplus, unless a Reconfigure is under way.
		surplus = g.condemnInEachCoreLocked((*Core).adoptSettingsLocked)
	}
	cores := slices.Clone(g.cores)
	g.Unlock()

	DropAll(surplus)

	for _, c := range cores {
		c.evict(plainCaller())
	}

	return nil
}

// evict makes one eviction run.
func (c *Core) evict(by hooks.Caller) {
	c.group.LockWithoutCores()

	// If new objects come as fast as runs examine them, as from top-ups, the oldest would never have another turn.
	if made := uint32(c.makes.succeeded.Load()); made != c.eviction.madeAtLastRun {
		c.eviction.madeAtLastRun = made
		c.store.RestartLongSweep()
	}

	c.eviction.runs++
	run := c.eviction.runs
	count := runLength(c.settings.Load().NumTestsPerEvictionRun, c.store.Idle())
	c.group.Unlock()

	for range count {
		if !c.examineNext(by, run) {
			return
		}
	}
}

// runLength returns how many of the idle objects a run examines.
func runLength(numTests, idle int) int {
	if numTests >= 0 {
		return minmax.Min(numTests, idle)
	}

	// It is one in so many, rounded up. numTests itself is not negated, as the least int has no opposite.
	count := -(idle / numTests)
	if idle%numTests != 0 {
		count++
	}

	return count
}

// examineNext examines one idle object. If it survives, it keeps its place in the order, and its age.
// It reports false if nothing is idle, or the run has come round to an object that it has examined.
// That can happen before its count is up, as borrowers may have taken some.
func (c *Core) examineNext(by hooks.Caller, run uint32) bool {
	c.lock()

	e := c.store.Visit()
	if e == nil || objectOf(e).lastRun == run {
		c.unlock()
		return false
	}

	c.store.Hide(e) // so this goroutine holds it, and no borrower can get it
	o := objectOf(e)
	o.lastRun = run

	s := c.settings.Load()
	switch fate := c.fateByEvictionLocked(s, o, c.now()); {
	case fate != fateNone:
		c.condemnLocked(o, fate)
		c.unlock()
		o.Drop(by, nil)

	case s.TestWhileIdle:
		c.unlock()
		c.testIdle(by, s, o)

	default:
		c.store.Unhide(e) // the store has been shut since Visit, so no return has taken its share of MaxIdle
		c.unlock()
	}

	return true
}

// fateByEvictionLocked returns why a run should destroy o, which is hidden, or fateNone if it should not.
func (c *Core) fateByEvictionLocked(s *settings, o *Object, now time.Duration) objectFate {
	if fate := s.fateByAge(o, now); fate != fateNone {
		return fate
	}

	idleFor := s.age(o.idleSince, now)
	isPastHardLimit := s.MinEvictableIdleTime > 0 && idleFor > s.MinEvictableIdleTime
	isPastSoftLimit := s.SoftMinEvictableIdleTime > 0 && idleFor > s.SoftMinEvictableIdleTime

	// The soft limit leaves MinIdle objects. o is not counted among them.
	if isPastHardLimit || (isPastSoftLimit && c.store.Idle() >= s.MinIdle) {
		return fateEvicted
	}

	return fateNone
}

// testIdle runs every check on a hidden object. One that passes is placed, as much may have changed meanwhile.
func (c *Core) testIdle(by hooks.Caller, s *settings, o *Object) {
	const allChecks = bound.HookActivate | bound.HookValidate | bound.HookPassivate | bound.HookReset

	if err := c.checkOrDrop(by, s, s.existing&allChecks, o); err == nil {
		c.place(by, o)
	}
}
