package flatten

import (
	"go/ast"
	"go/types"
	"slices"
)

// editCode gives each name its flat spelling, and leaves a gap for each that the generator spells.
func (f *File) editCode(p *parts) {
	for _, decl := range f.syntax.Decls[len(f.importDecls()):] {
		ast.PreorderStack(decl, nil, func(n ast.Node, stack []ast.Node) bool {
			switch n := n.(type) {
			case *ast.SelectorExpr:
				if imported := f.qualifier(p, n); imported != nil {
					f.editQualified(p, n, imported)
					return false
				}
			case *ast.Ident:
				f.editName(p, n, f.resolve(p, n, stack))
			}
			return true
		})
	}
}

// qualifier gives the package that a selector is on, or nil if it selects a field or a method.
func (f *File) qualifier(p *parts, selector *ast.SelectorExpr) *types.Package {
	id, ok := selector.X.(*ast.Ident)
	if !ok {
		return nil
	}
	name, ok := f.resolve(p, id, []ast.Node{selector}).(*types.PkgName)
	if !ok {
		return nil
	}
	return name.Imported()
}

func (f *File) editQualified(p *parts, selector *ast.SelectorExpr, imported *types.Package) {
	name := selector.Sel.Name
	if object := imported.Scope().Lookup(name); object != nil { // only a part has any
		f.editName(p, selector, object)
		return
	}
	f.leaveGap(selector, f.between(selector.Pos(), selector.End()), Gap{Path: imported.Path(), Name: name})
}

// editName edits n, which is X or part.X, and stands for object.
func (f *File) editName(p *parts, n ast.Node, object types.Object) {
	if object == nil {
		return
	}

	name := p.flatName(object)
	isAny := object.Parent() == types.Universe && name == "any" // packages older than generics declare their own
	switch {
	case isAny || isStandIn(object, "V", "K"):
		f.leaveGap(n, name, Gap{Name: name})
	case object.Parent() == types.Universe:
		f.Builtins = append(f.Builtins, name)
	case name != f.between(n.Pos(), n.End()):
		f.replace(n, name)
	}
}

// resolve gives what id stands for, or nil if that is not known.
//
// The checker passes over some of what surrounds a name from a stand-in, such as the T
// in atomic.Pointer[T] and in ctx.Value(k).(T). The scopes still say what those names are.
func (f *File) resolve(p *parts, id *ast.Ident, stack []ast.Node) types.Object {
	if object := p.info.Uses[id]; object != nil {
		return object
	}
	if object, ok := p.info.Defs[id]; ok {
		return object
	}
	if !isScoped(id, stack) {
		return nil
	}

	scope := p.packages[f.part].Scope().Innermost(id.Pos())
	_, object := scope.LookupParent(id.Name, id.Pos())
	return object
}

// isScoped reports whether syntax alone shows that id is looked up in a scope.
// The bare key of a literal whose type is not known is taken for a field.
func isScoped(id *ast.Ident, stack []ast.Node) bool {
	switch parent := stack[len(stack)-1].(type) {
	case *ast.SelectorExpr:
		return id != parent.Sel
	case *ast.Field:
		return !slices.Contains(parent.Names, id)
	case *ast.KeyValueExpr:
		literal := stack[len(stack)-2].(*ast.CompositeLit)
		_, isArray := literal.Type.(*ast.ArrayType)
		return id != parent.Key || isArray
	}
	return true
}
