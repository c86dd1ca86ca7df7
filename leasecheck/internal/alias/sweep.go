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

	effects []Effect                     // without Always, and each once
	blocks  map[Effect][]*ssa.BasicBlock // in which each is sure to happen
	shared  Refs                         // with a goroutine or a channel, since the last wait
	waits   bool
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
			s.Set(input, Itself(Root(i)))
		}
	}

	blocks, hasLoop := reversePostorder(fn)
	s.run(blocks)

	if hasLoop && len(s.refs) > 0 { // again, for what one turn hands to the next
		s.run(blocks)
	}

	return s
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
		for _, edge := range instruction.Edges {
			s.Set(instruction, s.Of(instruction).With(s.Of(edge)))
		}
	case *ssa.Store:
		s.note(Replaces, s.replaced(instruction), true)
		s.note(Replaces, s.wipedLease(instruction), true)
		s.reachInputs(s.Write(instruction))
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
		for i, result := range instruction.Results {
			s.results[i] = s.results[i].With(s.Of(result))
		}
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

func (s *sweep) unary(instruction *ssa.UnOp) {
	s.Evaluate(instruction)

	if instruction.Op == token.ARROW {
		s.wait()
	}

	if refs := s.Of(instruction); len(refs) > 0 && !isOnlyCompared(instruction) {
		s.note(Reads, refs.Where(Ref.IsDirect), false)
	}
}

func isOnlyCompared(value ssa.Value) bool {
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

func (s *sweep) choose(choice *ssa.Select) {
	for _, arm := range choice.States {
		if arm.Dir == types.SendOnly {
			s.share(s.Of(arm.Send))
		}
	}

	if slices.ContainsFunc(choice.States, IsAwaited) {
		s.wait()
	}
}

func (s *sweep) share(refs Refs) {
	s.lose(refs)
	s.shared = s.shared.With(refs)
}

func (s *sweep) wait() {
	s.waits = true
	s.shared = nil
}

func (s *sweep) call(instruction *ssa.Call) {
	if builtinName(instruction.Common()) != "" {
		s.Evaluate(instruction)

		return
	}

	call := s.program.Resolve(instruction.Common())
	if call.MayWait() {
		s.wait()
	}

	s.inherit(call, true)
	s.consume(call)
	s.reachInputs(s.Run(call, instruction)...)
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

// consume forgets what was stored in an input that is now passed on. Then the store was for that call's sake.
func (s *sweep) consume(call Call) {
	for _, input := range call.Inputs {
		if refs := s.Of(input); refs.Any(Ref.IsDirect) {
			for _, held := range refs.Where(func(r Ref) bool { return !r.IsDirect() && r.At != deref }) {
				s.clear(input, held.At)
			}
		}
	}
}

func (s *sweep) runDefers() {
	for _, deferred := range slices.Backward(s.defers) {
		call := s.program.Resolve(deferred.Common())
		if call.MayWait() {
			s.wait()
		}

		s.inherit(call, false)
		s.Run(call, nil)
	}
}

// inherit takes over the effects of a call, which is sure to be made or not.
func (s *sweep) inherit(call Call, isSure bool) {
	for _, refs := range s.Affected(call, Shares) {
		s.share(refs)
	}

	for effect, refs := range s.Affected(call, Shows, Lends, Keeps) {
		s.note(effect.Action, refs, false)
	}

	for effect, refs := range s.Affected(call, Reads, Replaces, Returns, Invalidates, Detaches) {
		s.note(effect.Action, refs.Where(Ref.IsDirect), isSure && effect.Always)
	}
}

func (s *sweep) note(action Action, refs Refs, isSure bool) {
	for _, ref := range refs {
		isTooDeep := action <= Replaces && ref.Via.depth() > maxReadDepth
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

func (s *sweep) summary() *Summary {
	summary := &Summary{Waits: s.waits}

	for value, refs := range s.All() {
		if _, isGlobal := value.(*ssa.Global); isGlobal {
			s.shared = s.shared.With(refs)
		}
	}

	s.note(Shares, s.shared, false)

	// With a flag such as "copy", what comes out may depend on what the caller asks for.
	dependsOnFlag := slices.ContainsFunc(s.fn.Params, isTestedFlag)

	for _, refs := range s.results {
		if dependsOnFlag {
			s.note(Keeps, refs.Where(func(r Ref) bool { return r.Via != "" || !r.IsDirect() }), false)
			refs = refs.Where(func(r Ref) bool { return r.Via == "" && r.IsDirect() && !isCollection(s.inputs[r.Root].Type()) })
		}

		summary.Results = append(summary.Results, refs)
	}

	for _, input := range s.inputs {
		summary.Stored = append(summary.Stored, s.Of(input).Where(func(r Ref) bool { return !r.IsDirect() && !dependsOnFlag }))
	}

	for _, effect := range s.effects {
		if effect.Action == Shares && dependsOnFlag || s.isImplied(effect) {
			continue
		}

		if settled, ok := s.settle(effect); ok {
			summary.Effects = append(summary.Effects, settled)
		}
	}

	return summary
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

func isTestedFlag(parameter *ssa.Parameter) bool {
	return slices.ContainsFunc(*parameter.Referrers(), func(user ssa.Instruction) bool {
		_, isTest := user.(*ssa.If)

		return isTest
	})
}
