package loans

import (
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
)

// A liveness tells what can still matter at a block. Paths that differ in nothing else need to be searched only once.
type liveness struct {
	reachable map[*ssa.BasicBlock][]bool     // by the index of a block
	selectors map[question][]*ssa.BasicBlock // where each field or constant index is selected, of whatever value
}

func newLiveness(fn *ssa.Function) *liveness {
	l := &liveness{reachable: map[*ssa.BasicBlock][]bool{}, selectors: map[question][]*ssa.BasicBlock{}}

	for instruction := range alias.Instructions[ssa.Instruction](fn) {
		var selector question

		switch selection := instruction.(type) {
		case *ssa.FieldAddr:
			selector = question{asks: member, y: integer(selection.Field)}
		case *ssa.Field:
			selector = question{asks: member, y: integer(selection.Field)}
		case *ssa.IndexAddr:
			selector = question{asks: element, y: knowledge{}.term(selection.Index)}
		default:
			continue
		}

		l.selectors[selector] = append(l.selectors[selector], instruction.Block())
	}

	return l
}

// ahead tells, by its index, whether each block can be reached from block.
func (l *liveness) ahead(block *ssa.BasicBlock) []bool {
	if l.reachable[block] == nil {
		l.reachable[block] = make([]bool, len(block.Parent().Blocks))
		markReachable(block, l.reachable[block])
	}

	return l.reachable[block]
}

func markReachable(block *ssa.BasicBlock, marks []bool) {
	if marks[block.Index] {
		return
	}

	marks[block.Index] = true
	for _, next := range block.Succs {
		markReachable(next, marks)
	}
}

// isLive reports whether an instruction from block on may use a value.
func (l *liveness) isLive(value ssa.Value, block *ssa.BasicBlock) bool {
	instruction, ok := value.(ssa.Instruction)
	if !ok {
		return true
	}

	ahead := l.ahead(block)
	isAhead := func(user ssa.Instruction) bool { return ahead[user.Block().Index] }

	return instruction.Block().Dominates(block) && slices.ContainsFunc(*value.Referrers(), isAhead)
}

// prune drops the knowledge that nothing from block on can ask for, other than of the values to keep.
func (l *liveness) prune(known knowledge, block *ssa.BasicBlock, keep []ssa.Value) {
	answers := map[ssa.Value]bool{} // those of the questions that can be asked again
	isLive := func(t term) bool {
		return t.value == nil || answers[t.value] || slices.Contains(keep, t.value) || l.isLive(t.value, block)
	}

	ahead := l.ahead(block)
	isAhead := func(other *ssa.BasicBlock) bool { return ahead[other.Index] }
	isAskable := func(q question) bool {
		selections, isSelection := l.selectors[question{asks: q.asks, y: q.y}]

		return isLive(q.x) && isLive(q.y) && (!isSelection || slices.ContainsFunc(selections, isAhead))
	}

	for grows := true; grows; {
		before := len(answers)
		for q, answer := range known {
			if !answers[answer.value] && isAskable(q) {
				answers[answer.value] = true
			}
		}

		grows = len(answers) > before
	}

	maps.DeleteFunc(known, func(q question, _ term) bool { return !isAskable(q) })
}
