// Package alias tells which values point to the same memory, and what a function does with its inputs.
//
// A State follows values through the instructions of one function. Every function of every package is swept once
// with one, which gives its Summary. Summaries are facts, so a call is understood in whichever package it is made.
// Where it is unsure, the package says that two values do not share memory, and that a lease may have been kept.
package alias

import (
	"cmp"
	"go/types"
	"iter"
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/ctrlflow"
	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

// FactTypes are those that an analyzer must declare to use this package. It must also require ctrlflow.
func FactTypes() []analysis.Fact { return []analysis.Fact{new(Summary), new(Treatment)} }

// A Program is one package in SSA form, with what is known of it and of its imports.
type Program struct {
	// Functions are those of the package's source, literals included, in the order of their positions.
	Functions []*ssa.Function

	pass      *analysis.Pass
	ssa       *ssa.Program
	variables map[*types.Var]*ssa.Function // the package-level ones that always hold one function
	fields    treatments

	summaries map[*ssa.Function]*Summary
	methods   map[*types.Func]*Summary   // of interfaces
	earlier   map[*ssa.Function]*Summary // from the round before, for calls that are recursive
}

// Build summarises the package of a pass, and exports the facts.
// If it is to be checked as well, the SSA form also says where variables are mentioned, which buildssa's would not.
func Build(pass *analysis.Pass, isChecked bool) *Program {
	p := &Program{pass: pass, fields: treatments{}}
	initializer := p.buildSSA(isChecked)
	p.variables = functionVariables(initializer, p.Functions)

	p.fields.learn(initializer)
	for _, fn := range p.Functions {
		p.fields.learn(fn)
	}

	p.startRound()
	if isChecked { // a function in a cycle of calls must not seem to leave a lease alone
		for _, fn := range p.Functions {
			p.summary(fn)
		}

		p.startRound()
	}

	p.export()

	return p
}

func (p *Program) buildSSA(isChecked bool) (initializer *ssa.Function) {
	var mode ssa.BuilderMode
	if isChecked {
		mode = ssa.GlobalDebug
	}

	p.ssa = ssa.NewProgram(p.pass.Fset, mode)
	p.ssa.SetNoReturn(p.pass.ResultOf[ctrlflow.Analyzer].(*ctrlflow.CFGs).NoReturn)

	for _, imported := range p.pass.Pkg.Imports() {
		p.ssa.CreatePackage(imported, nil, nil, true)
	}

	pkg := p.ssa.CreatePackage(p.pass.Pkg, p.pass.Files, p.pass.TypesInfo, false)
	pkg.Build()

	initializer = pkg.Func("init")
	p.Functions = slices.Clone(initializer.AnonFuncs)

	for _, object := range p.pass.TypesInfo.Defs {
		if declared, ok := object.(*types.Func); ok && p.ssa.FuncValue(declared) != nil {
			p.Functions = append(p.Functions, p.ssa.FuncValue(declared))
		}
	}

	for i := 0; i < len(p.Functions); i++ {
		p.Functions = append(p.Functions, p.Functions[i].AnonFuncs...)
	}

	slices.SortFunc(p.Functions, func(a, b *ssa.Function) int { return cmp.Compare(a.Pos(), b.Pos()) })

	return initializer
}

// functionVariables finds the variables like "var Get = pool.Get".
func functionVariables(initializer *ssa.Function, others []*ssa.Function) map[*types.Var]*ssa.Function {
	variables := map[*types.Var]*ssa.Function{}
	for store := range Instructions[*ssa.Store](initializer) {
		if variable, fn := globalVariable(store.Addr), FunctionOf(store.Val); variable != nil && fn != nil {
			variables[variable] = fn
		}
	}

	for _, fn := range others {
		for store := range Instructions[*ssa.Store](fn) {
			delete(variables, globalVariable(store.Addr))
		}
	}

	return variables
}

func globalVariable(address ssa.Value) *types.Var {
	global, ok := address.(*ssa.Global)
	if !ok {
		return nil
	}

	variable, _ := global.Object().(*types.Var)

	return variable
}

// FunctionOf gives the function that a value plainly is, or nil.
func FunctionOf(value ssa.Value) *ssa.Function {
	switch value := value.(type) {
	case *ssa.Function:
		return value
	case *ssa.MakeClosure:
		return FunctionOf(value.Fn)
	case *ssa.ChangeType:
		return FunctionOf(value.X)
	default:
		return nil
	}
}

// Instructions gives the instructions of fn that are of one type.
func Instructions[T any](fn *ssa.Function) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, block := range fn.Blocks {
			for _, instruction := range block.Instrs {
				if match, ok := instruction.(T); ok && !yield(match) {
					return
				}
			}
		}
	}
}

func (p *Program) startRound() {
	p.earlier = p.summaries
	p.summaries = map[*ssa.Function]*Summary{}
	p.methods = map[*types.Func]*Summary{}
}

func (p *Program) export() {
	for field, treatment := range p.fields {
		isNews := field.Exported() || treatment.load() == loadOwn
		if field.Pkg() == p.pass.Pkg && treatment != untouched && isNews {
			p.pass.ExportObjectFact(field, &treatment)
		}
	}

	for _, object := range p.Callables() {
		if summary := p.summaryOf(object); summary != nil && (summary.Waits || takesPointers(object)) {
			p.pass.ExportObjectFact(object, summary)
		}
	}
}

func takesPointers(callable types.Object) bool {
	signature := callable.Type().Underlying().(*types.Signature)
	inputs := slices.Collect(signature.Params().Variables())

	if signature.Recv() != nil {
		inputs = append(inputs, signature.Recv())
	}

	return slices.ContainsFunc(inputs, func(input *types.Var) bool { return hasPointers(input.Type()) })
}

// Callables gives the functions, methods and variables of the package that another package can call.
func (p *Program) Callables() []types.Object {
	var callables []types.Object
	for _, object := range p.pass.TypesInfo.Defs {
		if fn, ok := object.(*types.Func); ok && fn.Exported() {
			callables = append(callables, fn)
		}
	}

	for variable := range maps.Keys(p.variables) {
		callables = append(callables, variable)
	}

	slices.SortFunc(callables, func(a, b types.Object) int { return cmp.Compare(a.Pos(), b.Pos()) })

	return callables
}

// Bodies gives the functions of this package that a call of object may run.
// An interface's method is taken to do what the implementations beside it do, but only if it deals in loans.
func (p *Program) Bodies(object types.Object) []*ssa.Function {
	if variable, ok := object.(*types.Var); ok && p.variables[variable] != nil {
		return []*ssa.Function{p.variables[variable]}
	}

	fn, ok := object.(*types.Func)
	if !ok || fn.Pkg() != p.pass.Pkg {
		return nil
	}

	if isAbstract(fn) {
		return p.implementations(fn)
	}

	if body := p.ssa.FuncValue(fn); body != nil && len(body.Blocks) > 0 {
		return []*ssa.Function{body}
	}

	return nil
}

func isAbstract(fn *types.Func) bool {
	receiver := fn.Signature().Recv()

	return receiver != nil && types.IsInterface(receiver.Type())
}

func (p *Program) implementations(method *types.Func) []*ssa.Function {
	signature := method.Signature()
	variables := slices.AppendSeq(slices.Collect(signature.Params().Variables()), signature.Results().Variables())
	if !slices.ContainsFunc(variables, func(v *types.Var) bool { return shape.Carries(v.Type()) }) {
		return nil
	}

	methods := signature.Recv().Type().Underlying().(*types.Interface)

	var bodies []*ssa.Function
	for _, fn := range p.Functions {
		receiver := fn.Signature.Recv()
		if receiver == nil || fn.Name() != method.Name() {
			continue
		}

		if types.Implements(receiver.Type(), methods) || types.Implements(types.NewPointer(receiver.Type()), methods) {
			bodies = append(bodies, fn)
		}
	}

	return bodies
}

// summaryOf gives the summary of something that is called by its name, or nil if it is unknown.
func (p *Program) summaryOf(object types.Object) *Summary {
	fn, isFunction := object.(*types.Func)
	if isFunction {
		if summary := builtinSummary(fn); summary != nil {
			return summary
		}
	}

	if object.Pkg() != p.pass.Pkg {
		if summary := new(Summary); p.pass.ImportObjectFact(object, summary) {
			return summary
		}

		return nil
	}

	if isFunction && isAbstract(fn) {
		return p.methodSummary(fn)
	}

	if bodies := p.Bodies(object); bodies != nil {
		return p.summary(bodies[0])
	}

	return nil
}

func (p *Program) methodSummary(method *types.Func) *Summary {
	if summary, ok := p.methods[method]; ok {
		return summary
	}

	p.methods[method] = new(Summary) // the implementations may call the method, which adds nothing to what they do

	var summaries []*Summary
	for _, body := range p.Bodies(method) {
		summaries = append(summaries, p.summary(body))
	}

	p.methods[method] = nil
	if summaries != nil {
		p.methods[method] = merged(summaries, method.Signature().Results().Len())
	}

	return p.methods[method]
}

func (p *Program) summary(fn *ssa.Function) *Summary {
	if len(fn.Blocks) == 0 && fn.Object() != nil {
		return cmp.Or(p.summaryOf(fn.Object()), unknownSummary(fn.Signature.Params().Len()+1))
	}

	if summary, ok := p.summaries[fn]; ok {
		return summary
	}

	p.summaries[fn] = cmp.Or(p.earlier[fn], new(Summary))
	p.summaries[fn] = p.sweep(fn).summary()

	return p.summaries[fn]
}

func (p *Program) treatment(field *types.Var) Treatment {
	if field.Pkg() == p.pass.Pkg {
		return p.fields[field]
	}

	declared := undeclaredTreatment(field)
	p.pass.ImportObjectFact(field, &declared)

	return max(declared, p.fields[field])
}

// undeclaredTreatment is that of another package's field that has no fact.
func undeclaredTreatment(field *types.Var) Treatment {
	if field.Exported() {
		return untouched
	}

	return assigned
}
