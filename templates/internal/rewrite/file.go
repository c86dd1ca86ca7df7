package rewrite

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
)

// qualifier is the name under which a file imports package stepped. No name of its own should hide it.
const qualifier = "_stepped"

// file plans the edits of one source file.
type file struct {
	syntax   *ast.File
	fset     *token.FileSet
	info     *types.Info
	standIns *types.Package

	selected    map[*ast.UnaryExpr]bool // the receives that are cases of a select
	needsImport bool
	edits       []edit
	refusals    []error
}

func (f *file) plan() {
	f.selected = map[*ast.UnaryExpr]bool{}

	for node := range ast.Preorder(f.syntax) {
		switch node := node.(type) {
		case *ast.ImportSpec:
			f.redirectImport(node)
		case *ast.Ident:
			f.requireStandIn(node)
		case *ast.SendStmt:
			f.stepSend(node)
		case *ast.UnaryExpr:
			f.stepReceive(node)
		case *ast.SelectStmt:
			f.stepSelect(node)
		case *ast.GoStmt:
			f.stepGo(node)
		case *ast.CallExpr:
			f.stepBuiltin(node)
		case *ast.RangeStmt:
			if mayBeChannel(f.info.TypeOf(node.X)) {
				f.refuse(node, "a range over a channel")
			}
		}
	}

	if f.needsImport {
		end := f.syntax.Name.End()
		f.replace(end, end, fmt.Sprintf("; import %s %q", qualifier, steppedPath))
	}
}

func isSync(pkg *types.Package) bool {
	return pkg != nil && (pkg.Path() == "sync" || pkg.Path() == "sync/atomic")
}

// redirectImport has the file's name for sync, sync/atomic or the part affinity mean package stepped.
func (f *file) redirectImport(spec *ast.ImportSpec) {
	name := f.info.PkgNameOf(spec)
	if isSync(name.Imported()) || name.Imported().Path() == affinityPath {
		f.replace(spec.Pos(), spec.End(), name.Name()+" "+strconv.Quote(steppedPath))
	}
}

// requireStandIn refuses a type, function or method of sync or sync/atomic that package stepped lacks.
func (f *file) requireStandIn(id *ast.Ident) {
	object := f.info.Uses[id]
	if object == nil || !isSync(object.Pkg()) {
		return
	}

	switch object := object.(type) {
	case *types.TypeName:
		if f.standIns.Scope().Lookup(object.Name()) == nil {
			f.refuse(id, object.Pkg().Name()+"."+object.Name())
		}
	case *types.Func:
		if !f.hasStandIn(object) {
			f.refuse(id, object.Origin().FullName())
		}
	}
}

// hasStandIn is false for every plain function, as only types have stand-ins.
func (f *file) hasStandIn(function *types.Func) bool {
	receiver := function.Signature().Recv()
	if receiver == nil {
		return false
	}

	owner := receiver.Type()
	if pointer, ok := owner.(*types.Pointer); ok {
		owner = pointer.Elem()
	}

	standIn := f.standIns.Scope().Lookup(owner.(*types.Named).Obj().Name())
	if standIn == nil {
		return false
	}

	method, _, _ := types.LookupFieldOrMethod(standIn.Type(), true, nil, function.Name())
	return method != nil
}

func (f *file) stepSend(send *ast.SendStmt) {
	f.wrap(send.Chan, "To(")
	f.replaceToken(send.Arrow, token.ARROW, ".Send(")
	f.closeAfter(send.Value)
}

func (f *file) stepReceive(receive *ast.UnaryExpr) {
	if receive.Op == token.ARROW && !f.selected[receive] {
		f.wrap(receive.X, "From(")
	}
}

func (f *file) stepSelect(statement *ast.SelectStmt) {
	if len(statement.Body.List) == 0 {
		f.refuse(statement, "a select with no case")
	}

	var receives []*ast.UnaryExpr
	decide := "Await"
	for _, clause := range statement.Body.List {
		switch comm := clause.(*ast.CommClause).Comm.(type) {
		case nil:
			decide = "Poll"
		case *ast.ExprStmt:
			receives = append(receives, ast.Unparen(comm.X).(*ast.UnaryExpr))
		case *ast.AssignStmt:
			receives = append(receives, ast.Unparen(comm.Rhs[0]).(*ast.UnaryExpr))
		default:
			f.refuse(comm, "a select that sends")
		}
	}

	for i, receive := range receives {
		f.selected[receive] = true

		if isLast := i == len(receives)-1; isLast {
			f.wrap(receive.X, fmt.Sprintf("%s(%d, ", decide, len(receives)))
		} else {
			f.wrap(receive.X, "Offer(")
		}
	}
}

func (f *file) stepGo(statement *ast.GoStmt) {
	function := statement.Call.Fun

	// Neither of these is a value that Spawn could take.
	if f.info.Types[function].IsBuiltin() {
		f.refuse(statement, "a go statement on a builtin")
		return
	}
	if f.infersTypeArguments(function) {
		f.refuse(statement, "a go statement that infers type arguments")
		return
	}

	f.replaceToken(statement.Go, token.GO, "")
	f.wrap(function, "Spawn(")
}

func (f *file) infersTypeArguments(function ast.Expr) bool {
	function = ast.Unparen(function)

	spelled := 0
	switch indexed := function.(type) {
	case *ast.IndexExpr:
		function, spelled = indexed.X, 1
	case *ast.IndexListExpr:
		function, spelled = indexed.X, len(indexed.Indices)
	}
	if qualified, ok := function.(*ast.SelectorExpr); ok {
		function = qualified.Sel
	}

	name, _ := function.(*ast.Ident)
	return f.info.Instances[name].TypeArgs.Len() > spelled
}

func (f *file) stepBuiltin(call *ast.CallExpr) {
	name, _ := ast.Unparen(call.Fun).(*ast.Ident)
	builtin, ok := f.info.Uses[name].(*types.Builtin)
	if !ok {
		return
	}

	switch builtin.Name() {
	case "close":
		f.needsImport = true
		f.replace(call.Fun.Pos(), call.Fun.End(), qualifier+".Close")
	case "len":
		if mayBeChannel(f.info.TypeOf(call.Args[0])) {
			f.wrap(call.Args[0], "Peek(")
		}
	}
}

// mayBeChannel reports whether t is a channel, or a type parameter whose constraint names one.
func mayBeChannel(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Chan:
		return true
	case *types.Interface:
		return slices.ContainsFunc(slices.Collect(t.EmbeddedTypes()), mayBeChannel)
	case *types.Union:
		return slices.ContainsFunc(slices.Collect(t.Terms()), func(term *types.Term) bool { return mayBeChannel(term.Type()) })
	}

	return false
}

// wrap makes operand the last argument of a call of package stepped, which begins with opening.
func (f *file) wrap(operand ast.Expr, opening string) {
	f.needsImport = true
	f.replace(operand.Pos(), operand.Pos(), " "+qualifier+"."+opening)
	f.closeAfter(operand)
}

func (f *file) closeAfter(operand ast.Expr) {
	end := f.offset(operand.End())
	f.edits = append(f.edits, edit{start: end, end: end, text: ")", closes: true})
}

func (f *file) replaceToken(at token.Pos, old token.Token, text string) {
	f.replace(at, at+token.Pos(len(old.String())), text)
}

func (f *file) replace(start, end token.Pos, text string) {
	f.edits = append(f.edits, edit{start: f.offset(start), end: f.offset(end), text: text})
}

func (f *file) offset(pos token.Pos) int { return f.fset.File(pos).Offset(pos) }

func (f *file) refuse(node ast.Node, form string) {
	f.refusals = append(f.refusals, fmt.Errorf("%s: %s has no stand-in", f.fset.Position(node.Pos()), form))
}
