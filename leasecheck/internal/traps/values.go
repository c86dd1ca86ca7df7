package traps

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// bindings hold the values of the parameters of a function whose result is being worked out.
type bindings map[*types.Var]value

// valueOf reads a number, a flag or a hook.
func (r *reader) valueOf(expr ast.Expr, bound bindings) value {
	if expr == nil {
		return value{Kind: opaque}
	}

	typed := r.info.Types[expr]
	switch {
	case typed.IsNil():
		return value{}
	case r.isSwitch(expr):
		return value{Kind: opaque}
	case typed.Value != nil:
		return valueOfConstant(typed.Value)
	}

	if v := r.variableOf(expr); v != nil {
		return r.valueOfVariable(v, bound)
	}

	switch expr := ast.Unparen(expr).(type) {
	case *ast.BinaryExpr:
		return operate(r.valueOf(expr.X, bound), expr.Op, r.valueOf(expr.Y, bound))
	case *ast.CallExpr:
		return r.valueOfCall(expr, bound)
	default:
		return value{Kind: opaque}
	}
}

// isSwitch reports whether expr names a flag of the package, such as debug, which is there to be changed.
func (r *reader) isSwitch(expr ast.Expr) bool {
	object := r.objectOf(expr)
	if object == nil || object.Pkg() == nil || !isGlobal(object) {
		return false
	}

	basic, ok := object.Type().Underlying().(*types.Basic)

	return ok && basic.Info()&types.IsBoolean != 0
}

func (r *reader) valueOfVariable(v *types.Var, bound bindings) value {
	if known, ok := bound[v]; ok {
		return known
	}
	if r.reading[v] || !r.isFixed(v) {
		return value{Kind: opaque}
	}
	if index := r.parameterIndex(v); index >= 0 {
		return value{Kind: parameter, Number: int64(index)}
	}

	r.reading[v] = true
	defer delete(r.reading, v)

	return r.valueOf(r.initializerOf(v), bound)
}

// parameterIndex gives the place of v among the parameters of a declared function, or -1.
func (r *reader) parameterIndex(v *types.Var) int {
	if name, ok := r.definitions[v]; ok {
		if declaration := declarationAround(name); declaration != nil {
			return slices.Index(parametersOf(r.info.Defs[declaration.Name].(*types.Func)), v)
		}
	}

	return -1
}

// valueOfCall works out a call of a function of this package. The default of TestOnBorrow is one.
func (r *reader) valueOfCall(call *ast.CallExpr, bound bindings) value {
	fn, operands := r.callee(call)
	if fn == nil || r.reading[fn] || len(operands) != len(parametersOf(fn)) {
		return value{Kind: opaque}
	}

	inner := bindings{}
	for i, v := range parametersOf(fn) {
		inner[v] = value{Kind: opaque}
		if r.isFixed(v) {
			inner[v] = r.valueOf(operands[i], bound)
		}
	}

	r.reading[fn] = true
	defer delete(r.reading, fn)

	return r.valueOf(r.soleResultOf(fn), inner)
}

func operate(x value, operator token.Token, y value) value {
	if x.Kind != exact || y.Kind != exact {
		return value{Kind: opaque}
	}

	left, right := constant.MakeInt64(x.Number), constant.MakeInt64(y.Number)
	switch operator {
	case token.ADD, token.SUB, token.MUL, token.AND:
		return valueOfConstant(constant.BinaryOp(left, operator, right))
	case token.EQL, token.NEQ:
		return valueOfConstant(constant.MakeBool(constant.Compare(left, operator, right)))
	default:
		return value{Kind: opaque}
	}
}

func valueOfConstant(c constant.Value) value {
	if c.Kind() == constant.Bool {
		if constant.BoolVal(c) {
			return value{Number: 1}
		}

		return value{}
	}

	if number, ok := constant.Int64Val(constant.ToInt(c)); ok {
		return value{Number: number}
	}

	return value{Kind: opaque}
}
