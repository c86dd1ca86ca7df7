package flatten

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/huandu/xstrings"
)

// A source is one file of a part.
type source struct {
	path, part string
	text       string
	syntax     *ast.File
}

func (s source) between(from, to token.Pos) string {
	return s.text[from-s.syntax.FileStart : to-s.syntax.FileStart]
}

// parts is all the parts, type-checked.
type parts struct {
	fset     *token.FileSet
	sources  []source
	packages map[string]*types.Package // by the part's name
	info     *types.Info
	embedded map[*types.Var]types.Object // the type that gives each embedded field its name
}

func load(files fs.FS) (*parts, error) {
	p := &parts{
		fset:     token.NewFileSet(),
		packages: map[string]*types.Package{},
		info:     &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}},
		embedded: map[*types.Var]types.Object{},
	}
	for _, name := range sources(files, "*") {
		if err := p.parse(files, name); err != nil {
			return nil, err
		}
	}

	for _, s := range p.sources {
		p.check(s.part)
	}

	for id, object := range p.info.Defs {
		if field, ok := object.(*types.Var); ok && field.Embedded() {
			p.embedded[field] = p.info.Uses[id]
		}
	}
	return p, nil
}

func (p *parts) parse(files fs.FS, name string) error {
	stored, err := fs.ReadFile(files, name)
	if err != nil {
		return err
	}

	// A checkout with CRLF must give the same output.
	text := strings.ReplaceAll(string(stored), "\r\n", "\n")
	syntax, err := parser.ParseFile(p.fset, name, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return err
	}

	p.sources = append(p.sources, source{path: name, part: path.Base(path.Dir(name)), text: text, syntax: syntax})
	return nil
}

// check type-checks a part, once.
func (p *parts) check(part string) *types.Package {
	if pkg := p.packages[part]; pkg != nil {
		return pkg
	}
	pkg := types.NewPackage(PartsPath+part, part)
	p.packages[part] = pkg

	var files []*ast.File
	for _, s := range p.sources {
		if s.part == part {
			files = append(files, s.syntax)
		}
	}

	// The stand-ins cause errors. Real ones are for the compiler and the templates' tests to report.
	config := &types.Config{Importer: p, Error: func(error) {}}
	_ = types.NewChecker(config, p.fset, pkg, p.info).Files(files)
	return pkg
}

var errStandIn = errors.New("only a stand-in")

// Import gives a part, or an empty stand-in for any other package. The error
// that comes with a stand-in spares the checker a message for each missing name.
func (p *parts) Import(importPath string) (*types.Package, error) {
	if part, ok := strings.CutPrefix(importPath, PartsPath); ok {
		return p.check(part), nil
	}
	return types.NewPackage(importPath, AssumedName(importPath)), errStandIn
}

var majorVersion = regexp.MustCompile(`/v\d+$`)

// AssumedName is the name that a reader expects from an import path.
func AssumedName(importPath string) string {
	return path.Base(majorVersion.ReplaceAllString(importPath, ""))
}

// lookup gives a package-level name of a part, or nil if there is no such part or name.
func (p *parts) lookup(part, name string) types.Object {
	pkg := p.packages[part]
	if pkg == nil {
		return nil
	}
	return pkg.Scope().Lookup(name)
}

// flatName gives the spelling of an object once the parts are one package.
func (p *parts) flatName(object types.Object) string {
	if field, ok := object.(*types.Var); ok {
		if typeName := p.embedded[field.Origin()]; typeName != nil {
			object = typeName
		}
	}

	name := object.Name()
	if !isPackageLevel(object) || isStandIn(object, "Thing", "V", "K") || Marker.MatchString(name) {
		return name
	}
	return "thingPool" + xstrings.FirstRuneToUpper(name)
}

func isPackageLevel(object types.Object) bool {
	return object.Pkg() != nil && object.Pkg().Scope().Lookup(object.Name()) == object
}

// isStandIn reports whether object is one of those names in bound, which stand for the user's types.
func isStandIn(object types.Object, names ...string) bool {
	return isPackageLevel(object) && object.Pkg().Name() == "bound" && slices.Contains(names, object.Name())
}
