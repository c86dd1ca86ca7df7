package loans

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
)

// turnsOf gives how often a loop can run at most.
func (c *checker) turnsOf(loop ast.Node) int64 {
	if ranging, ok := loop.(*ast.RangeStmt); ok {
		return c.length(ranging.X)
	}

	counting := loop.(*ast.ForStmt)
	if counting.Cond == nil {
		return c.boundInBody(counting)
	}

	return c.boundIn(counting.Cond, c.start(counting))
}

// boundInBody takes a comparison of the counter with a constant, as in "if attempt >= 2", to end the loop.
func (c *checker) boundInBody(loop *ast.ForStmt) int64 {
	step, ok := loop.Post.(*ast.IncDecStmt)
	if !ok {
		return unbounded
	}

	for node := range ast.Preorder(loop.Body) {
		comparison, ok := node.(*ast.BinaryExpr)
		if !ok || comparison.Op.Precedence() != token.EQL.Precedence() {
			continue
		}

		if limit, ok := c.integer(comparison.Y); ok && types.ExprString(comparison.X) == types.ExprString(step.X) {
			return limit - c.start(loop) + 1
		}
	}

	return unbounded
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

	return c.guardedLength(ranged)
}

// guardedLength takes a test such as "len(items) > 4", anywhere before a loop in its function, to limit the loop.
func (c *checker) guardedLength(ranged ast.Expr) int64 {
	length := "len(" + types.ExprString(ranged) + ")"
	enclosing := c.report.enclosing(ranged.Pos())
	declaration := enclosing[len(enclosing)-2] // the last is the file

	for node := range ast.Preorder(declaration) {
		test, ok := node.(*ast.BinaryExpr)
		if !ok || test.Pos() > ranged.Pos() || test.Op != token.GTR || types.ExprString(test.X) != length {
			continue
		}

		if limit, ok := c.integer(test.Y); ok && limit > 1 {
			return limit
		}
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
		targets, values := assignedBy(node)

		for i, target := range targets {
			switch {
			case c.pass.TypesInfo.Uses[target] == variable:
				return expr
			case c.pass.TypesInfo.Defs[target] == variable && len(values) == len(targets):
				definition = values[i]
			}
		}
	}

	return definition
}

// assignedBy gives the two sides of an assignment or a declaration. A target that is not a name is nil.
func assignedBy(node ast.Node) (targets []*ast.Ident, values []ast.Expr) {
	switch node := node.(type) {
	case *ast.ValueSpec:
		return node.Names, node.Values
	case *ast.AssignStmt:
		for _, target := range node.Lhs {
			name, _ := target.(*ast.Ident)
			targets = append(targets, name)
		}

		return targets, node.Rhs
	default:
		return nil, nil
	}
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

// integer gives the value of a constant, or of one that a call of min has.
// A pool's MaxActive counts as 1, since a loop up to it fits in the pool.
func (c *checker) integer(expr ast.Expr) (int64, bool) {
	if field, ok := c.definition(expr).(*ast.SelectorExpr); ok && field.Sel.Name == "MaxActive" {
		return 1, true
	}

	if call, ok := c.definition(expr).(*ast.CallExpr); ok && types.ExprString(call.Fun) == "min" {
		for _, argument := range call.Args {
			if limit, ok := c.integer(argument); ok {
				return limit, true
			}
		}
	}

	value := c.pass.TypesInfo.Types[expr].Value
	if value == nil || value.Kind() != constant.Int {
		return 0, false
	}

	return constant.Int64Val(value)
}
