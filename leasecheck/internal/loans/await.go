package loans

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/alias"
)

// await takes every goroutine to be done with what it was given. In a loop, a wait that comes first is for more work.
func (p *path) await(wait ssa.Instruction) {
	_, isDeferred := wait.(*ssa.Defer)

	p.dropEscapes(func(e escape) bool { return e.isConcurrent() && (isDeferred || !alias.Precedes(wait, e.by)) })
}

// signal takes a send of something else to stop a goroutine, or to wait for its place in a semaphore.
func (p *path) signal(send *ssa.Send) {
	p.dropEscapes(func(e escape) bool { return e.route == spawned && isEmptyStructOrBool(send.X.Type()) })
}

func isEmptyStructOrBool(t types.Type) bool {
	fields, ok := t.Underlying().(*types.Struct)

	return ok && fields.NumFields() == 0 || alias.IsBool(t)
}

// armOf gives the arm of a select that a condition is the test for, or nil.
func armOf(condition ssa.Value) (*ssa.Select, *ssa.SelectState) {
	test, ok := condition.(*ssa.BinOp)
	if !ok {
		return nil, nil
	}

	chosen, ok := test.X.(*ssa.Extract)
	if !ok || chosen.Index != 0 {
		return nil, nil
	}

	choice, ok := chosen.Tuple.(*ssa.Select)
	if !ok {
		return nil, nil
	}

	return choice, choice.States[test.Y.(*ssa.Const).Int64()]
}

// takeArm runs an arm of a select, if condition is the test for one.
func (p *path) takeArm(condition ssa.Value) {
	switch choice, arm := armOf(condition); {
	case arm == nil:
	case arm.Dir == types.SendOnly:
		p.send(choice, arm.Pos, p.refs.Of(arm.Send))
	case alias.IsAwaited(arm):
		p.await(choice)
	}
}
