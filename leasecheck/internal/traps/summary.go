package traps

import (
	"go/ast"
	"go/types"
	"slices"
)

// A summary is what a function does to configs. Its values may stand for the function's parameters.
type summary struct {
	IsEditor bool     // it takes one pointer to a config, perhaps as its receiver
	Edits    settings // what an editor does to that config

	HasResult bool     // it returns an option, a config or a factory, and always from the same expression
	Result    settings // what the option does, or what the record holds

	Defaults settings // where its options start from, if it is a pool's constructor
}

func (*summary) AFact() {}

func (r *reader) exportSummary(declaration *ast.FuncDecl) {
	fn := r.info.Defs[declaration.Name].(*types.Func)
	if !fn.Exported() {
		return
	}

	if s := r.summaryOf(fn); s.IsEditor || s.HasResult || s.Defaults != nil {
		r.pass.ExportObjectFact(fn, &s)
	}
}

// summaryOf gives an empty summary for nil, and for a function that cannot be read.
func (r *reader) summaryOf(fn *types.Func) summary {
	s, isKnown := r.summaries[fn]
	if isKnown || fn == nil {
		return s
	}

	if r.declarationOf(fn) == nil {
		r.pass.ImportObjectFact(fn, &s)
		return s
	}

	r.summaries[fn] = summary{} // for a function that calls itself

	configs := slices.DeleteFunc(parametersOf(fn), func(v *types.Var) bool { return !isConfigPointer(v.Type()) })
	if len(configs) == 1 {
		s.IsEditor = true
		s.Edits = r.editsThrough(configs[0])
	}
	s.Result, s.HasResult = r.resultOf(fn)
	if config := configOfConstructor(fn); config != nil {
		s.Defaults = r.defaultsOf(config)
	}

	r.summaries[fn] = s

	return s
}

func (r *reader) resultOf(fn *types.Func) (settings, bool) {
	expr := r.soleResultOf(fn)
	if expr == nil {
		return nil, false
	}

	result := fn.Signature().Results().At(0).Type()
	if config := configOfOption(result); config != nil {
		return r.optionOf(expr, config), true
	}
	if !isRecord(result) {
		return nil, false
	}

	record := r.recordOf(expr, result)
	if givesDefaults(fn, result) {
		record = record.changed(func(s *setting) { s.IsChosen = false })
	}

	return record, true
}

func (r *reader) defaultsOf(config types.Type) settings {
	scope := r.pass.Pkg.Scope()
	for _, name := range scope.Names() {
		if fn, ok := scope.Lookup(name).(*types.Func); ok && givesDefaults(fn, config) {
			return r.summaryOf(fn).Result
		}
	}

	return nil
}

// called gives part of a function's summary as it is seen from a mention of the function, with the operands that it
// has there.
func (r *reader) called(list settings, mention ast.Expr, operands []ast.Expr) settings {
	return list.mentionedAt(mention.Pos()).changed(func(s *setting) {
		if s.Value.Kind == parameter {
			s.Value = r.valueOf(operandFor(s.Value, operands), nil)
		}
	})
}

// operandFor gives the operand that a parameter stands for, or nil.
func operandFor(parameter value, operands []ast.Expr) ast.Expr {
	if int(parameter.Number) < len(operands) {
		return operands[parameter.Number]
	}

	return nil
}
