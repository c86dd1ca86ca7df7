package gen

import (
	"go/ast"
	"go/build/constraint"
	"slices"
)

// The type checker sees one platform, and none of the names that poolgen is about to write. So what depends on
// those names is read from the syntax, which is the same on every platform, before the first run and after it.

// A spelling is a type as it is written somewhere in the package.
type spelling struct {
	expr  ast.Expr
	trail []*ast.TypeSpec // the declarations that led to it. It is written in the last
}

// name gives the name in the package's scope that s is, or instantiates.
// It is "" for a literal, a type parameter, or a type of another package.
func (s spelling) name() string {
	e := ast.Unparen(s.expr)
	switch instance := e.(type) {
	case *ast.IndexExpr:
		e = instance.X
	case *ast.IndexListExpr:
		e = instance.X
	}

	id, ok := e.(*ast.Ident)
	if !ok || s.hasTypeParameter(id.Name) {
		return ""
	}
	return id.Name
}

func (s spelling) hasTypeParameter(name string) bool {
	if len(s.trail) == 0 {
		return false
	}

	parameters := s.trail[len(s.trail)-1].TypeParams
	return parameters != nil && slices.ContainsFunc(parameters.List, func(group *ast.Field) bool {
		return slices.ContainsFunc(group.Names, func(id *ast.Ident) bool { return id.Name == name })
	})
}

// A typeReader follows the names of types to their declarations.
type typeReader struct {
	sites      func(name string) []site // the declarations that count
	underlying bool                     // it goes through defined types, as well as aliases
}

// meanings gives what s comes to by each declaration on its way. There is always at least one.
func (r typeReader) meanings(s spelling) []spelling {
	s.expr = ast.Unparen(s.expr)
	sites := r.sites(s.name())
	if len(sites) == 0 {
		return []spelling{s}
	}

	var meanings []spelling
	for _, declared := range sites {
		spec, isType := declared.node.(*ast.TypeSpec)
		leadsOn := isType && (r.underlying || spec.Assign.IsValid())
		isCycle := slices.Contains(s.trail, spec)

		if leadsOn && !isCycle {
			meanings = append(meanings, r.meanings(spelling{spec.Type, append(slices.Clip(s.trail), spec)})...)
		} else {
			meanings = append(meanings, s)
		}
	}
	return meanings
}

// sitesBuiltWith lists the declarations of a name that may be built together with a file that has this condition.
func (pkg *loadedPackage) sitesBuiltWith(builtOn condition, name string) []site {
	all := withoutTests(pkg.index[name])

	return slices.DeleteFunc(slices.Clone(all), func(s site) bool {
		// A condition does not know that linux rules out windows. But no build has two declarations of one name.
		where := builtOn.and(s.source.condition())
		for _, rival := range all {
			if rivalBuiltOn := rival.source.condition(); rival != s && !rivalBuiltOn.always() {
				where = where.and(condition{&constraint.NotExpr{X: rivalBuiltOn.expr()}})
			}
		}
		return !s.source.builtHere && where.never()
	})
}
