//go:build go1.22

package pool

import (
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/budget"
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
		if giver.settings.Load().existing.Has(bound.HookDestroy) {
			giver.spawn(func() { victim.Drop(giver.itself(), nil) })
			return false, victim.move
		}

		m.roster.Group.includeLocked(giver)
		giver.freeLocked(victim)
	}

	return true, nil
}

// condemnVictim condemns an idle object of any key, if there is one and a may have its slot.
func (m *member) condemnVictim(a applicant) *Object {
	r := m.roster

	// A borrower that may wait takes its turn. The others would fail, or pass the cap, beside an idle object.
	mustWait := a.action == api.ThingPoolBlock && !r.ledger.MayClaim(&m.account, a.arrival)
	if mustWait || a.arrival == nobody {
		return nil
	}

	for r.ledger.HasStocked() {
		if victim := r.condemnIdleLocked(); victim != nil {
			return victim
		}
	}

	return nil
}

func (m *member) cede(o *Object, first *request, now time.Duration) bool {
	r := m.roster
	if !r.ledger.HasSurplus() && !r.ledger.HasClaims() {
		return false
	}

	m.report()
	if r.ledger.HasSurplus() {
		return true
	}

	if wasMadeForFirst := o.isNew() && first != nil; wasMadeForFirst {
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
	case r.action == api.ThingPoolFail:
		c.failLocked(r, c.refusalLocked())
	}
}

func (m *member) slotTaken() {
	m.roster.ledger.Unreserve(&m.account)
	m.report()
}
