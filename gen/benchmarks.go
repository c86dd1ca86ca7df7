package gen

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
)

// resolveBenchmarks checks that the benchmarks have a source of objects, and
// gives where they can be built.
func (pkg *loadedPackage) resolveBenchmarks(p *pool) (condition, error) {
	if p.benchFactory == "" {
		if pointer, ok := p.value.typ.Underlying().(*types.Pointer); ok && p.wants(benchPart) && isIncomplete(pointer.Elem()) {
			return condition{}, fmt.Errorf("-type %s: only C can allocate one, so the benchmarks have no stand-in; add -bench-factory or -bench=false", p.typ.flag)
		}
		return p.builtOn, nil
	}

	factory := p.stem.rename("ThingPoolFactory")
	want := fmt.Sprintf("func %s(*testing.B) %s", p.benchFactory, factory)
	sites := slices.DeleteFunc(slices.Clone(pkg.index[p.benchFactory]), func(s site) bool { return !s.source.isTest() })
	if len(sites) == 0 {
		return condition{}, fmt.Errorf("-bench-factory %s: no test file with the clause \"package %s\" declares it; add %s to one", p.benchFactory, pkg.name, want)
	}
	for _, s := range sites {
		if !isBenchFactory(s, factory) {
			return condition{}, fmt.Errorf("-bench-factory %s: %s: it must be declared as %s", p.benchFactory, pkg.position(s.name.Pos()), want)
		}
	}
	return p.builtOn.and(whereAnyBuilt(sites)), nil
}

// isBenchFactory goes by spelling, because the result's type is not generated yet.
func isBenchFactory(s site, factory string) bool {
	decl, ok := s.node.(*ast.FuncDecl)
	if !ok || decl.Type.TypeParams != nil || decl.Type.Params.NumFields() != 1 || decl.Type.Results.NumFields() != 1 ||
		types.ExprString(decl.Type.Results.List[0].Type) != factory {
		return false
	}
	param := types.ExprString(decl.Type.Params.List[0].Type)
	return slices.ContainsFunc(s.source.syntax.Imports, func(spec *ast.ImportSpec) bool {
		qualifier := "testing."
		if spec.Name != nil {
			if qualifier = spec.Name.Name + "."; qualifier == ".." {
				qualifier = ""
			}
		}
		return importPath(spec) == "testing" && (param == "*"+qualifier+"B" || param == qualifier+"TB")
	})
}
