package loans

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
)

// step runs one instruction, and reports whether the path goes on.
func (p *path) step(instruction ssa.Instruction) (goesOn bool) {
	p.known.evaluate(instruction)
	goesOn = true

	switch instruction := instruction.(type) {
	case *ssa.Phi, *ssa.If:
	case *ssa.BinOp:
		p.compare(instruction)
	case *ssa.DebugRef:
		p.mention(instruction)
	case *ssa.Store:
		p.store(instruction)
	case *ssa.MapUpdate:
		p.exposeError(instruction)
		p.wrote(instruction, instruction.Pos(), p.refs.Write(instruction))
	case *ssa.MakeClosure:
		p.capture(instruction)
	case *ssa.Send:
		p.exposeError(instruction)
		p.signal(instruction)
		p.send(instruction, instruction.Pos(), p.refs.Of(instruction.X))
	case *ssa.Go:
		p.spawn(instruction)
	case *ssa.Defer:
		p.postpone(instruction)
	case *ssa.RunDefers:
		p.runDefers()
	case *ssa.Return:
		p.leave(instruction)
	case *ssa.Call:
		goesOn = p.call(instruction)
	default:
		p.evaluate(instruction)
	}

	p.handOn(p.refs.Lost())

	return goesOn
}

func (p *path) evaluate(instruction ssa.Instruction) {
	p.exposeError(instruction)

	if value, ok := instruction.(ssa.Value); ok {
		p.refs.Evaluate(value)
	}

	if receive, ok := instruction.(*ssa.UnOp); ok && receive.Op == token.ARROW {
		p.await(instruction)
	}
}

// compare knows that the object, and whatever holds it, is not nil, and that the lease is not the zero one.
func (p *path) compare(comparison *ssa.BinOp) {
	_, isSlice := comparison.X.Type().Underlying().(*types.Slice)
	isOfLoan := func(value ssa.Value) bool {
		return p.refs.Of(value).Any(func(r alias.Ref) bool { return r.IsObject() || isLeaseOrEnder(r) })
	}

	withNil := p.known.term(comparison.X) == null || p.known.term(comparison.Y) == null
	if withNil && !isSlice && (isOfLoan(comparison.X) || isOfLoan(comparison.Y)) {
		p.known.bind(comparison, yes.negatedIf(comparison.Op == token.EQL))
	}

	// SSA drops the branch to an arm of a select that is as empty as the default.
	isUntested := !slices.ContainsFunc(*comparison.Referrers(), isBranch)
	if _, arm := armOf(comparison); arm != nil && arm.Dir == types.SendOnly && isUntested {
		p.takeArm(comparison)
	}

	if p.known.term(comparison).value != nil {
		p.exposeError(comparison)
	}
}

func isBranch(instruction ssa.Instruction) bool {
	_, ok := instruction.(*ssa.If)

	return ok
}

func (p *path) store(store *ssa.Store) {
	address := p.known.term(store.Addr)
	if !isPrivate(store.Addr) || p.known[question{asks: captured, x: address}] == yes {
		p.exposeError(store)
	}

	p.known[question{asks: content, x: address}] = p.known.term(store.Val)

	if !p.noteWrite(store) {
		p.wrote(store, store.Pos(), p.refs.Write(store))
	}
}

func (p *path) leave(ret *ssa.Return) {
	at := ret.Pos()
	if syntax := ret.Parent().Syntax(); !at.IsValid() && syntax != nil {
		at = syntax.End() - 1
	}

	p.exposeError(ret)
	p.noteOutcome(ret)

	// Beside a failure, the other results are not meant to be used.
	fails := slices.ContainsFunc(ret.Results, p.isFailure)

	var results, meant alias.Refs
	for _, result := range ret.Results {
		results = results.With(p.refs.Of(result))

		if !fails || alias.IsError(result.Type()) {
			meant = meant.With(p.refs.Of(result))
		}
	}

	switch {
	case p.stage == ended:
		p.reportReturned(at, meant)
		p.reportStores()
	case p.origin.kind == lentToCallback:
		p.vouchForShown()
		p.reportReturned(at, meant)

		// Do destroys an object whose use was cut short, and its caller discards what a failure leaves.
		p.destroyed = fails
		p.reportEscapes()
		p.reportStores()
	case !results.Any(p.carries):
		p.noteLeak(at)
		p.noteBrokenPromise(at)
	}
}

func (p *path) isFailure(result ssa.Value) bool {
	call, ok := p.known.term(result).value.(*ssa.Call)
	isFromContext := ok && call.Call.IsInvoke() && call.Call.Method.FullName() == "(context.Context).Err"

	return alias.IsError(result.Type()) && (isFromContext || p.known.isNotNil(result))
}
