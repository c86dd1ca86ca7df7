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
	case !m.admits(m.WhenExhausted, len(m.waiters)):
		return modelResult{Error: "exhausted"}
	}
	fault, _ := m.addOne()
	return fault.as("failed")
}

// addOne gives make's fault, and whether another hook refused the object.
func (m *modelPool) addOne() (fault modelFault, refused bool) {
	m.total++
	m.cursors = nil
	o, fault := m.make(m.beginMake())
	return fault, !fault.failed() && !m.takeIn(o, m.TestOnReturn || m.TestOnCreate)
}

func (m *modelPool) topUp() (fault modelFault, anyRefused bool) {
	for range min(m.MinIdle-len(m.idle), rig.Limit(m.MaxActive)-m.total) {
		if fault.failed() || m.died || len(m.idle) >= rig.Limit(m.MaxIdle) || !m.admits(thing.ThingPoolFail, len(m.waiters)) {
			break
		}
		var refused bool
		fault, refused = m.addOne()
		anyRefused = anyRefused || refused
	}
	return fault, anyRefused
}

func (m *modelPool) prepare() modelResult {
	if m.closed {
		return modelResult{Error: "closed"}
	}
	if fault, refused := m.topUp(); fault.failed() || refused || m.MinIdle > rig.Limit(m.MaxIdle) {
		return modelResult{Error: "failed"}
	}
	return modelResult{}
}

// eachStart returns a copy of m for each object at which the next eviction run may start.
func (m *modelPool) eachStart() (copies []*modelPool) {
	for i, o := range m.idle {
		if m.hasExamined && (m.cursors == nil || slices.Contains(m.cursors, o.id)) || !m.hasExamined && i == 0 {
			c := m.clone()
			c.cursors = []int{o.id}
			copies = append(copies, c)
		}
	}
	if len(m.idle) == 0 {
		return []*modelPool{m.clone()}
	}
	return copies
}

// evict makes a run, which starts at the first of the cursors.
func (m *modelPool) evict() modelResult {
	if m.closed {
		return modelResult{Error: "closed"}
	}
	m.beginAges()
	count := min(m.NumTestsPerEvictionRun, len(m.idle))
	if n := max(m.NumTestsPerEvictionRun, -len(m.idle)); n < 0 {
		count = (len(m.idle) - n - 1) / -n
	}
	i := slices.IndexFunc(m.idle, func(o modelObject) bool { return o.id == m.cursors[0] })
	for ; count > 0 && !m.died; count-- {
		m.hasExamined = true
		if i %= len(m.idle); m.survives(m.idle[i]) {
			i++
		} else {
			m.idle = slices.Delete(m.idle, i, i+1)
		}
	}
	if m.cursors = nil; len(m.idle) > 0 && !m.died {
		m.cursors = []int{m.idle[i%len(m.idle)].id}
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
