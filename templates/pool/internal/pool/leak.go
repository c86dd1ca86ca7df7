//go:build go1.22

package pool

import (
	"fmt"
	"runtime"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// loan is the record of a loan that began under LeakAfter.
type loan struct {
	core  *Core
	since time.Duration
	stack []uintptr
}

// watch records the loan of e, for the core's Borrow.
func (c *Core) watch(e *store.Entry) {
	g, stack := c.group, make([]uintptr, 32)
	stack = stack[:runtime.Callers(3, stack)]
	g.Lock()
	defer g.Unlock()
	e.Loan = g.loans.PushBack(&loan{c, g.Tasks.Now(), stack})
	if g.leakCheck.At == 0 {
		g.scheduleLeakCheckLocked()
	}
}

// unwatch forgets the loan of e, which has ended.
func (c *Core) unwatch(e *store.Entry) {
	if g := c.group; e.Loan != nil {
		g.Lock()
		defer g.Unlock()
		g.loans.Remove(e.Loan) // does nothing if it has been reported
		e.Loan = nil
		if g.closed.Load() {
			g.scheduleLeakCheckLocked() // Shutdown must not wait for the alarm
		}
	}
}

// leakDueLocked returns when the next report is due. They are made one at a time.
func (g *Group) leakDueLocked() time.Duration {
	if oldest := g.loans.Front(); oldest != nil && g.settings.LeakAfter > 0 && !g.reporting {
		return tasks.Later(oldest.Value.(*loan).since, g.settings.LeakAfter)
	}
	return tasks.Never
}

// scheduleLeakCheckLocked goes on after Close, as a leak is what holds up Shutdown.
func (g *Group) scheduleLeakCheckLocked() { g.Tasks.Set(&g.leakCheck, g.leakDueLocked()) }

// reportLeak reports the oldest loan, if it is overdue. The alarm brings the next.
func (g *Group) reportLeak() {
	g.Lock()
	defer g.Unlock()
	defer g.scheduleLeakCheckLocked()
	if g.leakDueLocked() > g.Tasks.Now() {
		return
	}
	l, stack := g.loans.Remove(g.loans.Front()).(*loan), ""
	g.reporting = true
	g.Unlock()
	defer func() { g.Lock(); g.reporting = false }()
	for frames, more := runtime.CallersFrames(l.stack), true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		stack += fmt.Sprintf("%s\n\t%s:%d\n", frame.Function, frame.File, frame.Line)
	}
	l.core.hooks.Shield(func() { l.core.hooks.ReportLeak(api.ThingPoolLeak{Age: g.Tasks.Now() - l.since, Stack: stack}) })
}
