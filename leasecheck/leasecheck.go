// Package leasecheck is the analyzer behind poolgen vet. It finds leases that
// are never ended, and pooled objects that are used after their loan.
// docs/vet.md is the manual.
package leasecheck

import (
	"go/ast"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/ctrlflow"
	"golang.org/x/tools/go/ssa"
)

// Analyzer checks the leases of every pool that poolgen has generated.
var Analyzer = &analysis.Analyzer{
	Name: "leasecheck",
	Doc: `find leaked leases of poolgen's pools, and objects used after Return

A lease must be ended, or handed on, on every path from a borrow that succeeded.
Its object must not be used once Return or Invalidate has ended the loan.
A //poolgen:ignore comment silences a finding.`,
	Requires: []*analysis.Analyzer{ctrlflow.Analyzer},
	Run:      run,
}

func run(pass *analysis.Pass) (any, error) {
	if !hasLeases(pass.TypesInfo) {
		return nil, nil
	}
	functions := buildFunctions(pass)
	for _, file := range pass.Files {
		if isGenerated(pass, file) {
			continue
		}
		report := newReport(pass, file)
		for _, fn := range functions {
			if file.FileStart <= fn.Pos() && fn.Pos() < file.FileEnd {
				for _, origin := range leaseOrigins(fn) {
					follow(origin, report)
				}
			}
		}
		report.flush()
	}
	return nil, nil
}

func hasLeases(info *types.Info) bool {
	for _, expr := range info.Types {
		if results, ok := expr.Type.(*types.Tuple); isLease(expr.Type) || ok && results.Len() > 0 && isLease(results.At(0).Type()) {
			return true
		}
	}
	return false
}

// isGenerated does not count cgo's copy of a file, whose line directives point at the original.
func isGenerated(pass *analysis.Pass, file *ast.File) bool {
	return ast.IsGenerated(file) && pass.Fset.Position(file.Package).Filename == pass.Fset.File(file.Package).Name()
}

// buildFunctions gives every function of the package in SSA form. The buildssa pass would
// leave out where variables are mentioned, and the literals in package-level variables.
func buildFunctions(pass *analysis.Pass) []*ssa.Function {
	program := ssa.NewProgram(pass.Fset, ssa.GlobalDebug)
	program.SetNoReturn(pass.ResultOf[ctrlflow.Analyzer].(*ctrlflow.CFGs).NoReturn)
	for _, imported := range pass.Pkg.Imports() {
		program.CreatePackage(imported, nil, nil, true)
	}
	pkg := program.CreatePackage(pass.Pkg, pass.Files, pass.TypesInfo, false)
	pkg.Build()

	functions := slices.Clone(pkg.Func("init").AnonFuncs)
	for _, object := range pass.TypesInfo.Defs {
		if declared, ok := object.(*types.Func); ok && program.FuncValue(declared) != nil {
			functions = append(functions, program.FuncValue(declared))
		}
	}
	for i := 0; i < len(functions); i++ {
		functions = append(functions, functions[i].AnonFuncs...)
	}
	return functions
}
