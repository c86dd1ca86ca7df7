package loans

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
	"github.com/poolgen/poolgen/leasecheck/internal/shape"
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
		p.wrote(instruction.Pos(), p.refs.Write(instruction))
	case *ssa.MakeClosure:
		p.capture(instruction)
	case *ssa.Send:
		p.exposeError(instruction)
		p.share(instruction.Pos(), sent, p.refs.Of(instruction.X))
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
		p.await()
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

	if !slices.ContainsFunc(*comparison.Referrers(), isBranch) { // SSA drops the branch to an empty arm of a select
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
		p.wrote(store.Pos(), p.refs.Write(store))
	}
}

func (p *path) capture(closure *ssa.MakeClosure) {
	for _, variable := range closure.Bindings {
		address := p.known.term(variable)
		p.known[question{asks: captured, x: address}] = yes

		if p.known[question{asks: content, x: address}] == theError {
			p.evidence = max(p.evidence, exposed)
		}
	}

	p.refs.Evaluate(closure)
	if alias.IsRunInPlace(closure) {
		return
	}

	// The closure runs at an unknown time, or never.
	call := p.program.Closure(closure)
	p.reportCapturedUse(closure, call)

	if p.stage == held && p.endingBy(&ssa.Call{}, call) != leavesAlone {
		p.refs.Set(closure, p.refs.Of(closure).With(alias.Itself(alias.Ender)))
	}

	p.lend(nil, call)
	p.refs.Overwrite(call)
}

func (p *path) spawn(instruction *ssa.Go) {
	p.exposeError(instruction)

	call := p.program.Resolve(instruction.Common())
	p.reportUseBy(instruction, call)

	if p.endingBy(instruction, call) != leavesAlone {
		p.handedOn = true
	}

	p.lend(nil, call)
	p.escape(instruction.Pos(), spawned, p.refs.Touched(call))
}

func (p *path) postpone(instruction *ssa.Defer) {
	p.exposeError(instruction)

	isInIterator := instruction.DeferStack != nil
	if !isInIterator && !slices.Contains(p.defers, instruction) {
		p.defers = append(slices.Clip(p.defers), instruction)
	}

	if p.stage != held {
		return
	}

	call := p.program.Resolve(instruction.Common())
	if how := p.endingBy(instruction, call); how == returns || how == invalidates {
		p.deferredBy = instruction
		p.vouchForShown()

		if isInIterator {
			p.reportDeferInLoop()
		}
	}

	if isInIterator {
		p.lend(nil, call)
	}
}

func (p *path) runDefers() {
	for _, deferred := range slices.Backward(p.defers) {
		p.run(deferred)
	}
}

func (p *path) call(instruction *ssa.Call) (goesOn bool) {
	if instruction == p.origin.value && p.stage == held && !p.borrowAgain() {
		return false
	}

	if !p.leaseCall(instruction) {
		return false
	}

	if p.giftOf(instruction) != nil {
		if p.stage == ended && p.isTest { // a test knows when it gets the same object again
			return false
		}

		p.borrowedToo = p.borrowedToo || p.stage == notBegun && instruction != p.origin.value
	}

	if _, isBuiltin := instruction.Call.Value.(*ssa.Builtin); isBuiltin {
		p.refs.Evaluate(instruction)
	} else {
		p.run(instruction)
	}

	return leaseMethod(instruction.Common()) != "" || p.predict(instruction)
}

// leaseCall handles the methods of the lease that do not end it. It reports whether the path goes on.
func (p *path) leaseCall(call *ssa.Call) (goesOn bool) {
	method := leaseMethod(call.Common())
	if method == "" || !p.refs.Of(call.Call.Args[0]).Is(alias.Lease) {
		return true
	}

	switch {
	case method == "Ended" && p.stage == ended:
		p.known.bind(call, yes)
	case method == "Ended" && !p.handedOn:
		p.known.bind(call, succeeded.not())
	case method != "Value" && method != "Detach":
	case p.stage == ended:
		p.report.add(p.report.callStart(call), "%s is called after %s, and panics", method, p.ending())

		return false
	case method == "Detach":
		return false
	default:
		p.evidence = used
	}

	return true
}

// run makes a call, or a deferred call, as far as it bears on the loan.
func (p *path) run(instruction ssa.CallInstruction) {
	if p.stage == notBegun {
		return
	}

	call := p.program.Resolve(instruction.Common())
	if call.MayWait() {
		p.await()
	}

	how := p.endingBy(instruction, call)
	ends := how == returns || how == invalidates

	switch {
	case p.stage == ended && ends:
		p.endAgain(instruction, call)
	case p.stage == ended:
		p.reportUseBy(instruction, call)
	case how == missesLease:
		p.reportMissedLease(instruction)
	case !ends:
		p.noteWipeBy(instruction, call)
	}

	result, _ := instruction.(*ssa.Call)
	p.lend(result, call)
	p.shareBy(instruction, call)
	p.consume(call)

	for _, write := range p.refs.Run(call, result) {
		p.wroteBy(instruction, call, write)
	}

	if ends {
		p.forgetHolders(call, result)
	}

	if ends && p.stage == held {
		p.end(instruction, how)
	} else if p.stage == ended && leaseMethod(instruction.Common()) == "" {
		p.forgetRenewable()
	}
}

// forgetHolders takes a wrapper that has ended its loan to know so, and a function that has to give nothing of it.
func (p *path) forgetHolders(call alias.Call, result *ssa.Call) {
	if result != nil {
		p.refs.Set(result, nil)
	}

	for _, input := range call.Inputs {
		if call.Literal == nil && !p.refs.Of(input).Any(alias.Ref.IsDirect) {
			p.refs.Clear(input)
		}
	}
}

// forgetRenewable drops what a call may have replaced with a new loan, by a way that the search cannot see.
func (p *path) forgetRenewable() {
	p.refs.Forget(func(value ssa.Value, ref alias.Ref) bool {
		if ref.IsDirect() {
			return false
		}

		switch value := value.(type) {
		case *ssa.Global:
			return true
		case *ssa.FreeVar:
			return !isPrivate(boundVariable(value))
		case *ssa.Alloc:
			return shape.StructOf(value.Type()) == nil && !isPrivate(value)
		default:
			return p.origin.kind == found && (ref.IsObject() || ref.Root == alias.Lease)
		}
	})
}

func (p *path) leave(ret *ssa.Return) {
	at := ret.Pos()
	if syntax := ret.Parent().Syntax(); !at.IsValid() && syntax != nil {
		at = syntax.End() - 1
	}

	p.exposeError(ret)
	p.noteOutcome(ret)

	var results alias.Refs
	for _, result := range ret.Results {
		results = results.With(p.refs.Of(result))
	}

	switch {
	case p.stage == ended:
		p.reportReturned(at, results)
	case p.origin.kind == lentToCallback:
		p.vouchForShown()
		p.reportEscapes("the end of the callback")
		p.reportReturned(at, results)
	case !results.Any(p.carries):
		p.noteLeak(at)
		p.noteBrokenPromise(at)
	}
}
