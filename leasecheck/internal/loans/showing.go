package loans

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
)

// A showing is a call that gives the object to unknown code.
type showing struct {
	call      *ssa.Call
	mayEnd    bool       // the object holds its lease
	as        types.Type // of the argument
	isView    bool       // that is an interface, and has no method that ends the loan
	parameter int        // by which the called function gets the object or its memory, or -1
	ref       alias.Ref
}

// lend notes what a call may do with the lease besides ending it.
// If it is made now, and only the object goes to unknown code, the rest of the function can tell: see vouchForShown.
func (p *path) lend(now *ssa.Call, call alias.Call) {
	for effect, refs := range p.refs.Affected(call, alias.Lends, alias.Keeps) {
		input := call.Input(effect.Input)
		if input == call.Function { // if that ends the loan, it is known to
			continue
		}

		isBare := refs.Any(func(r alias.Ref) bool { return isLeaseOrEnder(r) && r.IsDirect() })

		switch {
		case effect.Action == alias.Keeps || now == nil || isBare:
			p.handOn(refs)
		case refs.Any(p.carries):
			p.isShown = true
			isView := alias.HasMethodSet(input.Type()) && !refs.Any(alias.Ref.IsEnder)
			p.show(showing{call: now, mayEnd: true, as: input.Type(), isView: isView, parameter: -1})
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
			p.vouched[shown] = true
		}
	}
}

// isHarmless reports whether the function has vouched for a showing. An interface that cannot end the loan is a mere
// view of the object, once the function has vouched for any use of it.
func (s *search) isHarmless(shown showing) bool {
	if !shown.mayEnd || s.vouched[shown] {
		return true
	}

	for other := range s.vouched {
		if shown.isView && other.isView && types.Identical(other.as, shown.as) {
			return true
		}
	}

	return false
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
	return slices.ContainsFunc(*value.Referrers(), func(user ssa.Instruction) bool { return !isMention(user) })
}
