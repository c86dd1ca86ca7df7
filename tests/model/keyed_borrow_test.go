package model

import (
	"slices"
	"time"

	"github.com/poolgen/poolgen/tests/thing"
)

// keyedBorrower is a call of Borrow, TryBorrow or Get.
type keyedBorrower struct {
	key, caller, arrival int
	action               thing.ThingPoolAction
	since, deadline      time.Duration // of its wait. A deadline of 0 is none

	// The failed makes that it has waited through, and those of them that each began after the last had ended.
	failures, retries int
}

func (m *keyedModel) borrow(method string, b keyedBorrower) {
	m.keys[b.key].busyAt = m.now
	b.action = modelAction(method, m.WhenExhausted)
	b.since = m.now
	if m.MaxWait > 0 && method != "Get" {
		b.deadline = m.now + m.MaxWait
	}

	idle := m.ids(b.key, isIdle)
	if m.LIFO {
		slices.Reverse(idle)
	}
	isAllowed := m.allows(b.key, b.action, m.waiting(b.key))

	switch {
	case len(idle) > 0:
		m.lend(b.caller, idle[0])
	case isAllowed && !m.isFull():
		m.beginMake(b.key, b.caller, keyedTopUp{})
	case b.action == thing.ThingPoolBlock:
		m.enqueue(b)
	case isAllowed && m.takeIdleFor(b):
		m.enqueue(b) // only for the destroy
	case b.action == thing.ThingPoolGrow:
		m.beginMake(b.key, b.caller, keyedTopUp{})
	default:
		m.stats.Refused++
		m.fail(b, "exhausted")
	}
}

// allows reports whether the limits of a key leave a slot for a caller with so many waiters ahead of it.
func (m *keyedModel) allows(key int, action thing.ThingPoolAction, ahead int) bool {
	if action == thing.ThingPoolGrow {
		return true
	}

	if m.isFailing(key) && m.making(key)+ahead > 0 {
		return false
	}

	return m.slots(key)+ahead < m.MaxActive
}

// serve gives free slots to the waiters of all keys, in order. Then each key that has a claim takes an idle object's.
func (m *keyedModel) serve() {
	m.dismissHopeless()

	for wanting := m.wanting(); len(wanting) > 0 && !m.isFull(); wanting = m.wanting() {
		m.grantSlot(m.firstWaiter(m.firstForFreeSlot(wanting).key))
	}

	for _, b := range m.claiming() {
		m.noteRests()

		if m.within(m.now >= m.keys[b.key].restsUntil, true) {
			m.takeIdle(keyedMove{exists: true, to: b.key})
		}
	}
}

// wanting returns the first waiter of each key, if only MaxTotal holds it up. They are in order of arrival.
func (m *keyedModel) wanting() (wanting []keyedBorrower) {
	for i, b := range m.waiters {
		if i == m.firstWaiter(b.key) && m.allows(b.key, b.action, 0) {
			wanting = append(wanting, b)
		}
	}

	return wanting
}

// firstWaiter returns a place among the waiters, or -1.
func (m *keyedModel) firstWaiter(key int) int {
	return slices.IndexFunc(m.waiters, func(b keyedBorrower) bool { return b.key == key })
}

func (m *keyedModel) enqueue(b keyedBorrower) {
	m.waiters = append(m.waiters, b)
	m.stats.Waits++
}

func (m *keyedModel) endWait(i int) keyedBorrower {
	b := m.waiters[i]
	m.waiters = slices.Delete(m.waiters, i, i+1)

	m.stats.WaitTime += m.now - b.since
	m.stats.WaitBuckets[modelBucketOf(m.now-b.since)]++

	return b
}

func (m *keyedModel) grantSlot(i int) {
	b := m.endWait(i)
	m.beginMake(b.key, b.caller, keyedTopUp{})
}

func (m *keyedModel) fail(b keyedBorrower, class string) {
	m.results = append(m.results, keyedResult{Key: b.key, Caller: b.caller, Error: class})
}

// giveUp ends the wait of the borrower that is overdue, if there is one.
func (m *keyedModel) giveUp(class string, overdue func(keyedBorrower) bool) {
	if i := slices.IndexFunc(m.waiters, overdue); i >= 0 {
		m.stats.Timeouts++
		m.fail(m.endWait(i), class)
	}
}

// cancel ends a borrower's context. Its make, if it has one, goes on.
func (m *keyedModel) cancel(caller int) {
	m.giveUp("ended", func(b keyedBorrower) bool { return b.caller == caller })

	for i, begun := range m.makes {
		if begun.caller == caller && !begun.hasLeft {
			m.makes[i].hasLeft = true
			m.fail(keyedBorrower{key: begun.key, caller: caller}, "ended")
		}
	}
}
