package loans

import (
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
)

// A liveness tells what can still matter at a block. Paths that differ in nothing else need to be searched only once.
type liveness struct {
	reachable map[*ssa.BasicBlock][]bool // by the index of a block
	fields    map[fieldIndex][]*ssa.BasicBlock
}

// A fieldIndex stands for all the fields that have that index in their struct.
type fieldIndex = term

func newLiveness(fn *ssa.Function) *liveness {
	l := &liveness{reachable: map[*ssa.BasicBlock][]bool{}, fields: map[fieldIndex][]*ssa.BasicBlock{}}

	for selection := range alias.Instructions[*ssa.FieldAddr](fn) {
		l.fields[integer(selection.Field)] = append(l.fields[integer(selection.Field)], selection.Block())
	}

	for selection := range alias.Instructions[*ssa.Field](fn) {
		l.fields[integer(selection.Field)] = append(l.fields[integer(selection.Field)], selection.Block())
	}

	return l
}

func (l *liveness) reaches(from, to *ssa.BasicBlock) bool {
	if l.reachable[from] == nil {
		l.reachable[from] = make([]bool, len(from.Parent().Blocks))
		markReachable(from, l.reachable[from])
	}

	return l.reachable[from][to.Index]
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
	if _, isVariable := value.(*ssa.Alloc); !ok || isVariable {
		return true
	}

	return instruction.Block().Dominates(block) && slices.ContainsFunc(*value.Referrers(), func(user ssa.Instruction) bool {
		return l.reaches(block, user.Block())
	})
}

// prune drops the knowledge that nothing from block on can ask for, other than of the values to keep.
func (l *liveness) prune(known knowledge, block *ssa.BasicBlock, keep []ssa.Value) {
	answers := map[ssa.Value]bool{} // those of the questions that can be asked again
	isLive := func(t term) bool {
		return t.value == nil || answers[t.value] || slices.Contains(keep, t.value) || l.isLive(t.value, block)
	}

	isAskable := func(q question) bool {
		if selections := l.fields[q.y]; q.asks == member {
			return isLive(q.x) && slices.ContainsFunc(selections, func(b *ssa.BasicBlock) bool { return l.reaches(block, b) })
		}

		return isLive(q.x) && isLive(q.y)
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
