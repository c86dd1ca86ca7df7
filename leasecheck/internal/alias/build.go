package alias

import (
	"cmp"
	"go/types"
	"iter"
	"slices"

	"golang.org/x/tools/go/analysis/passes/ctrlflow"
	"golang.org/x/tools/go/ssa"
)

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
