package loans

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

func (p *path) call(instruction *ssa.Call) (goesOn bool) {
	comesBack := instruction == p.origin.value
	if comesBack && p.stage == held && !p.borrowAgain() {
		return false
	}

	if comesBack && p.stage == ended {
		p.reportStores()
	}

	if !p.leaseCall(instruction) {
		return false
	}

	if p.giftOf(instruction) != nil {
		if p.stage == ended && p.isTest { // a test knows when it gets the same object again
			return false
		}

		if p.stage == notBegun && instruction != p.origin.value {
			p.borrowedToo = true
		}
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
		p.await(instruction)
	}

	how := p.endingBy(call)
	ends := how.ends()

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
	p.consume(call)

	mayRefuse := p.mayRefuse(result, call)
	if !mayRefuse {
		p.escapeBy(instruction, call)
	}

	for _, write := range p.refs.Run(call, result) {
		if !mayRefuse {
			write.Refs = write.Refs.Without(isObjectItself)
			p.wrote(instruction, p.report.callStart(instruction), write)
		}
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

// forgetHolders takes a wrapper that changes as it ends its loan to know so from then on,
// and a function that ends a loan to give nothing of it.
func (p *path) forgetHolders(call alias.Call, result *ssa.Call) {
	if result != nil {
		p.refs.Set(result, nil)
	}

	for i, input := range call.Inputs {
		isWrapper := call.Literal == nil && !p.refs.Of(input).Any(alias.Ref.IsDirect)
		if isWrapper && call.Changes(alias.Root(i)) {
			p.refs.Clear(input)
		}
	}
}

// forgetRenewable drops what a call may have replaced with a new loan, by a way that the search cannot see.
func (p *path) forgetRenewable() {
	p.refs.Forget(func(value ssa.Value, ref alias.Ref) bool {
		isEscape := slices.ContainsFunc(p.escapes, func(e escape) bool { return e.holder == value })
		if ref.IsDirect() || isEscape {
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
			return p.origin.kind == found && (ref.IsObject() || ref.IsLease())
		}
	})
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

	if p.stage == held && p.endingBy(call).ends() {
		p.refs.Set(closure, p.refs.Of(closure).With(alias.Itself(alias.Ender)))
	}

	p.lend(nil, call)
	p.refs.Overwrite(call)
}

func (p *path) spawn(instruction *ssa.Go) {
	p.exposeError(instruction)

	call := p.program.Resolve(instruction.Common())
	p.reportUseBy(instruction, call)

	if p.endingBy(call).ends() {
		p.handedOn = true
	}

	p.lend(nil, call)
	p.escape(escape{by: instruction, at: instruction.Pos(), route: spawned}, p.refs.Touched(call))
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
	if p.endingBy(call).ends() {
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
