// Package flatten rewrites the parts of the templates, which are packages, as
// files of one package. A package-level name X becomes thingPoolX unless it has
// the marker already, so that every name takes the user's stem.
//
// It resolves scopes but not types, so a generator run needs no compiler. What
// that cannot see, such as a selector of an embedded field, is refused by the
// templates' own tests.
package flatten

import (
	"bytes"
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/huandu/xstrings"
)

// PartsPath is what the import path of every part starts with.
const PartsPath = "github.com/poolgen/poolgen/templates/pool/internal/"

// Marker matches the place in a name where the stem goes.
var Marker = regexp.MustCompile(`[Tt]hingPool`)

// standIns are the names in bound that the generator replaces with the user's types.
var standIns = []string{"Thing", "V", "K"}

// A source is one file of a part.
type source struct {
	part   string
	text   []byte
	syntax *ast.File
}

// flatNames gives the new spelling of each package-level name, by "part.Name".
type flatNames map[string]string

// All gives the flat text of every template and twin, by path. No line moves.
func All(files fs.FS) (map[string][]byte, error) {
	parsed, names := map[string]source{}, flatNames{}
	for _, name := range sources(files, "*") {
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		// A checkout with CRLF must give the same output.
		s := source{part: path.Base(path.Dir(name)), text: bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))}
		if s.syntax, err = parser.ParseFile(token.NewFileSet(), name, s.text, parser.ParseComments); err != nil {
			return nil, err
		}
		for declared := range s.syntax.Scope.Objects {
			names[s.part+"."+declared] = flatName(s.part, declared)
		}
		parsed[name] = s
	}
	flat := map[string][]byte{}
	for name, s := range parsed {
		flat[name] = s.apply(slices.Concat(s.headEdits(), s.codeEdits(names), s.commentEdits(names)))
	}
	return flat, nil
}

func flatName(part, name string) string {
	if Marker.MatchString(name) || part == "bound" && slices.Contains(standIns, name) {
		return name
	}
	return "thingPool" + xstrings.FirstRuneToUpper(name)
}

// An edit puts text in the place of a range of the source.
type edit struct {
	pos, end token.Pos
	text     string
}

func (s source) apply(edits []edit) []byte {
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(a.pos, b.pos) })
	var flat []byte
	start := s.syntax.FileStart
	from := start
	for _, e := range edits {
		flat = append(append(flat, s.text[from-start:e.pos-start]...), e.text...)
		from = e.end
	}
	return append(flat, s.text[from-start:]...)
}

// headEdits gives every file one package name, and drops the imports of parts.
func (s source) headEdits() []edit {
	edits := []edit{{s.syntax.Name.Pos(), s.syntax.Name.End(), "pool"}}
	for _, decl := range s.syntax.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
			for _, spec := range decl.Specs {
				switch {
				case !strings.HasPrefix(spec.(*ast.ImportSpec).Path.Value, `"`+PartsPath):
				case decl.Lparen.IsValid():
					edits = append(edits, edit{spec.Pos(), spec.End(), ""})
				default:
					edits = append(edits, edit{decl.Pos(), decl.End(), ""})
				}
			}
		}
	}
	return edits
}

// codeEdits renames X and part.X, where no local hides them.
func (s source) codeEdits(names flatNames) []edit {
	var edits []edit
	rename := func(n ast.Node, key string) bool {
		if names[key] != "" {
			edits = append(edits, edit{n.Pos(), n.End(), names[key]})
		}
		return names[key] != ""
	}
	for _, decl := range s.syntax.Decls {
		ast.PreorderStack(decl, nil, func(n ast.Node, stack []ast.Node) bool {
			switch n := n.(type) {
			case *ast.SelectorExpr:
				if x, ok := n.X.(*ast.Ident); ok && x.Obj == nil && names[s.part+"."+x.Name] == "" {
					return !rename(n, x.Name+"."+n.Sel.Name)
				}
			case *ast.Ident:
				// The parser links a name to its declaration only within the file.
				if (n.Obj == nil || n.Obj == s.syntax.Scope.Lookup(n.Name)) && !isMember(n, stack) {
					rename(n, s.part+"."+n.Name)
				}
			}
			return true
		})
	}
	return edits
}

// isMember reports whether id names a field or a method.
func isMember(id *ast.Ident, stack []ast.Node) bool {
	switch parent := stack[len(stack)-1].(type) {
	case *ast.SelectorExpr:
		return parent.Sel == id
	case *ast.FuncDecl:
		return parent.Recv != nil
	case *ast.KeyValueExpr:
		switch stack[len(stack)-2].(*ast.CompositeLit).Type.(type) {
		case *ast.MapType, *ast.ArrayType:
			return false
		}
		return parent.Key == id
	}
	return false
}

var (
	qualifiedMention = regexp.MustCompile(`[^.\w]([a-z]+\.\w+)`)
	ownLink          = regexp.MustCompile(`[^\]\w]\[\*?(\w+)(?:\.\w+)?\]`)
	docOpening       = regexp.MustCompile(`^// (?:(?:A|An|The) )?(\w+)`)
)

// commentEdits renames part.X, the doc link [X], and X where it opens its own doc comment.
func (s source) commentEdits(names flatNames) []edit {
	var edits []edit
	rename := func(c *ast.Comment, pattern *regexp.Regexp, qualifier string) {
		for _, at := range pattern.FindAllStringSubmatchIndex(c.Text, -1) {
			if flat := names[qualifier+c.Text[at[2]:at[3]]]; flat != "" {
				edits = append(edits, edit{c.Pos() + token.Pos(at[2]), c.Pos() + token.Pos(at[3]), flat})
			}
		}
	}
	for _, group := range s.syntax.Comments {
		for _, c := range group.List {
			rename(c, qualifiedMention, "")
			rename(c, ownLink, s.part+".")
		}
	}
	for name, object := range s.syntax.Scope.Objects {
		if doc := s.docOf(object.Decl.(ast.Node)); doc != nil {
			if m := docOpening.FindStringSubmatch(doc.List[0].Text); m != nil && m[1] == name {
				rename(doc.List[0], docOpening, s.part+".")
			}
		}
	}
	return edits
}

// docOf gives the doc comment of a package-level function or spec, or else of the spec's group.
func (s source) docOf(declared ast.Node) *ast.CommentGroup {
	var own *ast.CommentGroup
	switch declared := declared.(type) {
	case *ast.FuncDecl:
		return declared.Doc
	case *ast.TypeSpec:
		own = declared.Doc
	case *ast.ValueSpec:
		own = declared.Doc
	}
	group := slices.IndexFunc(s.syntax.Decls, func(d ast.Decl) bool { return d.End() > declared.Pos() })
	return cmp.Or(own, s.syntax.Decls[group].(*ast.GenDecl).Doc)
}
