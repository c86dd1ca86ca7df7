package model

import (
	"slices"
	"time"
)

const (
	keyedFailureMemory = time.Minute // for which a key that holds nothing is remembered for its failed make

	// A waiter of a key that has no object gets the last make's error, once it has waited through so many.
	keyedLeastFailures, keyedMostFailures = 8, 16
)

// isFailing reports whether a key's last make failed, where that could cost other keys their slots.
// It then has one make at a time.
func (m *keyedModel) isFailing(key int) bool { return m.keys[key].lastMakeFailed && m.maxTotal >= 0 }

// isCurbed reports whether a key claims nothing and comes last for free slots, as failing keys hold half of MaxTotal.
func (m *keyedModel) isCurbed(key int) bool {
	return m.isFailing(key) && m.retries() > 0 && 2*m.retries() >= m.maxTotal
}

// retries returns the number of makes that failing keys have running, or have a slot on its way for.
func (m *keyedModel) retries() (count int) {
	for key := range m.keys {
		if m.isFailing(key) {
			count += m.making(key) + m.expected(key)
		}
	}

	return count
}

// firstForFreeSlot returns the earliest of the waiters, unless dead hosts are about.
// A key with no make running then comes before one whose make may never end.
func (m *keyedModel) firstForFreeSlot(wanting []keyedBorrower) keyedBorrower {
	if claiming := m.claiming(); len(claiming) > 0 && m.retries() > 0 {
		return claiming[0]
	}

	if i := slices.IndexFunc(wanting, func(b keyedBorrower) bool { return !m.isCurbed(b.key) }); i >= 0 {
		return wanting[i]
	}

	return wanting[0]
}

func (m *keyedModel) noteFailure(begun keyedMake) {
	k := &m.keys[begun.key]
	wasRetry := k.lastMakeFailed && begun.began >= k.failedAt

	k.lastMakeFailed = true
	k.failedAt = m.now
	k.makeFailed++

	for i := range m.waiters {
		if b := &m.waiters[i]; b.key == begun.key {
			b.failures++
			if wasRetry {
				b.retries++
			}
		}
	}
}

func (m *keyedModel) forgetFailure(key int) {
	m.keys[key].lastMakeFailed = false

	for i := range m.waiters {
		if b := &m.waiters[i]; b.key == key {
			b.failures = 0
			b.retries = 0
		}
	}
}

// dismissHopeless keeps the queue of a dead host from growing without end.
func (m *keyedModel) dismissHopeless() {
	for key := range m.keys {
		for m.firstIsHopeless(key) {
			m.fail(m.endWait(m.firstWaiter(key)), "failed")
		}
	}
}

func (m *keyedModel) firstIsHopeless(key int) bool {
	first := m.firstWaiter(key)
	if first < 0 || !m.isFailing(key) || m.count(key, onLoan) > 0 {
		return false
	}

	b := m.waiters[first]

	return m.within(b.retries > keyedMostFailures, b.failures >= keyedLeastFailures)
}
