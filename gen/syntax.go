package gen

import (
	"go/ast"
	"iter"
	"slices"
)

// lookups yields, in source order, each name under root that belongs to a
// scope: an identifier, or a selector on one. It leaves out the names of
// fields, methods and parameters where they are declared, and struct keys.
func lookups(root ast.Node) iter.Seq[ast.Expr] {
	return func(yield func(ast.Expr) bool) {
		more := true
		ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
			switch n := n.(type) {
			case *ast.SelectorExpr:
				if _, ok := n.X.(*ast.Ident); ok {
					more = more && yield(n)
					return false
				}
			case *ast.Ident:
				if len(stack) == 0 || !namesMember(stack[len(stack)-1], n) {
					more = more && yield(n)
				}
			}
			return more
		})
	}
}

func namesMember(parent ast.Node, id *ast.Ident) bool {
	switch parent := parent.(type) {
	case *ast.SelectorExpr:
		return parent.Sel == id
	case *ast.Field:
		return slices.Contains(parent.Names, id)
	case *ast.FuncDecl:
		return parent.Recv != nil
	case *ast.KeyValueExpr:
		return parent.Key == id
	}
	return false
}

// A declaration is the place where a package-level name or a method is declared.
type declaration struct {
	name *ast.Ident
	node ast.Node // a *ast.TypeSpec, *ast.ValueSpec or *ast.FuncDecl
}

// declarations yields what file declares. The key of a method is Type.Method.
func declarations(file *ast.File) iter.Seq2[string, declaration] {
	return func(yield func(string, declaration) bool) {
		more := true
		add := func(prefix string, name *ast.Ident, node ast.Node) {
			more = more && (name.Name == "_" || yield(prefix+name.Name, declaration{name, node}))
		}
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				add(receiverPrefix(decl), decl.Name, decl)
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					switch spec := spec.(type) {
					case *ast.TypeSpec:
						add("", spec.Name, spec)
					case *ast.ValueSpec:
						for _, name := range spec.Names {
							add("", name, spec)
						}
					}
				}
			}
		}
	}
}

func receiverPrefix(decl *ast.FuncDecl) string {
	if decl.Recv == nil {
		return ""
	}
	for e := range lookups(decl.Recv) {
		return referenceAt(e).name + "."
	}
	return "."
}
