package model

import (
	"slices"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

func (m *modelPool) add() modelResult {
	switch {
	case m.closed:
		return modelResult{Error: "closed"}
	case m.backsOff(m.rivals(m.WhenExhausted, len(m.waiters))):
		return m.failure.result()
	case !m.admits(m.WhenExhausted, len(m.waiters)):
		return modelResult{Error: "exhausted"}
	}
	fault, _ := m.addOne()
	return fault.as("failed")
}

// addOne gives make's fault, and whether another hook refused the object.
func (m *modelPool) addOne() (fault modelFault, refused bool) {
	m.cursor = 0
	o, fault := m.make(m.takeSlot(), false)
	return fault, !fault.failed() && !m.takeInNew(o)
}

// topUp gives the fault of a make, and whether it fell short by a check or by MakeBackoff.
func (m *modelPool) topUp() (fault modelFault, fellShort bool) {
	for range min(m.MinIdle-len(m.idle), rig.Limit(m.MaxActive)-m.total) {
		switch {
		case fault.failed() || m.died || len(m.idle) >= rig.Limit(m.MaxIdle):
			return fault, fellShort
		case m.backsOff(0):
			return fault, true
		case !m.admits(thing.ThingPoolFail, len(m.waiters)):
			return fault, fellShort
		}

		var refused bool
		fault, refused = m.addOne()
		fellShort = fellShort || refused

		m.serve() // a hand-over may have brought a waiter to the front that need not wait for the rest
	}

	return fault, fellShort
}

func (m *modelPool) prepare() modelResult {
	if m.closed {
		return modelResult{Error: "closed"}
	}
	if fault, fellShort := m.topUp(); fault.failed() || fellShort || m.MinIdle > rig.Limit(m.MaxIdle) {
		return modelResult{Error: "failed"}
	}
	return modelResult{}
}

// startOfRun returns the place of the idle object at which an eviction run starts.
func (m *modelPool) startOfRun() int {
	switch {
	case !m.hasExamined || len(m.idle) == 0:
		return 0
	case m.cursor == 0:
		return m.choose(len(m.idle))
	default:
		return slices.IndexFunc(m.idle, func(o modelObject) bool { return o.id == m.cursor })
	}
}

// evict makes a run.
func (m *modelPool) evict() modelResult {
	if m.closed {
		return modelResult{Error: "closed"}
	}
	m.beginAges()
	count := min(m.NumTestsPerEvictionRun, len(m.idle))
	if n := max(m.NumTestsPerEvictionRun, -len(m.idle)); n < 0 {
		count = (len(m.idle) - n - 1) / -n
	}
	i := m.startOfRun()
	for ; count > 0 && !m.died; count-- {
		m.hasExamined = true
		if i %= len(m.idle); m.survives(m.idle[i]) {
			i++
		} else {
			m.idle = slices.Delete(m.idle, i, i+1)
		}
	}
	if m.cursor = 0; len(m.idle) > 0 && !m.died {
		m.cursor = m.idle[i%len(m.idle)].id
	}
	return modelResult{}
}

func (m *modelPool) survives(o modelObject) bool {
	switch age := m.now - o.idleSince; {
	case m.expired(o):
		m.drop(o, &m.stats.DestroyedExpired)
	case m.idleTooLong(o), m.MinEvictableIdleTime > 0 && age > m.MinEvictableIdleTime,
		m.SoftMinEvictableIdleTime > 0 && age > m.SoftMinEvictableIdleTime && len(m.idle) > m.MinIdle:
		m.drop(o, &m.stats.DestroyedEvicted)
	default:
		return !m.TestWhileIdle || m.passes(o, "activate", "validate", "passivate", "reset")
	}
	return false
}

func (m *modelPool) maintain() {
	m.nextRun = m.after(m.TimeBetweenEvictionRuns)
	m.evict()
	m.reportDeath()
	fault, _ := m.topUp()
	m.report(fault)
	m.reportDeath()
}
