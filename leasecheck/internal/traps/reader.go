package traps

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// A reader answers questions about the source of one package, without its test files.
type reader struct {
	pass *analysis.Pass
	info *types.Info
	root inspector.Cursor

	definitions map[types.Object]inspector.Cursor
	uses        map[types.Object][]inspector.Cursor // in source order

	summaries map[*types.Func]summary
	reading   map[types.Object]bool // what is being read now. To meet it again is to go in a circle
}

func newReader(pass *analysis.Pass) *reader {
	files := slices.DeleteFunc(slices.Clone(pass.Files), func(file *ast.File) bool {
		return strings.HasSuffix(pass.Fset.Position(file.Package).Filename, "_test.go")
	})
	r := &reader{
		pass:        pass,
		info:        pass.TypesInfo,
		root:        inspector.New(files).Root(),
		definitions: map[types.Object]inspector.Cursor{},
		uses:        map[types.Object][]inspector.Cursor{},
		summaries:   map[*types.Func]summary{},
		reading:     map[types.Object]bool{},
	}

	for at := range r.root.Preorder((*ast.Ident)(nil)) {
		name := at.Node().(*ast.Ident)
		if defined := r.info.Defs[name]; defined != nil {
			r.definitions[defined] = at
		} else if used := r.objectOf(name); used != nil {
			r.uses[used] = append(r.uses[used], at)
		}
	}

	return r
}

// objectOf gives what expr names, or nil. Of an instance of something generic, it gives the declaration.
func (r *reader) objectOf(expr ast.Expr) types.Object {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.SelectorExpr:
		return r.objectOf(expr.Sel)
	case *ast.Ident:
		switch object := r.info.ObjectOf(expr).(type) {
		case *types.Var:
			return object.Origin()
		case *types.Func:
			return object.Origin()
		default:
			return object
		}
	}

	return nil
}

// variableOf gives the variable that expr names, or nil. A field is none.
func (r *reader) variableOf(expr ast.Expr) *types.Var {
	if v, ok := r.objectOf(expr).(*types.Var); ok && !v.IsField() {
		return v
	}

	return nil
}

// isPublic reports whether code of another package can name object.
func (r *reader) isPublic(object types.Object) bool {
	if object.Pkg() != r.pass.Pkg {
		return true
	}

	isLocal := object.Parent() != nil && !isGlobal(object)

	return object.Exported() && !isLocal && r.pass.Pkg.Name() != "main"
}

func isGlobal(object types.Object) bool { return object.Parent() == object.Pkg().Scope() }

// declarationOf gives the declaration of fn, or nil if its body is not in this package.
func (r *reader) declarationOf(fn *types.Func) *ast.FuncDecl {
	if name, ok := r.definitions[fn]; ok {
		if declaration, ok := name.Parent().Node().(*ast.FuncDecl); ok && declaration.Body != nil {
			return declaration
		}
	}

	return nil
}

// initializerOf gives the expression that a variable or constant is declared with, or nil.
func (r *reader) initializerOf(object types.Object) ast.Expr {
	name, ok := r.definitions[object]
	if !ok {
		return nil
	}

	return assignedTo(name)
}

// assignedTo gives the expression that a plain assignment or a declaration puts in target, or nil.
func assignedTo(target inspector.Cursor) ast.Expr {
	place, index := target.ParentEdge()

	switch parent := target.Parent().Node().(type) {
	case *ast.ValueSpec:
		if place == edge.ValueSpec_Names && len(parent.Values) == len(parent.Names) {
			return parent.Values[index]
		}
	case *ast.AssignStmt:
		if place == edge.AssignStmt_Lhs && isPlain(parent) {
			return parent.Rhs[index]
		}
	}

	return nil
}

// isPlain reports whether each target gets the value of one expression.
func isPlain(assignment *ast.AssignStmt) bool {
	return len(assignment.Lhs) == len(assignment.Rhs) &&
		(assignment.Tok == token.ASSIGN || assignment.Tok == token.DEFINE)
}

// isFixed reports whether v keeps the value that it starts with.
func (r *reader) isFixed(v *types.Var) bool {
	return !r.isPublic(v) && !slices.ContainsFunc(r.uses[v], mayBeWritten)
}

// mayBeWritten reports whether the expression at at is assigned to, or may have its address taken.
func mayBeWritten(at inspector.Cursor) bool {
	switch at.ParentEdgeKind() {
	case edge.ParenExpr_X:
		return mayBeWritten(at.Parent())
	case edge.UnaryExpr_X:
		return at.Parent().Node().(*ast.UnaryExpr).Op == token.AND
	case edge.AssignStmt_Lhs, edge.IncDecStmt_X, edge.RangeStmt_Key, edge.RangeStmt_Value, edge.SelectorExpr_X:
		return true
	default:
		return false
	}
}

// callee gives the declared function that call calls, or nil, and its operands: any receiver, then the arguments.
func (r *reader) callee(call *ast.CallExpr) (*types.Func, []ast.Expr) {
	fn := typeutil.StaticCallee(r.info, call)
	if fn == nil {
		return nil, nil
	}
	fn = fn.Origin()

	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		if selection := r.info.Selections[selector]; selection != nil && selection.Kind() == types.MethodVal {
			return fn, slices.Concat([]ast.Expr{selector.X}, call.Args)
		}
	}

	return fn, call.Args
}

// parametersOf gives the variables that take the operands of a call of fn.
func parametersOf(fn *types.Func) []*types.Var {
	parameters := slices.Collect(fn.Signature().Params().Variables())
	if receiver := fn.Signature().Recv(); receiver != nil {
		return slices.Insert(parameters, 0, receiver)
	}

	return parameters
}

// returnsOf gives the return statements of a function's body, without those of the literals in it.
func returnsOf(body ast.Node) []*ast.ReturnStmt {
	var returns []*ast.ReturnStmt

	ast.Inspect(body, func(node ast.Node) bool {
		if statement, ok := node.(*ast.ReturnStmt); ok {
			returns = append(returns, statement)
		}
		_, isLiteral := node.(*ast.FuncLit)

		return !isLiteral
	})

	return returns
}

// soleResultOf gives the one expression that fn can return, or nil. A named result could change after the return.
func (r *reader) soleResultOf(fn *types.Func) ast.Expr {
	declaration := r.declarationOf(fn)
	results := fn.Signature().Results()
	if declaration == nil || results.Len() != 1 || results.At(0).Name() != "" {
		return nil
	}

	if returns := returnsOf(declaration.Body); len(returns) == 1 {
		return returns[0].Results[0]
	}

	return nil
}

// declarationAround gives the declaration of the innermost function around at, or nil if that is a literal.
func declarationAround(at inspector.Cursor) *ast.FuncDecl {
	for function := range at.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		declaration, _ := function.Node().(*ast.FuncDecl)
		return declaration
	}

	return nil
}

// elementOf gives the field that element i of a struct's literal sets, and the expression for it.
func (r *reader) elementOf(literal *ast.CompositeLit, i int) (types.Object, ast.Expr) {
	if pair, ok := literal.Elts[i].(*ast.KeyValueExpr); ok {
		return r.objectOf(pair.Key), pair.Value
	}

	return fieldsOf(pointee(r.info.TypeOf(literal)))[i].Origin(), literal.Elts[i]
}
