package leasecheck

import (
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/ssa"
)

const ignoreDirective = "//poolgen:ignore"

// A report holds the findings in one file. Many paths reach each, and a line gets the first.
type report struct {
	pass     *analysis.Pass
	file     *ast.File
	isTest   bool
	findings map[int]analysis.Diagnostic // by line
}

func newReport(pass *analysis.Pass, file *ast.File) *report {
	isTest := strings.HasSuffix(pass.Fset.File(file.Pos()).Name(), "_test.go")
	return &report{pass: pass, file: file, isTest: isTest, findings: map[int]analysis.Diagnostic{}}
}

func (r *report) add(at token.Pos, format string, args ...any) {
	if _, ok := r.findings[r.line(at)]; !ok {
		r.findings[r.line(at)] = analysis.Diagnostic{Pos: at, Message: fmt.Sprintf(format, args...)}
	}
}

// flush reports the findings that no comment silences.
func (r *report) flush() {
	for node, groups := range ast.NewCommentMap(r.pass.Fset, r.file, r.file.Comments) {
		for _, group := range groups {
			if slices.ContainsFunc(group.List, isIgnoreDirective) {
				r.silence(node, group)
			}
		}
	}
	for _, line := range slices.Sorted(maps.Keys(r.findings)) {
		r.pass.Report(r.findings[line])
	}
}

// silence covers the line that comment ends, or the statement or function below it.
func (r *report) silence(node ast.Node, comment *ast.CommentGroup) {
	first, last := r.line(comment.Pos()), r.line(comment.Pos())
	if node.Pos() > comment.Pos() && !r.followsCode(comment) {
		last = r.line(node.End())
	}
	maps.DeleteFunc(r.findings, func(line int, _ analysis.Diagnostic) bool { return first <= line && line <= last })
}

func (r *report) followsCode(comment *ast.CommentGroup) bool {
	for node := range ast.Preorder(r.file) {
		if node != ast.Node(comment) && node.Pos() < comment.Pos() && r.line(node.Pos()) == r.line(comment.Pos()) {
			return true
		}
	}
	return false
}

func isIgnoreDirective(comment *ast.Comment) bool {
	return strings.Fields(comment.Text)[0] == ignoreDirective
}

func (r *report) line(at token.Pos) int { return r.pass.Fset.Position(at).Line }

// callStart is where the call's expression begins. SSA gives its parenthesis.
func (r *report) callStart(call *ssa.Call) token.Pos {
	enclosing, _ := astutil.PathEnclosingInterval(r.file, call.Pos(), call.Pos()+1)
	return enclosing[0].Pos()
}

// isComparedOnly reports whether the variable at a position is there for its address, and its object is not read.
func (r *report) isComparedOnly(at token.Pos) bool {
	enclosing, _ := astutil.PathEnclosingInterval(r.file, at, at+1)
	switch parent := enclosing[1].(type) {
	case *ast.BinaryExpr:
		return true
	case *ast.IndexExpr:
		return parent.Index == enclosing[0]
	case *ast.CallExpr:
		function, ok := parent.Fun.(*ast.SelectorExpr)
		return ok && comparesOnly.MatchString(function.Sel.Name)
	}
	return false
}
