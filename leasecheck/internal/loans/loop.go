package loans

import (
	"go/ast"
	"go/token"
	"math"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

// unbounded stands for a number of turns that is not a constant, or is above any pool's size.
const unbounded = math.MaxInt32

// reportDeferInLoop reports a loop that holds a slot for each turn, and so comes to wait for itself.
// A test may fill its pool on purpose.
func (p *path) reportDeferInLoop() {
	if p.origin.Slots == 0 || p.isTest {
		return
	}

	borrow := p.origin.value.(*ssa.Call)

	turns := int64(1)
	for _, loop := range p.report.enclosingLoops(p.deferredBy.Pos()) {
		if p.choosesSlotsBy(borrow, loop) {
			break
		}

		turns = min(turns*min(p.turnsOf(loop), unbounded), unbounded)
	}

	if turns > p.origin.Slots {
		p.report.add(p.deferredBy.Pos(), "this runs only when the function returns, so the loop holds an object "+
			"for each turn, and the borrow at line %d hangs or fails once the pool is exhausted",
			p.report.line(borrow.Pos()))
	}
}

// enclosingLoops gives the loops around a position within its function, the innermost first.
func (r *report) enclosingLoops(at token.Pos) []ast.Node {
	var loops []ast.Node
	for _, node := range r.enclosing(at) {
		switch node.(type) {
		case *ast.FuncLit:
			return loops
		case *ast.ForStmt, *ast.RangeStmt:
			loops = append(loops, node)
		}
	}

	return loops
}

// choosesSlotsBy reports whether each turn of a loop borrows from its own pool or key, as in a loop over hosts.
func (p *path) choosesSlotsBy(borrow *ssa.Call, loop ast.Node) bool {
	enclosing := p.report.enclosing(borrow.Pos())

	call, ok := enclosing[0].(*ast.CallExpr)
	if !ok {
		return false
	}

	choosers := []ast.Expr{call.Fun}
	for _, argument := range call.Args {
		t := p.pass.TypesInfo.TypeOf(argument)
		if isContext := shape.HasMethods(t, "Deadline", "Done"); p.origin.Keyed && !isContext || shape.IsPool(t) {
			choosers = append(choosers, argument)
		}
	}

	return slices.ContainsFunc(choosers, func(chooser ast.Expr) bool { return p.namesLoopVariable(chooser, loop) })
}

// namesLoopVariable reports whether expr uses a variable that each turn of a loop declares.
func (c *checker) namesLoopVariable(expr ast.Expr, loop ast.Node) bool {
	for node := range ast.Preorder(expr) {
		name, _ := node.(*ast.Ident)
		object := c.pass.TypesInfo.Uses[name]

		if object != nil && loop.Pos() <= object.Pos() && object.Pos() < loop.End() {
			return true
		}
	}

	return false
}
