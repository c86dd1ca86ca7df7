//go:build go1.22

package pool

import (
	"fmt"
	"runtime"
	"strings"
	"time"
)

// thingPoolLoan is the record of a loan that began under LeakAfter.
type thingPoolLoan struct {
	since time.Duration
	depth int
	stack [32]uintptr
}

// watch records the loan of e, which is beginning.
func (p *ThingPool) watch(e *thingPoolEntry) {
	loan := &thingPoolLoan{}
	loan.depth = runtime.Callers(5, loan.stack[:]) // from Borrow, TryBorrow or Get up
	p.lock()
	defer p.unlock()
	loan.since = p.now()
	e.loan = p.loans.PushBack(loan)
	if !p.leakAlarm.set {
		p.scheduleLeakCheckLocked()
	}
}

// unwatch forgets the loan of e, which has ended.
func (p *ThingPool) unwatch(e *thingPoolEntry) {
	if e.loan == nil {
		return
	}
	p.lock()
	defer p.unlock()
	p.loans.Remove(e.loan) // does nothing if it has been reported
	e.loan = nil
	if p.slots.closed() {
		p.scheduleLeakCheckLocked() // Shutdown must not wait for the alarm
	}
}

// scheduleLeakCheckLocked sets the alarm for the oldest loan. It outlasts Close,
// as a leak is what holds up Shutdown.
func (p *ThingPool) scheduleLeakCheckLocked() {
	at := thingPoolNever
	if after, oldest := p.settings.Load().LeakAfter, p.loans.Front(); after > 0 && oldest != nil {
		at = thingPoolLater(oldest.Value.(*thingPoolLoan).since, after)
	}
	p.setAlarmLocked(&p.leakAlarm, at)
}

// reportLeak tells OnLeak of the oldest loan, if it is overdue. The alarm brings the next.
func (p *ThingPool) reportLeak() {
	p.lock()
	var leaked *thingPoolLoan
	now := p.now()
	if after, oldest := p.settings.Load().LeakAfter, p.loans.Front(); after > 0 && oldest != nil {
		if loan := oldest.Value.(*thingPoolLoan); now-loan.since >= after {
			leaked = loan
			p.loans.Remove(oldest)
		}
	}
	p.scheduleLeakCheckLocked()
	p.unlock()
	if leaked == nil {
		return
	}
	var stack strings.Builder
	frames := runtime.CallersFrames(leaked.stack[:leaked.depth])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		fmt.Fprintf(&stack, "%s\n\t%s:%d\n", frame.Function, frame.File, frame.Line)
	}
	p.factory.OnLeak(ThingPoolLeak{Age: now - leaked.since, Stack: stack.String()})
}
