package alias

import (
	"cmp"
	"go/types"
	"iter"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/shape"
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

// mayEndBy reports whether unknown code could end a loan by a value of type t. An io.Writer is only written to.
func mayEndBy(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	if ok && types.IsInterface(t) && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == "io" {
		return shape.HasMethods(t, "Close")
	}

	return !isCollection(t) && !is[*types.Basic](t)
}

// Input gives an input of the call, or nil if it is unknown.
func (c Call) Input(root Root) ssa.Value {
	if root < 0 || int(root) >= len(c.Inputs) {
		return nil
	}

	return c.Inputs[root]
}

// Affected gives each effect of a call that is one of the actions, with the Refs of what it is done to, if it has any.
func (s *State) Affected(call Call, actions ...Action) iter.Seq2[Effect, Refs] {
	return func(yield func(Effect, Refs) bool) {
		for _, effect := range call.Effects {
			if !slices.Contains(actions, effect.Action) {
				continue
			}

			input := call.Input(effect.Input)

			refs := s.Of(input).Follow(effect.Via)
			if len(refs) == 0 || effect.Action == Lends && !mayEndBy(input.Type()) {
				continue
			}

			if !yield(effect, refs) {
				return
			}
		}
	}
}

// Touched gives what a call reads: the inputs themselves, and those of the things in them that it gets to.
func (s *State) Touched(call Call) Refs {
	var touched Refs
	for _, input := range call.Inputs {
		touched = touched.With(s.Of(input).Where(Ref.IsDirect))
	}

	for _, refs := range s.Affected(call, Reads) {
		touched = touched.With(refs.Where(Ref.IsDirect))
	}

	for _, refs := range s.Affected(call, Shows, Shares) {
		touched = touched.With(refs)
	}

	return touched
}

// translate turns Refs whose roots are the inputs of a call into the caller's.
func (s *State) translate(call Call, refs Refs) Refs {
	var translated Refs
	for _, ref := range refs {
		translated = translated.With(s.Of(call.Input(ref.Root)).Follow(ref.Via).heldAt(ref.At))
	}

	return translated
}

// Run makes the changes of a call. If it has a value, that is result. It gives the writes to the inputs.
func (s *State) Run(call Call, result *ssa.Call) []Write {
	var results Refs
	for i, refs := range call.Results {
		results = results.With(s.translate(call, refs).heldAt(resultPlace(i, len(call.Results))))
	}

	var writes []Write
	for i, stored := range call.Stored {
		for _, ref := range stored {
			if refs := s.translate(call, Refs{ref}); len(refs) > 0 && call.Input(Root(i)) != nil {
				writes = append(writes, Write{Holder: call.Inputs[i], Refs: refs})
			}
		}
	}

	s.Overwrite(call)

	for _, write := range writes {
		s.Add(write.Holder, write.Refs)
	}

	if result != nil {
		s.Set(result, results)
	}

	return writes
}

// Overwrite forgets what a call may store something else over.
func (s *State) Overwrite(call Call) {
	for effect, address := range s.Affected(call, Replaces) {
		if place, ok := effect.Via.seenFromStart(deref); ok {
			s.clear(call.Input(effect.Input), place)
		}

		if effect.Always {
			s.takeAway(address)
		}
	}
}

// resultPlace is where the value of a call holds one of its results.
func resultPlace(index, results int) Path {
	if results == 1 {
		return ""
	}

	return element(index)
}

// SetResults gives each result of a call its Refs.
func (s *State) SetResults(call *ssa.Call, results []Refs) {
	for i, refs := range results {
		s.Set(call, s.Of(call).With(refs.heldAt(resultPlace(i, len(results)))))
	}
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
