package gen

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/token"
	"go/types"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// whereDeclared gives the condition under which all of needs are declared.
func (pkg *loadedPackage) whereDeclared(needs []reference) (condition, error) {
	var where condition
	for i, r := range needs {
		if slices.Contains(needs[:i], r) {
			continue
		}
		sites, err := pkg.sitesOf(r)
		if err != nil {
			return nil, err
		}
		if len(sites) > 0 {
			where = where.and(whereAnyBuilt(sites))
		}
	}
	return where, nil
}

// whereBuilt gives the condition under which everything that p's file names is declared.
func (pkg *loadedPackage) whereBuilt(p *pool) (condition, error) {
	where, err := pkg.whereDeclared(p.references())
	if err != nil {
		return nil, err
	}
	for _, h := range hooks {
		if b := p.bindings[h]; b != nil && b.method != nil {
			where = where.and(pkg.whereCallable(p.value, b.method))
		}
	}
	name := p.outputs[0].name
	if !where.always() && !nameFits(build.Default, name) {
		return nil, fmt.Errorf("-output %s: its name is for another platform, and the pool builds only where %s; choose another name, or set GOOS or GOARCH to match", name, where)
	}
	return nameCondition(name).and(where), nil
}

// whereCallable gives where v has a method of this name. Only this platform is
// type-checked, so another's version of the type is trusted to have it if it can inherit one.
func (pkg *loadedPackage) whereCallable(v value, method *types.Func) condition {
	if pkg.index[pkg.methodKey(method)] == nil {
		return nil // an interface's, or another package's
	}
	var sites []site
	for _, owner := range []string{pkg.localName(method.Signature().Recv().Type()), pkg.localName(v.typ)} {
		sites = append(sites, pkg.index[owner+"."+method.Name()]...)
		for _, s := range pkg.index[owner] {
			if !s.source.builtHere && canInherit(s.node) {
				sites = append(sites, s)
			}
		}
	}
	return whereAnyBuilt(withoutTests(sites))
}

// canInherit reports whether a type can have methods that are not declared on it.
func canInherit(decl ast.Node) bool {
	spec, ok := decl.(*ast.TypeSpec)
	if !ok {
		return false
	}
	switch definition := spec.Type.(type) {
	case *ast.StructType:
		return slices.ContainsFunc(definition.Fields.List, func(f *ast.Field) bool { return f.Names == nil })
	case *ast.InterfaceType:
		return true
	}
	return spec.Assign.IsValid()
}

// sitesOf lists the declarations of r that the pool's file can be built with.
// It leaves out a platform where a type is plainly of the other kind, as V would differ there.
func (pkg *loadedPackage) sitesOf(r reference) ([]site, error) {
	sites := withoutTests(pkg.index[r.name])
	if r.path != "" {
		var err error
		if sites, err = foreignSites(pkg.imports[r.path], r.name); err != nil {
			return nil, err
		}
	}
	object, _ := pkg.lookup(r)
	if _, isType := object.(*types.TypeName); !isType {
		return sites, nil
	}
	return slices.DeleteFunc(sites, func(s site) bool {
		spec, ok := s.node.(*ast.TypeSpec)
		if !ok {
			return true
		}
		switch spec.Type.(type) {
		case *ast.StructType, *ast.ArrayType:
			return isOwnValue(object.Type())
		case *ast.InterfaceType, *ast.StarExpr, *ast.MapType, *ast.ChanType, *ast.FuncType:
			return !isOwnValue(object.Type())
		}
		return false
	}), nil
}

// foreignSites finds the declarations of name in another package, on every platform.
func foreignSites(other *packages.Package, name string) ([]site, error) {
	sources, err := readSources(other.Dir)
	if err != nil {
		return nil, err
	}
	found, fset := index{}, token.NewFileSet()
	for _, s := range sources {
		if s.isTest() || !bytes.Contains(s.text, []byte(name)) {
			continue
		}
		if s.parse(fset, other.Dir); s.syntax.Name.Name == other.Name && !s.condition().never() {
			found.add(s)
		}
	}
	return found[name], nil
}

func whereAnyBuilt(sites []site) condition {
	conditions := make([]condition, len(sites))
	for i, s := range sites {
		conditions[i] = s.source.condition()
	}
	return anyOf(conditions)
}

// condition gives where s is built, by its name, its build lines and its use of cgo.
func (s *source) condition() condition {
	c := nameCondition(s.name).and(lineCondition(s.syntax))
	if usesCgo(s.syntax) {
		c = c.and(tagged("cgo"))
	}
	return c
}

var releaseTag = regexp.MustCompile(`\bgo1\.\d+\b`)

func lineCondition(file *ast.File) condition {
	var c condition
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if comment.Pos() > file.Package {
				return c
			}
			line := releaseTag.ReplaceAllStringFunc(comment.Text, func(tag string) string {
				if isOldRelease(tag) {
					return "go" + minGoVersion // copied as it is, it would lower the output's language version
				}
				return tag
			})
			switch expr, err := constraint.Parse(line); {
			case err != nil:
			case constraint.IsGoBuild(line):
				return condition{expr} // overrides the old +build form
			case group != file.Doc:
				c = append(c, expr)
			}
		}
	}
	return c
}

// nameCondition gives what a suffix such as _linux_arm64.go means. Only go/build
// knows which words are platforms, so it is asked which of the last two the name needs.
func nameCondition(name string) condition {
	base, _, _ := strings.Cut(name, ".")
	words := strings.Split(strings.TrimSuffix(base, "_test"), "_")[1:]
	words = words[max(len(words)-2, 0):]
	var c condition
	for _, word := range words {
		context := build.Context{
			GOOS: "-", GOARCH: "-", Compiler: "-",
			BuildTags: slices.DeleteFunc(slices.Clone(words), func(tag string) bool { return tag == word }),
		}
		if !nameFits(context, name) {
			c = c.and(tagged(word))
		}
	}
	return c
}

// nameFits reports whether a file's name alone lets it be built in context.
func nameFits(context build.Context, name string) bool {
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }
	fits, _ := context.MatchFile("", name) // only OpenFile could fail
	return fits
}
