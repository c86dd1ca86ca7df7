package loans

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

// A loan is what one path has done with the lease.
type loan struct {
	stage    stage
	evidence evidence

	handedOn    bool // someone else may end it
	mayDetach   bool // and may have detached the object, whose memory is then safe
	isShown     bool // see showing
	excused     bool // see guardsEnd and asksIfPresent
	gaveUp      bool // see givesUp
	borrowedToo bool // the function has started another loan

	inObject bool      // the object holds the lease
	wipedAt  token.Pos // where it stopped doing so

	deferredBy *ssa.Defer
	endedBy    ssa.CallInstruction // set at stage ended
	destroyed  bool                // by that call, so that nobody uses its memory again
}

type stage int

const (
	notBegun stage = iota
	held
	ended
)

// evidence says how sure it is that a path is taken when the borrow succeeds.
type evidence int

const (
	untested evidence = iota
	exposed           // the error has gone where the search cannot follow,
	doubted           // and a branch or an assertion may since have tested it
	tested            // the error was compared with nil, or there is none
	used              // Value was called, which panics after a failed borrow
)

// carries reports whether the loan can be ended by what ref stands for.
func (p *path) carries(ref alias.Ref) bool {
	return ref.Root == alias.Lease || ref.IsEnder() || ref.IsObject() && p.inObject
}

// handOn notes that refs have gone where the search cannot follow.
func (p *path) handOn(refs alias.Refs) {
	p.handedOn = p.handedOn || refs.Any(p.carries)
	p.mayDetach = p.mayDetach || refs.Any(func(r alias.Ref) bool { return r.Root == alias.Lease })
}

// An ending is what a call is sure to do to the loan.
type ending int

const (
	leavesAlone ending = iota
	returns
	invalidates
	missesLease // it would return the lease in the object, and there is none
)

// endingBy tells whether a call is sure to end the loan. If it only may, the loan is handed on.
func (p *path) endingBy(instruction ssa.CallInstruction, call alias.Call) ending {
	if ender, ok := p.enderCalled(instruction.Common()); ok {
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

		isByObject := !p.refs.Of(call.Input(effect.Input)).Any(func(r alias.Ref) bool { return r.Root == alias.Lease })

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
func (p *path) enderCalled(call *ssa.CallCommon) (alias.Ref, bool) {
	method := ""
	if call.IsInvoke() {
		method = call.Method.Name()
	}

	refs := p.refs.Of(call.Value)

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
	p.reportEscapes(p.ending())
}

// endAgain handles a call that would end the loan, had it not ended. By a lease, that does nothing.
func (p *path) endAgain(by ssa.CallInstruction, call alias.Call) {
	isByObject := slices.ContainsFunc(call.Inputs, func(input ssa.Value) bool {
		return p.refs.Of(input).Any(alias.Ref.IsObject) && !p.refs.Of(input).Any(isLeaseOrEnder)
	})

	isSeenAsUse := p.isOnlyThroughVariable(call)
	if isByObject && !p.destroyed && !p.mayDetach && !isSeenAsUse {
		p.report.add(p.report.callStart(by), "the pooled object is given back again after %s, which can end another's loan", p.ending())
	}
}

// isOnlyThroughVariable reports whether a call gets at the object only by a variable or field, which it may test first.
func (p *path) isOnlyThroughVariable(call alias.Call) bool {
	return call.Literal == nil && !slices.ContainsFunc(call.Inputs, func(input ssa.Value) bool {
		return p.refs.Of(input).Is(alias.Object)
	})
}

func isLeaseOrEnder(ref alias.Ref) bool { return ref.Root == alias.Lease || ref.IsEnder() }

// noteWrite watches the field in which an object holds its lease. It reports whether the write puts the lease there.
func (p *path) noteWrite(store *ssa.Store) (storesLease bool) {
	address := p.refs.Of(store.Addr)
	hasLease := p.refs.Of(store.Val).Any(func(r alias.Ref) bool { return r.Root == alias.Lease })
	isObject := address.Is(alias.Object)
	isLeaseField := alias.IsOwnLeaseField(store.Addr) && address.Any(alias.Ref.IsMemory)

	switch {
	case !isObject && !isLeaseField:
		return false
	case hasLease:
		p.inObject = true
	case p.inObject:
		p.inObject, p.wipedAt = false, store.Pos()
	}

	return hasLease
}

// noteWipeBy does the same for a call.
func (p *path) noteWipeBy(instruction ssa.CallInstruction, call alias.Call) {
	for _, refs := range p.refs.Affected(call, alias.Reads) {
		if refs.Is(alias.Lease) { // it may put the lease back
			return
		}
	}

	for effect, address := range p.refs.Affected(call, alias.Replaces) {
		if effect.Always && p.inObject && p.isLeaseField(call.Input(effect.Input), address) {
			p.inObject, p.wipedAt = false, p.report.callStart(instruction)
		}
	}
}

func (p *path) isLeaseField(object ssa.Value, address alias.Refs) bool {
	lease := shape.OwnLease(object.Type())

	return lease != nil && address.Any(func(r alias.Ref) bool { return r.IsAddressOf(lease.Name()) })
}
