package traps

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"time"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/inspector"
)

// leastMeantAsNanoseconds is the number from which a bare one is taken at its word. As milliseconds it is over a day.
const leastMeantAsNanoseconds = 100 * time.Millisecond

func (r *reader) bareInAssignment(assignment *ast.AssignStmt) []analysis.Diagnostic {
	if !isPlain(assignment) {
		return nil
	}

	var findings []analysis.Diagnostic
	for i, target := range assignment.Lhs {
		if selector, ok := ast.Unparen(target).(*ast.SelectorExpr); ok && r.selectsFromConfig(selector) {
			if r.isScaled(selector) {
				continue
			}

			lead := types.ExprString(selector) + " = "
			findings = append(findings, r.bareDuration(selector.Sel.Name, lead, assignment.Rhs[i])...)
		}
	}

	return findings
}

// isScaled reports whether a field of a variable gets its unit in a later statement, by "*=".
func (r *reader) isScaled(field *ast.SelectorExpr) bool {
	return slices.ContainsFunc(r.uses[r.objectOf(field)], func(use inspector.Cursor) bool {
		other, ok := use.Parent().Node().(*ast.SelectorExpr)
		scaling, isAssignment := use.Parent().Parent().Node().(*ast.AssignStmt)

		return ok && isAssignment && scaling.Tok == token.MUL_ASSIGN && r.objectOf(other.X) == r.objectOf(field.X)
	})
}

// selectsFromConfig reports whether selector is a field of a config, which may be embedded.
func (r *reader) selectsFromConfig(selector *ast.SelectorExpr) bool {
	selection := r.info.Selections[selector]
	if selection == nil {
		return false
	}

	holder := pointee(selection.Recv())
	path := selection.Index()
	for _, embedded := range path[:len(path)-1] {
		holder = pointee(fieldsOf(pointee(holder.Underlying()))[embedded].Type())
	}

	return isPlainConfig(holder)
}

func (r *reader) bareInLiteral(literal *ast.CompositeLit) []analysis.Diagnostic {
	if !isPlainConfig(pointee(r.info.TypeOf(literal))) {
		return nil
	}

	var findings []analysis.Diagnostic
	for i := range literal.Elts {
		field, expr := r.elementOf(literal, i)
		findings = append(findings, r.bareDuration(field.Name(), field.Name()+": ", expr)...)
	}

	return findings
}

// bareInCall checks the arguments that a function puts in a config as they are.
func (r *reader) bareInCall(call *ast.CallExpr) []analysis.Diagnostic {
	fn, operands := r.callee(call)
	s := r.summaryOf(fn)
	all := slices.Concat(s.Edits, s.Result)

	var findings []analysis.Diagnostic
	checked := map[value]bool{}
	for _, set := range all {
		isInForce := all.get(set.Field) == set
		if set.Value.Kind == parameter && isInForce && !checked[set.Value] {
			checked[set.Value] = true
			findings = append(findings, r.bareDuration(set.Field, "", operandFor(set.Value, operands))...)
		}
	}

	return findings
}

// bareDuration checks the expression that a field gets. lead is the source before it, for the line to write.
func (r *reader) bareDuration(field, lead string, expr ast.Expr) []analysis.Diagnostic {
	typed := r.info.Types[expr]
	if typed.Value == nil || !isDuration(typed.Type) {
		return nil
	}

	duration := time.Duration(valueOfConstant(typed.Value).Number)
	if duration <= 0 || duration >= leastMeantAsNanoseconds || r.mayHaveUnit(expr) {
		return nil
	}

	if field == testAfterIdle && duration == time.Nanosecond { // a way to say "after any pause"
		return nil
	}

	number := types.ExprString(expr)
	if operation, ok := expr.(*ast.BinaryExpr); ok && operation.Op != token.MUL {
		number = "(" + number + ")"
	}
	line := lead + number + " * time.Millisecond"
	message := fmt.Sprintf("%s is %v, as a bare number counts nanoseconds; give a unit, as in %q",
		field, duration, line)

	return []analysis.Diagnostic{{Pos: expr.Pos(), Message: message}}
}

// mayHaveUnit looks for a unit in a constant expression, and in the declarations of the constants that it names.
// Where there is no declaration to read, only an untyped constant or an int is taken to have none.
func (r *reader) mayHaveUnit(expr ast.Expr) bool {
	for node := range ast.Preorder(expr) {
		name, _ := node.(*ast.Ident)
		named, ok := r.info.Uses[name].(*types.Const)
		if !ok {
			continue
		}

		if initializer := r.initializerOf(named); initializer != nil {
			if r.mayHaveUnit(initializer) {
				return true
			}
		} else if !isPlainNumber(named.Type()) {
			return true
		}
	}

	return false
}

func isPlainNumber(t types.Type) bool {
	basic, ok := t.(*types.Basic)
	return ok && (basic.Info()&types.IsUntyped != 0 || basic.Kind() == types.Int)
}
