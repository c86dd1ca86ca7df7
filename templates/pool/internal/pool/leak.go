//go:build go1.22

package pool

import (
	"container/list"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// A leakWatch holds the loans that began under LeakAfter, until each ends or is reported. The mutex guards it.
type leakWatch struct {
	loans       list.List // of *watchedLoan, oldest first
	isReporting bool      // reports are made one at a time, so that those to a slow OnLeak do not pile up
	alarm       tasks.Alarm
}

type watchedLoan struct {
	core  *Core
	since time.Duration
	calls []uintptr // that led to the borrow
}

// watchLoan puts the loan of o on the watch, unless it begins by the clock of a foreign bubble.
func (g *Group) watchLoan(o *Object) {
	const mostCalls = 40

	if g.Tasks.InForeignBubble() {
		return
	}

	calls := make([]uintptr, mostCalls)
	found := runtime.Callers(0, calls)

	g.LockWithoutCores()
	defer g.Unlock()

	o.watchedLoan = g.upkeep.leaks.loans.PushBack(&watchedLoan{core: o.core, since: g.Tasks.Now(), calls: calls[:found]})

	// An alarm that is set is for an older loan, and so is early enough.
	if g.upkeep.leaks.alarm.Due() == tasks.Never {
		g.scheduleLeakReportLocked()
	}
}

// unwatchLoan takes the loan of o, which has ended, off the watch, if it was ever on it.
func (g *Group) unwatchLoan(o *Object) {
	if o.watchedLoan != nil {
		g.unwatchLoanSlow(o)
	}
}

func (g *Group) unwatchLoanSlow(o *Object) {
	g.LockWithoutCores()
	defer g.Unlock()

	g.upkeep.leaks.loans.Remove(o.watchedLoan) // which does nothing if it has been reported
	o.watchedLoan = nil

	if g.closed.Load() { // Shutdown must not wait for an alarm that has nothing left to report
		g.scheduleLeakReportLocked()
	}
}

// nextLeakReportLocked returns the instant at which the next report is due.
func (g *Group) nextLeakReportLocked() time.Duration {
	if g.upkeep.leaks.loans.Len() == 0 || g.settings.LeakAfter == 0 || g.upkeep.leaks.isReporting {
		return tasks.Never
	}

	oldest := g.upkeep.leaks.loans.Front().Value.(*watchedLoan)

	return tasks.Later(oldest.since, g.settings.LeakAfter)
}

// scheduleLeakReportLocked goes on after Close, as a leak is what holds up Shutdown.
func (g *Group) scheduleLeakReportLocked() {
	g.setUpkeepAlarmLocked(&g.upkeep.leaks.alarm, g.nextLeakReportLocked())
}

// reportLeak is the job of the watch's alarm. It reports the oldest loan, if that is due. The alarm brings the next.
func (g *Group) reportLeak() {
	loan := g.beginLeakReport()
	if loan == nil {
		return
	}
	defer g.endLeakReport()

	leak := api.ThingPoolLeak{Age: g.Tasks.Now() - loan.since, Stack: formatStack(loan.calls)}
	loan.core.shield(func() { loan.core.hooks.ReportLeak(leak) })
}

// beginLeakReport takes the oldest loan off the watch, if its report is due. If not, it sets the alarm again.
func (g *Group) beginLeakReport() *watchedLoan {
	g.LockWithoutCores()
	defer g.Unlock()

	if g.nextLeakReportLocked() > g.Tasks.Now() {
		g.scheduleLeakReportLocked()
		return nil
	}

	g.upkeep.leaks.isReporting = true

	return g.upkeep.leaks.loans.Remove(g.upkeep.leaks.loans.Front()).(*watchedLoan)
}

func (g *Group) endLeakReport() {
	g.LockWithoutCores()
	defer g.Unlock()

	g.upkeep.leaks.isReporting = false
	g.scheduleLeakReportLocked()
}

// formatStack lists the calls that led to a borrow. Those inside the core would tell the user nothing.
func formatStack(calls []uintptr) string {
	var text strings.Builder
	isPastBorrow := false

	frames := runtime.CallersFrames(calls)
	for {
		frame, more := frames.Next()
		isCalled := func(method string) bool { return strings.HasSuffix(frame.Function, "Core)."+method) }

		switch {
		case !isPastBorrow:
			isPastBorrow = isCalled("Borrow")
		case text.Len() == 0 && (isCalled("Get") || isCalled("Do") || isCalled("doWithLease")):
		default:
			fmt.Fprintf(&text, "%s\n\t%s:%d\n", frame.Function, frame.File, frame.Line)
		}

		if !more {
			return text.String()
		}
	}
}
