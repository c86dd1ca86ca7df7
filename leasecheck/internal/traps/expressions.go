package traps

import (
	"go/ast"
	"go/types"
	"slices"
)

// optionOf reads an expression whose value is an option, and gives what that does to config.
func (r *reader) optionOf(expr ast.Expr, config types.Type) settings {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.FuncLit:
		return r.editsThrough(r.info.TypeOf(expr).(*types.Signature).Params().At(0))
	case *ast.CallExpr:
		if isConversion := r.info.Types[expr.Fun].IsType(); isConversion {
			return r.optionOf(expr.Args[0], config)
		}

		return r.resultOfCall(expr, config)
	}

	if fn, ok := r.objectOf(expr).(*types.Func); ok && r.summaryOf(fn).IsEditor {
		return r.called(r.summaryOf(fn).Edits, expr, nil)
	}

	v := r.variableOf(expr)
	if v == nil || r.reading[v] || !r.isFixed(v) {
		return unreadable(config)
	}

	r.reading[v] = true
	defer delete(r.reading, v)

	return seenThrough(v, expr, r.optionOf(r.initializerOf(v), config))
}

// recordOf reads an expression whose value is a config or a factory. It gives a setting for every field.
func (r *reader) recordOf(expr ast.Expr, record types.Type) settings {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.CompositeLit:
		return r.recordOfLiteral(expr, record)
	case *ast.CallExpr:
		return r.resultOfCall(expr, record)
	}

	v := r.variableOf(expr)
	if v == nil || r.reading[v] || r.isPublic(v) {
		return unreadable(record)
	}

	r.reading[v] = true
	defer delete(r.reading, v)

	initial := r.recordOf(r.initializerOf(v), record)

	return seenThrough(v, expr, slices.Concat(initial, r.editsUpTo(expr.Pos(), v)))
}

func (r *reader) recordOfLiteral(literal *ast.CompositeLit, record types.Type) settings {
	list := zeroed(record)
	for i, element := range literal.Elts {
		field, expr := r.elementOf(literal, i)
		if field.Name() == perKey {
			list = append(list, r.recordOf(expr, field.Type())...)
			continue
		}

		given := r.valueOf(expr, nil)
		list = append(list, setting{Field: field.Name(), Value: given, IsChosen: true, at: element.Pos()})
	}

	return list
}

// resultOfCall reads a call that returns a record, or an option for one.
func (r *reader) resultOfCall(call *ast.CallExpr, record types.Type) settings {
	fn, operands := r.callee(call)
	if s := r.summaryOf(fn); s.HasResult {
		return r.called(s.Result, call, operands)
	}

	return unreadable(record)
}

// seenThrough gives the settings that v holds, as they are seen from a mention of v.
func seenThrough(v *types.Var, mention ast.Expr, list settings) settings {
	if isGlobal(v) {
		return list.mentionedAt(mention.Pos())
	}

	return list
}
