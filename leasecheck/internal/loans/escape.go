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
	at       token.Pos
	route    route
	isObject bool      // and not only its memory
	holder   ssa.Value // for the route stored: the parameter or variable
}

// A route completes a sentence about the memory.
type route string

const (
	sent    route = "is sent on a channel"
	spawned route = "is given to a goroutine that is not awaited"
	kept    route = "is kept by this call"
	stored  route = "is stored here"
)

// share notes that refs go to another goroutine, which may end the loan.
func (p *path) share(at token.Pos, how route, refs alias.Refs) {
	p.handOn(refs)
	p.escape(at, how, refs)
}

func (p *path) escape(at token.Pos, how route, refs alias.Refs) {
	if memory := refs.Where(alias.Ref.IsMemory); len(memory) > 0 {
		p.noteEscape(escape{at: at, route: how, isObject: memory.Any(alias.Ref.IsObject)})
	}
}

func (p *path) noteEscape(e escape) {
	isRecorded := p.isTest && e.isObject && e.route != spawned // as tests do, to see which object was lent
	if p.stage == held && !isRecorded && !slices.Contains(p.escapes, e) {
		p.escapes = append(slices.Clip(p.escapes), e)
	}
}

// shareBy notes what a call leaves with other goroutines. An object's own goroutines are part of it.
func (p *path) shareBy(instruction ssa.CallInstruction, call alias.Call) {
	for effect, refs := range p.refs.Affected(call, alias.Shares) {
		if !p.isObjectsMethod(call, effect.Input) {
			p.escape(p.report.callStart(instruction), kept, refs)
		}
	}
}

func (p *path) isObjectsMethod(call alias.Call, input alias.Root) bool {
	method, ok := call.Callee.(*types.Func)

	return ok && method.Signature().Recv() != nil && input == 0 && p.refs.Of(call.Input(0)).Any(alias.Ref.IsDirect)
}

func (p *path) wroteBy(instruction ssa.CallInstruction, call alias.Call, write alias.Write) {
	if !call.Unknown {
		p.wrote(p.report.callStart(instruction), write)
	}
}

// wrote notes a write of the object's memory to something that outlives the function.
func (p *path) wrote(at token.Pos, write alias.Write) {
	memory := write.Refs.Where(alias.Ref.IsMemory)
	holder := alias.Base(write.Holder)

	if len(memory) > 0 && outlivesFunction(holder, write.Holder) {
		p.noteEscape(escape{at: at, route: stored, isObject: memory.Any(alias.Ref.IsObject), holder: holder})
	}
}

// outlivesFunction reports whether the caller can see a write to written, which was reached from base.
func outlivesFunction(base, written ssa.Value) bool {
	switch base := base.(type) {
	case *ssa.Global, *ssa.Parameter:
		return true
	case *ssa.FreeVar:
		return base != written || isReadOutside(base)
	case *ssa.Alloc: // a parameter that a closure has captured
		_, isParameter := onlyValue(base).(*ssa.Parameter)

		return isParameter && base != written
	default:
		return false
	}
}

// consume excuses the stores to whatever a call is given, as in "decoder.input = data; decoder.run()".
// They were for the sake of that call.
func (p *path) consume(call alias.Call) {
	p.dropEscapes(func(e escape) bool {
		return e.route == stored && slices.ContainsFunc(call.Inputs, func(input ssa.Value) bool {
			holds := p.refs.Of(input).Any(func(r alias.Ref) bool { return r.IsMemory() && !r.IsDirect() })

			return holds && alias.Base(input) == e.holder
		})
	})
}

// await takes every goroutine to be done with what it was given.
func (p *path) await() {
	p.dropEscapes(func(e escape) bool { return e.route != stored })
}

func (p *path) dropEscapes(matches func(escape) bool) {
	if slices.ContainsFunc(p.escapes, matches) {
		p.escapes = slices.DeleteFunc(slices.Clone(p.escapes), matches)
	}
}

// takeArm runs an arm of a select, if condition is the test for it.
func (p *path) takeArm(condition ssa.Value) {
	test, ok := condition.(*ssa.BinOp)
	if !ok {
		return
	}

	chosen, ok := test.X.(*ssa.Extract)
	if !ok || chosen.Index != 0 {
		return
	}

	choice, ok := chosen.Tuple.(*ssa.Select)
	if !ok {
		return
	}

	switch arm := choice.States[test.Y.(*ssa.Const).Int64()]; {
	case arm.Dir == types.SendOnly:
		p.share(arm.Pos, sent, p.refs.Of(arm.Send))
	case alias.IsAwaited(arm) && choice.Blocking:
		p.await()
	}
}

func (p *path) reportEscapes(ending string) {
	for _, e := range p.escapes {
		isUndone := e.route == stored && !p.refs.Of(e.holder).Any(func(r alias.Ref) bool { return r.IsMemory() && !r.IsDirect() })
		isSafe := p.mayDetach || p.destroyed && (!e.isObject || e.route == stored)

		if !isUndone && !isSafe {
			p.report.add(e.at, "%s %s, and outlives %s", subject(e.isObject), e.route, ending)
		}
	}

	p.escapes = nil
}

func subject(isObject bool) string {
	if isObject {
		return "the pooled object"
	}

	return "memory of the pooled object"
}
