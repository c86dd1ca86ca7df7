// Package leasecheck is the analyzer behind poolgen vet. It finds leases that are never ended, pooled objects and
// their memory that outlive the loan, and settings that do not do what they seem to. docs/vet.md is the manual.
package leasecheck

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/poolgen/poolgen/leasecheck/internal/loans"
	"github.com/poolgen/poolgen/leasecheck/internal/traps"
)

// Analyzer checks the use of every pool that poolgen has generated.
var Analyzer = &analysis.Analyzer{
	Name: "leasecheck",
	Doc: `find misuse of poolgen's pools

A lease must be ended, or handed on, on every path from a borrow that succeeded.
Neither its object nor the object's memory may be used once the loan has ended.
A pool's settings must not fall into the traps of the defaults.
A //poolgen:ignore comment silences a finding.`,
	Requires: []*analysis.Analyzer{loans.Analyzer, traps.Analyzer},
	Run:      run,
}

// A line is the findings on one line of source.
type line []analysis.Diagnostic

func run(pass *analysis.Pass) (any, error) {
	ofLoans := pass.ResultOf[loans.Analyzer].([]analysis.Diagnostic)
	ofTraps := pass.ResultOf[traps.Analyzer].(*traps.Result).Findings

	for _, file := range pass.Files {
		if isGenerated(pass, file) {
			continue
		}

		lines := byLine(pass, file, ofLoans)
		for number, findings := range lines {
			lines[number] = findings[:1] // many paths reach a fault, and the first tells it
		}

		for number, findings := range byLine(pass, file, ofTraps) {
			lines[number] = append(lines[number], findings...)
		}

		if len(lines) > 0 {
			silence(pass.Fset, file, lines)
		}

		for _, number := range slices.Sorted(maps.Keys(lines)) {
			for _, finding := range lines[number] {
				pass.Report(finding)
			}
		}
	}

	return nil, nil
}

func byLine(pass *analysis.Pass, file *ast.File, findings []analysis.Diagnostic) map[int]line {
	lines := map[int]line{}
	for _, finding := range findings {
		if file.FileStart <= finding.Pos && finding.Pos < file.FileEnd {
			number := lineOf(pass.Fset, finding.Pos)
			lines[number] = append(lines[number], finding)
		}
	}

	return lines
}

// isGenerated does not count cgo's copy of a file, whose line directives point at the original.
func isGenerated(pass *analysis.Pass, file *ast.File) bool {
	return ast.IsGenerated(file) && pass.Fset.Position(file.Package).Filename == pass.Fset.File(file.Package).Name()
}

// lineOf ignores line directives, which may give two lines the same number.
func lineOf(fset *token.FileSet, at token.Pos) int { return fset.PositionFor(at, false).Line }
