package alias

import (
	"cmp"
	"go/types"
	"iter"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A Call is a function with its inputs.
type Call struct {
	*Summary
	Inputs   []ssa.Value
	Callee   types.Object  // what the source names, or nil
	Literal  *ssa.Function // the function, if it has no name
	Unknown  bool          // its code cannot be seen
	Function ssa.Value     // the function value that is called, or the interface whose method is
}

// Resolve finds what a call runs. A function value that is unknown counts as the last input.
func (p *Program) Resolve(common *ssa.CallCommon) Call {
	if builtinName(common) != "" {
		return Call{Summary: new(Summary)}
	}

	call := Call{Inputs: common.Args, Function: common.Value}
	fn := common.StaticCallee()

	switch {
	case common.IsInvoke():
		call.Callee = common.Method.Origin()
		call.Inputs = append([]ssa.Value{common.Value}, common.Args...)
	case fn != nil && nameOf(fn) != nil:
		call.Callee = nameOf(fn)
	case fn != nil:
		call.Literal = fn
		call.Summary = p.summary(fn)

		if closure, ok := common.Value.(*ssa.MakeClosure); ok {
			call.Inputs = slices.Concat(common.Args, closure.Bindings)
		}
	case loadedGlobal(common.Value) != nil:
		call.Callee = loadedGlobal(common.Value)
	default:
		call.Inputs = append(slices.Clip(common.Args), common.Value)
	}

	if call.Callee != nil {
		call.Summary = p.summaryOf(call.Callee)
	}

	call.Unknown = call.Summary == nil
	if call.Unknown {
		call.Summary = unknownSummary(len(call.Inputs))
	}

	return call
}

// nameOf gives the declaration of fn. It is nil for a literal, and for the wrapper behind a method value.
func nameOf(fn *ssa.Function) types.Object {
	declared, ok := cmp.Or(fn.Origin(), fn).Object().(*types.Func)
	isWrapper := fn.Origin() == nil && fn.Synthetic != "" && len(fn.Blocks) > 0
	if !ok || isWrapper {
		return nil
	}

	return declared.Origin()
}

func loadedGlobal(value ssa.Value) *types.Var {
	load, ok := value.(*ssa.UnOp)
	if !ok {
		return nil
	}

	return globalVariable(load.X)
}

// Closure gives the call that a closure will make, whose arguments are not yet known.
func (p *Program) Closure(closure *ssa.MakeClosure) Call {
	fn := FunctionOf(closure)
	arguments := make([]ssa.Value, len(fn.Params))

	return Call{Summary: p.summary(fn), Inputs: append(arguments, closure.Bindings...), Literal: fn}
}

// IsRunInPlace reports whether a closure is only called or deferred, by the function that makes it.
func IsRunInPlace(closure *ssa.MakeClosure) bool {
	return !slices.ContainsFunc(*closure.Referrers(), func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.DebugRef:
			return false
		case *ssa.Call:
			return user.Call.Value != closure
		case *ssa.Defer:
			return user.Call.Value != closure
		default:
			return true
		}
	})
}

// Methods gives a call on receiver for each method that it has as a value of type t, by name.
func (p *Program) Methods(receiver ssa.Value, t types.Type) iter.Seq2[string, Call] {
	return func(yield func(string, Call) bool) {
		for method := range p.ssa.MethodSets.MethodSet(t).Methods() {
			selection := p.ssa.MethodSets.MethodSet(receiver.Type()).Lookup(method.Obj().Pkg(), method.Obj().Name())
			if selection == nil {
				continue
			}

			call := Call{Inputs: []ssa.Value{receiver}}
			switch fn := p.ssa.MethodValue(selection); {
			case fn == nil: // it is generic, or abstract
			case nameOf(fn) != nil:
				call.Summary = p.summaryOf(nameOf(fn))
			default:
				call.Summary = p.summary(fn)
			}

			call.Summary = cmp.Or(call.Summary, unknownSummary(1))
			if !yield(method.Obj().Name(), call) {
				return
			}
		}
	}
}

// Input gives an input of the call, or nil if it is unknown.
func (c Call) Input(root Root) ssa.Value {
	if root < 0 || int(root) >= len(c.Inputs) {
		return nil
	}

	return c.Inputs[root]
}

// CalleeName is the name by which the source calls a function, a method or a variable.
func CalleeName(call *ssa.CallCommon) string {
	if call.IsInvoke() {
		return call.Method.Name()
	}

	if selected := loadedField(call.Value); selected != nil {
		return selected.Name()
	}

	if load, ok := call.Value.(*ssa.UnOp); ok {
		return load.X.Name()
	}

	return call.Value.Name()
}
