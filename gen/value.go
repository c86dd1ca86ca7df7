package gen

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ast/astutil"
)

// A value is V, the type that the pool lends. It can always be nil.
type value struct {
	expr ast.Expr // spelled with the user's names, so an alias stays an alias
	typ  types.Type

	// zero is new(T) or make(T). It is nil if Go cannot allocate an object that way.
	zero *ast.CallExpr
	// zeroIsOurs is whether T is a literal or the package's own, so that its zero value can be trusted.
	zeroIsOurs bool
}

func (v value) String() string { return describe(v.expr) }

// resolveType gives t with its real import paths, and the type that it names.
func (pkg *loadedPackage) resolveType(t typeExpr) (ast.Expr, types.Type, error) {
	expr, err := pkg.qualifyType(t.expr)
	if err != nil {
		return nil, nil, err
	}
	// As an element, the expression must be a type that a variable can have.
	slice, err := pkg.typeOf(&ast.ArrayType{Elt: expr})
	if err != nil {
		return nil, nil, fmt.Errorf("%w; give a type that a variable can have, with type arguments if it is generic", err)
	}
	typ := slice.Underlying().(*types.Slice).Elem()
	return expr, typ, pkg.checkDefinition(typ)
}

func (pkg *loadedPackage) resolveValue(t typeExpr) (value, error) {
	expr, typ, err := pkg.resolveType(t)
	if err != nil {
		return value{}, err
	}
	v := value{expr: expr, typ: typ}
	if !isOwnValue(v.typ) {
		v.expr, v.typ = &ast.StarExpr{X: expr}, types.NewPointer(v.typ)
	}

	switch underlying := v.typ.Underlying().(type) {
	case *types.Map:
		v.zero, v.zeroIsOurs = call(ast.NewIdent("make"), v.expr), pkg.owns(v.typ)
	case *types.Pointer:
		if elem := pkg.spellElem(v.expr, underlying); elem != nil && !isIncomplete(underlying.Elem()) {
			v.zero, v.zeroIsOurs = call(ast.NewIdent("new"), elem), pkg.owns(underlying.Elem())
		}
	}
	return v, nil
}

func call(function ast.Expr, args ...ast.Expr) *ast.CallExpr {
	return &ast.CallExpr{Fun: function, Args: args}
}

// qualifyType checks each name in expr, and spells it with its real import path.
func (pkg *loadedPackage) qualifyType(expr ast.Expr) (ast.Expr, error) {
	replacements := map[ast.Node]ast.Expr{}
	for e := range lookups(expr) {
		r, err := pkg.qualify(referenceAt(e))
		if err != nil {
			return nil, err
		}
		_, err = pkg.lookup(r)
		if errors.Is(err, errNotFound) {
			return nil, fmt.Errorf("package %s declares no type %s; %s", cmp.Or(r.path, pkg.name), r.name,
				suggest(r.name, namesOf[*types.TypeName](pkg, r.path), "a type of another package is written importpath.Name"))
		}
		if err == nil && r.path == "" {
			err = pkg.checkDeclared(r.name)
		}
		if err != nil {
			return nil, err
		}
		replacements[e] = r.expr()
	}
	return astutil.Apply(expr, nil, func(c *astutil.Cursor) bool {
		if e, ok := replacements[c.Node()]; ok {
			c.Replace(e)
		}
		return true
	}).(ast.Expr), nil
}

// checkDefinition checks the definition that t stands for, behind any alias or pointer.
func (pkg *loadedPackage) checkDefinition(t types.Type) error {
	if err := pkg.checkDeclared(pkg.localName(t)); err != nil {
		return err
	}
	// Unless refused, a type that takes its methods from an unreadable one would lose its Close or Reset in silence.
	for _, path := range slices.Sorted(maps.Keys(pkg.imports)) {
		if isUnreadable(pkg.imports[path]) && embedsInvalid(t, map[types.Type]bool{}) {
			return pkg.checkImportable(pkg.imports[path])
		}
	}
	if pointee(t).Underlying() == types.Typ[types.Invalid] {
		return pkg.blame("it is defined by a type that does not compile", adviceBuild)
	}
	return nil
}

// embedsInvalid reports whether t is invalid, or embeds a type that is, at any depth.
func embedsInvalid(t types.Type, seen map[types.Type]bool) bool {
	if t = pointee(t).Underlying(); seen[t] {
		return false
	}
	seen[t] = true
	var embedded []types.Type
	switch t := t.(type) {
	case *types.Interface:
		embedded = slices.Collect(t.EmbeddedTypes())
	case *types.Struct:
		for field := range t.Fields() {
			if field.Embedded() {
				embedded = append(embedded, field.Type())
			}
		}
	}
	return t == types.Typ[types.Invalid] || slices.ContainsFunc(embedded, func(t types.Type) bool { return embedsInvalid(t, seen) })
}

// localName gives the name of this package's type behind any alias or pointer, or "".
func (pkg *loadedPackage) localName(t types.Type) string {
	if named, ok := pointee(t).(*types.Named); ok && named.Obj().Pkg() == pkg.types {
		return named.Obj().Name()
	}
	return ""
}

// pointee gives T for *T and for T, without aliases.
func pointee(t types.Type) types.Type {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	return types.Unalias(t)
}

// isOwnValue reports whether a pool of t lends t itself, and not a pointer to it.
func isOwnValue(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Interface, *types.Pointer, *types.Map, *types.Chan, *types.Signature:
		return true
	}
	return false
}

// owns reports whether t is a literal, predeclared, or defined by this package.
// An alias of another package's type is still that package's.
func (pkg *loadedPackage) owns(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return !ok || named.Obj().Pkg() == nil || named.Obj().Pkg() == pkg.types
}

// spellElem spells what a pointer points to, or gives nil if the package has no name for it.
func (pkg *loadedPackage) spellElem(expr ast.Expr, pointer *types.Pointer) ast.Expr {
	if _, ok := expr.(*ast.StarExpr); ok {
		return withoutStar(expr)
	}
	elem, err := parseType(types.TypeString(pointer.Elem(), (*types.Package).Path))
	if err == nil {
		elem, err = pkg.qualifyType(elem)
	}
	if err != nil {
		return nil
	}
	if spelled, err := pkg.typeOf(&ast.StarExpr{X: elem}); err != nil || !types.Identical(spelled, pointer) {
		return nil
	}
	return elem
}

// isIncomplete reports whether t holds a C type of unknown size, which only C can allocate.
// cgo defines each as its own Incomplete, whose field is the mark.
func isIncomplete(t types.Type) bool {
	fields, ok := t.Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), func(f *types.Var) bool {
		return f.Pkg().Path() == "runtime/cgo" || isIncomplete(f.Type())
	})
}
