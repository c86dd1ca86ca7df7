package model

import (
	"slices"
	"time"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// modelBorrower is a call of Borrow, TryBorrow, Get or Do.
type modelBorrower struct {
	caller   int
	method   string
	use      modelFault // what the function given to Do does
	action   thing.ThingPoolAction
	deadline time.Duration

	waits     int
	arrival   int // its place in the queue; 0 if it first met a bad idle object
	since     time.Duration
	cancelled bool
	object    modelObject // that it has been granted; the zero object is a slot
	fresh     bool
}

func (m *modelPool) borrow(b modelBorrower) {
	m.cursors = nil
	b.action, b.deadline = m.WhenExhausted, m.after(m.MaxWait)
	switch {
	case b.method == "Get":
		b.action = thing.ThingPoolGrow
	case b.method == "TryBorrow" && b.action == thing.ThingPoolBlock:
		b.action = thing.ThingPoolFail
	}
	m.becomeBorrower(b)
	m.seek(b, false)
}

func (m *modelPool) becomeBorrower(b modelBorrower) {
	if m.become(0); b.method != "Get" {
		m.context, m.cancellable, m.cancelled = b.caller, true, b.cancelled
	}
}

// seek is the steps of Borrow. A borrower that has met a bad object has its turn.
func (m *modelPool) seek(b modelBorrower, hasTurn bool) {
	ahead := len(m.waiters)
	if hasTurn {
		ahead = 0
	}
	overtakes := b.action == thing.ThingPoolGrow && len(m.waiters) > 0 && m.waiters[len(m.waiters)-1].action != thing.ThingPoolGrow
	background := m.BackgroundMakes > 0 && (b.method == "Borrow" || b.method == "Do") && !overtakes
	switch {
	case m.cancelled:
		m.finish(b.caller, modelResult{Error: "cancelled"})
	case m.closed:
		m.finish(b.caller, modelResult{Error: "closed"})
	case len(m.idle) > 0:
		m.tryOld(b, m.takeIdle(m.LIFO))
	case !background && m.admits(b.action, ahead):
		m.total++
		m.makeFor(b)
	case b.action == thing.ThingPoolFail && (!background || m.total-len(m.makes)+ahead >= rig.Limit(m.MaxActive)),
		m.MaxWaiters > 0 && ahead >= m.MaxWaiters:
		m.finish(b.caller, modelResult{Error: "exhausted"})
	default:
		if b.waits++; b.waits == 1 {
			m.stats.Waits++
		}
		if b.since = m.now; !hasTurn {
			b.arrival = b.caller
		}
		m.waiters = append(m.waiters, b)
		slices.SortStableFunc(m.waiters, func(a, b modelBorrower) int { return a.arrival - b.arrival })
	}
}

func (m *modelPool) tryOld(b modelBorrower, o modelObject) {
	validate := m.TestOnBorrow || m.TestAfterIdle > 0 && m.now-o.idleSince >= m.TestAfterIdle
	switch {
	case m.expired(o):
		m.drop(o, &m.stats.DestroyedExpired)
	case m.idleTooLong(o):
		m.drop(o, &m.stats.DestroyedEvicted)
	case m.passes(o, "activate", modelValidateIf(validate)):
		m.lend(b, o)
		return
	}
	if m.died {
		m.finish(b.caller, modelResult{})
	} else {
		m.seek(b, true)
	}
}

func (m *modelPool) makeFor(b modelBorrower) {
	if o, fault := m.make(m.beginMake()); fault.failed() {
		m.finish(b.caller, fault.as("failed"))
	} else {
		m.tryNew(b, o)
	}
}

func (m *modelPool) tryNew(b modelBorrower, o modelObject) {
	if fault := m.run(o, "activate", modelValidateIf(m.TestOnBorrow || m.TestOnCreate)); fault.failed() {
		m.drop(o, &m.stats.DestroyedBad)
		m.finish(b.caller, fault.as("invalid"))
	} else {
		m.lend(b, o)
	}
}

func (m *modelPool) lend(b modelBorrower, o modelObject) {
	m.stats.Borrowed++
	if b.method != "Do" {
		m.loans = append(m.loans, modelLoan{b.caller, o, m.now, m.LeakAfter > 0})
		m.finish(b.caller, modelResult{Object: o.id})
		return
	}
	cutShort := b.use.failed() && m.cancelled
	m.become(0)
	if m.died = b.use.dies(); m.died || cutShort || b.use.Kind == "discard" {
		m.drop(o, &m.stats.DestroyedInvalidated)
	} else {
		m.takeIn(o, m.TestOnReturn)
	}
	result := b.use.as("failed")
	result.Object = o.id
	m.finish(b.caller, result)
}

// serve spends free slots on the waiters, in order.
func (m *modelPool) serve() {
	for m.startMakes(); len(m.waiters) > 0; m.startMakes() {
		switch b := m.waiters[0]; {
		case m.BackgroundMakes == 0 && m.admits(b.action, 0):
			m.total++
			m.grant(modelObject{}, true)
		case b.action == thing.ThingPoolFail && len(m.makes) == 0:
			m.dismiss(0, modelResult{Error: "exhausted"})
		default:
			return
		}
	}
}

// grant serves the first waiter, which resumes once the running call has ended.
func (m *modelPool) grant(o modelObject, fresh bool) {
	b := m.endWait(0)
	b.object, b.fresh = o, fresh
	m.served = append(m.served, b)
}

func (m *modelPool) resume(b modelBorrower) {
	m.becomeBorrower(b)
	switch {
	case b.object.id == 0:
		m.makeFor(b)
	case b.fresh:
		m.tryNew(b, b.object)
	default:
		m.tryOld(b, b.object)
	}
}

func (m *modelPool) dismiss(i int, r modelResult) {
	r.Caller = m.endWait(i).caller
	m.trace.Results = append(m.trace.Results, r)
}

// giveUp ends the wait of each borrower that is overdue.
func (m *modelPool) giveUp(class string, overdue func(modelBorrower) bool) {
	for i := slices.IndexFunc(m.waiters, overdue); i >= 0; i = slices.IndexFunc(m.waiters, overdue) {
		m.stats.Timeouts++
		m.dismiss(i, modelResult{Error: class})
	}
}

func (m *modelPool) endWait(i int) modelBorrower {
	b := m.waiters[i]
	m.waiters = slices.Delete(m.waiters, i, i+1)
	m.awaited = min(m.awaited, len(m.waiters))
	waited, bucket := m.now-b.since, 0
	for bucket < len(m.stats.WaitBuckets)-1 && waited > time.Microsecond<<(2*bucket) {
		bucket++
	}
	if m.stats.WaitTime += waited; b.waits == 1 {
		m.stats.WaitBuckets[bucket]++
	}
	return b
}
