package model

import (
	"slices"
	"time"

	"github.com/poolgen/poolgen/tests/thing"
)

const (
	keyedPoorerBy        = 2  // objects, by which a key has a claim on another's return
	keyedPatienceInMakes = 20 // after which it has one anyway
)

// keyedMove is a slot on its way to another key, while the object that fills it is destroyed.
type keyedMove struct {
	exists  bool
	to      int
	arrival int // of the borrower that it is for; 0 is whoever is first
}

// expected returns the number of slots on their way to a key.
func (m *keyedModel) expected(key int) int {
	return countIf(m.objects, func(o keyedObject) bool { return o.move.exists && o.move.to == key })
}

// holdings returns the number of objects that a key has, or soon will have.
func (m *keyedModel) holdings(key int) int {
	return m.slots(key) - m.count(key, condemned) + m.expected(key)
}

// claiming returns the waiters that may take a slot from another key. A key takes one at a time.
func (m *keyedModel) claiming() []keyedBorrower {
	return slices.DeleteFunc(m.wanting(), func(b keyedBorrower) bool {
		return m.making(b.key) > 0 || m.expected(b.key) > 0 || m.isCurbed(b.key)
	})
}

func (m *keyedModel) isPoorer(key, than int) bool {
	return m.holdings(key)+keyedPoorerBy <= m.holdings(than)
}

// noteRests lets a key wait a make's time for its own objects, if every idle one may be kept from it.
func (m *keyedModel) noteRests() {
	idle := m.ids(anyKey, isIdle)

	for _, b := range m.claiming() {
		isFree := func(id int) bool { return !m.mayGuard(m.object(id).key, b.key) }

		if len(idle) > 0 && !slices.ContainsFunc(idle, isFree) {
			m.keys[b.key].restsUntil = m.now + m.makeLengths.most
		}
	}
}

// mayGuard reports whether a key may keep its idle objects from a taker. Two hot keys would only trade them.
// Which keys are hot is the pool's to judge, but one loan makes no taker so.
func (m *keyedModel) mayGuard(key, taker int) bool {
	return m.keys[taker].loans > 1 && m.holdings(taker) > 0 && !m.isPoorer(taker, key)
}

func (m *keyedModel) beginMove(id int, move keyedMove) {
	m.condemn(id, asSurplus)
	m.object(id).move = move
}

// takeIdle begins to move the slot of any idle object, if there is one.
func (m *keyedModel) takeIdle(move keyedMove) bool {
	idle := m.ids(anyKey, isIdle)
	if len(idle) == 0 {
		return false
	}

	m.beginMove(idle[m.choose(len(idle))], move)

	return true
}

// takeIdleFor is takeIdle for a borrower that waits for no other, whatever its key is doing.
func (m *keyedModel) takeIdleFor(b keyedBorrower) bool {
	if b.action != thing.ThingPoolGrow && m.isCurbed(b.key) {
		return false
	}

	return m.takeIdle(keyedMove{exists: true, to: b.key, arrival: b.arrival})
}

// endMove gives the key its slot, even past a MaxTotal that Grow has passed, unless a lowered one has had it.
func (m *keyedModel) endMove(move keyedMove, hasSlot bool) {
	if own := slices.IndexFunc(m.waiters, func(b keyedBorrower) bool { return b.arrival == move.arrival }); own >= 0 {
		b := m.waiters[own]
		isAllowed := m.allows(b.key, b.action, 0)

		switch {
		case isAllowed && !hasSlot && m.takeIdleFor(b):
			return
		case isAllowed && hasSlot, b.action == thing.ThingPoolGrow:
			m.grantSlot(own)
			return
		default:
			m.fail(m.endWait(own), "exhausted")
		}
	}

	first := m.firstWaiter(move.to)
	if hasSlot && first >= 0 && m.allows(move.to, m.waiters[first].action, 0) {
		m.grantSlot(first)
	}
}

// cede moves the slot of an object that has come back to the earliest key that has a claim on it, if any has.
// own is the first waiter of its own key.
func (m *keyedModel) cede(o keyedObject, own keyedBorrower) bool {
	for _, claimant := range m.claiming() {
		if claimant.key != o.key && m.hasClaim(claimant, own, o) {
			m.beginMove(o.id, keyedMove{exists: true, to: claimant.key})
			return true
		}
	}

	return false
}

func (m *keyedModel) hasClaim(claimant, own keyedBorrower, o keyedObject) bool {
	isPoorer := m.isPoorer(claimant.key, o.key)
	if claimant.arrival > own.arrival {
		return isPoorer && m.cannotLastOut(claimant, m.now-own.since)
	}

	// A wait counts from when the object was made, or among long waits each object would serve one loan.
	waited := m.now - max(claimant.since, o.madeAt)
	isStarving := m.holdings(claimant.key) == 0 && claimant.deadline != 0 && waited >= claimant.deadline-m.now
	if isPoorer || isStarving {
		return true
	}

	perMake := waited / keyedPatienceInMakes

	return m.within(perMake >= m.makeLengths.most, perMake >= m.makeLengths.least)
}

// cannotLastOut reports whether b may give up before it is through a queue in which one waits so long.
// With makes that take no time, the order is strict all the same.
func (m *keyedModel) cannotLastOut(b keyedBorrower, queue time.Duration) bool {
	if b.deadline == 0 {
		return false
	}

	timeLeft := b.deadline - m.now
	surely := m.makeLengths.least > 0 && timeLeft <= queue
	possibly := m.makeLengths.most > 0 && timeLeft/2 <= queue+m.makeLengths.most

	return m.within(surely, possibly)
}
