package loans

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
)

// An escape is a place where the object or its memory goes beyond the function's reach.
// It is a fault if it has not been undone when the loan ends.
type escape struct {
	by       ssa.Instruction
	at       token.Pos
	route    route
	isObject bool      // and not only its memory
	holder   ssa.Value // for the route stored: the parameter or variable
}

// A route completes a sentence about the memory.
type route string

const (
	sent      route = "is sent on a channel"
	spawned   route = "is given to a goroutine that is not awaited"
	shared    route = "is left with another goroutine by this call"
	published route = "is kept by this call"
	stored    route = "is stored here"
)

// isConcurrent reports whether another goroutine has the memory, and so may be done with it after a wait.
func (e escape) isConcurrent() bool { return e.route != published && e.route != stored }

// send notes that refs go to another goroutine, which may end the loan.
func (p *path) send(by ssa.Instruction, at token.Pos, refs alias.Refs) {
	p.handOn(refs)
	p.escape(escape{by: by, at: at, route: sent}, refs)
}

// escape notes e, if there is memory in refs.
func (p *path) escape(e escape, refs alias.Refs) {
	memory := refs.Where(alias.Ref.IsMemory)
	e.isObject = memory.Any(alias.Ref.IsObject)

	// Tests record which object was lent, and benchmarks keep a result from being optimized away.
	recordsObject := e.isObject && e.route != spawned
	if p.isTest && (recordsObject || isGlobal(e.holder)) {
		return
	}

	if len(memory) > 0 && p.stage == held && !slices.Contains(p.escapes, e) {
		p.escapes = append(slices.Clip(p.escapes), e)
	}
}

func isGlobal(value ssa.Value) bool {
	_, ok := value.(*ssa.Global)

	return ok
}

// isObjectItself is true of the object in any form. One that is put in a registry is taken to be removed from it.
func isObjectItself(ref alias.Ref) bool { return ref.IsObject() || ref.IsListedObject() }

// escapeBy notes what a call leaves out of the function's reach.
// What an object's methods do with it is its own affair.
func (p *path) escapeBy(instruction ssa.CallInstruction, call alias.Call) {
	for effect, refs := range p.refs.Affected(call, alias.Shares, alias.Publishes) {
		at := p.report.callStart(instruction)

		switch {
		case effect.Input == 0 && p.isObjectsMethod(call):
		case effect.Action == alias.Publishes:
			p.escape(escape{by: instruction, at: at, route: published}, refs.Without(isObjectItself))
		default:
			p.escape(escape{by: instruction, at: at, route: shared}, refs)
		}
	}
}

// mayRefuse reports whether a call is offered the loan, and says whether it took it. If the caller ends it, it did not.
func (p *path) mayRefuse(now *ssa.Call, call alias.Call) bool {
	if now == nil || p.deferredBy != nil {
		return false
	}

	isOffered := slices.ContainsFunc(call.Inputs, func(input ssa.Value) bool { return p.refs.Of(input).Any(p.carries) })

	return isOffered && len(verdictsOf(now)) > 0
}

// dropRefused undoes the escapes by calls that are known to have failed, such as an offer to a full queue.
func (p *path) dropRefused() {
	isRefusal := func(verdict ssa.Value) bool { return p.known.term(verdict) == no || p.isFailure(verdict) }

	p.dropEscapes(func(e escape) bool {
		call, ok := e.by.(*ssa.Call)

		return ok && e.route == shared && slices.ContainsFunc(verdictsOf(call), isRefusal)
	})
}

func (p *path) isObjectsMethod(call alias.Call) bool {
	method, ok := call.Callee.(*types.Func)
	receiver := p.refs.Of(call.Input(0))
	isObjectOrWrapper := receiver.Any(alias.Ref.IsDirect) || receiver.Any(alias.Ref.IsObject)

	return ok && method.Signature().Recv() != nil && isObjectOrWrapper
}

// wrote notes a write of the object's memory to something that outlives the function.
func (p *path) wrote(by ssa.Instruction, at token.Pos, write alias.Write) {
	if holder := alias.Base(write.Holder); outlivesFunction(holder, write.Holder) {
		p.escape(escape{by: by, at: at, route: stored, holder: holder}, write.Refs.Without(alias.Ref.IsListedObject))
	}
}

// outlivesFunction reports whether the caller can see a write to written, which was reached from base.
func outlivesFunction(base, written ssa.Value) bool {
	switch base := base.(type) {
	case *ssa.Global, *ssa.Parameter:
		return true
	case *ssa.FreeVar:
		return base != written || isReadOutside(base)
	case *ssa.Alloc:
		return holdsParameter(base) && alias.IsBehindPointer(written)
	default:
		return false
	}
}

// holdsParameter reports whether a variable is a parameter, which SSA keeps in memory if it is a struct or captured.
func holdsParameter(variable *ssa.Alloc) bool {
	isDeclaredThere := func(parameter *ssa.Parameter) bool { return parameter.Pos() == variable.Pos() }

	return slices.ContainsFunc(variable.Parent().Params, isDeclaredThere)
}

// consume excuses the stores that were made for the sake of a call.
func (p *path) consume(call alias.Call) {
	if p.stage != held || len(p.escapes) == 0 {
		return
	}

	isConsumed := func(held alias.Ref) bool { return held.IsMemory() && p.refs.Consumes(call, held) }

	for _, input := range call.Inputs {
		if p.refs.Of(input).Any(isConsumed) {
			p.dropEscapes(func(e escape) bool { return e.holder == alias.Base(input) })
		}
	}
}

func (p *path) dropEscapes(matches func(escape) bool) {
	if slices.ContainsFunc(p.escapes, matches) {
		p.escapes = slices.DeleteFunc(slices.Clone(p.escapes), matches)
	}
}

// reportEscapes reports those that are open as the loan ends. Nobody else gets an object that is destroyed.
// A store is left to reportStores, as the function may yet undo it.
func (p *path) reportEscapes() {
	if p.mayDetach || p.destroyed {
		p.escapes = nil
	}

	for _, e := range p.escapes {
		if e.route != stored {
			p.reportEscape(e)
		}
	}

	p.dropEscapes(func(e escape) bool { return e.route != stored })
}

// reportStores reports those that have not been undone, as the function returns or borrows again.
func (p *path) reportStores() {
	for _, e := range p.escapes {
		if p.refs.Of(e.holder).Any(alias.Ref.HoldsMemory) {
			p.reportEscape(e)
		}
	}

	p.escapes = nil
}

func (p *path) reportEscape(e escape) {
	p.report.add(e.at, "%s %s, and outlives %s", subject(e.isObject), e.route, p.ending())
}

func subject(isObject bool) string {
	if isObject {
		return "the pooled object"
	}

	return "memory of the pooled object"
}
