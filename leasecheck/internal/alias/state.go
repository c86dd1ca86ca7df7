package alias

import (
	"iter"
	"maps"

	"golang.org/x/tools/go/ssa"
)

// A State holds the Refs of a function's values, at one point in it.
type State struct {
	program *Program
	refs    map[ssa.Value]Refs
	lost    Refs // see Lost
}

// NewState gives a State in which nothing is known.
func (p *Program) NewState() *State { return &State{program: p, refs: map[ssa.Value]Refs{}} }

// Clone gives a copy that changes apart.
func (s *State) Clone() *State { return &State{program: s.program, refs: maps.Clone(s.refs)} }

// All gives every value that has Refs.
func (s *State) All() iter.Seq2[ssa.Value, Refs] { return maps.All(s.refs) }

// Of gives the Refs of a value.
func (s *State) Of(value ssa.Value) Refs { return s.refs[value] }

// Set replaces the Refs of a value.
func (s *State) Set(value ssa.Value, refs Refs) {
	if len(refs) > maxRefs {
		s.lose(refs[maxRefs:])
		refs = refs[:maxRefs]
	}

	if refs.Any(Ref.isTooDeep) {
		s.lose(refs.Where(Ref.isTooDeep))
		refs = refs.Without(Ref.isTooDeep)
	}

	if len(refs) == 0 {
		delete(s.refs, value)
	} else {
		s.refs[value] = refs
	}
}

// Forget drops the Refs that match, from every value.
func (s *State) Forget(matches func(ssa.Value, Ref) bool) {
	for value, refs := range s.refs {
		if refs.Any(func(r Ref) bool { return matches(value, r) }) {
			s.Set(value, refs.Without(func(r Ref) bool { return matches(value, r) }))
		}
	}
}

// Lost gives what has gone where the State cannot follow it, since the last call.
func (s *State) Lost() Refs {
	lost := s.lost
	s.lost = nil

	return lost
}

func (s *State) lose(refs Refs) { s.lost = s.lost.With(refs) }

// Enter forgets the values of an earlier visit to a block, and gives its φ-nodes those that come by one edge.
func (s *State) Enter(block *ssa.BasicBlock, edge int) {
	if len(s.refs) == 0 {
		return
	}

	if empty := emptyOn(block.Preds[edge], block); empty != nil {
		s.forgetEmpty(empty)
	}

	incoming := map[ssa.Value]Refs{}
	for _, instruction := range block.Instrs {
		if phi, ok := instruction.(*ssa.Phi); ok {
			incoming[phi] = s.Of(phi.Edges[edge])
		}
	}

	for _, instruction := range block.Instrs {
		if value, ok := instruction.(ssa.Value); ok {
			s.Set(value, incoming[value])
		}
	}
}
