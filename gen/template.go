package gen

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/poolgen/poolgen/templates"
)

// A template is a file of templates/pool, without its package clause and imports.
type template struct {
	pieces   []piece
	names    []string
	methods  []string // as Type.Method
	builtins []string
	imports  map[string]string // package names, by path
}

// A piece is some text of a template, and the gap that follows it.
type piece struct {
	text     string
	gap      gap
	imported reference // for gapImported
}

type gap int

const (
	gapNone         gap = iota
	gapImported         // pkg.Name
	gapValue            // V in code
	gapValueMention     // V in a comment
	gapHookList         // the //poolgen:hooks line
	gapAny              // any, which packages older than generics declare for themselves
)

var commentGaps = regexp.MustCompile(`\bV\b|^//poolgen:hooks$`)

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
	text, err := fs.ReadFile(templates.Files, path.Join("pool", name))
	if err != nil {
		return nil, err
	}
	// A checkout with CRLF must give the same output.
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	t := &template{imports: map[string]string{}}
	for key, d := range declarations(file) {
		if key == d.name.Name {
			t.names = append(t.names, key)
		} else {
			t.methods = append(t.methods, key)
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
			cuts = append(cuts, cut{e.Pos(), e.End(), piece{gap: gapImported, imported: reference{paths[r.path], r.name}}})
		case r == reference{name: "V"}:
			cuts = append(cuts, cut{e.Pos(), e.End(), piece{gap: gapValue}})
		case r == reference{name: "any"}:
			cuts = append(cuts, cut{e.Pos(), e.End(), piece{gap: gapAny}})
		case types.Universe.Lookup(cmp.Or(r.path, r.name)) != nil:
			t.builtins = append(t.builtins, cmp.Or(r.path, r.name))
		}
	}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			for _, at := range commentGaps.FindAllStringIndex(comment.Text, -1) {
				c := cut{comment.Pos() + token.Pos(at[0]), comment.Pos() + token.Pos(at[1]), piece{gap: gapValueMention}}
				if at[0] == 0 {
					c.gap = gapHookList
				}
				cuts = append(cuts, c)
			}
		}
	}
	slices.SortFunc(cuts, func(a, b cut) int { return cmp.Compare(a.pos, b.pos) })

	from := endOfImports(file)
	for _, c := range cuts {
		if c.pos >= from {
			c.text = string(text[from-file.FileStart : c.pos-file.FileStart])
			t.pieces, from = append(t.pieces, c.piece), c.end
		}
	}
	return t, nil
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
