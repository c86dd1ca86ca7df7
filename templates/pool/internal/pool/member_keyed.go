//go:build go1.22

package pool

import (
	"container/list"
	"math"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/bound"
	"github.com/poolgen/poolgen/templates/pool/internal/budget"
	"github.com/poolgen/poolgen/templates/pool/internal/minmax"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// A member is the core of one key, with its keyRules: it tells the budget how things stand, and does as that decides.
// The group's mutex guards all but the core and the key.
//
// Once it is forgotten it stays empty, so a caller that still has it comes to the mutex, and current sends it on.
type member struct {
	core        Core
	roster      *Roster
	key         bound.K
	account     budget.Account
	isForgotten bool

	inFailed   *list.Element // in the roster's list, or nil
	emptySince time.Duration // the instant at which it joined that

	restsUntil time.Duration // it seeks no idle object before this instant. Zero once that has passed

	// What unusedFor saw last.
	wasUsed   bool
	usedAt    time.Duration
	loansSeen uint64
}

func memberOf(c *Core) *member          { return c.keyed.(*member) }
func ownerOf(a *budget.Account) *member { return a.Owner.(*member) }

func (m *member) current() *Core {
	r := m.roster
	r.forgetFailedLocked()

	if m.isForgotten {
		m = memberOf(r.FindOrAddLocked(m.key, m.core.hooks.Factory))
	}
	m.leaveFailed() // its memory counts from the end of this call

	return &m.core
}

func (m *member) leaveFailed() {
	if m.inFailed != nil {
		m.roster.failed.Remove(m.inFailed)
		m.inFailed = nil
	}
}

// startAfresh undoes Prepare, and forgets the key's loans and failed makes.
func (m *member) startAfresh() {
	m.core.topUps.isPrepared = false
	m.core.topUps.isInUse = false
	m.core.makes.lastFailure.Store(nil)

	m.wasUsed = false
	m.loansSeen = m.core.loansLocked()
}

// report brings the ledger up to date with the core.
func (m *member) report() {
	c := &m.core

	m.roster.ledger.Update(&m.account, budget.Status{
		Counts: budget.Counts{
			Slots:     c.slots.Taken(),
			Making:    c.makingLocked(),
			Condemned: c.destroys.condemned,
			Testing:   c.store.Hidden(),
			Waiting:   c.waiters.Len(),
		},
		Want:      wantOf(m.heldUpByTotal()),
		HasFailed: c.makes.lastFailure.Load() != nil,
		IsResting: m.isResting(),
	})

	if !m.isEmpty() {
		m.leaveFailed()
	}
}

// isResting also sees to it that a waiter is looked at again when the rest ends.
func (m *member) isResting() bool {
	c := &m.core

	if m.restsUntil == 0 {
		return false
	}

	now := c.now()
	isByAnotherClock := tasks.IsForeign(now) != tasks.IsForeign(m.restsUntil)
	if isByAnotherClock || now >= m.restsUntil {
		m.restsUntil = 0
		return false
	}

	if c.waiters.Len() > 0 {
		c.wakeByLocked(m.restsUntil)
	}

	return true
}

// heldUpByTotal returns the waiter for which the core would take a slot now, if it had no keyRules, or nil.
func (m *member) heldUpByTotal() *request {
	c := &m.core

	next := c.waiters.First()
	if mostRunning := c.settings.Load().BackgroundMakes; mostRunning > 0 {
		next = c.nextToCoverLocked(mostRunning)
	}

	if next == nil || !c.allowsSlotLocked(requestOf(next).applicant()) {
		return nil
	}

	return requestOf(next)
}

func wantOf(r *request) budget.Want {
	if r == nil {
		return budget.Want{}
	}

	return budget.Want{
		Exists:  true,
		Arrival: r.waiter.Arrival,
		Since:   r.waiter.Since(),
		Until:   minmax.Min(r.waiter.Deadline, r.endsAt),
	}
}

// settle ends the settling of the core. Admission stays shut, as the budget must hear of every slot.
// If some key can then have a slot, that key is settled next, by the same Unlock.
func (m *member) settle() {
	if m.isForgotten {
		return
	}

	r := m.roster
	for r.ledger.Unreserve(&m.account) { // no waiter of this key could use it
		continue
	}
	m.report()

	if m.isEmpty() && !m.hasFailureToRemember() {
		r.forgetLocked(m)
	} else {
		m.openStore()
		m.joinFailedIfEmpty()
	}

	if next := r.ledger.NextToServe(); next != nil {
		r.Group.includeLocked(&ownerOf(next).core)
	}
}

func (m *member) isEmpty() bool {
	c := &m.core
	return c.slots.Taken() == 0 && c.waiters.Len() == 0 && !c.topUps.isPrepared && !m.account.ExpectsSlot()
}

// hasFailureToRemember reports whether the last make failed, and that has a bearing on the next.
func (m *member) hasFailureToRemember() bool {
	c := &m.core
	hasBearing := m.isCapped() || c.settings.Load().MakeBackoff > 0

	return hasBearing && c.makes.lastFailure.Load() != nil && !c.isClosed()
}

func (m *member) joinFailedIfEmpty() {
	if m.isEmpty() && m.inFailed == nil {
		m.emptySince = m.core.now()
		m.inFailed = m.roster.failed.PushBack(m)
		m.roster.forgetFailedLocked()
	}
}

// openStore opens the store, unless each return needs a decision.
//
// A member that is not stocked has no idle object, and its store is shut. By the end of an Unlock, none is stocked
// while any is seeking. So each return then comes to the mutex, and the seeker gets its slot in the same Unlock.
func (m *member) openStore() {
	ledger := &m.roster.ledger

	returnsNeedDecision := ledger.HasSeekers() || ledger.HasSurplus()
	if !returnsNeedDecision || m.core.store.Idle() > 0 {
		ledger.Stock(&m.account)
	}

	if m.account.IsStocked() {
		m.core.openStoreLocked()
	}
}

func (m *member) isCapped() bool    { return m.roster.ledger.Limit() != math.MaxInt }
func (m *member) expectsSlot() bool { return m.account.ExpectsSlot() }
func (m *member) othersWait() bool  { return m.roster.ledger.IsClaimedBeside(&m.account) }

func (m *member) exhausted() error {
	m.report()

	if m.roster.ledger.IsFull() {
		return m.roster.errExhausted
	}

	return nil
}

func (m *member) unusedFor(now time.Duration) time.Duration {
	c := &m.core

	loans := c.loansLocked()
	isStillOnLoan := m.wasUsed && c.idleOrActiveLocked() > c.store.Idle()
	if loans != m.loansSeen || isStillOnLoan {
		m.wasUsed = true
		m.usedAt = now
		m.loansSeen = loans
	}

	if !m.wasUsed {
		return tasks.Never
	}

	return now - m.usedAt
}

// censusOfAll follows exhausted, which has brought the ledger up to date.
func (m *member) censusOfAll() census {
	ledger := &m.roster.ledger
	total := ledger.Total()

	return census{
		active:     int32(total.Slots - total.Making - total.Condemned - total.Testing),
		making:     int32(total.Making),
		destroying: int32(total.Condemned),
		testing:    int32(total.Testing),
		waiting:    int32(total.Waiting),

		isOfAllKeys: true,
		mayBeIdle:   ledger.HasStocked(),
	}
}
