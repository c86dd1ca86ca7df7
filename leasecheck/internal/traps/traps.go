// Package traps finds the configs that fall into a trap of commons-pool's defaults.
//
// It works out the config that each call of a pool's constructor ends with. The defaults and the presets are read from
// the generated code, like any function of the user's, so they are right for every version of poolgen. What cannot be
// read is unknown, and no finding rests on an unknown.
package traps

import (
	"go/ast"
	"go/types"
	"reflect"
	"slices"

	"golang.org/x/tools/go/analysis"
)

// Analyzer reports nothing. Its result is a *Result.
var Analyzer = &analysis.Analyzer{
	Name:       "pooltraps",
	Doc:        "find configs of poolgen's pools that fall into a trap of the defaults",
	FactTypes:  []analysis.Fact{new(reachesPool), new(reachesEvict), new(summary), new(capacity)},
	ResultType: reflect.TypeFor[*Result](),
	Run:        run,
}

// A Result is what the configs in a package show.
type Result struct {
	// Findings are in order of position. Test files have none, as tests set odd values on purpose.
	Findings   []analysis.Diagnostic
	Capacities Capacities
}

// reachesPool marks a package that declares a pool, or depends on one that does.
type reachesPool struct{}

func (*reachesPool) AFact() {}

func run(pass *analysis.Pass) (any, error) {
	exportReachesEvict(pass)

	if !importsMarked(pass, new(reachesPool)) && !declaresConfig(pass.Pkg) {
		return new(Result), nil
	}
	pass.ExportPackageFact(new(reachesPool))

	var findings []analysis.Diagnostic

	r := newReader(pass)
	capacities := importCapacities(pass)
	for at := range r.root.Preorder() {
		switch node := at.Node().(type) {
		case *ast.FuncDecl:
			r.exportSummary(node)
		case *ast.AssignStmt:
			findings = append(findings, r.bareInAssignment(node)...)
		case *ast.CompositeLit:
			findings = append(findings, r.bareInLiteral(node)...)
		case *ast.CallExpr:
			findings = append(findings, r.bareInCall(node)...)
			if p, ok := r.poolMadeAt(at); ok {
				findings = append(findings, p.findings()...)
				r.noteCapacity(capacities, at, p)
			}
		}
	}

	slices.SortStableFunc(findings, func(a, b analysis.Diagnostic) int { return int(a.Pos - b.Pos) })

	capacities.export(pass)

	return &Result{Findings: findings, Capacities: capacities}, nil
}

// importsMarked reports whether a package that is imported directly has a fact of mark's type.
func importsMarked(pass *analysis.Pass, mark analysis.Fact) bool {
	return slices.ContainsFunc(pass.Pkg.Imports(), func(imported *types.Package) bool {
		return pass.ImportPackageFact(imported, mark)
	})
}
