//go:build go1.22

package pool

import (
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/budget"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// A slot of MaxTotal moves to another key in three steps. Its object, idle or just returned, is condemned. The
// borrower that needs the slot waits in its own key's queue, as for any other. And once the object has been
// destroyed, the slot is reserved for that key in the critical section that frees it.

func (m *member) findSlot(a applicant) (ok bool, begun *slotMove) {
	ledger := &m.roster.ledger
	m.report()

	for !ledger.HasSlotFor(&m.account, a.arrival) {
		if a.isQueued && m.expectsSlot() {
			return false, nil
		}

		victim := m.condemnVictim(a)
		if victim == nil {
			return a.action == api.ThingPoolGrow, nil
		}

		m.beginMove(victim)

		giver := victim.core
		if giver.hasDestroy() {
			giver.spawn(func() { victim.Drop(giver.itself(), nil) })
			return false, victim.move
		}

		m.roster.Group.includeLocked(giver)
		giver.freeLocked(victim)
	}

	return true, nil
}

func (m *member) condemnForRoom(action api.ThingPoolAction) *Object {
	c := &m.core
	a := c.newcomerLocked(action)
	m.report()

	needsSlot := c.store.Idle() == 0 && c.allowsSlotLocked(a)
	if !needsSlot || m.roster.ledger.HasSlotFor(&m.account, a.arrival) {
		return nil
	}

	return m.condemnVictim(a)
}

// condemnVictim condemns an idle object of any key, if there is one and a may have its slot.
func (m *member) condemnVictim(a applicant) *Object {
	r := m.roster

	if a.sparesIdle || (a.action != api.ThingPoolGrow && r.ledger.Curbs(&m.account)) {
		return nil
	}

	// A borrower that may wait takes its turn. The others would fail, or pass the cap, beside an idle object.
	mayWait := a.action == api.ThingPoolBlock
	if mayWait && !r.ledger.MaySeek(&m.account, a.arrival) {
		return nil
	}

	for guarded := 0; r.ledger.HasStocked(); {
		giver := r.nextGiverLocked()

		if !mayWait || !giver.guardsIdleFrom(m) {
			if victim := giver.giveUpIdle(); victim != nil {
				return victim
			}
			continue
		}

		r.ledger.PassOver(&giver.account)
		if guarded++; guarded == mostGuardedAsked {
			m.restsUntil = tasks.Later(m.core.now(), r.Group.recentMake.get())
			break
		}
	}

	return nil
}

// mostGuardedAsked ends a search for an idle object. It is tried again once a make's time has passed.
const mostGuardedAsked = 16

// guardsIdleFrom reports whether m has an idle object, and keeps it from the taker.
func (m *member) guardsIdleFrom(taker *member) bool {
	if m.core.store.Idle() == 0 {
		return false
	}

	now, makeLength := m.core.now(), m.roster.Group.recentMake.get()
	m.account.NoteReuses(m.reuses(), now, makeLength)
	taker.account.NoteReuses(taker.reuses(), now, makeLength)

	return m.account.Guards(&taker.account)
}

// reuses returns the number of loans less the number of makes.
func (m *member) reuses() uint64 {
	loans, made := m.core.loansLocked(), uint64(m.core.makes.succeeded.Load())

	return loans - minmax.Min(made, loans)
}

// giveUpIdle condemns m's oldest idle object. If it has none, it is stocked no more, and its store stays shut.
func (m *member) giveUpIdle() *Object {
	o := m.core.condemnOldestLocked()
	if o == nil {
		m.roster.ledger.Unstock(&m.account)
	}
	m.report()

	return o
}

func (m *member) cede(o *Object, first *request, now time.Duration) bool {
	r := m.roster
	if !r.ledger.HasSurplus() && !m.othersWait() {
		return false
	}

	m.report()
	if r.ledger.HasSurplus() {
		return true
	}

	// With no waiter it will be idle, for any seeker to find. And a new object was made for the first.
	if first == nil || o.isNew() {
		return false
	}

	claimant := r.ledger.Claimant(budget.Offer{
		From:       &m.account,
		First:      wantOf(first),
		MadeAt:     o.madeAt,
		Now:        now,
		MakeLength: r.Group.recentMake.get(),
	})
	if claimant == nil {
		return false
	}

	ownerOf(claimant).beginMove(o)

	return true
}

// beginMove has the slot of o come to m, once o has been destroyed.
func (m *member) beginMove(o *Object) {
	o.move = &slotMove{to: &m.core}
	m.roster.ledger.BeginMove(&m.account)
}

func (m *member) objectFreed(o *Object) {
	move := o.move
	if move == nil {
		m.report()
		return
	}
	o.move = nil

	taker := memberOf(move.to)
	m.roster.ledger.EndMove(&taker.account)
	m.report()
	m.roster.Group.includeLocked(move.to)

	if r := move.request; r != nil && r.move == move {
		taker.serveOutOfTurn(r)
	}
}

// serveOutOfTurn answers a borrower that waits for no other, now that the slot which it took has come.
func (m *member) serveOutOfTurn(r *request) {
	c := &m.core

	a := r.applicant()
	a.isQueued = false // so that it takes another slot, if a lowered MaxTotal has had this one

	switch ok, begun := c.findSlotLocked(a); {
	case ok:
		c.grantSlotLocked(r)
	case begun != nil:
		r.waitFor(begun)
	case !r.mayWait:
		c.failLocked(r, c.refusalLocked())
	default: // MakeBackoff holds it up
		c.mayHaveGrowers = true
	}
}

func (m *member) slotTaken() {
	m.roster.ledger.Unreserve(&m.account)
	m.report()
}
