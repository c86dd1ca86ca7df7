package gen

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"go/token"
	"go/types"
	"go/version"
	"io"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// whereBuilt gives the condition under which everything that p's file names is declared.
func (pkg *loadedPackage) whereBuilt(p *pool) (condition, error) {
	needs := p.references()
	for _, h := range hooks {
		if b := p.bindings[h]; b != nil && b.method != nil {
			needs = append(needs, reference{name: pkg.methodKey(b.method)})
		}
	}

	where := nameCondition(p.outputs[0].name)
	for i, r := range needs {
		if slices.Contains(needs[:i], r) {
			continue
		}
		sites, err := pkg.sitesOf(r)
		if err != nil {
			return condition{}, err
		}
		if len(sites) > 0 {
			where = where.and(whereAnyBuilt(sites))
		}
	}
	if where.not().isTautology() {
		return condition{}, fmt.Errorf("-output %s: its name keeps it off every platform that has the type; choose another", p.outputs[0].name)
	}
	return where, nil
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
		if s.parse(fset, other.Dir); s.syntax.Name.Name == other.Name && !s.condition().never {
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

func lineCondition(file *ast.File) condition {
	var c condition
search:
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if comment.Pos() > file.Package {
				break search
			}
			switch expr, err := constraint.Parse(comment.Text); {
			case err != nil:
			case constraint.IsGoBuild(comment.Text):
				c = condition{expr: expr} // overrides the old +build form
				break search
			case group != file.Doc:
				c = both(c, condition{expr: expr})
			}
		}
	}
	return c.substitute(func(tag string) condition {
		switch {
		case tag == "ignore":
			return condition{never: true}
		case version.IsValid(tag) && version.Compare(tag, "go"+minGoVersion) <= 0:
			// It holds wherever a pool builds. Copied, it would lower the file's language version.
			return condition{}
		}
		return tagged(tag)
	})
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
			OpenFile:  func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil },
		}
		if built, _ := context.MatchFile("", name); !built {
			c = c.and(tagged(word))
		}
	}
	return c
}
