package model

import (
	"slices"
	"time"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// modelPool is the pool's contract as plain sequential code. A call runs to its
// end, and then the waiters that it served run, one at a time, in order of arrival.
// Where the contract is silent, as on much of BackgroundMakes, it records the engine's choice.
type modelPool struct {
	cursor int // the object at which the next eviction run starts; 0 is any

	thing.ThingPoolConfig
	modelHooks
	modelFreedom
	now   time.Duration
	steps int
	stats thing.ThingPoolStats // the totals

	total   int           // slots taken
	idle    []modelObject // oldest first
	loans   []modelLoan
	waiters []modelBorrower
	served  []modelBorrower
	stalled []modelWork
	makes   []modelMake    // in the background, oldest first
	awaited int            // the first so many waiters count on one of makes
	doomed  []modelDestroy // in the background. They are by object, so that states do not differ by order alone

	closed, surplus, keepsAges bool
	retires                    int
	nextRun                    time.Duration // of maintenance; 0 is never
	hasExamined                bool
	failure                    modelFailure

	loanLengths, makeLengths lengths
	lastShed                 modelShed

	limitsSetAt    time.Duration // MaxLifetime, MaxIdleTime or TrimAfter
	atMinIdleUntil time.Duration // the last instant at which trimming had nothing to spare
}

// modelFreedom decides what the contract leaves open, for the length of one step.
type modelFreedom struct {
	*choices
	seen   modelTrace // for where there are too many ways to try each
	jitter struct{ isChosen, pauses bool }
}

type modelObject struct {
	id, retires     int
	born, idleSince time.Duration
	usedAt          time.Duration // the end of its last loan, or else of its make
	timing          modelTiming   // of the loan that it is coming back from
}

type modelLoan struct {
	borrower modelBorrower
	object   modelObject
	since    time.Duration
	watched  bool
}

func (m *modelPool) clone() *modelPool {
	c := *m
	c.idle = slices.Clone(m.idle)
	c.loans = slices.Clone(m.loans)
	c.waiters = slices.Clone(m.waiters)
	c.stalled = slices.Clone(m.stalled)
	c.makes = slices.Clone(m.makes)
	c.doomed = slices.Clone(m.doomed)

	return &c
}

// predict returns what a step, at the given instant, must be seen to do.
func (m *modelPool) predict(now time.Duration, freedom modelFreedom, step func(*modelPool)) modelTrace {
	m.steps++
	m.now = now
	m.modelFreedom = freedom
	if len(m.idle) <= m.MinIdle {
		m.atMinIdleUntil = now
	}
	m.noteLostMakes()

	step(m)
	for m.serve(); len(m.served) > 0; m.serve() {
		slices.SortFunc(m.served, func(a, b modelBorrower) int { return a.caller - b.caller })
		b := m.served[0]
		m.served = m.served[1:]
		m.resume(b)
	}
	m.reportLeaks()
	m.noteLostMakes()

	trace := m.trace
	trace.Stats = m.statsNow()
	trace.Overdue = m.overdue()

	// Nothing of the step may stay, or states that are the same would seem to differ.
	m.become(0)
	m.trace = modelTrace{}
	m.modelFreedom = modelFreedom{}
	m.served = nil

	return trace.sorted()
}

func (m *modelPool) reportLeaks() {
	for i, loan := range m.loans {
		if loan.watched && m.LeakAfter > 0 && m.hasPassed(loan.since+m.LeakAfter) {
			m.trace.Leaks = append(m.trace.Leaks, m.now-loan.since)
			m.loans[i].watched = false
		}
	}
}

func (m *modelPool) statsNow() thing.ThingPoolStats {
	s := m.stats
	s.Active = len(m.loans)
	s.Idle = len(m.idle)
	s.Waiting = len(m.waiters)
	s.Making = len(m.makes)
	s.Destroying = len(m.doomed)

	for _, w := range m.stalled {
		if w.isMake() {
			s.Making++
		} else {
			s.Active++
		}
	}

	return s
}

// objects returns the number of slots that hold an object. The others are for makes.
func (m *modelPool) objects() int { return int(m.stats.Made - m.stats.Destroyed - m.stats.Detached) }

func (m *modelPool) hasSurplus() bool {
	return m.surplus && m.total-len(m.doomed) > rig.Limit(m.MaxActive)
}

// after returns the instant that is d from now, or 0 if d is off.
func (m *modelPool) after(d time.Duration) time.Duration {
	if d <= 0 {
		return 0
	}
	return m.now + d
}

// hasPassed takes an instant, where 0 is never.
func (m *modelPool) hasPassed(at time.Duration) bool { return at != 0 && at <= m.now }

func (m *modelPool) destroy(o modelObject, reason *uint64) modelFault {
	fault := m.run(o, "destroy")
	*reason++
	m.stats.Destroyed++
	m.freeSlot()
	return fault
}

func (m *modelPool) drop(o modelObject, reason *uint64) { m.dropFor(modelFault{}, o, reason) }

func (m *modelPool) dropFor(cause modelFault, o modelObject, reason *uint64) {
	if m.BackgroundDestroys > 0 {
		m.doom(cause, o, reason)
		return
	}
	m.report(cause)
	m.report(m.destroy(o, reason))
}

// dropNext drops one of a batch. Only the first death reaches the caller.
func (m *modelPool) dropNext(o modelObject, reason *uint64) {
	if !m.died {
		m.drop(o, reason)
		return
	}
	m.died = false
	m.drop(o, reason)
	m.reportDeath()
	m.died = true
}

// passes runs hooks on o, and drops it if one fails.
func (m *modelPool) passes(o modelObject, hooks ...string) bool {
	fault := m.run(o, hooks...)
	if fault.failed() {
		m.dropFor(fault, o, &m.stats.DestroyedBad)
	}
	return !fault.failed()
}

// takeIn is the steps of Return. It reports whether the hooks accepted o.
func (m *modelPool) takeIn(o modelObject, validate bool) bool {
	timing := o.timing
	o.timing = modelTiming{}
	m.cursor = 0

	if !m.passes(o, modelValidateIf(validate), "passivate", "reset") {
		return false
	}
	o.idleSince = m.now
	switch {
	case m.expired(o):
		m.drop(o, &m.stats.DestroyedExpired)
	case m.closed || o.retires != m.retires:
		m.drop(o, &m.stats.DestroyedCleared)
	case m.hasSurplus():
		m.drop(o, &m.stats.DestroyedSurplus)
	case len(m.waiters) > 0:
		m.handOver(o, false, timing)
	case len(m.idle) >= rig.Limit(m.MaxIdle):
		m.drop(o, &m.stats.DestroyedSurplus)
	default:
		m.idle = append(m.idle, o)
	}
	return true
}

// takeInNew is takeIn for an object that no borrower has had.
func (m *modelPool) takeInNew(o modelObject) bool {
	return m.takeIn(o, m.TestOnReturn || m.TestOnCreate)
}

func (m *modelPool) takeIdle(newest bool) modelObject {
	i := 0
	if newest {
		i = len(m.idle) - 1
	}
	o := m.idle[i]
	m.idle = slices.Delete(m.idle, i, i+1)
	m.cursor = 0
	return o
}

// endLoan ends the loan that a caller was given, unless it has ended.
func (m *modelPool) endLoan(caller int) (o modelObject, ok bool) {
	i := slices.IndexFunc(m.loans, func(l modelLoan) bool { return l.borrower.caller == caller })
	if i < 0 {
		return o, false
	}

	loan := m.loans[i]
	m.loans = slices.Delete(m.loans, i, i+1)
	m.cursor = 0

	o = loan.object
	o.usedAt = m.now
	o.timing = m.noteLoan(loan.borrower, loan.since)

	return o, true
}

func (m *modelPool) giveBack(caller int) modelResult {
	if o, ok := m.endLoan(caller); ok {
		m.takeIn(o, m.TestOnReturn)
	}
	return modelResult{}
}

func (m *modelPool) invalidate(caller int) modelResult {
	o, ok := m.endLoan(caller)
	if !ok {
		return modelResult{Error: "returned"}
	}
	return m.destroy(o, &m.stats.DestroyedInvalidated).as("failed")
}

func (m *modelPool) detach(caller int) modelResult {
	o, ok := m.endLoan(caller)
	if !ok {
		return modelResult{Error: "returned"}
	}
	m.stats.Detached++
	m.freeSlot()
	return modelResult{Object: o.id}
}

func (m *modelPool) clear() modelResult {
	for len(m.idle) > 0 {
		m.dropNext(m.takeIdle(m.LIFO), &m.stats.DestroyedCleared)
	}
	return modelResult{}
}

func (m *modelPool) retire() modelResult {
	m.retires++
	return m.clear()
}

func (m *modelPool) close() modelResult {
	m.closed, m.nextRun = true, 0
	m.dismissAll(modelResult{Error: "closed"})
	return m.clear()
}

func (m *modelPool) reconfigure(c thing.ThingPoolConfig) modelResult {
	old := m.ThingPoolConfig
	m.ThingPoolConfig = c
	if c.MaxActive != old.MaxActive || c.MaxIdle != old.MaxIdle {
		m.cursor = 0
	}
	if c.MaxLifetime != old.MaxLifetime || c.MaxIdleTime != old.MaxIdleTime || c.TrimAfter != old.TrimAfter {
		m.limitsSetAt = m.now
	}
	if c.TimeBetweenEvictionRuns != old.TimeBetweenEvictionRuns && !m.closed {
		m.nextRun = m.after(c.TimeBetweenEvictionRuns)
	}
	if c.TimeBetweenEvictionRuns > 0 || c.TestAfterIdle > 0 || c.MaxLifetime > 0 || c.MaxIdleTime > 0 {
		m.beginAges()
	}
	m.surplus = (m.surplus || rig.Limit(c.MaxActive) < rig.Limit(old.MaxActive)) && m.total > rig.Limit(c.MaxActive)
	for len(m.idle) > 0 && (m.hasSurplus() || len(m.idle) > rig.Limit(c.MaxIdle)) {
		m.dropNext(m.takeIdle(false), &m.stats.DestroyedSurplus)
	}
	return modelResult{}
}

// beginAges starts every object at age 0, the first time that ages are needed.
func (m *modelPool) beginAges() {
	if m.keepsAges {
		return
	}
	m.keepsAges = true
	for i := range m.idle {
		m.idle[i].born, m.idle[i].idleSince = m.now, m.now
	}
	for i := range m.loans {
		m.loans[i].object.born = m.now
	}
	for i := range m.stalled {
		m.stalled[i].object.born = m.now
	}
}
