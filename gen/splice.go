package gen

import (
	"bytes"
	"go/ast"
	"go/printer"
	"go/token"
	"strings"

	"github.com/dave/jennifer/jen"
	"golang.org/x/tools/imports"

	"github.com/poolgen/poolgen/internal/flatten"
)

// render gives the text of one of p's files.
func (p *pool) render(packageName string, out output) ([]byte, error) {
	file := jen.NewFile(packageName)
	file.NoFormat = true // imports.Process formats, and groups the imports too
	file.HeaderComment(p.header(out).String())
	builtOn := p.builtOn
	if out.part == benchPart {
		builtOn = p.benchBuiltOn
	} else if out.part.keyed {
		builtOn = p.keyedBuiltOn
	}
	if !builtOn.always() {
		file.HeaderComment("//go:build " + builtOn.String())
	}
	for path, imported := range p.importNames {
		if imported.isAlias {
			file.ImportAlias(path, imported.name)
		} else {
			file.ImportName(path, imported.name)
		}
	}

	for _, t := range flattened(out.part.without(p.leftOut).templates) {
		file.Add(p.splice(t, out.part))
	}
	switch out.part {
	case poolPart:
		p.addGlue(file)
		p.addTakeGlue(file)
	case keyedPart:
		p.addKeyedGlue(file)
	case benchPart:
		p.addBenchGlue(file)
	}

	var text bytes.Buffer
	if err := file.Render(&text); err != nil {
		return nil, err
	}
	return imports.Process(out.name, text.Bytes(), &imports.Options{FormatOnly: true, Comments: true, TabIndent: true, TabWidth: 8})
}

// splice renames a template and fills the gaps between its pieces. The user's
// text only ever goes into a gap, so it is never renamed.
func (p *pool) splice(t *flatten.File, in *part) *jen.Statement {
	code := jen.Null()
	// jennifer puts a space between items, so a comment must stay in one item.
	var text strings.Builder
	for _, piece := range t.Pieces {
		text.WriteString(p.rename(piece.Text))
		switch piece.Mention {
		case "V":
			text.WriteString(p.value.String())
		case "K":
			text.WriteString(p.key.String())
		case flatten.LeaseField:
			text.WriteString(p.leaseField)
		case flatten.HookListLine:
			text.WriteString(p.hookList(in))
		}
		if piece.Name != "" {
			code.Id(text.String()).Add(p.spell(reference{piece.Path, piece.Name}))
			text.Reset()
		}
	}
	return code.Id(text.String())
}

// spell gives the code for a name in a template.
func (p *pool) spell(name reference) *jen.Statement {
	switch name {
	case reference{name: "V"}:
		return exprCode(p.value.expr)
	case reference{name: "K"}:
		return exprCode(p.key.expr)
	case reference{name: "any"}:
		return jen.Id(p.emptyInterface)
	}
	return name.code()
}

func (r reference) code() *jen.Statement {
	if r.path == "" {
		return jen.Id(r.name)
	}
	return jen.Qual(r.path, r.name)
}

// exprCode prints e, and hands its qualifiers to jennifer.
func exprCode(e ast.Expr) *jen.Statement {
	var printed strings.Builder
	_ = printer.Fprint(&printed, token.NewFileSet(), e) // a Builder does not fail
	text, from := printed.String(), 0
	code := jen.Null()
	for _, at := range exprQualified.FindAllStringSubmatchIndex(text, -1) {
		if quoted, name := at[2:4], at[4:6]; name[0] >= 0 {
			code.Id(text[from:at[0]]).Qual(text[quoted[0]+1:quoted[1]-1], text[name[0]:name[1]])
			from = at[1]
		}
	}
	return code.Id(text[from:])
}
