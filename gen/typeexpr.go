package gen

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Limits on one type expression. The type checker's work on struct{ a, b T }
// doubles with each level, so the count of parts has a limit of its own.
const (
	maxTypeBytes = 4096
	maxTypeDepth = 32
	maxTypeParts = 10_000
)

const (
	identPattern      = `[\pL_][\pL\p{Nd}_]*`
	importPathPattern = `[\pL\p{Nd}_][\pL\p{Nd}_~+-]*(?:[./][\pL\p{Nd}_~+-]+)*`
	stringPattern     = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`"
)

// Each pattern matches strings and runes too, so that nothing in a struct tag is taken for syntax.
var (
	listSyntax    = regexp.MustCompile(stringPattern + `|[][(){},]`)
	commentSyntax = regexp.MustCompile(stringPattern + `|(//|/\*|\*/)`)
	flagQualified = regexp.MustCompile(stringPattern + `|(` + importPathPattern + `)\.(` + identPattern + `)`)
	exprQualified = regexp.MustCompile(`(` + stringPattern + `)(?:\.(` + identPattern + `))?`)
)

// A typeExpr is one type of the -type or -key flag.
//
// In expr, and in every expression that this package builds, a package
// qualifier is an identifier spelled as the quoted import path. No name in the
// user's package can hide it.
type typeExpr struct {
	flag string // as the user typed it
	expr ast.Expr
}

// A reference is a package-level or predeclared name. Its path is empty
// unless it is in another package.
type reference struct{ path, name string }

func (r reference) expr() ast.Expr {
	if r.path == "" {
		return ast.NewIdent(r.name)
	}
	return &ast.SelectorExpr{X: ast.NewIdent(strconv.Quote(r.path)), Sel: ast.NewIdent(r.name)}
}

func (r reference) String() string { return describe(r.expr()) }

// parseReference splits Name or importpath.Name.
func parseReference(text string) reference {
	dot := strings.LastIndexByte(text, '.')
	return reference{path: text[:max(dot, 0)], name: text[dot+1:]}
}

// referenceAt reads an expression that [lookups] gave.
func referenceAt(e ast.Expr) reference {
	if selector, ok := e.(*ast.SelectorExpr); ok {
		return reference{path: strings.Trim(types.ExprString(selector.X), `"`), name: selector.Sel.Name}
	}
	return reference{name: types.ExprString(e)}
}

// describe spells e on one line, as it would be typed in a flag.
func describe(e ast.Expr) string { return unquotePaths(types.ExprString(e)) }

func unquotePaths(text string) string {
	return exprQualified.ReplaceAllStringFunc(text, func(match string) string {
		if m := exprQualified.FindStringSubmatch(match); m[2] != "" {
			return strings.Trim(m[1], `"`) + "." + m[2]
		}
		return match
	})
}

// referencesIn lists the names that the expressions spell. A nil one spells none.
func referencesIn(exprs ...ast.Expr) []reference {
	var references []reference
	for _, expr := range exprs {
		if expr != nil {
			for e := range lookups(expr) {
				references = append(references, referenceAt(e))
			}
		}
	}
	return references
}

// splitTypeList splits list at the commas outside all brackets.
func splitTypeList(list string) []string {
	var texts []string
	start, depth := 0, 0
	for _, at := range listSyntax.FindAllStringIndex(list, -1) {
		switch list[at[0]] {
		case '[', '(', '{':
			depth++
		case ']', ')', '}':
			depth--
		case ',':
			if depth == 0 {
				texts = append(texts, list[start:at[0]])
				start = at[1]
			}
		}
	}
	return append(texts, list[start:])
}

func parseTypeList(list string) ([]typeExpr, error) {
	var parsed []typeExpr
	for _, text := range splitTypeList(list) {
		if strings.Trim(text, " ") == "" {
			return nil, errors.New(`-type "": the list has an empty entry; remove the extra comma`)
		}
		typ, err := parseTypeFlag("-type", text)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(parsed, func(t typeExpr) bool { return t.flag == typ.flag }) {
			return nil, fmt.Errorf("-type lists %s twice; remove one", typ.flag)
		}
		parsed = append(parsed, typ)
	}
	return parsed, nil
}

func parseTypeFlag(flag, text string) (typeExpr, error) {
	text = strings.Trim(text, " ")
	if len(text) > maxTypeBytes {
		return typeExpr{}, fmt.Errorf("%s: a type of %d bytes is over the limit of %d; declare it in the package and give its name", flag, len(text), maxTypeBytes)
	}
	expr, err := parseType(text)
	if err != nil {
		return typeExpr{}, fmt.Errorf("%s %q: %w", flag, text, err)
	}
	return typeExpr{flag: text, expr: expr}, nil
}

var errNotAType = errors.New("not a Go type; give one such as Conn, net/textproto.Conn, Batch[string,int] or []byte")

func parseType(text string) (ast.Expr, error) {
	switch {
	case !isOneLine(text):
		return nil, errors.New("a type must be printable text on one line")
	case strings.HasPrefix(text, "'"):
		return nil, errors.New("go generate keeps single quotes; drop them, or use double quotes")
	case strings.HasPrefix(strings.TrimLeft(text, "*"), "."):
		return nil, errors.New("a package cannot be named by its folder; give its import path")
	}
	for _, m := range commentSyntax.FindAllStringSubmatch(text, -1) {
		if m[1] != "" {
			return nil, errors.New("a type cannot hold a comment")
		}
	}

	// An import path is not Go syntax, so the parser sees a placeholder.
	paths := map[string]string{}
	source := flagQualified.ReplaceAllStringFunc(text, func(match string) string {
		m := flagQualified.FindStringSubmatch(match)
		if m[1] == "" {
			return match
		}
		placeholder := "_" + strconv.Itoa(len(paths))
		paths[placeholder] = m[1]
		return placeholder + "." + m[2]
	})
	expr, err := parser.ParseExprFrom(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	if err != nil {
		return nil, errNotAType
	}
	if err := checkTypeSyntax(expr); err != nil {
		return nil, err
	}
	for e := range lookups(expr) {
		if selector, ok := e.(*ast.SelectorExpr); ok {
			path, ok := paths[types.ExprString(selector.X)]
			if !ok {
				return nil, errNotAType
			}
			selector.X = ast.NewIdent(strconv.Quote(path))
		}
	}
	return ast.Unparen(expr), nil
}

// checkTypeSyntax refuses an expression that is too big, or that holds code:
// an array's length could otherwise carry a whole function.
func checkTypeSyntax(expr ast.Expr) (err error) {
	parts := 0
	ast.PreorderStack(expr, nil, func(n ast.Node, stack []ast.Node) bool {
		depth, copies := 0, 1
		for _, outer := range stack {
			switch outer := outer.(type) {
			case *ast.Field:
				copies = min(copies*max(len(outer.Names), 1), maxTypeParts)
			case ast.Expr:
				depth++
			}
		}
		parts += copies
		switch n.(type) {
		case *ast.FuncLit, *ast.CompositeLit, *ast.CallExpr:
			err = errNotAType
		}
		if depth > maxTypeDepth {
			err = fmt.Errorf("nested over the limit of %d levels; declare it in the package and give its name", maxTypeDepth)
		} else if parts > maxTypeParts {
			err = fmt.Errorf("over the limit of %d parts; declare it in the package and give its name", maxTypeParts)
		}
		return err == nil
	})
	return err
}

// ownName gives Conn for Conn, *Conn and net.Conn, and "" for any other form.
func (t typeExpr) ownName() string {
	switch e := withoutStar(t.expr).(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}

func withoutStar(e ast.Expr) ast.Expr {
	if star, ok := e.(*ast.StarExpr); ok {
		return ast.Unparen(star.X)
	}
	return e
}
