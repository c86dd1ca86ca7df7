package loans

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
)

// stale gives those of refs that may not be used, now that the loan has ended.
func (p *path) stale(refs alias.Refs) alias.Refs {
	return refs.Where(func(r alias.Ref) bool {
		// A wrapper that came with the object in it can be expected to know when the loan is over.
		isInWrapper := p.origin.kind == found && r.IsObject() && !r.IsDirect()

		return r.IsMemory() && !isInWrapper && (r.IsObject() || !p.destroyed)
	})
}

// mention checks an expression that names the object or its memory.
func (p *path) mention(mention *ssa.DebugRef) {
	if p.stage != ended || mention.IsAddr {
		return
	}

	switch mention.Expr.(type) {
	case *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr:
	default:
		return
	}

	stale := p.stale(p.refs.Of(mention.X)).Where(alias.Ref.IsDirect)
	if len(stale) > 0 && !p.isAboutToEndAgain(mention) && p.report.isRead(mention.Expr) {
		p.reportUse(mention.Pos(), types.ExprString(mention.Expr), stale)
	}
}

// isAboutToEndAgain reports whether a mention is on its way to a call that ends the loan, which endAgain judges.
func (p *path) isAboutToEndAgain(mention *ssa.DebugRef) bool {
	for _, user := range *mention.X.Referrers() {
		call, ok := user.(ssa.CallInstruction)
		if !ok || p.report.line(call.Pos()) != p.report.line(mention.Pos()) {
			continue
		}

		if p.program.Resolve(call.Common()).MayEnd() {
			return p.destroyed || len(call.Common().Args) <= 2 && call.Common().Signature().Results().Len() == 0
		}
	}

	return false
}

func (p *path) reportUse(at token.Pos, name string, stale alias.Refs) {
	if stale.Any(alias.Ref.IsObject) {
		p.report.add(at, "%s is used after %s", name, p.ending())
	} else {
		p.report.add(at, "%s points into the pooled object, and is used after %s", name, p.ending())
	}
}

// reportUseBy checks what a call reads through its arguments. Those that are the memory itself have been mentioned,
// unless the call was deferred.
func (p *path) reportUseBy(instruction ssa.CallInstruction, call alias.Call) {
	if p.stage != ended {
		return
	}

	if closure, ok := instruction.Common().Value.(*ssa.MakeClosure); ok && !isDeferred(instruction) {
		p.reportCapturedUse(closure, call)
	}

	touched := p.stale(p.refs.Touched(call))
	what := subject(touched.Any(alias.Ref.IsObject))

	switch {
	case len(touched) == 0 || p.checksLease(call):
	case isDeferred(instruction):
		if !p.destroyed && !p.mayDetach {
			p.report.add(instruction.Pos(), "this deferred call uses %s, and runs after %s", what, p.ending())
		}
	case call.Literal == nil && p.isWrapped(call):
		p.report.add(p.report.callStart(instruction), "this call uses %s after %s", what, p.ending())
	}
}

// checksLease reports whether a call asks if the loan has ended, or starts another in its place.
func (p *path) checksLease(call alias.Call) bool {
	for _, refs := range p.refs.Affected(call, alias.Checks, alias.Replaces) {
		if refs.Any(func(r alias.Ref) bool { return r.IsLease() || r.IsObject() && !r.IsDirect() }) {
			return true
		}
	}

	return false
}

// isWrapped reports whether a call gets the memory only inside other values, or as an embedded field.
func (p *path) isWrapped(call alias.Call) bool {
	_, wasLoaded := p.origin.value.(*ssa.UnOp)

	return !slices.ContainsFunc(call.Inputs, func(input ssa.Value) bool {
		refs := p.refs.Of(input)
		isOwner := wasLoaded && refs.Any(p.carries) // its other fields may say that the loan is over

		isNamed := refs.Any(alias.Ref.IsDirect) && isMentioned(input) || refs.Any(alias.Ref.IsListedObject)

		_, isClosure := input.(*ssa.MakeClosure)
		goesByLease := isClosure && refs.Any(alias.Ref.IsLease)

		return isOwner || isNamed || goesByLease
	})
}

// isMentioned is false only of a field that the source does not name.
func isMentioned(value ssa.Value) bool {
	switch value.(type) {
	case *ssa.UnOp, *ssa.FieldAddr, *ssa.Field:
		return slices.ContainsFunc(*value.Referrers(), isMention)
	default:
		return true
	}
}

func isMention(instruction ssa.Instruction) bool {
	_, ok := instruction.(*ssa.DebugRef)

	return ok
}

func isDeferred(instruction ssa.CallInstruction) bool {
	_, ok := instruction.(*ssa.Defer)

	return ok
}

// reportCapturedUse checks a closure that is made after the loan has ended.
func (p *path) reportCapturedUse(closure *ssa.MakeClosure, call alias.Call) {
	if p.stage != ended {
		return
	}

	for _, variable := range closure.Bindings {
		if p.refs.Of(variable).Any(alias.Ref.IsLease) { // a lease guards its object, and may be shown to panic
			continue
		}

		stale := p.stale(p.refs.Touched(withOnly(variable, call)))
		uses := *inside(closure, variable).Referrers()
		if len(stale) == 0 || len(uses) == 0 {
			continue
		}

		if _, isAssigned := uses[0].(*ssa.Store); !isAssigned {
			p.reportUse(uses[0].Pos(), inside(closure, variable).Name(), stale)
		}
	}
}

// withOnly gives call, with all its other inputs unknown.
func withOnly(input ssa.Value, call alias.Call) alias.Call {
	index := slices.Index(call.Inputs, input)

	call.Inputs = make([]ssa.Value, len(call.Inputs))
	call.Inputs[index] = input

	return call
}

func (p *path) reportReturned(at token.Pos, results alias.Refs) {
	stale := p.stale(results)
	if len(stale) == 0 {
		return
	}

	what := subject(stale.Any(alias.Ref.IsObject))

	switch {
	case p.endedBy == nil:
		p.report.add(at, "%s is returned from a callback, whose loan then ends", what)
	case !isDeferred(p.endedBy):
		p.report.add(at, "%s is returned after %s", what, p.ending())
	case !p.mayDetach:
		p.report.add(at, "%s is returned from a function that defers the end of its lease", what)
	}
}

// ending names the call that ended the loan.
func (p *path) ending() string {
	if p.endedBy == nil {
		return "the end of the callback"
	}

	name := alias.CalleeName(p.endedBy.Common())
	if p.program.Resolve(p.endedBy.Common()).Callee == nil {
		name = "the end of the loan"
	} else if isDeferred(p.endedBy) {
		name = "the deferred " + name
	}

	return fmt.Sprintf("%s at line %d", name, p.report.line(p.endedBy.Pos()))
}
