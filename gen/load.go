package gen

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// minGoVersion is the oldest language version that the templates compile under.
const minGoVersion = "1.22"

// A loadedPackage is the user's package. Only its declarations are
// type-checked and it is never compiled, so it may be in any state that leaves
// the type and the hooks readable.
type loadedPackage struct {
	dir        string
	name, path string
	fset       *token.FileSet
	config     packages.Config

	sources map[string]*source // every Go file in dir, by name
	members []*source          // those that are in the package on some platform or in its tests
	index   index              // of members
	built   []*ast.File        // what the compiler would see here, after cgo

	imports    map[string]*packages.Package // by import path
	types      *types.Package
	info       *types.Info
	typeErrors []types.Error
}

func load(o Options, requests []request) (*loadedPackage, error) {
	sources, err := readSources(o.Dir)
	if err != nil {
		return nil, err
	}
	pkg := &loadedPackage{dir: o.Dir, fset: token.NewFileSet(), sources: map[string]*source{}, index: index{}}
	if pkg.config.Dir, err = filepath.Abs(o.Dir); err != nil {
		return nil, err
	}
	pkg.config.Env = append(os.Environ(), "GOPACKAGESDRIVER=off") // an editor's driver knows nothing of modules
	if o.Tags != "" {
		pkg.config.BuildFlags = []string{"-tags=" + strings.Join(splitList(o.Tags), ",")}
	}
	for _, s := range sources {
		pkg.sources[s.name] = s
		if s.header == nil || !slices.ContainsFunc(requests, func(r request) bool { return r.hasOutput(s) }) {
			s.parse(pkg.fset, o.Dir)
		}
	}
	listed, err := pkg.list()
	if err != nil {
		return nil, err
	}
	if err := pkg.selectBuilt(listed); err != nil {
		return nil, err
	}
	if err := pkg.selectMembers(sources); err != nil {
		return nil, err
	}
	if err := pkg.loadImports(requests); err != nil {
		return nil, err
	}
	pkg.checkDeclarations()
	return pkg, nil
}

// list asks the go command which hand-written files are built. It hides all of
// poolgen's output, which may be stale in ways that stop the go command.
func (pkg *loadedPackage) list() (*packages.Package, error) {
	config := pkg.config
	config.Mode = packages.NeedName | packages.NeedFiles | packages.NeedModule
	config.Overlay = map[string][]byte{}
	for _, s := range pkg.sources {
		if s.header != nil {
			config.Overlay[filepath.Join(config.Dir, s.name)] = []byte("//go:build ignore\n\npackage hidden\n")
		} else if usesCgo(s.syntax) {
			config.Mode |= packages.NeedCompiledGoFiles | packages.NeedImports
		}
	}
	found, err := packages.Load(&config, ".")
	if err != nil {
		return nil, fmt.Errorf("the go command cannot load the package: %s", goMessage(err))
	}
	if len(found) != 1 || found[0].Module == nil && len(found[0].Errors) == 0 {
		return nil, fmt.Errorf("folder %s is not in a module; run go mod init there, or add its module to go.work", pkg.dir)
	}
	listed := found[0]
	if listed.Module == nil || len(listed.GoFiles) == 0 {
		return nil, pkg.explainNoPackage(listed)
	}
	if have := cmp.Or(listed.Module.GoVersion, "1.16"); version.Compare("go"+have, "go"+minGoVersion) < 0 {
		return nil, fmt.Errorf("module %s is written for go %s, and a pool needs %s or later; run go get go@%[3]s", listed.Module.Path, have, minGoVersion)
	}
	return listed, nil
}

func (pkg *loadedPackage) explainNoPackage(listed *packages.Package) error {
	builtNowhere := true
	for _, name := range slices.Sorted(maps.Keys(pkg.sources)) {
		s := pkg.sources[name]
		if s.header != nil || s.isTest() {
			continue
		}
		if s.syntaxErr != nil {
			return pkg.syntaxError(s)
		}
		builtNowhere = false
	}
	switch {
	case builtNowhere:
		return fmt.Errorf("folder %s has no Go file to take a package name from, other than tests and poolgen's output; add one, or name another folder", pkg.dir)
	case listed.Module == nil && len(listed.IgnoredFiles) == 0:
		return fmt.Errorf("the go command cannot load the package: %s", listed.Errors[0].Msg)
	}
	return fmt.Errorf("build constraints leave out every Go file in folder %s; %s", pkg.dir, adviceBuildTags)
}

// goMessage strips what package packages puts around the go command's own words.
func goMessage(err error) string {
	parts := strings.Split(err.Error(), "stderr: ")
	return strings.TrimSpace(parts[len(parts)-1])
}

func (pkg *loadedPackage) syntaxError(s *source) error {
	return pkg.blame(s.syntaxErr.Error(), "fix the syntax first")
}

func usesCgo(file *ast.File) bool {
	return slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return importPath(spec) == "C" })
}

// selectBuilt takes the package's name and its hand-written files from the listing.
func (pkg *loadedPackage) selectBuilt(listed *packages.Package) error {
	pkg.path = listed.PkgPath
	var first *source
	for _, path := range listed.GoFiles {
		s := pkg.sources[filepath.Base(path)]
		if s == nil {
			continue // written since the folder was read, as by a call for another type
		}
		if s.syntaxErr != nil {
			return pkg.syntaxError(s)
		}
		s.builtHere, first = true, cmp.Or(first, s)
		if pkg.name = first.syntax.Name.Name; s.syntax.Name.Name != pkg.name {
			return fmt.Errorf("%s says package %s, but %s says package %s; a folder holds one package",
				pkg.position(s.syntax.Package), s.syntax.Name.Name, pkg.position(first.syntax.Package), pkg.name)
		}
	}

	compiled := listed.CompiledGoFiles
	if len(compiled) == 0 {
		compiled = listed.GoFiles
	}
	for _, path := range compiled {
		if slices.Contains(listed.GoFiles, path) {
			if s := pkg.sources[filepath.Base(path)]; s != nil {
				pkg.built = append(pkg.built, s.syntax)
			}
			continue
		}
		file, err := parser.ParseFile(pkg.fset, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return pkg.blame("cannot read what cgo wrote: "+err.Error(), adviceBuild)
		}
		pkg.built = append(pkg.built, file)
	}
	return nil
}

// selectMembers indexes the files whose names the output has to live with. The
// output of other pools counts if it is sound. If not, its own call replaces
// it, and it must not stop this one.
func (pkg *loadedPackage) selectMembers(sources []*source) error {
	for _, s := range sources {
		if s.syntax == nil || s.header != nil && s.syntaxErr != nil || s.syntax.Name.Name != pkg.name || s.condition().never() {
			continue
		}
		if s.isTest() && s.syntaxErr != nil {
			return pkg.syntaxError(s)
		}
		if s.header != nil && !s.isTest() {
			pkg.built = append(pkg.built, s.syntax)
		}
		pkg.members = append(pkg.members, s)
		pkg.index.add(s)
	}
	return nil
}

// notImportPaths are the words that the go command reads as sets of packages, and cgo's.
var notImportPaths = []string{"all", "cmd", "main", "std", "tool", "work", "C"}

// loadImports loads, in one call, what the package imports and what the flags name.
func (pkg *loadedPackage) loadImports(requests []request) error {
	paths := map[string]bool{"context": true}
	for _, file := range pkg.built {
		for _, spec := range file.Imports {
			paths[importPath(spec)] = true
		}
	}
	for _, r := range requests {
		for _, named := range referencesIn(r.typ.expr, r.keyType.expr) {
			paths[named.path] = true
		}
		for _, text := range r.hookFlags {
			paths[parseReference(text).path] = true
		}
	}
	maps.DeleteFunc(paths, func(path string, _ bool) bool {
		return path == pkg.path || slices.Contains(notImportPaths, path) || !hookPattern.MatchString(path+".X")
	})

	config := pkg.config
	config.Mode = packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedTypes
	config.Fset = pkg.fset
	found, err := packages.Load(&config, slices.Sorted(maps.Keys(paths))...)
	if err != nil {
		return fmt.Errorf("the go command cannot load the package's imports: %s", goMessage(err))
	}
	pkg.imports = map[string]*packages.Package{}
	for _, p := range found {
		pkg.imports[p.PkgPath] = p
	}
	return nil
}

// find gives a package that was loaded, or says why it was not.
func (pkg *loadedPackage) find(path string) (*packages.Package, error) {
	p := pkg.imports[path]
	switch {
	case p == nil && path == "C":
		return nil, errors.New("cgo failed; " + adviceBuild)
	case p == nil:
		return nil, errors.New("not a package that can be imported")
	case p.Name == "" && len(p.Errors) > 0:
		return nil, errors.New(strings.Join(strings.Fields(p.Errors[0].Msg), " "))
	}
	return p, nil
}

// Import implements [types.Importer].
func (pkg *loadedPackage) Import(path string) (*types.Package, error) {
	p, err := pkg.find(path)
	if err != nil {
		return nil, err
	}
	if isUnreadable(p) {
		return p.Types, errors.New("its types cannot be decoded") // the checker still learns its name
	}
	return p.Types, nil
}

// checkDeclarations type-checks the package and keeps the errors, which matter
// only if they turn out to lie in the type or a hook.
func (pkg *loadedPackage) checkDeclarations() {
	config := types.Config{
		Importer:         pkg,
		IgnoreFuncBodies: true,
		Error: func(err error) {
			// A message that starts with a tab continues the one before.
			if typeErr, ok := errors.AsType[types.Error](err); ok && !strings.HasPrefix(typeErr.Msg, "\t") {
				pkg.typeErrors = append(pkg.typeErrors, typeErr)
			}
		},
	}
	pkg.info = &types.Info{Uses: map[*ast.Ident]types.Object{}}
	pkg.types, _ = config.Check(pkg.path, pkg.fset, pkg.built, pkg.info)
	for path, p := range pkg.imports {
		pkg.types.Scope().Insert(types.NewPkgName(token.NoPos, pkg.types, `"`+path+`"`, p.Types))
	}
}

// typeOf type-checks an expression in the package's scope.
func (pkg *loadedPackage) typeOf(e ast.Expr) (types.Type, error) {
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	if typeErr, ok := errors.AsType[types.Error](types.CheckExpr(pkg.fset, pkg.types, token.NoPos, e, info)); ok {
		return nil, errors.New(unquotePaths(typeErr.Msg))
	}
	if info.TypeOf(e) == nil {
		return nil, pkg.blame("its declaration does not compile", adviceBuild)
	}
	return info.TypeOf(e), nil
}

// position gives file:line of a place in the package, spelled as the user would.
// Cached cgo output may name the folder of another copy of the package.
func (pkg *loadedPackage) position(pos token.Pos) string {
	at := pkg.fset.Position(pos)
	if filepath.Dir(at.Filename) == pkg.config.Dir || pkg.sources[filepath.Base(at.Filename)] != nil {
		at.Filename = filepath.Join(pkg.dir, filepath.Base(at.Filename))
	}
	return fmt.Sprintf("%s:%d", at.Filename, at.Line)
}
