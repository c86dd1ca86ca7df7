package alias

import (
	"cmp"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// FactTypes are those that an analyzer must declare to use this package. It must also require ctrlflow.
func FactTypes() []analysis.Fact { return []analysis.Fact{new(Summary), new(Treatment)} }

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

	for variable := range p.variables {
		callables = append(callables, variable)
	}

	slices.SortFunc(callables, func(a, b types.Object) int { return cmp.Compare(a.Pos(), b.Pos()) })

	return callables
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
