package model

import (
	"slices"
	"time"
)

// These are for a make whose borrower has left.
const (
	modelMakeGrace = 10 * time.Second // how long it goes on, where there is no MakeTimeout
	modelLostAfter = time.Second      // from when it may give way to a waiter
)

// modelWork is the make, or the checks, that a borrower needs for its loan. It may stall in a hook until a later step.
type modelWork struct {
	borrower modelBorrower
	hasLeft  bool // the borrower has, and the work goes on alone
	leftAt   time.Duration

	// Of a make.
	make       modelMake
	hasGrace   bool
	mayGiveWay bool

	// Of checks.
	object   modelObject
	isNew    bool
	hooks    []string      // those that have yet to return
	timeout  time.Duration // HookTimeout, as it was when they began
	deadline time.Duration // of the first of hooks
}

func (w *modelWork) isMake() bool   { return w.object.id == 0 }
func (w *modelWork) outlives() bool { return w.isMake() || w.timeout > 0 }

// stalls puts w aside, if its borrower's script has it stall in this hook.
func (m *modelPool) stalls(w modelWork, hook string) bool {
	if w.borrower.stallsIn != hook {
		return false
	}

	w.borrower.stallsIn = ""
	w.borrower.hasStalled = true
	m.stalled = append(m.stalled, w)

	return true
}

// finishStalled lets a stalled hook return.
func (m *modelPool) finishStalled(i int) {
	w := m.stalled[i]
	m.stalled = slices.Delete(m.stalled, i, i+1)
	m.cursor = 0
	m.becomeBorrower(w.borrower)

	if w.isMake() {
		m.endMake(w)
	} else {
		m.endCheck(w)
	}
}

// endContexts ends the contexts of some borrowers, wherever those are.
func (m *modelPool) endContexts(ends func(modelBorrower) bool) {
	m.giveUp("ended", ends)

	for i := range m.stalled {
		if w := &m.stalled[i]; ends(w.borrower) {
			m.interrupt(w)
		}
	}
}

// interrupt ends the context of w's borrower, which leaves at once if the work can go on without it.
func (m *modelPool) interrupt(w *modelWork) {
	w.borrower.hasEnded = true
	if w.hasLeft || !w.outlives() {
		return
	}

	w.hasLeft = true
	w.leftAt = m.now
	m.trace.Results = append(m.trace.Results, modelResult{Caller: w.borrower.caller, Error: "ended"})

	if !w.isMake() { // a check that is too slow for its borrower may count as a loan
		m.noteLoan(w.borrower, m.now)
	}
}

// finishAlone deals with the outcome of work whose borrower has left. OnError is told of a death.
func (m *modelPool) finishAlone(finish func()) {
	m.reportDeath()
	m.becomePool()

	finish()
	m.reportDeath()
}

// makeFor fills the slot that b has taken.
func (m *modelPool) makeFor(b modelBorrower, begun modelMake) {
	w := modelWork{borrower: b, make: begun, hasGrace: m.MakeTimeout == 0}

	graceEnds := b.endsAt + modelMakeGrace
	if w.hasGrace && b.endsAt != 0 && (begun.deadline == 0 || graceEnds < begun.deadline) {
		w.make.deadline = graceEnds
	}

	if !m.stalls(w, "make") {
		m.endMake(w)
	}
}

// noteLostMakes marks the makes that may be ended early, as they look lost. The last one never is.
func (m *modelPool) noteLostMakes() {
	isAlone := func(w modelWork) bool { return w.hasLeft && w.isMake() }
	if len(m.waiters) == 0 || m.makeLengths.most == 0 || countIf(m.stalled, isAlone) < 2 {
		return
	}

	for i, w := range m.stalled {
		if isAlone(w) && m.now >= w.leftAt+modelLostAfter {
			m.stalled[i].mayGiveWay = true
		}
	}
}

func (m *modelPool) endMake(w modelWork) {
	graceIsOver := w.hasGrace && m.now >= w.leftAt+modelMakeGrace
	isCancelled := w.hasLeft && m.within(m.closed || graceIsOver, w.mayGiveWay)

	o, fault := m.make(w.make, isCancelled)
	if fault.failed() && isCancelled {
		m.failure.wasCutShort = m.either() // its deadline may have come first
	}
	if m.context.hasEnded {
		m.interrupt(&w)
	}

	switch {
	case w.hasLeft && fault.failed():
		m.finishAlone(func() { m.reportMake(fault) })
	case w.hasLeft:
		m.finishAlone(func() { m.takeInNew(o) })
	case fault.failed():
		m.finish(w.borrower.caller, fault.as("failed"))
	default:
		m.tryNew(w.borrower, o)
	}
}

// check activates w's object, and perhaps validates it, for its borrower.
func (m *modelPool) check(w modelWork, validate bool) {
	w.hooks = m.existing("activate", modelValidateIf(validate))
	w.timeout = m.HookTimeout
	w.borrower.watched = m.LeakAfter > 0

	m.beginCheck(w)
}

func (m *modelPool) beginCheck(w modelWork) {
	if len(w.hooks) == 0 {
		m.endChecks(w, modelFault{})
		return
	}

	w.deadline = m.after(w.timeout)
	if !m.stalls(w, w.hooks[0]) {
		m.endCheck(w)
	}
}

func (m *modelPool) endCheck(w modelWork) {
	call := modelCall{Hook: w.hooks[0], Object: w.object.id, Deadline: w.borrower.endsAt, Ended: m.context.hasEnded}
	if w.outlives() {
		call.Deadline = w.deadline
		call.Ended = m.hasPassed(w.deadline) || w.hasLeft && m.closed
	}

	fault := m.call(call)
	if m.context.hasEnded {
		m.interrupt(&w)
	}

	if fault.failed() {
		m.endChecks(w, fault)
		return
	}

	w.hooks = w.hooks[1:]
	m.beginCheck(w)
}

func (m *modelPool) endChecks(w modelWork, fault modelFault) {
	b, o := w.borrower, w.object

	switch {
	case w.hasLeft && fault.failed():
		m.finishAlone(func() { m.dropFor(fault, o, &m.stats.DestroyedBad) })
	case w.hasLeft:
		m.finishAlone(func() { m.takeIn(o, m.TestOnReturn) })
	case !fault.failed():
		m.lend(b, o)
	case w.isNew:
		m.drop(o, &m.stats.DestroyedBad)
		m.finish(b.caller, fault.as("invalid"))
	default:
		m.dropFor(fault, o, &m.stats.DestroyedBad)
		m.seekAgain(b)
	}
}
