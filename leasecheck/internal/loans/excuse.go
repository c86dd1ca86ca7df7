package loans

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// guardsEnd reports whether block ends in "if c { lease.Return() }" at a place that
// is also reached with no borrow. Then c is taken to say whether there was one.
func (p path) guardsEnd(block *ssa.BasicBlock, successor int) bool {
	if !p.origin.Owed || p.stage != held || p.origin.value.(*ssa.Call).Block().Dominates(block) {
		return false
	}

	body := block.Succs[successor]
	if len(body.Preds) != 1 || !slices.Contains(body.Succs, block.Succs[1-successor]) {
		return false
	}

	ahead := p.fork()

	return slices.ContainsFunc(body.Instrs, func(instruction ssa.Instruction) bool {
		call, isCall := instruction.(ssa.CallInstruction)
		if value, ok := instruction.(ssa.Value); ok && !isCall {
			ahead.refs.Evaluate(value)
		}

		return isCall && ahead.endingBy(p.program.Resolve(call.Common())).ends()
	})
}

// asksIfPresent reports whether a condition can tell if the lender has withheld the object.
// It is like "event.Enabled()", or tests what the lender was given.
func (p path) asksIfPresent(condition ssa.Value) bool {
	if !p.origin.Optional || p.stage != held {
		return false
	}

	if p.isArgumentOfBorrow(condition) {
		return true
	}

	switch condition := condition.(type) {
	case *ssa.Call:
		return len(condition.Call.Args) == 1 && p.refs.Of(condition.Call.Args[0]).Any(p.carries)
	case *ssa.BinOp:
		return p.isArgumentOfBorrow(condition.X) || p.isArgumentOfBorrow(condition.Y)
	default:
		return false
	}
}

func (p path) isArgumentOfBorrow(value ssa.Value) bool {
	tested := p.known.term(value).value

	return tested != nil && slices.ContainsFunc(p.origin.value.(*ssa.Call).Call.Args, func(argument ssa.Value) bool {
		return p.known.term(argument).value == tested
	})
}

// skipsLoop reports whether a test that fails leaves a loop over a collection or a count before its first turn.
// During a loan, such a loop is taken to run, as one that collects the results of goroutines does.
func (p path) skipsLoop(test *ssa.If) bool {
	if p.stage == notBegun {
		return false
	}

	body := test.Block().Succs[0]
	isFirstTest := !p.isAgain && p.live.ahead(body)[test.Block().Index]

	switch body.Comment {
	case "rangeint.body": // this test comes before the loop, and at the end of each turn
		return !body.Dominates(test.Block())
	case "rangeindex.body", "rangeiter.body":
		return isFirstTest
	case "for.body":
		return isFirstTest && testsCounter(test)
	default:
		return false
	}
}

func testsCounter(test *ssa.If) bool {
	comparison, ok := test.Cond.(*ssa.BinOp)
	if !ok || comparison.Op == token.EQL || comparison.Op == token.NEQ {
		return false
	}

	_, changes := comparison.X.(*ssa.Phi)

	return changes
}
