package alias

import (
	"go/types"
	"iter"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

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

// translate turns Refs whose roots are the inputs of a call into the caller's.
func (s *State) translate(call Call, refs Refs) Refs {
	var translated Refs
	for _, ref := range refs {
		translated = translated.With(s.Of(call.Input(ref.Root)).Follow(ref.Via).heldAt(ref.At))
	}

	return translated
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

// Affected gives each effect of a call that is one of the actions, with the Refs of what it is done to, if it has any.
func (s *State) Affected(call Call, actions ...Action) iter.Seq2[Effect, Refs] {
	return func(yield func(Effect, Refs) bool) {
		for _, effect := range call.Effects {
			if !slices.Contains(actions, effect.Action) {
				continue
			}

			input := call.Input(effect.Input)

			refs := s.Of(input).Follow(effect.Via)
			if len(refs) == 0 || effect.Action == Lends && !mayEndBy(input) {
				continue
			}

			if !yield(effect, refs) {
				return
			}
		}
	}
}

// mayEndBy reports whether unknown code could end a loan by a value.
// What is passed as an io.Writer, say, is only written to, and at most closed.
func mayEndBy(value ssa.Value) bool {
	if boxed, ok := value.(*ssa.MakeInterface); ok && isFrom(value.Type(), "io") {
		return shape.HasMethods(boxed.X.Type(), "Close")
	}

	return !isCollection(value.Type()) && !isBasic(value.Type(), types.IsString)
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

	for _, refs := range s.Affected(call, Shows, Shares, Publishes) {
		touched = touched.With(refs)
	}

	return touched
}

// Consumes reports whether a call may be what a store to one of its inputs was for, as in "d.input = data; d.run()".
// It is if the call reads it, or if it lies deeper than reads are recorded.
func (s *State) Consumes(call Call, held Ref) bool {
	isHeld := func(r Ref) bool { return r.Root == held.Root && r.Via == held.Via }
	isOutOfSight := held.At.depth() > maxReadDepth && !held.isElement()

	return !held.IsDirect() && (isOutOfSight || s.Touched(call).Any(isHeld))
}
