package model

import (
	"slices"
	"time"
)

// prune condemns the idle objects that the pool was seen to, as far as MaxLifetime, MaxIdleTime and TrimAfter allow.
// The moment is the pool's choice, up to the one at which an object is overdue.
func (m *modelPool) prune() {
	m.pruneIf(func(o modelObject) bool { return m.mayHaveExpired(o) || m.idleTooLong(o) })
	m.pruneIf(func(o modelObject) bool { return m.isUnused(o) && len(m.idle) > m.MinIdle })
}

func (m *modelPool) pruneIf(isAllowed func(modelObject) bool) {
	for i := 0; i < len(m.idle); {
		o := m.idle[i]
		if !slices.Contains(m.seen.Doomed, o.id) || !isAllowed(o) {
			i++
			continue
		}

		var reasons []*uint64
		if m.mayHaveExpired(o) {
			reasons = append(reasons, &m.stats.DestroyedExpired)
		}
		if m.idleTooLong(o) || m.isUnused(o) {
			reasons = append(reasons, &m.stats.DestroyedEvicted)
		}

		m.idle = slices.Delete(m.idle, i, i+1)
		m.cursor = 0
		m.doom(modelFault{}, o, reasons...)
	}
}

func (m *modelPool) mayHaveExpired(o modelObject) bool {
	return m.MaxLifetime > 0 && m.now-o.born > m.MaxLifetime-m.MaxLifetimeJitter
}

func (m *modelPool) expired(o modelObject) bool {
	return m.mayHaveExpired(o) && m.within(m.now-o.born > m.MaxLifetime, true)
}

func (m *modelPool) idleTooLong(o modelObject) bool {
	return m.MaxIdleTime > 0 && m.now-o.idleSince > m.MaxIdleTime
}

func (m *modelPool) isUnused(o modelObject) bool {
	return m.TrimAfter > 0 && m.now-o.usedAt >= m.TrimAfter
}

// overdue returns the idle objects that have outlasted twice a limit. New limits count from when they were set.
func (m *modelPool) overdue() (ids []int) {
	outlasts := func(limit, since time.Duration) bool {
		return limit > 0 && m.now-max(since, m.limitsSetAt) > 2*limit
	}

	for _, o := range m.idle {
		isTooOld := outlasts(m.MaxLifetime, o.born) || outlasts(m.MaxIdleTime, o.idleSince)
		isUntrimmed := len(m.idle) > m.MinIdle && outlasts(m.TrimAfter, max(o.idleSince, m.atMinIdleUntil))

		if isTooOld || isUntrimmed {
			ids = append(ids, o.id)
		}
	}

	return ids
}
