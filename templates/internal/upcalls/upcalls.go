// Package upcalls finds the ways by which a package could call code of the packages that import it.
//
// It goes by types, and follows no value. An importer's code can get in only as a function or behind
// an interface, through something that the importer can name, or inside an any that is then asserted.
package upcalls

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
)

// plainInterfaces are passed everywhere as data, and are not counted as callbacks.
var plainInterfaces = []string{"error", "context.Context"}

// Package is a package that has been type-checked.
type Package struct {
	Types  *types.Package
	Info   *types.Info
	Syntax []*ast.File
}

// Find gives each way up from one of the packages, and its position. The ways are named as follows.
//
//	low.Name                    a type or a variable
//	low.Type.Name               a field, or a method of an interface
//	low.Type.Func(name)         a parameter; one with no name has its number
//	low.Type.Func() name        a result
//	low.Type.Func[T]            a type parameter
//	low.Type.Func asserts Type  a type assertion, or a case of a type switch
func Find(packages []Package) map[string]token.Pos {
	f := &finder{
		own:     map[*types.Package]bool{},
		visited: map[*types.Named]bool{},
		found:   map[string]token.Pos{},
	}
	for _, pkg := range packages {
		f.own[pkg.Types] = true
	}

	for _, pkg := range packages {
		f.visitExports(pkg.Types)
		f.visitAssertions(pkg)
	}

	return f.found
}

type finder struct {
	own     map[*types.Package]bool
	visited map[*types.Named]bool
	found   map[string]token.Pos
}

func (f *finder) visitExports(pkg *types.Package) {
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}

		named, isNamed := object.Type().(*types.Named)
		if function, ok := object.(*types.Func); ok {
			f.visitFunction(qualified(object), function)
		} else if isNamed && named.Obj() == object {
			f.visitType(named)
		} else {
			f.visitPlace(qualified(object), object)
		}
	}
}

// visitType lists the members of a type that importers can get hold of, whether or not they can name it.
func (f *finder) visitType(named *types.Named) {
	if f.visited[named] {
		return
	}
	f.visited[named] = true

	name := qualified(named.Obj())
	f.visitTypeParameters(name, named.TypeParams())

	switch underlying := named.Underlying().(type) {
	case *types.Struct:
		for _, field := range openFields(underlying) {
			f.visitPlace(name+"."+field.Name(), field)
		}
	case *types.Interface:
		for method := range underlying.Methods() {
			f.visitPlace(name+"."+method.Name(), method)
		}
	default:
		if f.exposed().holdsCode(underlying) {
			f.found[name] = named.Obj().Pos()
		}
	}

	for method := range named.Methods() {
		if method.Exported() {
			f.visitFunction(name+"."+method.Name(), method)
		}
	}
}

func (f *finder) visitFunction(name string, function *types.Func) {
	signature := function.Signature()
	f.visitTypeParameters(name, signature.TypeParams())

	for i, parameter := range slices.Collect(signature.Params().Variables()) {
		f.visitPlace(fmt.Sprintf("%s(%s)", name, nameOrNumber(parameter, i)), parameter)
	}
	for i, result := range slices.Collect(signature.Results().Variables()) {
		f.visitPlace(fmt.Sprintf("%s() %s", name, nameOrNumber(result, i)), result)
	}
}

func (f *finder) visitTypeParameters(name string, list *types.TypeParamList) {
	for parameter := range list.TypeParams() {
		if f.exposed().holdsCode(parameter.Constraint()) {
			f.found[fmt.Sprintf("%s[%s]", name, parameter.Obj().Name())] = parameter.Obj().Pos()
		}
	}
}

func (f *finder) visitPlace(name string, place types.Object) {
	if f.exposed().holdsCode(place.Type()) {
		f.found[name] = place.Pos()
	}
}

// visitAssertions takes no account of where an operand came from, so a copy in a variable hides nothing.
func (f *finder) visitAssertions(pkg Package) {
	for _, file := range pkg.Syntax {
		for _, declaration := range file.Decls {
			where := pkg.Types.Name() + declaredName(pkg.Info, declaration)

			for node := range ast.Preorder(declaration) {
				operand, targets := assertion(node)
				if operand == nil || isError(pkg.Info.TypeOf(operand)) {
					continue
				}

				for _, target := range targets {
					if f.isAssertedCode(pkg.Info.TypeOf(target)) {
						f.found[where+" asserts "+types.ExprString(target)] = target.Pos()
					}
				}
			}
		}
	}
}

// isAssertedCode counts even the plain interfaces: here they would give methods to a record that had none.
func (f *finder) isAssertedCode(target types.Type) bool {
	return isPlainInterface(target) || f.hidden().holdsCode(target)
}

// assertion gives the operand and the types of a type assertion or a type switch, or else nil.
func assertion(node ast.Node) (operand ast.Expr, targets []ast.Expr) {
	switch node := node.(type) {
	case *ast.TypeAssertExpr:
		if node.Type != nil {
			return node.X, []ast.Expr{node.Type}
		}
	case *ast.TypeSwitchStmt:
		for _, clause := range node.Body.List {
			targets = append(targets, clause.(*ast.CaseClause).List...)
		}

		for inner := range ast.Preorder(node.Assign) {
			if guard, ok := inner.(*ast.TypeAssertExpr); ok {
				return guard.X, targets
			}
		}
	}

	return nil, nil
}

// declaredName gives .Func or .Type.Func, and nothing for another declaration.
func declaredName(info *types.Info, declaration ast.Decl) string {
	function, ok := declaration.(*ast.FuncDecl)
	if !ok {
		return ""
	}

	name := "." + function.Name.Name
	if function.Recv == nil {
		return name
	}

	owner := types.Unalias(info.TypeOf(function.Recv.List[0].Type))
	if pointer, ok := owner.(*types.Pointer); ok {
		owner = types.Unalias(pointer.Elem())
	}

	return "." + owner.(*types.Named).Obj().Name() + name
}

func qualified(object types.Object) string { return object.Pkg().Name() + "." + object.Name() }

func nameOrNumber(variable *types.Var, index int) string {
	if variable.Name() == "" || variable.Name() == "_" {
		return strconv.Itoa(index + 1)
	}

	return variable.Name()
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

func isPlainInterface(t types.Type) bool {
	return slices.Contains(plainInterfaces, types.Unalias(t).String())
}
