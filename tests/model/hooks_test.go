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
	Cancels bool   // it ends its borrower's context first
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
}

func (s *modelScript) next(hook string) modelFault {
	f := s.faults[s.calls%len(s.faults)]
	s.calls++
	f.number = s.calls
	if hook != "make" && f.Kind == "nil" {
		f.Kind = ""
	}
	return f
}

// modelHooks is the model's factory, and the goroutine that is calling it.
type modelHooks struct {
	script  modelScript
	absent  []string // the hooks that the factory lacks
	trace   modelTrace
	context int // the caller whose context the hooks get

	cancellable, cancelled, died bool
}

func (h *modelHooks) become(context int) {
	h.context, h.cancellable, h.cancelled, h.died = context, false, false, false
}

func (h *modelHooks) call(c modelCall) modelFault {
	fault := h.script.next(c.Hook)
	if c.Hook != "reset" {
		c.Caller = h.context
		h.cancelled = h.cancelled || fault.Cancels && h.cancellable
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

// run calls those of the hooks that exist on o, up to the first that fails.
func (m *modelPool) run(o modelObject, hooks ...string) modelFault {
	for _, hook := range hooks {
		if hook == "" || slices.Contains(m.absent, hook) {
			continue
		}
		c := modelCall{Hook: hook, Object: o.id}
		if hook != "reset" {
			c.Deadline, c.Ended = m.after(m.HookTimeout), m.cancelled && m.HookTimeout == 0 && hook != "destroy"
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
