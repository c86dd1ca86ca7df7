package flatten

import (
	"cmp"
	"go/ast"
	"go/types"
)

// A declaration is the place where a package-level name is declared.
type declaration struct {
	name *ast.Ident
	doc  *ast.CommentGroup // its own, or else its group's
}

func (s source) declarations() []declaration {
	var all []declaration
	for _, decl := range s.syntax.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil {
				all = append(all, declaration{decl.Name, decl.Doc})
			}
		case *ast.GenDecl:
			all = append(all, declarationsIn(decl)...)
		}
	}
	return all
}

func declarationsIn(group *ast.GenDecl) []declaration {
	var all []declaration
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			all = append(all, declaration{spec.Name, cmp.Or(spec.Doc, group.Doc)})
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				all = append(all, declaration{name, cmp.Or(spec.Doc, group.Doc)})
			}
		}
	}
	return all
}

// listDeclarations fills in Names and Members.
func (f *File) listDeclarations(p *parts) {
	for _, d := range f.declarations() {
		object := p.lookup(f.part, d.name.Name)
		if object == nil { // _ or init
			continue
		}
		name := p.flatName(object)
		f.Names = append(f.Names, name)

		_, isType := object.(*types.TypeName)
		if fields, ok := object.Type().Underlying().(*types.Struct); ok && isType {
			for field := range fields.Fields() {
				f.Members = append(f.Members, name+"."+p.flatName(field))
			}
		}
	}

	for _, decl := range f.syntax.Decls {
		if method, ok := decl.(*ast.FuncDecl); ok && method.Recv != nil {
			f.Members = append(f.Members, f.receiverName(p, method)+"."+method.Name.Name)
		}
	}
}

// receiverName goes by spelling, because the exporters add methods to the types of other parts.
func (f *File) receiverName(p *parts, method *ast.FuncDecl) string {
	var name string
	for n := range ast.Preorder(method.Recv.List[0].Type) {
		if id, ok := n.(*ast.Ident); ok {
			name = id.Name
			break
		}
	}

	if object := p.lookup(f.part, name); object != nil {
		return p.flatName(object)
	}
	return name
}
