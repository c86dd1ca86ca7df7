// Package alias tells which values point to the same memory, and what a function does with its inputs.
//
// A State follows values through the instructions of one function. Every function of every package is swept once
// with one, which gives its Summary. Summaries are facts, so a call is understood in whichever package it is made.
// Where it is unsure, the package says that two values do not share memory, and that a lease may have been kept.
package alias

import (
	"cmp"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"

	"github.com/poolgen/poolgen/leasecheck/internal/shape"
)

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

func (p *Program) startRound() {
	p.earlier = p.summaries
	p.summaries = map[*ssa.Function]*Summary{}
	p.methods = map[*types.Func]*Summary{}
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

	if isAbstract(fn) && passesLoans(fn) {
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

func passesLoans(method *types.Func) bool {
	signature := method.Signature()
	variables := slices.AppendSeq(slices.Collect(signature.Params().Variables()), signature.Results().Variables())

	return slices.ContainsFunc(variables, func(v *types.Var) bool { return shape.Carries(v.Type()) })
}

// implementations gives the methods of this package that implement an interface's.
func (p *Program) implementations(method *types.Func) []*ssa.Function {
	methods := method.Signature().Recv().Type().Underlying().(*types.Interface)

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

	if summaries != nil {
		p.methods[method] = merged(summaries, method.Signature().Results().Len())
	} else {
		p.methods[method] = p.viewSummary(method)
	}

	return p.methods[method]
}

// viewSummary is for an interface that one type implements whose values carry a lease, and otherwise nil.
// If a loan is behind the interface, then it is of that type. So the results are known, though nothing else is.
func (p *Program) viewSummary(method *types.Func) *Summary {
	carriers := slices.DeleteFunc(p.implementations(method), func(fn *ssa.Function) bool {
		return !shape.Carries(fn.Signature.Recv().Type())
	})
	if len(carriers) != 1 {
		return nil
	}

	summary := unknownSummary(method.Signature().Params().Len() + 1)
	for _, refs := range p.summary(carriers[0]).Results {
		summary.Results = append(summary.Results, refs.Where(func(r Ref) bool { return r.Root == 0 }))
	}

	return summary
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
