package model

import (
	"slices"
	"time"

	"github.com/poolgen/poolgen/tests/thing"
)

// modelTrace is all that one step is seen to do.
type modelTrace struct {
	Calls    []modelCall
	Results  []modelResult
	Reported []int // to OnError: the numbers of the hook calls that failed, or 0 for an error with none
	Leaks    []time.Duration
	Doomed   []int // objects whose destroy has begun in the background
	Overdue  []int // idle objects that should be gone by now, of which a pool shows none
	Stats    thing.ThingPoolStats
	deaths   int // hook calls that did not return
}

// modelCall is a call of a hook, and what its context showed.
type modelCall struct {
	Hook     string
	Object   int
	Caller   int // whose values it had; 0 is nobody's
	Deadline time.Duration
	Ended    bool
}

// modelResult is how a call of the pool ended.
type modelResult struct {
	Caller, Object int
	Error          string
	Cause          int // the number of the hook call whose error it wraps
}

// sorted removes from a trace what the contract leaves open.
func (t modelTrace) sorted() modelTrace {
	slices.SortFunc(t.Results, func(a, b modelResult) int { return a.Caller - b.Caller })
	slices.Sort(t.Reported)
	slices.Sort(t.Leaks)
	slices.Sort(t.Doomed)
	if t.deaths > 1 { // one panic may hide another
		t.Reported = slices.Compact(t.Reported)
	}
	return t
}

// modelFault is what one call of a hook does.
type modelFault struct {
	Kind    string // "" succeeds; or error, discard, nil, panic, goexit
	Cancels bool   // it ends its borrower's context first, unless the pool is closed
	number  int
}

func (f modelFault) failed() bool { return f.Kind != "" }
func (f modelFault) dies() bool   { return f.Kind == "panic" || f.Kind == "goexit" }

// as returns the result of a call that gives the fault, if it is one, as an error of this class.
func (f modelFault) as(class string) modelResult {
	switch {
	case !f.failed():
		return modelResult{}
	case f.dies() || f.Kind == "nil":
		return modelResult{Error: class}
	}
	return modelResult{Error: class, Cause: f.number}
}

// modelScript deals out faults to the hook calls, in a cycle. The pool and the model have one each.
type modelScript struct {
	faults []modelFault
	calls  int
	isDown bool // every make fails
}

func (s *modelScript) next(hook string) modelFault {
	f := s.faults[s.calls%len(s.faults)]
	s.calls++
	f.number = s.calls
	if hook != "make" && f.Kind == "nil" {
		f.Kind = ""
	}
	if hook == "make" && s.isDown {
		f.Kind = "error"
	}
	return f
}

// modelContext is the context that a caller's hooks start from.
type modelContext struct {
	caller        int // whose values it has
	hasEnded      bool
	isCancellable bool // by a fault
}

// modelHooks is the model's factory, and the goroutine that is calling it.
type modelHooks struct {
	script  modelScript
	absent  []string // the hooks that the factory lacks
	trace   modelTrace
	context modelContext
	died    bool
}

func (h *modelHooks) become(caller int) {
	h.context = modelContext{caller: caller}
	h.died = false
}

// becomePool goes on in one of the pool's own goroutines.
func (m *modelPool) becomePool() {
	m.become(0)
	m.context = modelContext{hasEnded: m.closed}
}

func (h *modelHooks) call(c modelCall) modelFault {
	fault := h.script.next(c.Hook)
	if c.Hook != "reset" {
		c.Caller = h.context.caller
		h.context.hasEnded = h.context.hasEnded || fault.Cancels && h.context.isCancellable
	}

	h.trace.Calls = append(h.trace.Calls, c)
	if fault.dies() {
		h.died = true
		h.trace.deaths++
	}

	return fault
}

// report tells OnError of a hook's error.
func (h *modelHooks) report(f modelFault) {
	if f.Kind == "error" || f.Kind == "nil" {
		h.trace.Reported = append(h.trace.Reported, f.as("").Cause)
	}
}

// reportDeath ends a job of one of the pool's own goroutines.
func (h *modelHooks) reportDeath() {
	if h.died {
		h.trace.Reported = append(h.trace.Reported, 0)
	}
	h.died = false
}

// finish records the end of the running call.
func (h *modelHooks) finish(caller int, r modelResult) {
	if h.died {
		r = modelResult{Error: "died"}
	}
	r.Caller = caller
	h.trace.Results = append(h.trace.Results, r)
}

// existing returns those of the hooks that the factory has.
func (h *modelHooks) existing(hooks ...string) []string {
	return slices.DeleteFunc(hooks, func(hook string) bool { return hook == "" || slices.Contains(h.absent, hook) })
}

// run calls those of the hooks that exist on o, up to the first that fails. A borrower's checks go by modelWork.
func (m *modelPool) run(o modelObject, hooks ...string) modelFault {
	for _, hook := range m.existing(hooks...) {
		c := modelCall{Hook: hook, Object: o.id}
		if hook != "reset" {
			c.Deadline = m.after(m.HookTimeout)
			c.Ended = m.context.hasEnded && hook != "destroy"
		}

		if fault := m.call(c); fault.failed() {
			return fault
		}
	}

	return modelFault{}
}

func modelValidateIf(test bool) string {
	if test {
		return "validate"
	}
	return ""
}
