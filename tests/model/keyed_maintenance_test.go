package model

import (
	"slices"
	"time"

	"github.com/poolgen/poolgen/tests/thing"
)

// keyedTopUp is a top-up that is under way, by maintenance or by Prepare.
type keyedTopUp struct {
	exists   bool
	caller   int
	attempts int // that are left
}

func (m *keyedModel) add(key int) {
	m.keys[key].busyAt = m.now

	fitsTotal := !m.isFull() || m.WhenExhausted == thing.ThingPoolGrow
	if fitsTotal && m.allows(key, m.WhenExhausted, m.waiting(key)) {
		m.beginMake(key, callerAdd, keyedTopUp{})
	} else {
		m.fail(keyedBorrower{key: key, caller: callerAdd}, "exhausted")
	}
}

func (m *keyedModel) prepare(key int) {
	m.keys[key].isPrepared = true
	m.continueTopUp(key, m.newTopUp(key, callerPrepare))
}

func (m *keyedModel) newTopUp(key, caller int) keyedTopUp {
	attempts := min(m.MinIdle-m.expectedIdle(key, caller), m.MaxActive-m.slots(key))

	return keyedTopUp{exists: true, caller: caller, attempts: attempts}
}

// expectedIdle returns the number of idle objects that a top-up counts on. Maintenance counts on other top-ups too.
func (m *keyedModel) expectedIdle(key, caller int) int {
	expected := m.count(key, isIdle)
	if caller == callerPool {
		expected += countIf(m.makes, func(begun keyedMake) bool { return begun.key == key && begun.topUp.exists })
		expected += countIf(m.objects, func(o keyedObject) bool { return o.key == key && o.topUp.exists })
	}

	return expected
}

// wantsMake reports whether only MaxTotal can keep a top-up from its next make.
func (m *keyedModel) wantsMake(key int, t keyedTopUp) bool {
	keepsMinIdle := m.keys[key].isPrepared || m.keys[key].isInUse
	isShort := m.expectedIdle(key, t.caller) < min(m.MinIdle, m.MaxIdle)

	return t.attempts > 0 && keepsMinIdle && isShort && m.allows(key, thing.ThingPoolFail, m.waiting(key))
}

// continueTopUp begins the next make of a top-up, which destroys nothing to make room.
func (m *keyedModel) continueTopUp(key int, t keyedTopUp) {
	if m.wantsMake(key, t) && !m.isFull() {
		t.attempts--
		m.beginMake(key, t.caller, t)
	}
}

// wake does what is due by now.
func (m *keyedModel) wake() {
	if restEndsFirst := m.either(); restEndsFirst {
		m.serve()
	}

	m.giveUp("timeout", func(b keyedBorrower) bool { return b.deadline == m.now })

	if m.now == m.nextRun {
		m.maintain()
	} else if m.TrimAfter > 0 {
		m.trim()
	}
}

// maintain tops up the keys that are prepared or in use. They race for the free slots.
func (m *keyedModel) maintain() {
	period := m.TimeBetweenEvictionRuns
	m.nextRun += period

	var short []int
	for key := range m.keys {
		m.keys[key].isInUse = m.within(m.wasSurelyUsed(key, period), m.mayHaveBeenUsed(key, period))

		if m.wantsMake(key, m.newTopUp(key, callerPool)) {
			short = append(short, key)
		}
	}

	if m.maxTotal >= 0 {
		short = chooseSome(m.choices, m.maxTotal-m.total(), short)
	}
	for _, key := range short {
		m.continueTopUp(key, m.newTopUp(key, callerPool))
	}
}

// wasSurelyUsed reports whether a key has a loan, or one began so lately. Those from before a Remove do not count.
func (m *keyedModel) wasSurelyUsed(key int, lately time.Duration) bool {
	k := m.keys[key]

	return k.lentAt != 0 && (m.now-k.lentAt < lately || m.count(key, onLoan) > 0)
}

// mayHaveBeenUsed also counts a loan that only ended so lately.
func (m *keyedModel) mayHaveBeenUsed(key int, lately time.Duration) bool {
	k := m.keys[key]

	return m.wasSurelyUsed(key, lately) || k.lentAt != 0 && m.now-k.returnedAt <= lately
}

// trim condemns any of the idle objects that TrimAfter allows. The moment is the pool's choice, until they are overdue.
func (m *keyedModel) trim() {
	for _, o := range slices.Clone(m.objects) {
		isUnused := o.state == isIdle && m.now-o.idleSince >= m.TrimAfter
		keepsMinIdle := m.keys[o.key].isPrepared || m.wasSurelyUsed(o.key, m.TrimAfter)
		isSpare := !keepsMinIdle || m.count(o.key, isIdle) > m.MinIdle

		if isUnused && isSpare && m.either() {
			m.condemn(o.id, asEvicted)
		}
	}
}

// overdue returns the idle objects that have been spare for more than two periods of TrimAfter.
func (m *keyedModel) overdue() (ids []int) {
	if m.TrimAfter == 0 {
		return nil
	}

	longest := 2 * m.TrimAfter
	for _, o := range m.objects {
		k := m.keys[o.key]
		isUnused := o.state == isIdle && m.now-o.idleSince > longest
		keyIsUnused := !k.isPrepared && !m.mayHaveBeenUsed(o.key, longest)

		if isUnused && (keyIsUnused || m.now-k.atMinIdleUntil > longest) {
			ids = append(ids, o.id)
		}
	}

	return ids
}
