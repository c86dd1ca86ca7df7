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
	thing.ThingPoolConfig
	modelHooks
	now   time.Duration
	steps int
	stats thing.ThingPoolStats // the totals

	total   int           // slots taken
	idle    []modelObject // oldest first
	loans   []modelLoan
	waiters []modelBorrower
	served  []modelBorrower
	makes   []modelMake    // in the background, oldest first
	awaited int            // the first so many waiters count on one of makes
	doomed  []modelDestroy // in the background, oldest first

	closed, surplus, keepsAges bool
	retires                    int
	nextRun                    time.Duration // of maintenance; 0 is never
	hasExamined                bool
	cursors                    []int // the objects at which the next run may start; nil is any
}

type modelObject struct {
	id, retires     int
	born, idleSince time.Duration
}

type modelLoan struct {
	caller  int
	object  modelObject
	since   time.Duration
	watched bool
}

func (m *modelPool) clone() *modelPool {
	c := *m
	c.idle, c.loans, c.waiters, c.makes = slices.Clone(m.idle), slices.Clone(m.loans), slices.Clone(m.waiters), slices.Clone(m.makes)
	c.doomed = slices.Clone(m.doomed)
	return &c
}

// predict returns what a step must be seen to do.
func (m *modelPool) predict(caller int, step func(*modelPool)) modelTrace {
	m.steps++
	m.trace = modelTrace{}
	m.become(caller)
	step(m)
	for m.serve(); len(m.served) > 0; m.serve() {
		slices.SortFunc(m.served, func(a, b modelBorrower) int { return a.caller - b.caller })
		b := m.served[0]
		m.served = m.served[1:]
		m.resume(b)
	}
	for i, loan := range m.loans {
		if age := m.now - loan.since; loan.watched && m.LeakAfter > 0 && age >= m.LeakAfter {
			m.trace.Leaks, m.loans[i].watched = append(m.trace.Leaks, age), false
		}
	}
	m.trace.Stats = m.stats
	m.trace.Stats.Active, m.trace.Stats.Idle, m.trace.Stats.Waiting = len(m.loans), len(m.idle), len(m.waiters)
	return m.trace.sorted()
}

// admits reports whether a caller may take a slot, once the waiters that are ahead of it have theirs.
func (m *modelPool) admits(action thing.ThingPoolAction, ahead int) bool {
	return action == thing.ThingPoolGrow || m.total+max(ahead-len(m.makes), 0) < rig.Limit(m.MaxActive)
}

func (m *modelPool) freeSlot() {
	m.total--
	m.surplus = m.surplus && m.total > rig.Limit(m.MaxActive)
}

func (m *modelPool) expired(o modelObject) bool {
	return m.MaxLifetime > 0 && m.now-o.born > m.MaxLifetime
}

func (m *modelPool) idleTooLong(o modelObject) bool {
	return m.MaxIdleTime > 0 && m.now-o.idleSince > m.MaxIdleTime
}

func (m *modelPool) hasSurplus() bool {
	return m.surplus && m.total-len(m.doomed) > rig.Limit(m.MaxActive)
}

// make fills a slot that is already taken, or frees it.
func (m *modelPool) make(begun modelMake) (modelObject, modelFault) {
	fault := m.call(modelCall{Hook: "make", Deadline: begun.deadline, Ended: m.cancelled || m.closed || begun.deadline != 0 && begun.deadline <= m.now})
	if fault.failed() {
		m.stats.MakeFailed++
		m.freeSlot()
		return modelObject{}, fault
	}
	m.stats.Made++
	m.stats.Peak = max(m.stats.Peak, int(m.stats.Made-m.stats.Destroyed-m.stats.Detached))
	return modelObject{id: int(m.stats.Made), retires: begun.retires, born: m.now, idleSince: m.now}, fault
}

// after returns the instant that is d from now, or 0 if d is off.
func (m *modelPool) after(d time.Duration) time.Duration {
	if d <= 0 {
		return 0
	}
	return m.now + d
}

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
		m.doomed = append(m.doomed, modelDestroy{o, cause, slices.Index(m.reasons(), reason), m.after(m.HookTimeout)})
		m.trace.Doomed = append(m.trace.Doomed, o.id)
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
	m.cursors = nil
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
		m.grant(o, false)
	case len(m.idle) >= rig.Limit(m.MaxIdle):
		m.drop(o, &m.stats.DestroyedSurplus)
	default:
		m.idle = append(m.idle, o)
	}
	return true
}

func (m *modelPool) takeIdle(newest bool) modelObject {
	i := 0
	if newest {
		i = len(m.idle) - 1
	}
	o := m.idle[i]
	m.idle, m.cursors = slices.Delete(m.idle, i, i+1), nil
	return o
}

// endLoan ends the loan that a caller was given, unless it has ended.
func (m *modelPool) endLoan(caller int) (o modelObject, ok bool) {
	i := slices.IndexFunc(m.loans, func(l modelLoan) bool { return l.caller == caller })
	if i < 0 {
		return o, false
	}
	o = m.loans[i].object
	m.loans, m.cursors = slices.Delete(m.loans, i, i+1), nil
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
	for len(m.waiters) > 0 {
		m.dismiss(0, modelResult{Error: "closed"})
	}
	return m.clear()
}

func (m *modelPool) reconfigure(c thing.ThingPoolConfig) modelResult {
	old := m.ThingPoolConfig
	m.ThingPoolConfig = c
	if c.MaxActive != old.MaxActive || c.MaxIdle != old.MaxIdle {
		m.cursors = nil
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
}
