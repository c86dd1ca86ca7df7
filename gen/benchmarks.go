package gen

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
)

// useHook has the shape of a -bench-use function. The pool never calls it.
var useHook = &hook{name: "bench-use", results: []results{returnsNothing}}

// resolveBenchmarks checks what the benchmarks call, and gives where they can be built.
func (pkg *loadedPackage) resolveBenchmarks(p *pool) (condition, error) {
	if p.benchUse == "" {
		return pkg.resolveBenchObjects(p)
	}
	if err := pkg.checkBenchUse(p); err != nil {
		return nil, fmt.Errorf("-bench-use %s: %w", p.benchUse, err)
	}
	where, err := pkg.resolveBenchObjects(p)
	return where.and(whereAnyBuilt(pkg.index[p.benchUse])), err
}

func (pkg *loadedPackage) checkBenchUse(p *pool) (err error) {
	if sites := pkg.index[p.benchUse]; len(sites) > 0 && len(withoutTests(sites)) == 0 {
		if pkg, err = pkg.withTests(p.request, sites[1:]); err != nil {
			return err
		}
	}
	switch _, err := pkg.bindFunction(useHook, p, reference{name: p.benchUse}); {
	case errors.Is(err, errNotFound):
		return fmt.Errorf("no file with the clause \"package %s\" declares it; add func %s(%s) to one, or to a test file", pkg.name, p.benchUse, p.value)
	case err != nil:
		return err
	}
	return p.checkRealObjects()
}

// checkRealObjects checks that the benchmarks, whose pools have no keys, can make the objects that -bench-use needs.
func (p *pool) checkRealObjects() error {
	switch {
	case p.benchFactory != "" || p.bindings[makeHook] != nil:
		return nil
	case p.bindings[keyedMakeHook] != nil:
		return fmt.Errorf("-make %s takes a key, and the benchmarks have none to give it; "+
			"add -bench-factory, with a Make that calls it with a typical key", p.hookFlags[makeHook])
	case p.hookFlags[makeHook] == "none":
		return fmt.Errorf("-make none leaves the benchmarks no way to make a real %s; add -bench-factory", p.value)
	}
	return fmt.Errorf("the benchmarks have no way to make a real %s; add -make or -bench-factory", p.value)
}

// withTests type-checks a copy of the package with its hand-written test files,
// except those of other platforms that declare a name again.
func (pkg *loadedPackage) withTests(r request, repeats []site) (*loadedPackage, error) {
	tested := *pkg
	tested.built, tested.typeErrors = slices.Clone(pkg.built), nil
	for _, s := range pkg.members {
		if s.isTest() && s.header == nil && !slices.ContainsFunc(repeats, func(repeat site) bool { return repeat.source == s }) {
			tested.built = append(tested.built, s.syntax)
		}
	}
	if err := tested.loadImports([]request{r}); err != nil {
		return nil, err
	}
	tested.checkDeclarations()
	return &tested, nil
}

// resolveBenchObjects checks that the benchmarks have a source of objects, and gives where it can be built.
func (pkg *loadedPackage) resolveBenchObjects(p *pool) (condition, error) {
	if p.benchFactory == "" {
		if pointer, ok := p.value.typ.Underlying().(*types.Pointer); ok && p.benchUse == "" && p.wants(benchPart) && isIncomplete(pointer.Elem()) {
			return nil, fmt.Errorf("-type %s: only C can allocate one, so the benchmarks have no stand-in; add -bench-factory or -bench=false", p.typ.flag)
		}
		return p.builtOn, nil
	}

	factory := p.stem.rename("ThingPoolFactory")
	want := fmt.Sprintf("func %s(*testing.B) %s", p.benchFactory, factory)
	sites := slices.DeleteFunc(slices.Clone(pkg.index[p.benchFactory]), func(s site) bool { return !s.source.isTest() })
	if len(sites) == 0 {
		return nil, fmt.Errorf("-bench-factory %s: no test file with the clause \"package %s\" declares it; add %s to one", p.benchFactory, pkg.name, want)
	}
	for _, s := range sites {
		if !isBenchFactory(s, factory) {
			return nil, fmt.Errorf("-bench-factory %s: %s: it must be declared as %s", p.benchFactory, pkg.position(s.name.Pos()), want)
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
