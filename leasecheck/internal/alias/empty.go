package alias

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// emptyOn gives the slice that is nil or empty whenever one block follows another, or nil.
// Code that copies often lets such a slice through, and no data can change in it.
func emptyOn(from, to *ssa.BasicBlock) ssa.Value {
	test, ok := from.Instrs[len(from.Instrs)-1].(*ssa.If)
	if !ok {
		return nil
	}

	comparison, ok := test.Cond.(*ssa.BinOp)
	if !ok || !isNil(comparison.Y) && !isZero(comparison.Y) {
		return nil
	}

	var ifEmpty *ssa.BasicBlock
	switch comparison.Op {
	case token.EQL:
		ifEmpty = from.Succs[0]
	case token.NEQ, token.GTR:
		ifEmpty = from.Succs[1]
	}

	if to != ifEmpty {
		return nil
	}

	tested := comparison.X
	if length, ok := tested.(*ssa.Call); ok && builtinName(length.Common()) == "len" {
		tested = length.Call.Args[0]
	}

	if !is[*types.Slice](tested.Type()) {
		return nil
	}

	return tested
}

// isEmptyIn reports whether a block is only reached when value is empty.
func isEmptyIn(value ssa.Value, block *ssa.BasicBlock) bool {
	return len(block.Preds) == 1 && emptyOn(block.Preds[0], block) == value
}

// forgetEmpty drops the Refs of a slice, and of the variable that it was loaded from.
func (s *State) forgetEmpty(slice ssa.Value) {
	s.Set(slice, nil)

	if load, ok := slice.(*ssa.UnOp); ok && load.Op == token.MUL {
		s.clear(load.X, deref)
	}
}
