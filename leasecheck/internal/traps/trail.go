package traps

import (
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// A trail follows a new pool through the package's variables, fields, parameters and results, to the methods that are
// called on it.
type trail struct {
	*reader

	poolType types.Type
	seen     map[types.Object]bool
	methods  map[string][]inspector.Cursor // the selectors, by name
	isLost   bool                          // it goes where it cannot be followed, as to another package

	mayBeEvicted bool // it is lost as the argument of a call that could run Evict
}

// trailOf follows the result of a call of a constructor. A pool that is lost may be any pool of its type.
func (r *reader) trailOf(call inspector.Cursor, poolType types.Type) *trail {
	t := &trail{
		reader:   r,
		poolType: poolType,
		seen:     map[types.Object]bool{},
		methods:  map[string][]inspector.Cursor{},
	}

	t.follow(call)
	if !t.isLost {
		return t
	}

	for at := range r.root.Preorder((*ast.SelectorExpr)(nil)) {
		method, ok := r.objectOf(at.Node().(ast.Expr)).(*types.Func)
		if ok && method.Signature().Recv() != nil && types.AssignableTo(poolType, method.Signature().Recv().Type()) {
			t.methods[method.Name()] = append(t.methods[method.Name()], at)
		}
	}

	return t
}

// follow takes an expression whose value, or first value, is the pool, or a slice or map that holds it.
func (t *trail) follow(at inspector.Cursor) {
	place, index := at.ParentEdge()
	parent := at.Parent()

	switch place {
	case edge.ParenExpr_X, edge.SelectorExpr_Sel, edge.IndexExpr_X:
		t.follow(parent)
	case edge.SelectorExpr_X:
		t.followMethod(parent)
	case edge.AssignStmt_Rhs:
		t.followTarget(parent.Node().(*ast.AssignStmt).Lhs[index])
	case edge.ValueSpec_Values:
		t.followTarget(parent.Node().(*ast.ValueSpec).Names[index])
	case edge.RangeStmt_X:
		t.followTarget(parent.Node().(*ast.RangeStmt).Value)
	case edge.KeyValueExpr_Value, edge.CompositeLit_Elts:
		t.followElement(at)
	case edge.CallExpr_Args:
		t.followArgument(parent.Node().(*ast.CallExpr), index)
	case edge.ReturnStmt_Results:
		t.followResult(parent, index)
	case edge.AssignStmt_Lhs, edge.ExprStmt_X, edge.BinaryExpr_X, edge.BinaryExpr_Y:
		// It is overwritten, dropped or compared.
	default:
		t.isLost = true
	}
}

// followMethod notes a generated method, and goes into one that the user has added to the pool's type.
func (t *trail) followMethod(selector inspector.Cursor) {
	name := selector.Node().(*ast.SelectorExpr).Sel.Name
	member, _, _ := types.LookupFieldOrMethod(t.poolType, true, t.pass.Pkg, name)
	method, _ := member.(*types.Func)
	poolName := types.Unalias(pointee(t.poolType)).(*types.Named).Obj()

	switch {
	case method != nil && t.fileOf(method) == t.fileOf(poolName):
		t.methods[name] = append(t.methods[name], selector)
	case t.declarationOf(method) != nil:
		t.followVariable(method.Signature().Recv())
	default:
		t.isLost = true
	}
}

func (t *trail) fileOf(object types.Object) string {
	return t.pass.Fset.Position(object.Pos()).Filename
}

func (t *trail) followTarget(target ast.Expr) {
	if name, ok := target.(*ast.Ident); ok && name.Name == "_" {
		return
	}

	if element, ok := target.(*ast.IndexExpr); ok && hasOneName(t.objectOf(element.X)) {
		target = element.X
	}
	t.followVariable(t.objectOf(target))
}

// hasOneName reports whether a slice or map is a field or a global, which is taken to share its elements with no other.
func hasOneName(holder types.Object) bool {
	v, ok := holder.(*types.Var)
	return ok && (v.IsField() || isGlobal(v))
}

// followVariable goes on from each use of a variable or field that holds the pool.
func (t *trail) followVariable(holder types.Object) {
	v, ok := holder.(*types.Var)
	if !ok || t.isPublic(v) || v.Embedded() || v.Kind() == types.ResultVar {
		t.isLost = true
		return
	}

	for _, use := range t.newUsesOf(v) {
		if isFieldName := v.IsField() && use.ParentEdgeKind() == edge.KeyValueExpr_Key; !isFieldName {
			t.follow(use)
		}
	}
}

func (t *trail) followElement(element inspector.Cursor) {
	if element.ParentEdgeKind() == edge.KeyValueExpr_Value {
		element = element.Parent()
	}

	literal := element.Parent().Node().(*ast.CompositeLit)
	if fieldsOf(pointee(t.info.TypeOf(literal))) == nil {
		t.follow(element.Parent())
		return
	}

	field, _ := t.elementOf(literal, element.ParentEdgeIndex())
	t.followVariable(field)
}

func (t *trail) followArgument(call *ast.CallExpr, index int) {
	fn, operands := t.callee(call)
	if t.declarationOf(fn) == nil {
		t.isLost = true
		t.mayBeEvicted = t.mayBeEvicted || fn == nil || importsEvict(t.pass)

		return
	}

	receivers := len(operands) - len(call.Args)
	parameters := parametersOf(fn)
	t.followVariable(parameters[min(receivers+index, len(parameters)-1)])
}

// followResult goes on from each call of the function.
func (t *trail) followResult(statement inspector.Cursor, index int) {
	declaration := declarationAround(statement)
	if declaration == nil || index > 0 || t.hasUnseenCalls(t.info.Defs[declaration.Name]) {
		t.isLost = true
		return
	}

	for _, use := range t.newUsesOf(t.info.Defs[declaration.Name]) {
		if use.ParentEdgeKind() == edge.SelectorExpr_Sel {
			use = use.Parent()
		}

		if use.ParentEdgeKind() == edge.CallExpr_Fun {
			t.follow(use.Parent())
		} else {
			t.isLost = true
		}
	}
}

// hasUnseenCalls reports whether fn may be called from another package, or through an interface.
func (t *trail) hasUnseenCalls(fn types.Object) bool {
	for object := range t.uses {
		if method, ok := object.(*types.Func); ok && method.Name() == fn.Name() {
			if receiver := method.Signature().Recv(); receiver != nil && types.IsInterface(receiver.Type()) {
				return true
			}
		}
	}

	return t.isPublic(fn)
}

// newUsesOf gives the uses of object, the first time that it is asked.
func (t *trail) newUsesOf(object types.Object) []inspector.Cursor {
	if t.seen[object] {
		return nil
	}
	t.seen[object] = true

	return t.uses[object]
}
