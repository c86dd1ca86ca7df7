package gen

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/poolgen/poolgen/internal/flatten"
	"github.com/poolgen/poolgen/templates"
)

// A template is a flattened file of templates/pool/internal, without its package clause and imports.
type template struct {
	pieces   []piece
	names    []string
	members  []string // methods and fields, as Type.Member
	builtins []string
	imports  map[string]string // package names, by path
}

// A piece is some text of a template, and what follows it that depends on the user's package.
type piece struct {
	text    string
	mention string    // in a comment: V, K or the hook list's line
	name    reference // in code: V, K, any or an imported name
}

const hookListLine = "//poolgen:hooks"

var (
	mentionPattern = regexp.MustCompile(`\b[VK]\b|^` + hookListLine + `$`)
	// Packages older than generics declare any for themselves.
	replacedNames = []string{"V", "K", "any"}
)

var flatTemplates = sync.OnceValues(func() (map[string][]byte, error) { return flatten.All(templates.Parts) })

// parseOnce panics on a template that is missing or does not parse, which no build that passes its tests has.
func parseOnce(names []string) func() []*template {
	return sync.OnceValue(func() []*template {
		parsed := make([]*template, len(names))
		for i, name := range names {
			var err error
			if parsed[i], err = parseTemplate(name); err != nil {
				panic(err)
			}
		}
		return parsed
	})
}

func parseTemplate(name string) (*template, error) {
	flat, err := flatTemplates()
	if err != nil {
		return nil, err
	}
	text := flat[name]
	file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	t := &template{imports: map[string]string{}}
	for key, d := range declarations(file) {
		if key == d.name.Name {
			t.names = append(t.names, key)
		} else {
			t.members = append(t.members, key)
		}
		for _, field := range fieldsOf(d.node) {
			for _, name := range field.Names {
				t.members = append(t.members, key+"."+name.Name)
			}
		}
	}
	paths := map[string]string{}
	for _, spec := range file.Imports {
		name := assumedName(importPath(spec))
		t.imports[importPath(spec)], paths[name] = name, importPath(spec)
	}

	type cut struct {
		pos, end token.Pos
		piece
	}
	cuts := []cut{{pos: file.FileEnd, end: file.FileEnd}}
	for e := range lookups(file) {
		switch r := referenceAt(e); {
		case paths[r.path] != "":
			cuts = append(cuts, cut{e.Pos(), e.End(), piece{name: reference{paths[r.path], r.name}}})
		case r.path == "" && slices.Contains(replacedNames, r.name):
			cuts = append(cuts, cut{e.Pos(), e.End(), piece{name: r}})
		case types.Universe.Lookup(cmp.Or(r.path, r.name)) != nil:
			t.builtins = append(t.builtins, cmp.Or(r.path, r.name))
		}
	}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			for _, at := range mentionPattern.FindAllStringIndex(comment.Text, -1) {
				cuts = append(cuts, cut{comment.Pos() + token.Pos(at[0]), comment.Pos() + token.Pos(at[1]), piece{mention: comment.Text[at[0]:at[1]]}})
			}
		}
	}
	from := endOfImports(file)
	if file.Doc != nil {
		// A part's package comment becomes its heading.
		part := path.Base(path.Dir(name))
		t.pieces = []piece{{text: "\n// ======== The part " + part}}
		cuts, from = append(cuts, cut{pos: file.Doc.End(), end: from}), file.Doc.Pos()+token.Pos(len("// Package "+part))
	}
	slices.SortFunc(cuts, func(a, b cut) int { return cmp.Compare(a.pos, b.pos) })
	for _, c := range cuts {
		if c.pos >= from {
			c.text = string(text[from-file.FileStart : c.pos-file.FileStart])
			t.pieces, from = append(t.pieces, c.piece), c.end
		}
	}
	return t, nil
}

func fieldsOf(decl ast.Node) []*ast.Field {
	if spec, ok := decl.(*ast.TypeSpec); ok {
		if definition, ok := spec.Type.(*ast.StructType); ok {
			return definition.Fields.List
		}
	}
	return nil
}

func endOfImports(file *ast.File) token.Pos {
	end := file.Name.End()
	for _, decl := range file.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
			end = decl.End()
		}
	}
	return end
}

var majorVersion = regexp.MustCompile(`/v\d+$`)

// assumedName is the name that a reader expects from an import path.
func assumedName(importPath string) string {
	return path.Base(majorVersion.ReplaceAllString(importPath, ""))
}
