package loans

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

// defaultMaxActive is how many loans a pool allows at once, unless it is told otherwise.
const defaultMaxActive = 8

// reportDeferInLoop reports a loop that holds a slot for each turn, and so comes to wait for itself.
// A test may fill its pool on purpose.
func (p *path) reportDeferInLoop() {
	if !p.origin.Blocks || p.isTest {
		return
	}

	borrow := p.origin.value.(*ssa.Call)
	loops := p.report.enclosingLoops(p.deferredBy.Pos())
	if len(loops) == 0 || p.turns(loops) <= defaultMaxActive || p.choosesSlotsBy(borrow, loops[0]) {
		return
	}

	p.report.add(p.deferredBy.Pos(), "this runs only when the function returns, so the loop holds an object for each turn, "+
		"and the borrow at line %d hangs once the pool is exhausted", p.report.line(borrow.Pos()))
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

// unbounded stands for any count above defaultMaxActive.
const unbounded = defaultMaxActive + 1

func (c *checker) turns(loops []ast.Node) int64 {
	turns := int64(1)
	for _, loop := range loops {
		turns *= min(c.turnsOf(loop), unbounded)
	}

	return turns
}

func (c *checker) turnsOf(loop ast.Node) int64 {
	if ranging, ok := loop.(*ast.RangeStmt); ok {
		return c.length(ranging.X)
	}

	return c.boundIn(loop.(*ast.ForStmt).Cond, c.start(loop.(*ast.ForStmt)))
}

func (c *checker) length(ranged ast.Expr) int64 {
	if n, ok := c.integer(ranged); ok {
		return n
	}

	if literal, ok := c.definition(ranged).(*ast.CompositeLit); ok {
		return int64(len(literal.Elts))
	}

	if array, ok := c.pass.TypesInfo.TypeOf(ranged).Underlying().(*types.Array); ok {
		return array.Len()
	}

	return unbounded
}

// definition gives what a variable is defined as, if its file assigns it nowhere else. Any other expression is its own.
func (c *checker) definition(expr ast.Expr) ast.Expr {
	name, ok := expr.(*ast.Ident)
	if !ok {
		return ast.Unparen(expr)
	}

	variable := c.pass.TypesInfo.ObjectOf(name)
	definition := expr

	for node := range ast.Preorder(c.report.fileAt(expr.Pos())) {
		assignment, ok := node.(*ast.AssignStmt)
		if !ok {
			continue
		}

		for i, target := range assignment.Lhs {
			target, _ := target.(*ast.Ident)

			switch {
			case c.pass.TypesInfo.Uses[target] == variable:
				return expr
			case c.pass.TypesInfo.Defs[target] == variable && len(assignment.Rhs) == len(assignment.Lhs):
				definition = assignment.Rhs[i]
			}
		}
	}

	return definition
}

// start gives the constant with which a loop's counter begins, or else 0.
func (c *checker) start(loop *ast.ForStmt) int64 {
	if assignment, ok := loop.Init.(*ast.AssignStmt); ok {
		n, _ := c.integer(assignment.Rhs[0])

		return n
	}

	return 0
}

// boundIn gives how often a condition such as "i < 3 && err != nil" can hold.
func (c *checker) boundIn(condition ast.Expr, start int64) int64 {
	comparison, ok := ast.Unparen(condition).(*ast.BinaryExpr)
	if !ok {
		return unbounded
	}

	if comparison.Op == token.LAND {
		return min(c.boundIn(comparison.X, start), c.boundIn(comparison.Y, start))
	}

	limit, ok := c.integer(comparison.Y)

	switch {
	case !ok:
		return unbounded
	case comparison.Op == token.LSS:
		return limit - start
	case comparison.Op == token.LEQ:
		return limit - start + 1
	case comparison.Op == token.GTR && start > limit:
		return start - limit
	case comparison.Op == token.GEQ && start > limit:
		return start - limit + 1
	default:
		return unbounded
	}
}

func (c *checker) integer(expr ast.Expr) (int64, bool) {
	value := c.pass.TypesInfo.Types[expr].Value
	if value == nil || value.Kind() != constant.Int {
		return 0, false
	}

	return constant.Int64Val(value)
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
		if object := c.pass.TypesInfo.Uses[name]; object != nil && loop.Pos() <= object.Pos() && object.Pos() < loop.End() {
			return true
		}
	}

	return false
}
