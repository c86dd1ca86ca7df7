package alias

import (
	"slices"

	"golang.org/x/tools/go/ssa"
)

// maxSimpleBlocks is the size up to which a function's stores and errors count. In a larger one they are likely to
// depend on a mode, which its caller knows.
const maxSimpleBlocks = 12

// summary draws the conclusions of a sweep.
func (s *sweep) summary() *Summary {
	summary := &Summary{Waits: s.waits}

	// With a flag such as "copy", what the function shares may depend on what the caller asks for.
	hasFlag := slices.ContainsFunc(s.fn.Params, isTestedFlag)
	if !hasFlag {
		s.note(Shares, s.shared, false)
	}

	if !hasFlag && len(s.fn.Blocks) <= maxSimpleBlocks {
		s.notePublished()
		summary.Stored = s.stored()
	}

	for i, refs := range s.results {
		// Of the many errors that a function may give, few hold what it was given.
		isError := IsError(s.fn.Signature.Results().At(i).Type())

		switch {
		case isError && len(s.fn.Blocks) > maxSimpleBlocks:
			refs = nil
		case hasFlag && !s.alwaysShares(i):
			s.note(Keeps, refs, false)
			refs = nil
		}

		summary.Results = append(summary.Results, refs)
	}

	for _, effect := range s.effects {
		if settled, keep := s.settle(effect); keep && !s.isImplied(effect) {
			summary.Effects = append(summary.Effects, settled)
		}
	}

	return summary
}

func isTestedFlag(parameter *ssa.Parameter) bool {
	return slices.ContainsFunc(*parameter.Referrers(), func(user ssa.Instruction) bool {
		_, isTest := user.(*ssa.If)

		return isTest
	})
}

func (s *sweep) notePublished() {
	s.note(Publishes, s.published, false)

	for instruction := range Instructions[ssa.Instruction](s.fn) {
		for _, operand := range instruction.Operands(nil) {
			if global, ok := (*operand).(*ssa.Global); ok {
				s.note(Publishes, s.Of(global), false)
			}
		}
	}
}

// stored gives what each input has come to hold of the others.
func (s *sweep) stored() []Refs {
	var stored []Refs
	for i, input := range s.inputs {
		stored = append(stored, s.Of(input).Without(func(r Ref) bool { return r.IsDirect() || r.Root == Root(i) }))
	}

	return stored
}

// alwaysShares reports whether a result comes from an input at every return, unless it is nil.
func (s *sweep) alwaysShares(index int) bool {
	for ret := range Instructions[*ssa.Return](s.fn) {
		sources := []ssa.Value{ret.Results[index]}
		if phi, ok := sources[0].(*ssa.Phi); ok {
			sources = phi.Edges
		}

		if slices.ContainsFunc(sources, func(v ssa.Value) bool { return len(s.Of(v)) == 0 && !isNil(v) }) {
			return false
		}
	}

	return true
}

// isImplied reports whether an effect adds nothing, as the function passes on something that holds its subject.
func (s *sweep) isImplied(effect Effect) bool {
	wider := effect
	switch effect.Action {
	case Reads:
		wider.Action = Shows
	case Shows, Lends, Keeps:
	default:
		return false
	}

	for wider.Via != "" {
		wider.Via, _ = wider.Via.cutLast()
		if _, ok := s.blocks[wider]; ok {
			return true
		}
	}

	return false
}
