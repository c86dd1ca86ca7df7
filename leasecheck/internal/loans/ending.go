package loans

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
)

// An ending is what a call is sure to do to the loan.
type ending int

const (
	leavesAlone ending = iota
	returns
	invalidates
	missesLease // it would return the lease in the object, and there is none
)

func (e ending) ends() bool { return e == returns || e == invalidates }

// endingBy tells whether a call is sure to end the loan. If it only may, the loan is handed on.
func (p *path) endingBy(call alias.Call) ending {
	if ender, ok := p.enderCalled(call); ok {
		if ender.Root == alias.Ender {
			return returns
		}

		p.handedOn, p.mayDetach = true, true
	}

	result := leavesAlone
	for effect, refs := range p.refs.Affected(call, alias.Returns, alias.Invalidates, alias.Detaches) {
		if !refs.Is(alias.Lease) {
			continue
		}

		isByObject := !p.refs.Of(call.Input(effect.Input)).Any(alias.Ref.IsLease)

		switch {
		case isByObject && !p.inObject && effect.Via.IsInObject():
			return missesLease
		case !effect.Always:
			p.handOn(refs)
		case effect.Action == alias.Invalidates:
			result = invalidates
		default:
			result = returns
		}
	}

	return result
}

// enderCalled gives the Ref of the function value or the method that a call runs, if that ends the loan.
func (p *path) enderCalled(call alias.Call) (alias.Ref, bool) {
	method := ""
	if call.Callee != nil {
		method = call.Callee.Name()
	}

	refs := p.refs.Of(call.Function)

	i := slices.IndexFunc(refs, func(r alias.Ref) bool { return r.IsEnder() && r.IsDirect() && r.Method() == method })
	if i < 0 {
		return alias.Ref{}, false
	}

	return refs[i], true
}

// end ends the loan.
func (p *path) end(by ssa.CallInstruction, how ending) {
	p.stage, p.endedBy = ended, by
	p.destroyed = how == invalidates
	p.keepsPromise = true

	p.vouchForShown()
	p.reportEscapes()
}

// endAgain handles a call that would end the loan, had it not ended. By a lease or a wrapper, that does nothing.
func (p *path) endAgain(by ssa.CallInstruction, call alias.Call) {
	isByObject := slices.ContainsFunc(call.Inputs, func(input ssa.Value) bool {
		refs := p.refs.Of(input)
		isCaptured := call.Literal != nil && refs.Any(alias.Ref.IsObject)

		return (refs.Is(alias.Object) || isCaptured) && !refs.Any(isLeaseOrEnder)
	})

	if isByObject && !p.destroyed && !p.mayDetach {
		p.report.add(p.report.callStart(by),
			"the pooled object is given back again after %s, which can end another's loan", p.ending())
	}
}
