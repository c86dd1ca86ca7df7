//go:build go1.22

package keyed

import (
	"container/heap"
	"container/list"
	"fmt"

	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/pool"
	"github.com/poolgen/poolgen/templates/pool/internal/waiters"
)

// member is one key's core, and that core's Budget. The group's mutex guards it. Once it is
// forgotten it stays empty, so a caller that still has it comes to Enter, and is sent on.
type member struct {
	core      pool.Core
	owner     *KeyedThingPool
	key       bound.K
	forgotten bool
	usage     pool.Usage    // as the owner has counted it
	ceded     int           // dying objects whose slots have gone to other keys
	stocked   *list.Element // in the owner's list
	borrowed  uint64        // when it was last asked for room; at first 1, as one loan shows no habit
	rank      int           // in the owner's heap

	roomWaits *waiters.Queue // its borrowers that wait for a destroy in the background
}

// visit makes a call on the core of a key, which is forgotten again if the call leaves nothing in it.
func (p *KeyedThingPool) visit(key bound.K, call func(*pool.Core) error) error {
	if same := key; same != key { // before the mutex, as comparing an interface can panic
		return fmt.Errorf("ThingPool: the key %v is not equal to itself", key)
	}
	p.group.Lock()
	c := p.coreLocked(key)
	p.group.Unlock()
	defer func() {
		p.group.Lock()
		c.Unlock()
	}()
	return call(c)
}

func (p *KeyedThingPool) coreLocked(key bound.K) *pool.Core {
	if m, ok := p.members.Load(key); ok {
		return &m.(*member).core
	}
	m := &member{owner: p, key: key, usage: pool.Usage{Wanting: pool.Nobody}, borrowed: 1}
	m.core.Init(&p.group, p.factory.of(key), m)
	p.members.Store(key, m)
	return &m.core
}

func (p *KeyedThingPool) eachLocked(f func(*member)) {
	p.members.Range(func(_, m any) bool {
		f(m.(*member))
		return true
	})
}

// Enter is part of [pool.Budget].
func (m *member) Enter() *pool.Core {
	if m.forgotten {
		return m.owner.coreLocked(m.key)
	}
	return &m.core
}

// update brings the owner's sums, and its order of wanting members, up to date with the core.
func (m *member) update() {
	p, old := m.owner, m.usage
	m.usage = m.core.UsageLocked()
	m.usage.Slots -= m.ceded
	m.usage.Dying -= m.ceded
	p.usage.Slots += m.usage.Slots - old.Slots
	p.usage.Dying += m.usage.Dying - old.Dying
	p.usage.Objects += m.usage.Objects - old.Objects
	if p.usage.Objects > p.forgotten.Peak {
		p.forgotten.Peak = p.usage.Objects
	}
	p.surplus = p.surplus && p.usage.Slots > p.maxTotal
	switch {
	case m.usage.Wanting == old.Wanting:
	case old.Wanting == pool.Nobody:
		heap.Push(&p.wanting, m)
	case m.usage.Wanting == pool.Nobody:
		heap.Remove(&p.wanting, m.rank)
	default:
		heap.Fix(&p.wanting, m.rank)
	}
	if len(p.wanting) == 0 || p.surplus {
		p.yieldedAt = 0
	}
}

// rest forgets a member that has nothing left. It opens any other, unless each return needs a decision.
func (m *member) rest() {
	p := m.owner
	if m.usage.Slots+m.ceded == 0 && m.usage.First == pool.Nobody && !m.core.TopsUp {
		m.forgotten = true
		m.unstock()
		p.members.Delete(m.key)
		addStats(&p.forgotten, m.statsLocked())
		return
	}
	if m.stocked == nil && len(p.wanting) == 0 && !p.hasSurplusLocked() {
		m.stocked = p.stocked.PushBack(m)
	}
	if m.stocked != nil { // its store may be open, and must fit its objects
		m.core.OpenLocked()
	}
}

func (m *member) unstock() {
	if m.stocked != nil {
		m.owner.stocked.Remove(m.stocked)
		m.stocked = nil
	}
}

// wanting is a heap of the members with a waiter that only MaxTotal holds up, earliest first.
type wanting []*member

func (h wanting) Len() int           { return len(h) }
func (h wanting) Less(i, j int) bool { return h[i].usage.Wanting < h[j].usage.Wanting }

func (h wanting) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].rank, h[j].rank = i, j
}

func (h *wanting) Push(m any) {
	m.(*member).rank = len(*h)
	*h = append(*h, m.(*member))
}

func (h *wanting) Pop() any {
	last := len(*h) - 1
	(*h)[last], *h = nil, (*h)[:last]
	return nil
}
