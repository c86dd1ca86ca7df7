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
	use      modelFault    // what the function given to Do does
	stallsIn string        // the hook whose first call for it lasts until a later step
	endsAt   time.Duration // the deadline of its context; 0 is none
	patience int           // borrowers whose contexts gave them the same time have the same number; 0 is none
	hasEnded bool          // its context has

	action     thing.ThingPoolAction
	deadline   time.Duration // by MaxWait
	watched    bool          // LeakAfter was set as its latest checks began
	hasStalled bool

	waits           int
	metBackoff      bool          // MakeBackoff was set as it queued
	arrival         int           // its place in the queue; 0 if it first met a bad idle object
	since, servedAt time.Duration // the beginning and end of its latest wait

	// What it has been granted: an object, or else a slot for this make.
	object modelObject
	fresh  bool
	make   modelMake
}

// modelAction returns what a method does if the pool is exhausted.
func modelAction(method string, configured thing.ThingPoolAction) thing.ThingPoolAction {
	switch {
	case method == "Get":
		return thing.ThingPoolGrow
	case method == "TryBorrow" && configured == thing.ThingPoolBlock:
		return thing.ThingPoolFail
	default:
		return configured
	}
}

func (m *modelPool) borrow(b modelBorrower) {
	m.cursor = 0
	b.action = modelAction(b.method, m.WhenExhausted)
	b.deadline = m.after(m.MaxWait)

	m.becomeBorrower(b)
	m.seek(b, false)
}

func (m *modelPool) becomeBorrower(b modelBorrower) {
	m.become(0)

	if b.method != "Get" {
		m.context = modelContext{caller: b.caller, hasEnded: b.hasEnded, isCancellable: !m.closed}
	}
}

// seek is the steps of Borrow. A borrower that has met a bad object has its turn.
func (m *modelPool) seek(b modelBorrower, hasTurn bool) {
	isOutOfTime := m.hasPassed(b.deadline)

	switch {
	case m.context.hasEnded:
		m.finish(b.caller, modelResult{Error: "ended"})
	case m.closed:
		m.finish(b.caller, modelResult{Error: "closed"})
	case len(m.idle) > 0 && !isOutOfTime:
		m.tryOld(b, m.takeIdle(m.LIFO))
	default:
		m.seekSlot(b, hasTurn)
	}
}

// seekAgain follows the drop of an old object that b could not have.
func (m *modelPool) seekAgain(b modelBorrower) {
	if m.died {
		m.finish(b.caller, modelResult{})
	} else {
		m.seek(b, true)
	}
}

func (m *modelPool) seekSlot(b modelBorrower, hasTurn bool) {
	ahead := len(m.waiters)
	if hasTurn {
		ahead = 0
	}

	hasSlot := m.admits(b.action, ahead)
	queuesForMake := m.queuesForMake(b)

	// Under Fail a borrower waits for no other, but may for a background make that leaves it a slot.
	mayWait := b.action != thing.ThingPoolFail && b.method != "TryBorrow"
	countsOnMake := queuesForMake && len(m.makes) > 0 && m.total-len(m.makes)+ahead < rig.Limit(m.MaxActive)

	switch {
	case hasSlot && !queuesForMake:
		m.makeFor(b, m.takeSlot())
	case !hasSlot && m.failsFast(m.rivals(b.action, ahead)):
		m.finish(b.caller, m.failure.result())
	case !hasSlot && !mayWait && !countsOnMake:
		m.refuse(b, m.refusal())
	case m.MaxWaiters > 0 && ahead >= m.MaxWaiters:
		m.refuse(b, modelResult{Error: "exhausted"})
	default:
		m.enqueue(b, hasTurn)
	}
}

// queuesForMake reports whether b leaves its make to the background.
func (m *modelPool) queuesForMake(b modelBorrower) bool {
	mayWait := b.method == "Borrow" || b.method == "Do"
	lastWaitsForSlot := len(m.waiters) > 0 && m.waiters[len(m.waiters)-1].action != thing.ThingPoolGrow
	overtakes := b.action == thing.ThingPoolGrow && lastWaitsForSlot

	return m.BackgroundMakes > 0 && mayWait && !overtakes
}

func (m *modelPool) refuse(b modelBorrower, r modelResult) {
	if b.waits == 0 {
		m.stats.Refused++
	}

	m.finish(b.caller, r)
}

func (m *modelPool) enqueue(b modelBorrower, hasTurn bool) {
	b.since = m.now
	b.metBackoff = m.MakeBackoff > 0
	b.waits++
	if b.waits == 1 {
		m.stats.Waits++
	}

	if !hasTurn {
		b.arrival = b.caller
	}
	m.waiters = append(m.waiters, b)
	slices.SortStableFunc(m.waiters, func(a, b modelBorrower) int { return a.arrival - b.arrival })

	// One whose checks have outlasted MaxWait may still start a background make.
	if m.hasPassed(b.deadline) {
		m.serve()
		m.timeOut()
	}
}

func (m *modelPool) tryOld(b modelBorrower, o modelObject) {
	switch {
	case m.expired(o):
		m.drop(o, &m.stats.DestroyedExpired)
		m.seekAgain(b)
	case m.idleTooLong(o):
		m.drop(o, &m.stats.DestroyedEvicted)
		m.seekAgain(b)
	default:
		isStale := m.TestAfterIdle > 0 && m.now-o.idleSince >= m.TestAfterIdle
		m.check(modelWork{borrower: b, object: o}, m.TestOnBorrow || isStale)
	}
}

func (m *modelPool) tryNew(b modelBorrower, o modelObject) {
	m.check(modelWork{borrower: b, object: o, isNew: true}, m.TestOnBorrow || m.TestOnCreate)
}

func (m *modelPool) lend(b modelBorrower, o modelObject) {
	m.stats.Borrowed++
	if b.method != "Do" {
		// If LeakAfter has changed under its checks, the loan may go by either value.
		watches := m.LeakAfter > 0
		m.loans = append(m.loans, modelLoan{b, o, m.now, m.within(watches && b.watched, watches || b.watched)})
		m.finish(b.caller, modelResult{Object: o.id})
		return
	}

	cutShort := b.use.failed() && m.context.hasEnded
	o.usedAt = m.now
	o.timing = m.noteLoan(b, m.now)

	m.become(0)
	m.died = b.use.dies()
	if m.died || cutShort || b.use.Kind == "discard" {
		m.drop(o, &m.stats.DestroyedInvalidated)
	} else {
		m.takeIn(o, m.TestOnReturn)
	}

	result := b.use.as("failed")
	result.Object = o.id
	m.finish(b.caller, result)
}

// serve spends free slots on the waiters, in order, and fails those that have nothing left to wait for.
func (m *modelPool) serve() {
	for m.startMakes(); len(m.waiters) > 0; m.startMakes() {
		first := m.waiters[0]
		noObjectCanCome := m.total == len(m.doomed)

		switch {
		case m.BackgroundMakes == 0 && m.admits(first.action, 0):
			if !m.shedFirst(m.makeLengths, modelTiming{}) {
				m.grantSlot(0)
			}
		case first.action == thing.ThingPoolFail && len(m.makes) == 0:
			m.dismiss(0, m.refusal())
		case m.serveGrower():
		case noObjectCanCome && m.backsOff(0):
			m.dismissAll(m.failure.result())
		default:
			return
		}
	}
}

// serveGrower serves a waiter that needs no free slot, past a first waiter that does. It reports whether there was one.
func (m *modelPool) serveGrower() bool {
	i := slices.IndexFunc(m.waiters, func(b modelBorrower) bool { return b.action == thing.ThingPoolGrow })
	if i <= 0 || m.backsOff(0) {
		return false
	}

	// One that queued only for a background make may be left to that.
	isServed := m.within(m.waiters[i].metBackoff, true)
	if isServed {
		m.grantSlot(i)
	}

	return isServed
}

// grantSlot serves a waiter, which resumes once the running call has ended.
func (m *modelPool) grantSlot(i int) {
	b := m.endWait(i)
	b.object = modelObject{}
	b.make = m.takeSlot()

	m.served = append(m.served, b)
}

// handOver is grantSlot for an object, which goes to the first waiter that is not shed.
func (m *modelPool) handOver(o modelObject, fresh bool, ended modelTiming) {
	for m.shedFirst(lengths{}, ended) {
		continue
	}

	b := m.endWait(0)
	b.object = o
	b.fresh = fresh

	m.served = append(m.served, b)
}

func (m *modelPool) resume(b modelBorrower) {
	m.becomeBorrower(b)

	switch {
	case b.object.id == 0:
		m.makeFor(b, b.make)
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

func (m *modelPool) dismissAll(r modelResult) {
	for len(m.waiters) > 0 {
		m.dismiss(0, r)
	}
}

// giveUp ends the wait of each borrower that is overdue.
func (m *modelPool) giveUp(class string, overdue func(modelBorrower) bool) {
	for i := slices.IndexFunc(m.waiters, overdue); i >= 0; i = slices.IndexFunc(m.waiters, overdue) {
		m.stats.Timeouts++
		m.dismiss(i, modelResult{Error: class})
	}
}

func (m *modelPool) timeOut() {
	m.giveUp("timeout", func(b modelBorrower) bool { return m.hasPassed(b.deadline) })
}

func (m *modelPool) endWait(i int) modelBorrower {
	b := m.waiters[i]
	b.servedAt = m.now

	m.waiters = slices.Delete(m.waiters, i, i+1)
	m.awaited = min(m.awaited, len(m.waiters))

	waited := m.now - b.since
	m.stats.WaitTime += waited
	if b.waits == 1 {
		m.stats.WaitBuckets[modelBucketOf(waited)]++
	}

	return b
}

func modelBucketOf(waited time.Duration) (bucket int) {
	const last = len(thing.ThingPoolStats{}.WaitBuckets) - 1

	for bucket < last && waited > time.Microsecond<<(2*bucket) {
		bucket++
	}

	return bucket
}
