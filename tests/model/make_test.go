package model

import (
	"time"

	"github.com/poolgen/poolgen/tests/rig"
	"github.com/poolgen/poolgen/tests/thing"
)

// modelMake is a make that has begun.
type modelMake struct {
	retires         int
	began, deadline time.Duration

	follows int           // the number of the failed make that was the last to end, or 0
	backoff time.Duration // MakeBackoff, as it was

	// Of one in the background.
	grows  bool // it is for a borrower that may pass MaxActive, so its object is not surplus
	step   int  // at which it began
	unsure bool // a make that differs in grows began with it, and nothing tells the two apart
}

// admits reports whether a caller may take a slot, once the waiters that are ahead of it have theirs.
func (m *modelPool) admits(action thing.ThingPoolAction, ahead int) bool {
	ahead = m.rivals(action, ahead)
	fits := action == thing.ThingPoolGrow || m.total+ahead < rig.Limit(m.MaxActive)

	return fits && !m.backsOff(ahead)
}

// rivals returns how many of the waiters that are ahead of a caller need a slot that it could take.
func (m *modelPool) rivals(action thing.ThingPoolAction, ahead int) int {
	if action == thing.ThingPoolGrow {
		return 0
	}

	return max(ahead-len(m.makes), 0)
}

// makeLimit returns the time that a make has, or 0. One that hung under MakeBackoff would stop the pool for good.
func (m *modelPool) makeLimit() time.Duration {
	if m.MakeTimeout == 0 && m.MakeBackoff > 0 {
		return time.Minute
	}

	return m.MakeTimeout
}

// takeSlot begins a make that has been admitted.
func (m *modelPool) takeSlot() modelMake {
	m.total++

	begun := modelMake{
		retires: m.retires, began: m.now, deadline: m.after(m.makeLimit()),
		follows: m.failure.number, backoff: m.MakeBackoff, step: m.steps,
	}
	m.failure.retry = begun

	return begun
}

func (m *modelPool) freeSlot() {
	m.total--
	m.surplus = m.surplus && m.total > rig.Limit(m.MaxActive)
}

// make fills a slot that is already taken, or frees it.
func (m *modelPool) make(begun modelMake, isCancelled bool) (modelObject, modelFault) {
	hasEnded := isCancelled || m.hasPassed(begun.deadline)
	fault := m.call(modelCall{Hook: "make", Deadline: begun.deadline, Ended: hasEnded})
	m.stats.MakeTime += m.now - begun.began

	if fault.failed() {
		m.stats.MakeFailed++
		m.noteFailure(begun, fault)
		m.freeSlot()

		return modelObject{}, fault
	}

	m.stats.Made++
	m.stats.Peak = max(m.stats.Peak, m.objects())
	m.makeLengths.note(m.now - begun.began)
	o := modelObject{id: int(m.stats.Made), retires: begun.retires, born: m.now, idleSince: m.now, usedAt: m.now}

	// One success ends a back-off, so the waiters that it held up need not wait for this object.
	wasBackingOff := m.remembersFailure()
	m.failure = modelFailure{}
	if wasBackingOff {
		m.serve()
	}

	return o, fault
}

// reportMake tells OnError of a make that failed with no borrower. After Close, that is no news.
func (m *modelPool) reportMake(fault modelFault) {
	if !m.closed {
		m.report(fault)
	}
}
