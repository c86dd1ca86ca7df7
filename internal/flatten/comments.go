package flatten

import (
	"go/ast"
	"go/token"
	"regexp"
)

var (
	qualifiedMention = regexp.MustCompile(`[^.\w]([a-z]\w*)\.(\w+)`)
	ownLink          = regexp.MustCompile(`[^\]\w]\[\*?(\w+)(?:\.\w+)?\]`)
	docOpening       = regexp.MustCompile(`^// (?:(?:A|An|The) )?(\w+)`)
	gapMention       = regexp.MustCompile(`\b[VK]\b|` + regexp.QuoteMeta(LeaseField) + `|^` + HookListLine + `$`)
)

// editComments renames part.X, the doc link [X], and X where it opens its own
// doc comment. It leaves a gap for each mention of V, K, the lease's field and the hook list.
func (f *File) editComments(p *parts) {
	for _, group := range f.syntax.Comments {
		for _, c := range group.List {
			f.editComment(p, c)
		}
	}

	for _, d := range f.declarations() {
		if d.doc == nil {
			continue
		}
		first := d.doc.List[0]
		for _, match := range find(docOpening, first) {
			if opening := match[1]; opening.Name == d.name.Name {
				f.renameWord(p, f.part, opening)
			}
		}
	}
}

func (f *File) editComment(p *parts, c *ast.Comment) {
	for _, match := range find(qualifiedMention, c) {
		part, name := match[1], match[2]
		if p.lookup(part.Name, name.Name) != nil {
			f.edits = append(f.edits, edit{pos: part.Pos(), end: name.Pos()}) // drops "part."
			f.renameWord(p, part.Name, name)
		}
	}

	for _, match := range find(ownLink, c) {
		f.renameWord(p, f.part, match[1])
	}

	for _, match := range find(gapMention, c) {
		mention := match[0]
		f.leaveGap(mention, mention.Name, Gap{Mention: mention.Name})
	}
}

// renameWord gives a word its flat spelling, if the part declares it.
func (f *File) renameWord(p *parts, part string, word *ast.Ident) {
	object := p.lookup(part, word.Name)
	if object == nil {
		return
	}
	if flat := p.flatName(object); flat != word.Name {
		f.replace(word, flat)
	}
}

// find gives each match of pattern in c: the whole, and then its groups, each with its place in the file.
func find(pattern *regexp.Regexp, c *ast.Comment) [][]*ast.Ident {
	var matches [][]*ast.Ident
	for _, at := range pattern.FindAllStringSubmatchIndex(c.Text, -1) {
		var match []*ast.Ident
		for i := 0; i < len(at); i += 2 {
			match = append(match, &ast.Ident{NamePos: c.Pos() + token.Pos(at[i]), Name: c.Text[at[i]:at[i+1]]})
		}
		matches = append(matches, match)
	}
	return matches
}
