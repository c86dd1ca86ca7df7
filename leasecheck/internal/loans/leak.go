package loans

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
)

// A leak is a path that loses the lease, unless one of the unknown calls on it took the loan over.
type leak struct {
	at    token.Pos // the return, or none if the path comes back to the borrow
	shown []showing
}

// A showing is a call that gives the object to unknown code.
type showing struct {
	call      *ssa.Call
	mayEnd    bool // the object holds its lease
	parameter int  // by which the called function gets the object or its memory, or -1
	ref       alias.Ref
}

// lend notes what a call may do with the lease besides ending it.
// If it is made now, and only the object goes to unknown code, the rest of the function can tell: see vouchForShown.
func (p *path) lend(now *ssa.Call, call alias.Call) {
	for effect, refs := range p.refs.Affected(call, alias.Lends, alias.Keeps) {
		if call.Unknown && call.Input(effect.Input) == call.Function { // if that ends the loan, it is known to
			continue
		}

		isBare := refs.Any(func(r alias.Ref) bool { return isLeaseOrEnder(r) && r.IsDirect() })

		switch {
		case effect.Action == alias.Keeps || now == nil || isBare:
			p.handOn(refs)
		case refs.Any(p.carries):
			p.isShown = true
			p.show(showing{call: now, mayEnd: true, parameter: -1})
		}
	}

	if now == nil || !call.Unknown || now.Call.IsInvoke() {
		return
	}

	for i, argument := range now.Call.Args {
		for _, ref := range p.refs.Of(argument).Where(alias.Ref.IsMemory) {
			p.show(showing{call: now, parameter: i, ref: ref})
		}
	}
}

func (p *path) show(shown showing) {
	if p.stage == held && !slices.Contains(p.shown, shown) {
		p.shown = append(slices.Clip(p.shown), shown)
	}
}

// vouchForShown is called as the function ends the loan. The unknown code that has seen the object was then not meant
// to, unless this path is the one on which it refused. If that code is a parameter, it is a callback.
func (p *path) vouchForShown() {
	for _, shown := range p.shown {
		if shown.parameter >= 0 && !p.destroyed {
			p.noteCallback(shown.call.Call.Value, callback{Parameter: shown.parameter, Refs: alias.Refs{shown.ref}})
		}

		if !p.mayHaveRefused(shown.call) {
			p.harmless[shown.call] = true
		}
	}
}

func (p *path) mayHaveRefused(call *ssa.Call) bool {
	return slices.ContainsFunc(verdictsOf(call), func(verdict ssa.Value) bool { return p.known.term(verdict) != null })
}

// verdictsOf gives the errors and flags among the results of a call, if they are looked at.
func verdictsOf(call *ssa.Call) []ssa.Value {
	results := []ssa.Value{call}
	for _, user := range *call.Referrers() {
		if result, ok := user.(*ssa.Extract); ok {
			results = append(results, result)
		}
	}

	return slices.DeleteFunc(results, func(result ssa.Value) bool {
		isVerdict := alias.IsError(result.Type()) || alias.IsBool(result.Type())

		return !isVerdict || !isUsed(result)
	})
}

func (p *path) verdictsOfShown() []ssa.Value {
	var verdicts []ssa.Value
	for _, shown := range p.shown {
		verdicts = append(verdicts, verdictsOf(shown.call)...)
	}

	return verdicts
}

func isUsed(value ssa.Value) bool {
	return slices.ContainsFunc(*value.Referrers(), func(user ssa.Instruction) bool {
		_, isMention := user.(*ssa.DebugRef)

		return !isMention
	})
}

// isOwing reports whether the path would lose an object if it stopped here.
func (p *path) isOwing() bool {
	if !p.origin.Owed || p.stage != held || p.handedOn || p.excused || p.deferredBy != nil {
		return false
	}

	// Tests of an API in the style of sync.Pool's drop objects, and borrows that are meant to fail.
	if p.isTest {
		return p.evidence != doubted && p.origin.Results[0].Is(alias.Lease)
	}

	return p.evidence != doubted || isThrownAway(p.origin.value)
}

func (p *path) noteLeak(at token.Pos) {
	if p.isOwing() {
		p.leaks = append(p.leaks, leak{at: at, shown: p.shown})
	}
}

// borrowAgain handles a path that comes back to the borrow with its loan. It reports whether the path goes on.
func (p *path) borrowAgain() (goesOn bool) {
	if p.deferredBy != nil && !p.handedOn {
		p.reportDeferInLoop()
	}

	for _, refs := range p.refs.All() {
		if refs.Any(p.carries) {
			return true
		}
	}

	p.noteLeak(token.NoPos)

	return !p.isOwing()
}

func (s *search) reportLeak() {
	certain := slices.DeleteFunc(s.leaks, func(l leak) bool {
		return slices.ContainsFunc(l.shown, func(shown showing) bool { return shown.mayEnd && !s.harmless[shown.call] })
	})
	if len(certain) == 0 {
		return
	}

	at := s.report.callStart(s.origin.value.(*ssa.Call))
	returning := slices.IndexFunc(certain, func(l leak) bool { return l.at.IsValid() })

	subject, fate := "the lease", "ended"
	if s.origin.Results[0].Is(alias.Object) && s.origin.InObject {
		subject, fate = "the pooled object", "given back"
	}

	switch {
	case isThrownAway(s.origin.value):
		s.report.add(at, "the lease is thrown away, so its object can never be returned")
	case returning >= 0:
		s.report.add(at, "%s is not %s on the path that returns at line %d", subject, fate, s.report.line(certain[returning].at))
	default:
		s.report.add(at, "%s is not %s on a path that comes back to borrow again", subject, fate)
	}
}

// reportMissedLease reports a Put that does nothing. If the object never had the lease, that shows as a leak.
func (p *path) reportMissedLease(put ssa.CallInstruction) {
	if p.wipedAt.IsValid() && !p.handedOn && !p.isTest {
		p.excused = true
		p.report.add(p.wipedAt, "this wipes the lease in the pooled object, so the call at line %d cannot give it back",
			p.report.line(put.Pos()))
	}
}

// guardsEnd reports whether block ends in "if c { lease.Return() }" at a place that
// is also reached with no borrow. Then c is taken to say whether there was one.
func (p path) guardsEnd(block *ssa.BasicBlock, successor int) bool {
	if !p.origin.Owed || p.stage != held || p.origin.value.(*ssa.Call).Block().Dominates(block) {
		return false
	}

	body := block.Succs[successor]
	if len(body.Preds) != 1 || !slices.Contains(body.Succs, block.Succs[1-successor]) {
		return false
	}

	ahead := p.fork()

	return slices.ContainsFunc(body.Instrs, func(instruction ssa.Instruction) bool {
		call, isCall := instruction.(ssa.CallInstruction)
		if value, ok := instruction.(ssa.Value); ok && !isCall {
			ahead.refs.Evaluate(value)
		}

		return isCall && ahead.endingBy(call, p.program.Resolve(call.Common())) != leavesAlone
	})
}

// asksIfPresent reports whether a condition can tell if the lender has withheld the object.
// It is like "event.Enabled()", or tests what the lender was given.
func (p path) asksIfPresent(condition ssa.Value) bool {
	if !p.origin.Optional || p.stage != held {
		return false
	}

	if p.isArgumentOfBorrow(condition) {
		return true
	}

	switch condition := condition.(type) {
	case *ssa.Call:
		return len(condition.Call.Args) == 1 && p.refs.Of(condition.Call.Args[0]).Any(p.carries)
	case *ssa.BinOp:
		return p.isArgumentOfBorrow(condition.X) || p.isArgumentOfBorrow(condition.Y)
	default:
		return false
	}
}

func (p path) isArgumentOfBorrow(value ssa.Value) bool {
	tested := p.known.term(value).value

	return tested != nil && slices.ContainsFunc(p.origin.value.(*ssa.Call).Call.Args, func(argument ssa.Value) bool {
		return p.known.term(argument).value == tested
	})
}
