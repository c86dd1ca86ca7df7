package alias

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

// maxReadDepth is how many pointers deep in an input a function's reads and stores are recorded.
const maxReadDepth = 2

// A sweep runs every block of a function in order, as if no branch excluded another.
// So a value that is overwritten on any path counts as overwritten.
type sweep struct {
	*State
	fn      *ssa.Function
	inputs  []ssa.Value
	block   *ssa.BasicBlock
	defers  []*ssa.Defer
	results []Refs

	effects   []Effect                     // without Always, and each once
	blocks    map[Effect][]*ssa.BasicBlock // in which each is sure to happen, or Detaches may
	shared    Refs                         // with a goroutine or a channel, since the last wait
	published Refs                         // by calls
	waits     bool
}

func (p *Program) sweep(fn *ssa.Function) *sweep {
	s := &sweep{State: p.NewState(), fn: fn, blocks: map[Effect][]*ssa.BasicBlock{}}
	s.results = make([]Refs, fn.Signature.Results().Len())

	for _, parameter := range fn.Params {
		s.inputs = append(s.inputs, parameter)
	}

	for _, variable := range fn.FreeVars {
		s.inputs = append(s.inputs, variable)
	}

	for i, input := range s.inputs {
		if hasPointers(input.Type()) {
			s.Set(input, fieldByField(Itself(Root(i)), input.Type()))
		}
	}

	blocks, hasLoop := reversePostorder(fn)
	s.run(blocks)

	if hasLoop && len(s.refs) > 0 { // again, for what one turn hands to the next
		s.run(blocks)
	}

	return s
}

// fieldByField splits up the Refs of a struct, so that one field of the function's copy can be overwritten.
func fieldByField(whole Refs, t types.Type) Refs {
	if !isPlainStruct(t) {
		return whole
	}

	var parts Refs
	for part := range shape.StructOf(t).Fields() {
		if step := field(part.Name()); hasPointers(part.Type()) {
			parts = parts.With(fieldByField(whole.Follow(step), part.Type()).heldAt(step))
		}
	}

	return parts
}

// reversePostorder puts each block after all that lead to it, other than around a loop.
func reversePostorder(fn *ssa.Function) (blocks []*ssa.BasicBlock, hasLoop bool) {
	seen := make([]bool, len(fn.Blocks))

	var visit func(*ssa.BasicBlock)
	visit = func(block *ssa.BasicBlock) {
		seen[block.Index] = true

		for _, next := range slices.Backward(block.Succs) {
			hasLoop = hasLoop || next.Dominates(block)
			if !seen[next.Index] {
				visit(next)
			}
		}

		blocks = append(blocks, block)
	}

	visit(fn.Blocks[0])
	slices.Reverse(blocks)

	return blocks, hasLoop
}

func (s *sweep) run(blocks []*ssa.BasicBlock) {
	s.defers = nil

	for _, s.block = range blocks {
		for _, instruction := range s.block.Instrs {
			s.step(instruction)
			s.note(Keeps, s.Lost(), false)
		}
	}
}

func (s *sweep) step(instruction ssa.Instruction) {
	switch instruction := instruction.(type) {
	case *ssa.Phi:
		s.merge(instruction)
	case *ssa.Store:
		s.store(instruction)
	case *ssa.MapUpdate:
		s.reachInputs(s.Write(instruction))
	case *ssa.Send:
		s.share(s.Of(instruction.X))
	case *ssa.Select:
		s.choose(instruction)
	case *ssa.Go:
		call := s.program.Resolve(instruction.Common())
		s.inherit(call, false)
		s.share(s.Touched(call))
	case *ssa.Defer:
		s.defers = append(s.defers, instruction)
		s.inherit(s.program.Resolve(instruction.Common()), true)
	case *ssa.RunDefers:
		s.runDefers()
	case *ssa.Return:
		s.leave(instruction)
	case *ssa.Call:
		s.call(instruction)
	case *ssa.MakeClosure:
		s.Evaluate(instruction)

		if !IsRunInPlace(instruction) {
			s.inherit(s.program.Closure(instruction), false)
			s.Overwrite(s.program.Closure(instruction))
		}
	case *ssa.TypeAssert:
		s.Evaluate(instruction)

		if !shape.Carries(instruction.AssertedType) {
			s.inherit(Call{Summary: unknownSummary(1), Inputs: []ssa.Value{instruction.X}}, false)
		}
	case *ssa.UnOp:
		s.unary(instruction)
	case ssa.Value:
		s.Evaluate(instruction)
	}
}

func (s *sweep) merge(phi *ssa.Phi) {
	for i, edge := range phi.Edges {
		from := s.block.Preds[i]
		if emptyOn(from, s.block) != edge && !isEmptyIn(edge, from) {
			s.Set(phi, s.Of(phi).With(s.Of(edge)))
		}
	}
}

func (s *sweep) store(store *ssa.Store) {
	s.note(Replaces, s.replaced(store), true)
	s.note(Replaces, s.wipedLease(store), true)

	// A sentinel such as http.NoBody stands in only sometimes, for what a new struct was given.
	_, isNew := Base(store.Addr).(*ssa.Alloc)
	if isNew && s.block.Index > 0 && isSentinel(store.Val) {
		return
	}

	s.reachInputs(s.Write(store))
}

func isSentinel(value ssa.Value) bool {
	if boxed, ok := value.(*ssa.MakeInterface); ok {
		value = boxed.X
	}

	return loadedGlobal(value) != nil
}

func (s *sweep) leave(ret *ssa.Return) {
	for i, result := range ret.Results {
		if !isEmptyIn(result, s.block) {
			s.results[i] = s.results[i].With(s.Of(result))
		}
	}
}

func (s *sweep) unary(instruction *ssa.UnOp) {
	s.Evaluate(instruction)

	if instruction.Op == token.ARROW {
		s.wait()
	}

	if refs := s.Of(instruction); len(refs) > 0 && !IsOnlyCompared(instruction) {
		s.note(Reads, refs.Where(Ref.IsDirect), false)
	}
}

// IsOnlyCompared reports whether a value is used for nothing but comparisons and its length.
func IsOnlyCompared(value ssa.Value) bool {
	return !slices.ContainsFunc(*value.Referrers(), func(user ssa.Instruction) bool {
		switch user := user.(type) {
		case *ssa.BinOp, *ssa.DebugRef:
			return false
		case *ssa.Call:
			return builtinName(user.Common()) != "len" && builtinName(user.Common()) != "cap"
		default:
			return true
		}
	})
}

// reachInputs makes each write to the inputs that its holder comes from, however it was got at.
func (s *sweep) reachInputs(writes ...Write) {
	for _, write := range writes {
		for _, holder := range s.Of(write.Holder).Where(Ref.IsDirect) {
			for _, ref := range write.Refs {
				if place, ok := holder.Via.seenFromStart(ref.At); ok {
					s.Add(s.inputs[holder.Root], Refs{{At: place, Root: ref.Root, Via: ref.Via}})
				}
			}
		}
	}
}

func (s *sweep) note(action Action, refs Refs, isSure bool) {
	for _, ref := range refs {
		isAccess := action == Reads || action == Shows || action == Replaces
		isTooDeep := isAccess && ref.Via.depth() > maxReadDepth
		if !ref.isInput() || isTooDeep {
			continue
		}

		effect := Effect{Action: action, Input: ref.Root, Via: ref.Via}

		blocks, isKnown := s.blocks[effect]
		if !isKnown {
			s.effects = append(s.effects, effect)
		}

		if isSure || action == Detaches {
			blocks = append(blocks, s.block)
		}

		s.blocks[effect] = blocks
	}
}
