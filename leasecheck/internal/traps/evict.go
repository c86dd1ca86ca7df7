package traps

import (
	"go/ast"
	"slices"

	"golang.org/x/tools/go/analysis"
)

const evict = "Evict"

// reachesEvict marks a package that names a method Evict, or depends on one that does.
type reachesEvict struct{}

func (*reachesEvict) AFact() {}

func exportReachesEvict(pass *analysis.Pass) {
	if importsEvict(pass) || slices.ContainsFunc(pass.Files, namesEvict) {
		pass.ExportPackageFact(new(reachesEvict))
	}
}

// importsEvict reports whether a function of another package could run Evict on a pool that it is given.
func importsEvict(pass *analysis.Pass) bool { return importsMarked(pass, new(reachesEvict)) }

// namesEvict passes over generated files, as each pool's own code names the method.
func namesEvict(file *ast.File) bool {
	if ast.IsGenerated(file) {
		return false
	}

	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok && selector.Sel.Name == evict {
			return true
		}
	}

	return false
}
