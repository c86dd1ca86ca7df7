//go:build go1.22

package keyed

import (
	"container/list"
	"fmt"

	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
	"github.com/poolgen/poolgen/templates/pool/internal/pool"
	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// A member is one key's core, and that core's [pool.Budget]. The group's mutex guards all but the core.
// Once it is forgotten it stays empty, so a caller that still has it comes to the mutex, and Current sends it on.
type member struct {
	core        pool.Core
	owner       *KeyedThingPool
	key         bound.K
	isForgotten bool

	usage pool.Usage // as it is in the owner's sums
	ceded int        // condemned objects whose slots count as other keys': see [transfer]

	inStocked      *list.Element // in the owner's list, or nil
	loansWhenAsked uint64        // its total of loans when it was last asked for room
	rank           int           // in the owner's heap

	roomWaiters *waiters.Queue // its borrowers that wait for a destroy in the background, or nil
}

// visit makes a call on the core of a key, which is forgotten again if the call leaves nothing in it.
func (p *KeyedThingPool) visit(key bound.K, call func(*pool.Core) error) error {
	// A NaN would never be found again. This comes before the mutex, as comparing an interface can panic.
	if same := key; same != key {
		return fmt.Errorf("ThingPool: the key %v is not equal to itself", key)
	}

	p.group.LockWithoutCores()
	c := p.findOrAddLocked(key)
	p.group.Unlock()

	// The call may return before it takes the mutex, and only settling forgets a key.
	defer c.Settle()

	return call(c)
}

// findOrAddLocked returns the core of a key.
func (p *KeyedThingPool) findOrAddLocked(key bound.K) *pool.Core {
	if m := p.find(key); m != nil {
		return &m.core
	}

	m := &member{
		owner:          p,
		key:            key,
		usage:          pool.Usage{Wanting: pool.Nobody},
		loansWhenAsked: 1, // as one loan shows no habit
	}
	p.group.AddCoreLocked(&m.core, p.factory.of(key), m)
	p.members.Store(key, m)

	return &m.core
}

// find returns the member of a key, or nil. It needs no lock.
func (p *KeyedThingPool) find(key bound.K) *member {
	found, _ := p.members.Load(key)
	m, _ := found.(*member)

	return m
}

func (p *KeyedThingPool) eachLocked(f func(*member)) {
	p.members.Range(func(_, m any) bool {
		f(m.(*member))
		return true
	})
}

// Current is part of [pool.Budget].
func (m *member) Current() *pool.Core {
	if m.isForgotten {
		return m.owner.findOrAddLocked(m.key)
	}

	return &m.core
}

// measure returns the core's usage as it is now, less what it has ceded.
func (m *member) measure() pool.Usage {
	usage := m.core.UsageLocked()
	usage.Slots -= m.ceded
	usage.Condemned -= m.ceded

	return usage
}

// recount brings the owner's sums, and its heap of wanting members, up to date with the core.
func (m *member) recount() {
	p := m.owner

	old := m.usage
	m.usage = m.measure()

	p.usage.Slots += m.usage.Slots - old.Slots
	p.usage.Condemned += m.usage.Condemned - old.Condemned
	p.usage.Objects += m.usage.Objects - old.Objects
	p.peak = minmax.Max(p.peak, p.usage.Objects)

	if p.usage.Slots <= p.maxTotal {
		p.isOverMaxTotal = false
	}

	p.wanting.move(m, old.Wanting)

	// The promise of a reclaimed slot lapses if nobody wants it, or if a lowered MaxTotal does.
	if len(p.wanting) == 0 || p.isOverMaxTotal {
		p.slotsAtReclaim = 0
	}
}

// forgetOrOpen forgets a member that has nothing left. It opens any other, unless each return needs a decision.
func (m *member) forgetOrOpen() {
	p := m.owner

	hasSlots := m.usage.Slots+m.ceded > 0
	hasWaiters := m.usage.First != pool.Nobody
	if !hasSlots && !hasWaiters && !m.core.IsPreparedLocked() {
		m.forget()
		return
	}

	returnsNeedDecision := len(p.wanting) > 0 || p.hasSurplusLocked()
	if m.inStocked == nil && !returnsNeedDecision {
		m.inStocked = p.stocked.PushBack(m)
	}

	if m.inStocked != nil { // its store may be open, and so must fit its objects
		m.core.OpenStoreLocked()
	}
}

func (m *member) forget() {
	p := m.owner

	m.isForgotten = true
	m.unstock()
	p.members.Delete(m.key)
	p.group.RemoveCoreLocked(&m.core)

	addStats(&p.ofForgotten, m.statsLocked())
}

func (m *member) unstock() {
	if m.inStocked != nil {
		m.owner.stocked.Remove(m.inStocked)
		m.inStocked = nil
	}
}
