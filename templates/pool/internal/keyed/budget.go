//go:build go1.22

package keyed

import "github.com/poolgen/poolgen/templates/pool/internal/pool"

// Settle is part of [pool.Budget]. It spends free slots on the waiters of all keys, in order.
func (m *member) Settle() {
	if m.isForgotten {
		return
	}

	m.recount()

	for p := m.owner; len(p.wanting) > 0; {
		first := p.wanting[0]
		arrival := first.usage.Wanting

		first.core.ServeLocked()
		first.recount()

		if wasNotServed := first.usage.Wanting == arrival; wasNotServed {
			break
		}
		if first != m {
			first.forgetOrOpen()
		}
	}

	m.forgetOrOpen()
}

// Claim is part of [pool.Budget].
func (m *member) Claim(arrival uint64) (pool.Room, bool) {
	p := m.owner
	m.recount()

	if p.isWantedBefore(arrival) { // nobody overtakes, even across keys
		return nil, false
	}

	if p.usage.Slots < p.maxTotal || p.usage.Slots < p.slotsAtReclaim {
		p.slotsAtReclaim = 0
		return nil, true
	}

	if arrival == pool.Nobody { // no object is destroyed for one that no borrower has asked for
		return nil, false
	}

	for p.stocked.Len() > 0 {
		if other, victim := p.shedLocked(); victim != nil {
			return m.roomFrom(other, victim), true
		}
	}

	return nil, false
}

// Reclaim is part of [pool.Budget].
func (m *member) Reclaim() bool {
	p := m.owner
	m.recount()

	if p.isWantedBefore(m.usage.First) {
		p.slotsAtReclaim = p.usage.Slots
		return true
	}

	return p.hasSurplusLocked()
}

// Exhausted is part of [pool.Budget].
func (m *member) Exhausted() error {
	p := m.owner

	slots := p.usage.Slots - m.usage.Slots + m.measure().Slots // m's share may have changed since it was counted
	if slots < p.maxTotal {
		return nil
	}

	return p.errExhausted
}

// isWantedBefore reports whether MaxTotal holds up a waiter, of any key, that came before the given arrival.
func (p *KeyedThingPool) isWantedBefore(arrival uint64) bool {
	return len(p.wanting) > 0 && p.wanting[0].usage.Wanting < arrival
}

// hasSurplusLocked reports whether a lowered MaxTotal needs one more object condemned.
func (p *KeyedThingPool) hasSurplusLocked() bool {
	return p.isOverMaxTotal && p.usage.Slots-p.usage.Condemned > p.maxTotal
}

// shedLocked asks one stocked member for an idle object, which is then condemned.
// If it has none, it leaves the list, and its store stays shut.
func (p *KeyedThingPool) shedLocked() (*member, *pool.Object) {
	m := p.advanceToQuietMemberLocked()

	victim := m.core.ShedLocked()
	if victim == nil {
		m.unstock()
	}
	m.recount()

	return m, victim
}

// advanceToQuietMemberLocked sends to the back of the stocked list each member that has lent since it was last asked,
// for at most one round, and returns the one that is then in front. So a loan need not note when its key was used.
func (p *KeyedThingPool) advanceToQuietMemberLocked() *member {
	m := p.stocked.Front().Value.(*member)

	for range p.stocked.Len() {
		loans := m.core.StatsLocked().Borrowed
		if loans <= m.loansWhenAsked {
			break
		}

		m.loansWhenAsked = loans
		p.stocked.MoveToBack(m.inStocked)
		m = p.stocked.Front().Value.(*member)
	}

	return m
}
