package gen

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/tools/go/packages"
)

const (
	adviceBuild     = "go build shows why"
	adviceBuildTags = "pass the tag with -tags, or set GOOS, GOARCH or CGO_ENABLED to match"
)

// qualify settles which package r means, and checks that this one may import
// it. A qualifier is an import path or, failing that, the name under which the
// package's own files import one.
func (pkg *loadedPackage) qualify(r reference) (reference, error) {
	if r.path == "" || r.path == pkg.path {
		return reference{name: r.name}, nil
	}
	if r.path == "C" {
		return r, fmt.Errorf("cgo's names belong to the file that imports C; declare a Go name for %s and give that", r)
	}
	if _, err := pkg.find(r.path); err != nil {
		switch paths := pkg.importedAs(r.path); {
		case len(paths) == 1:
			r.path = paths[0]
		case len(paths) > 1:
			return r, fmt.Errorf("%s could be %s; give the whole import path", r.path, strings.Join(paths, " or "))
		case r.path == pkg.name || pkg.index[r.path] != nil:
			return r, fmt.Errorf("%s is not an import path; give %s alone", r.path, r.name)
		case token.IsIdentifier(r.path):
			return r, fmt.Errorf("no package has the import path %s, and no file here imports one by that name; give the whole path, as in compress/gzip.Writer", r.path)
		default:
			return r, fmt.Errorf("cannot load package %s: %w", r.path, err)
		}
	}
	return r, pkg.checkImportable(pkg.imports[r.path])
}

// importedAs lists the packages that hand-written files import under name.
func (pkg *loadedPackage) importedAs(name string) []string {
	paths := map[string]bool{}
	for _, s := range pkg.members {
		for _, spec := range s.syntax.Imports {
			path := importPath(spec)
			if _, err := pkg.find(path); err == nil && s.header == nil && !s.isTest() && pkg.importedName(spec) == name {
				paths[path] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(paths))
}

// importedName gives the name that spec declares in its file, or "" if its package is not loaded.
func (pkg *loadedPackage) importedName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	if p := pkg.imports[importPath(spec)]; p != nil {
		return p.Name
	}
	return ""
}

func (pkg *loadedPackage) checkImportable(other *packages.Package) error {
	if other.Name == "main" {
		return fmt.Errorf("%s is a program, which nothing can import; generate the pool there", other.PkgPath)
	}
	if isUnreadable(other) {
		return pkg.blame("the types of package "+other.PkgPath+" cannot be decoded", "rebuild poolgen with this go command")
	}
	if at := strings.LastIndex("/"+other.PkgPath+"/", "/internal/"); at >= 0 {
		if parent := other.PkgPath[:at]; parent == "" || !strings.HasPrefix(pkg.path+"/", parent) {
			return fmt.Errorf("%s is internal, and %s may not import it; use a name that a public package exports", other.PkgPath, pkg.path)
		}
	}
	for p := range packages.Postorder([]*packages.Package{other}) {
		if p.ID == pkg.path {
			return fmt.Errorf("%s depends on this package, so importing it would make a cycle; generate the pool there, or in a third package", other.PkgPath)
		}
	}
	return nil
}

var errNotFound = errors.New("not found")

// lookup finds the object that a qualified reference names. If nothing
// explains its absence, the error is errNotFound.
func (pkg *loadedPackage) lookup(r reference) (types.Object, error) {
	if r.path != "" {
		return pkg.lookupForeign(r)
	}
	if _, object := pkg.types.Scope().LookupParent(r.name, token.NoPos); object != nil {
		return object, nil
	}
	return nil, pkg.explainAbsent(r.name)
}

func (pkg *loadedPackage) lookupForeign(r reference) (types.Object, error) {
	other := pkg.imports[r.path]
	if !token.IsExported(r.name) {
		return nil, fmt.Errorf("%s is not an exported name, so only %s can use it; export it, or generate the pool there", r.name, r.path)
	}
	if object := other.Types.Scope().Lookup(r.name); object != nil {
		return object, nil
	}
	sites, err := foreignSites(other, r.name)
	switch {
	case err != nil:
		return nil, err
	case len(sites) > 0 && len(other.Errors) > 0:
		return nil, pkg.blame("package "+r.path+" does not compile", adviceBuild)
	case len(sites) > 0:
		return nil, fmt.Errorf("%s is built only where %s; %s", r, whereAnyBuilt(sites), adviceBuildTags)
	}
	return nil, errNotFound
}

// explainAbsent says why the type checker did not see a declaration, by its key in the index.
func (pkg *loadedPackage) explainAbsent(key string) error {
	sites := pkg.index[key]
	if len(sites) == 0 || key == "init" {
		return errNotFound
	}
	if outside := withoutTests(sites); len(outside) > 0 {
		return fmt.Errorf("%s: %s is built only where %s; %s", pkg.position(outside[0].name.Pos()), key, whereAnyBuilt(outside), adviceBuildTags)
	}
	return fmt.Errorf("%s: %s is in a test file, which the pool's file cannot see; move it to another file", pkg.position(sites[0].name.Pos()), key)
}

func withoutTests(sites []site) []site {
	return slices.DeleteFunc(slices.Clone(sites), func(s site) bool { return s.source.isTest() })
}

// namesOf lists the objects of one kind that a reference with this path could name.
func namesOf[Kind types.Object](pkg *loadedPackage, path string) []string {
	scope := pkg.types.Scope()
	if path != "" {
		scope = pkg.imports[path].Types.Scope()
	}
	return slices.DeleteFunc(scope.Names(), func(name string) bool {
		_, isKind := scope.Lookup(name).(Kind)
		return !isKind || path != "" && !token.IsExported(name)
	})
}

// suggest offers the candidate that name is likely a slip for, or else the advice.
func suggest(name string, candidates []string, advice string) string {
	limit := min(len(name)/3, 2) + 1
	for _, candidate := range candidates {
		if distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); distance < limit {
			advice, limit = "did you mean "+candidate+"?", distance
		}
	}
	return advice
}

// checkDeclared gives the first type error in the definition of a local type
// or the signature of a local function, by its key in the index.
func (pkg *loadedPackage) checkDeclared(key string) error {
	for _, file := range pkg.built {
		for k, d := range declarations(file) {
			if k != key {
				continue
			}
			if typeErr := pkg.firstErrorIn(file, d.node); typeErr != nil {
				return pkg.blame(pkg.position(typeErr.Pos)+": "+typeErr.Msg, "fix the declaration of "+key+" first")
			}
		}
	}
	return nil
}

func (pkg *loadedPackage) firstErrorIn(file *ast.File, node ast.Node) *types.Error {
	// A failed import is reported once, at the import, and not where it is used.
	suspects := []ast.Node{node}
	_, isType := node.(*ast.TypeSpec)
	for e := range lookups(node) {
		if selector, ok := e.(*ast.SelectorExpr); ok {
			qualifier, _ := selector.X.(*ast.Ident)
			// A field's type need not be readable. checkDefinition looks at those that must be.
			if name, ok := pkg.info.Uses[qualifier].(*types.PkgName); ok && (!isType || !isUnreadable(pkg.imports[name.Imported().Path()])) {
				for _, spec := range file.Imports {
					if importPath(spec) == name.Imported().Path() {
						suspects = append(suspects, spec)
					}
				}
			}
		}
	}
	for _, typeErr := range pkg.typeErrors {
		// A declaration may use a name of a pool that has yet to be generated.
		if name, ok := strings.CutPrefix(typeErr.Msg, "undefined: "); ok && strings.Contains(name, "Pool") {
			continue
		}
		if slices.ContainsFunc(suspects, func(n ast.Node) bool { return n.Pos() <= typeErr.Pos && typeErr.Pos < n.End() }) {
			return &typeErr
		}
	}
	return nil
}
