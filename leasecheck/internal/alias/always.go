package alias

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

// settle decides whether an effect happens in every call.
// Where one lease is returned on some paths and invalidated on others, only Returns is kept.
func (s *sweep) settle(effect Effect) (settled Effect, keep bool) {
	blocksOf := func(action Action) ([]*ssa.BasicBlock, bool) {
		blocks, ok := s.blocks[Effect{Action: action, Input: effect.Input, Via: effect.Via}]

		return blocks, ok
	}

	doing := s.blocks[effect]
	undoing, _ := blocksOf(Detaches)

	switch effect.Action {
	case Returns:
		invalidating, _ := blocksOf(Invalidates)
		doing = slices.Concat(doing, invalidating)
	case Invalidates:
		if _, returns := blocksOf(Returns); returns {
			return effect, false
		}
	case Detaches:
		returning, _ := s.settle(Effect{Action: Returns, Input: effect.Input, Via: effect.Via})

		return effect, !returning.Always
	default:
	}

	if len(doing) > 0 {
		c := certainty{sweep: s, effect: effect, doing: doing, undoing: undoing, verdicts: map[*ssa.BasicBlock]bool{}}
		effect.Always = c.happensFrom(s.fn.Blocks[0])
	}

	return effect, true
}

// A certainty searches for a way through a function on which an effect does not happen.
type certainty struct {
	*sweep
	effect         Effect
	doing, undoing []*ssa.BasicBlock
	verdicts       map[*ssa.BasicBlock]bool
}

func (c certainty) happensFrom(block *ssa.BasicBlock) bool {
	if verdict, ok := c.verdicts[block]; ok {
		return verdict
	}

	c.verdicts[block] = true // going round a loop avoids nothing
	c.verdicts[block] = c.decide(block)

	return c.verdicts[block]
}

func (c certainty) decide(block *ssa.BasicBlock) bool {
	switch {
	case slices.Contains(c.undoing, block):
		return false
	case slices.Contains(c.doing, block):
		return true
	}

	switch last := block.Instrs[len(block.Instrs)-1].(type) {
	case *ssa.Return:
		return false
	case *ssa.If:
		if present, ok := c.sideWithValue(last.Cond); ok {
			return c.happensFrom(block.Succs[present])
		}

		if c.effect.Action.Ends() && c.isHousekeeping(last.Cond) {
			return slices.ContainsFunc(block.Succs, c.happensFrom)
		}
	}

	return !slices.ContainsFunc(block.Succs, func(next *ssa.BasicBlock) bool { return !c.happensFrom(next) })
}

// sideWithValue gives the branch that is taken if there is something to act on, when condition compares with nil the
// effect's input, a value on the way from it, or the pool that it keeps.
func (c certainty) sideWithValue(condition ssa.Value) (successor int, ok bool) {
	if c.assertsInput(condition) {
		return 0, true
	}

	comparison, ok := condition.(*ssa.BinOp)
	if !ok || !isNil(comparison.Y) {
		return 0, false
	}

	isNeeded := c.Of(comparison.X).Any(func(r Ref) bool {
		return r.IsDirect() && r.Root == c.effect.Input && (c.isOnTheWay(r) || c.saysIfPooled(r, comparison.X.Type()))
	})

	if comparison.Op == token.EQL {
		return 1, isNeeded
	}

	return 0, isNeeded
}

// assertsInput reports whether a condition is the "ok" of an assertion that the effect's input carries a lease.
func (c certainty) assertsInput(condition ssa.Value) bool {
	result, ok := condition.(*ssa.Extract)
	if !ok {
		return false
	}

	assertion, ok := result.Tuple.(*ssa.TypeAssert)

	return ok && shape.Carries(assertion.AssertedType) && c.Of(assertion.X).Is(c.effect.Input)
}

// isOnTheWay reports whether ref leads to the effect's subject, or is loaded from it.
func (c certainty) isOnTheWay(ref Ref) bool {
	isLoaded := c.effect.Via != "" && ref.Via.startsWith(c.effect.Via)

	return c.effect.Via.startsWith(ref.Via) || isLoaded
}

// saysIfPooled reports whether a field of type t is nil when there is no loan to end: it holds the pool, or it is
// cleared as the loan ends.
func (c certainty) saysIfPooled(ref Ref, t types.Type) bool {
	return c.effect.Action.Ends() && !IsError(t) && (c.isAlsoSet(ref) || shape.HasMethods(t, "Get"))
}

// isAlsoSet reports whether the function stores to the field that ref was loaded from.
func (c certainty) isAlsoSet(ref Ref) bool {
	if ref.Via == "" {
		return false
	}

	address, _ := ref.Via.cutLast()
	_, isSet := c.blocks[Effect{Action: Replaces, Input: ref.Root, Via: address}]

	return isSet
}

// isHousekeeping reports whether a condition says only that the loan has ended already, or that the object has grown
// too large to keep. The caller cannot rely on either.
func (c certainty) isHousekeeping(condition ssa.Value) bool {
	switch condition := condition.(type) {
	case *ssa.Call:
		name := CalleeName(condition.Common())

		return name == "Ended" || name == "cap" || name == "Cap"
	case *ssa.BinOp:
		return c.isHousekeeping(condition.X) || c.isHousekeeping(condition.Y)
	case *ssa.UnOp: // a flag such as "closed", which the function sets
		return c.Of(condition.X).Any(func(address Ref) bool {
			_, isSet := c.blocks[Effect{Action: Replaces, Input: address.Root, Via: address.Via}]

			return isSet && address.Root == c.effect.Input && address.Via.isAddress() && IsBool(condition.Type())
		})
	default:
		return false
	}
}
