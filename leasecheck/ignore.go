package leasecheck

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"
)

const ignoreDirective = "//poolgen:ignore"

// silence removes the lines that a directive covers: the one that it ends, or the statement or function below it.
func silence(fset *token.FileSet, file *ast.File, lines map[int]line) {
	for node, comments := range ast.NewCommentMap(fset, file, file.Comments) {
		for _, comment := range comments {
			if !slices.ContainsFunc(comment.List, isIgnoreDirective) {
				continue
			}

			first := lineOf(fset, comment.Pos())
			last := first
			if node.Pos() > comment.Pos() && !followsCode(fset, file, comment) {
				last = lineOf(fset, node.End())
			}

			maps.DeleteFunc(lines, func(number int, _ line) bool { return first <= number && number <= last })
		}
	}
}

func isIgnoreDirective(comment *ast.Comment) bool {
	return strings.Fields(comment.Text)[0] == ignoreDirective
}

func followsCode(fset *token.FileSet, file *ast.File, comment *ast.CommentGroup) bool {
	for node := range ast.Preorder(file) {
		isBefore := node != ast.Node(comment) && node.Pos() < comment.Pos()
		if isBefore && lineOf(fset, node.Pos()) == lineOf(fset, comment.Pos()) {
			return true
		}
	}

	return false
}
