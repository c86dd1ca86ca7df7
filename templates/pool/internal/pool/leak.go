//go:build go1.22

package pool

import (
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/store"
	"github.com/poolgen/poolgen/templates/pool/internal/tasks"
)

// loan is the record of a loan that began under LeakAfter.
type loan struct {
	core  *Core
	since time.Duration
	depth int
	stack [32]uintptr
}

// watch records the loan of e, which is beginning so many calls below the core's Borrow.
func (c *Core) watch(e *store.Entry, calls int) {
	g, l := c.group, &loan{core: c}
	l.depth = runtime.Callers(3+calls, l.stack[:])
	g.Lock()
	defer g.Unlock()
	l.since = g.Tasks.Now()
	e.Loan = g.loans.PushBack(l)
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
	l := g.loans.Remove(g.loans.Front()).(*loan)
	g.reporting = true
	g.Unlock()
	defer func() {
		g.Lock()
		g.reporting = false
	}()
	var stack strings.Builder
	for frames, more := runtime.CallersFrames(l.stack[:l.depth]), true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		fmt.Fprintf(&stack, "%s\n\t%s:%d\n", frame.Function, frame.File, frame.Line)
	}
	l.core.hooks.Shield(func() {
		l.core.hooks.ReportLeak(api.ThingPoolLeak{Age: g.Tasks.Now() - l.since, Stack: stack.String()})
	})
}
