package traps

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ast/edge"
	"golang.org/x/tools/go/ast/inspector"
)

// editsThrough gives what a function does to the config that its parameter v points to.
func (r *reader) editsThrough(v *types.Var) settings {
	if len(r.uses[v]) == 0 {
		return nil
	}
	if r.reading[v] {
		return unreadable(pointee(v.Type()))
	}

	r.reading[v] = true
	defer delete(r.reading, v)

	body := r.blockOf(v)
	end := body.End()
	if returns := returnsOf(body); len(returns) > 0 {
		end = returns[0].Pos()
	}

	return r.editsUpTo(end, v)
}

// editsUpTo gives what has been done to the record in v when end is reached. An edit is certain only if it is a
// statement of v's own block, and stands before end and any goto. Any other may happen at any time or never, so it
// makes its fields unknown for good.
func (r *reader) editsUpTo(end token.Pos, v *types.Var) settings {
	block := r.blockOf(v)
	if block != nil {
		end = min(end, firstGoto(block))
	}

	var certain, possible settings
	for _, use := range r.uses[v] {
		edits, by := r.editAt(r.recordAround(use))

		statement := by.Parent()
		isStatement := by.ParentEdgeKind() == edge.ExprStmt_X || by.ParentEdgeKind() == edge.AssignStmt_Lhs
		if isStatement && statement.Parent().Node() == block && statement.Node().End() <= end {
			certain = append(certain, edits...)
		} else {
			possible = append(possible, edits...)
		}
	}

	return slices.Concat(certain, possible.uncertain())
}

// blockOf gives the block or clause that declares v, or the body of which it is a parameter. A global has none.
func (r *reader) blockOf(v *types.Var) ast.Node {
	name, ok := r.definitions[v]
	if !ok {
		return nil
	}

	for around := range name.Enclosing() {
		switch node := around.Node().(type) {
		case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause:
			return node
		case *ast.FuncDecl:
			return node.Body
		case *ast.FuncLit:
			return node.Body
		}
	}

	return nil
}

// firstGoto gives the position of block's first goto, or else its end.
func firstGoto(block ast.Node) token.Pos {
	for node := range ast.Preorder(block) {
		if branch, ok := node.(*ast.BranchStmt); ok && branch.Tok == token.GOTO {
			return branch.Pos()
		}
	}

	return block.End()
}

// recordAround widens a use of a variable for as long as it is a record or a pointer to one: *c, or &c.PerKey.
func (r *reader) recordAround(use inspector.Cursor) inspector.Cursor {
	switch use.ParentEdgeKind() {
	case edge.ParenExpr_X, edge.StarExpr_X, edge.UnaryExpr_X, edge.SelectorExpr_X:
		if isRecord(pointee(r.typeAt(use.Parent()))) {
			return r.recordAround(use.Parent())
		}
	}

	return use
}

func (r *reader) typeAt(expr inspector.Cursor) types.Type {
	return r.info.TypeOf(expr.Node().(ast.Expr))
}

// editAt gives what the code around a record does to it, and the call or the target of an assignment that does so.
func (r *reader) editAt(at inspector.Cursor) (edits settings, by inspector.Cursor) {
	expr := at.Node().(ast.Expr)
	record := pointee(r.typeAt(at))
	parent := at.Parent()

	if selector, ok := parent.Node().(*ast.SelectorExpr); ok {
		switch {
		case r.info.Selections[selector].Kind() == types.FieldVal:
			return r.editOfField(parent), parent
		case parent.ParentEdgeKind() == edge.CallExpr_Fun:
			return r.editByCall(parent.Parent().Node().(*ast.CallExpr), expr), parent.Parent()
		default:
			return unreadable(record), at
		}
	}

	if !isPointer(r.typeAt(at)) {
		if mayBeWritten(at) {
			return r.recordOf(assignedTo(at), record), at
		}

		return nil, at // it is copied
	}

	switch at.ParentEdgeKind() {
	case edge.CallExpr_Args:
		return r.editByCall(parent.Node().(*ast.CallExpr), expr), parent
	case edge.BinaryExpr_X, edge.BinaryExpr_Y:
		return nil, at
	default:
		return unreadable(record), parent // the pointer may get a new name, or the name a new pointer
	}
}

func (r *reader) editOfField(at inspector.Cursor) settings {
	if !mayBeWritten(at) {
		return nil
	}

	selector := at.Node().(*ast.SelectorExpr)

	return settings{{
		Field:    selector.Sel.Name,
		Value:    r.valueOf(assignedTo(at), nil),
		IsChosen: true,
		Owner:    r.ownerOf(selector.X),
		at:       selector.Pos(),
	}}
}

// editByCall gives what call does to the record that is one of its operands.
func (r *reader) editByCall(call *ast.CallExpr, operand ast.Expr) settings {
	record := pointee(r.info.TypeOf(operand))
	fn, operands := r.callee(call)

	var edits settings
	switch {
	case r.takesAsConfig(fn, slices.Index(operands, operand)):
		edits = r.called(r.summaryOf(fn).Edits, call, operands)
	case fn == nil && configOfOption(r.info.TypeOf(call.Fun)) != nil:
		edits = r.optionOf(call.Fun, record).mentionedAt(call.Pos())
	default:
		return unreadable(record)
	}

	return edits.changed(func(s *setting) { s.Owner = r.ownerOf(operand) })
}

// takesAsConfig reports whether fn is an editor, and its operand at index is the config that it edits.
func (r *reader) takesAsConfig(fn *types.Func, index int) bool {
	if !r.summaryOf(fn).IsEditor {
		return false
	}

	return index == slices.IndexFunc(parametersOf(fn), func(v *types.Var) bool { return isConfigPointer(v.Type()) })
}

// ownerOf gives the text that stands before a field such as MaxIdle, to set it in record.
func (r *reader) ownerOf(record ast.Expr) string {
	switch record := ast.Unparen(record).(type) {
	case *ast.StarExpr:
		return r.ownerOf(record.X)
	case *ast.UnaryExpr:
		return r.ownerOf(record.X)
	}

	if isKeyedConfig(pointee(r.info.TypeOf(record))) {
		return types.ExprString(record) + "." + perKey
	}

	return types.ExprString(record)
}
