// Package flatten rewrites the parts of the templates, which are packages, as
// files of one package. A package-level name X becomes thingPoolX unless it has
// the marker already, so that every name takes the user's stem.
//
// It type-checks the parts against each other, and takes every other package to
// be empty, so a generator run needs no compiler or export data for them.
package flatten

import (
	"cmp"
	"go/ast"
	"go/token"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// PartsPath is what the import path of every part starts with.
const PartsPath = "github.com/poolgen/poolgen/templates/pool/internal/"

// HookListLine is the comment that stands for the list of bound hooks.
const HookListLine = "//poolgen:hooks"

// LeaseField stands, in a comment, for the name of the field in which an object keeps its lease.
const LeaseField = "{field}"

// Marker matches the place in a name where the stem goes.
var Marker = regexp.MustCompile(`[Tt]hingPool`)

// A File is one file of a part, with its names in their flat spelling.
type File struct {
	Pieces   []Piece  // the part's heading, if the file has it, and all that follows the imports
	Names    []string // what it declares at package level
	Members  []string // the methods and fields that it declares, as Type.Member
	Builtins []string // the predeclared names that it uses, but for any
	Imports  []string // the paths of the packages that it imports, but for parts

	source
	edits []edit // in the order of the text
}

// A Piece is some text, and the gap that follows it.
type Piece struct {
	Text string
	Gap
}

// A Gap is a place whose text depends on the user's package. The zero Gap is none.
type Gap struct {
	Mention    string // in a comment: V, K, [LeaseField] or [HookListLine]
	Path, Name string // in code: an imported name, or with no path V, K or any
}

// An edit puts text in the place of a range of the source.
type edit struct {
	pos, end token.Pos
	text     string
	gap      Gap // if set, the generator writes its own text instead
}

// All flattens every template and twin, and gives them by path.
func All(files fs.FS) (map[string]*File, error) {
	parts, err := load(files)
	if err != nil {
		return nil, err
	}

	flat := map[string]*File{}
	for _, s := range parts.sources {
		f := &File{source: s}
		f.editHead()
		f.editCode(parts)
		f.editComments(parts)
		f.orderEdits()

		f.listDeclarations(parts)
		f.Pieces = append(f.heading(), f.cut(f.endOfImports(), f.syntax.FileEnd)...)
		flat[s.path] = f
	}
	return flat, nil
}

// Source gives the whole file as Go, with the templates' own text in the gaps. No line moves.
func (f *File) Source() string {
	var flat strings.Builder
	from := f.syntax.FileStart
	for _, e := range f.edits {
		flat.WriteString(f.between(from, e.pos))
		flat.WriteString(e.text)
		from = e.end
	}
	flat.WriteString(f.between(from, f.syntax.FileEnd))
	return flat.String()
}

// heading makes the heading of a part from its package comment.
func (f *File) heading() []Piece {
	doc := f.syntax.Doc
	if doc == nil {
		return nil
	}

	afterName := doc.Pos() + token.Pos(len("// Package "+f.part))
	pieces := f.cut(min(afterName, doc.End()), doc.End())
	pieces[0].Text = "\n// ======== The part " + f.part + pieces[0].Text
	return pieces
}

// cut applies the edits to a range of the source, and divides it at the gaps.
func (f *File) cut(from, to token.Pos) []Piece {
	var pieces []Piece
	var text strings.Builder
	for _, e := range f.edits {
		if e.pos < from || e.end > to {
			continue
		}
		text.WriteString(f.between(from, e.pos))
		from = e.end

		if e.gap == (Gap{}) {
			text.WriteString(e.text)
			continue
		}
		pieces = append(pieces, Piece{text.String(), e.gap})
		text.Reset()
	}

	text.WriteString(f.between(from, to))
	return append(pieces, Piece{Text: text.String()})
}

func (f *File) replace(n ast.Node, text string) {
	f.edits = append(f.edits, edit{pos: n.Pos(), end: n.End(), text: text})
}

func (f *File) leaveGap(n ast.Node, text string, gap Gap) {
	f.edits = append(f.edits, edit{pos: n.Pos(), end: n.End(), text: text, gap: gap})
}

// orderEdits sorts the edits. Where a word of a comment can be read in two ways, the edit that was made first wins.
func (f *File) orderEdits() {
	slices.SortStableFunc(f.edits, func(a, b edit) int { return cmp.Compare(a.pos, b.pos) })
	f.edits = slices.CompactFunc(f.edits, func(a, b edit) bool { return a.pos == b.pos })
}

// editHead gives every file one package name, and drops the imports of parts.
func (f *File) editHead() {
	f.replace(f.syntax.Name, "pool")

	for _, decl := range f.importDecls() {
		for _, spec := range decl.Specs {
			path := strings.Trim(spec.(*ast.ImportSpec).Path.Value, "\"`")
			switch {
			case !strings.HasPrefix(path, PartsPath):
				f.Imports = append(f.Imports, path)
			case decl.Lparen.IsValid():
				f.replace(spec, "")
			default:
				f.replace(decl, "")
			}
		}
	}
}

func (f *File) importDecls() []*ast.GenDecl {
	var imports []*ast.GenDecl
	for _, decl := range f.syntax.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.IMPORT {
			imports = append(imports, decl)
		}
	}
	return imports
}

func (f *File) endOfImports() token.Pos {
	imports := f.importDecls()
	if len(imports) == 0 {
		return f.syntax.Name.End()
	}
	return imports[len(imports)-1].End()
}
