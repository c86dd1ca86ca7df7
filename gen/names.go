package gen

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/poolgen/poolgen/internal/flatten"
)

// An importName is what a generated file calls a package.
type importName struct {
	name    string
	isAlias bool
}

// claimNames checks that each pool's names are free and that the builtins it
// uses are Go's own, and then names its imports. The user's names always win.
func (pkg *loadedPackage) claimNames(pools []*pool) error {
	imported := pkg.fileScopeNames()
	claimed := map[string]*pool{}
	for _, p := range pools {
		p.yielded = map[string]string{}
		for _, out := range p.outputs {
			if !out.wanted {
				continue
			}
			written := out.part.without(p.leftOut)
			for _, name := range written.builtins() {
				if sites := pkg.index[name]; sites != nil {
					return fmt.Errorf("%s: %s hides Go's own %[2]s, which the pool needs; rename it, or generate the pool in another package",
						pkg.position(sites[0].name.Pos()), name)
				}
			}
			for _, name := range written.names() {
				pkg.yieldName(p, name, imported)
				name = p.rename(name)
				if other := claimed[name]; other != nil {
					return fmt.Errorf("-type %s and -type %s both want the name %s; give one of them a call of its own, with -name", other.typ.flag, p.typ.flag, name)
				}
				claimed[name] = p
				if err := pkg.checkFree(name, imported); err != nil {
					return fmt.Errorf("-type %s: %w", p.typ.flag, err)
				}
			}
			if err := pkg.checkMethodsFree(p, written); err != nil {
				return fmt.Errorf("-type %s: %w", p.typ.flag, err)
			}
		}
	}
	for _, p := range pools {
		pkg.nameImports(p, claimed)
		if p.emptyInterface = "any"; pkg.index["any"] != nil {
			p.emptyInterface = "interface{}"
		}
	}
	return nil
}

// privateName matches the names of the templates that are no part of the API.
var privateName = regexp.MustCompile(`\bthingPool\w+`)

// yieldName gives a private name another spelling if hand-written code has it.
// So a new version of poolgen takes no name from a package, but those of its API.
func (pkg *loadedPackage) yieldName(p *pool, name string, imported map[string]token.Pos) {
	isTaken := func(name string) bool {
		name = p.stem.rename(name)
		return imported[name].IsValid() || slices.ContainsFunc(pkg.index[name], func(s site) bool { return s.source.header == nil })
	}
	if isTaken(name) && privateName.MatchString(name) {
		p.yielded[name] = freeName(name, isTaken)
	}
}

// rename gives the pool's form of some text of the templates.
func (p *pool) rename(text string) string {
	if len(p.yielded) > 0 {
		text = privateName.ReplaceAllStringFunc(text, func(name string) string { return cmp.Or(p.yielded[name], name) })
	}
	return p.stem.rename(text)
}

func (pkg *loadedPackage) checkFree(name string, imported map[string]token.Pos) error {
	if pos, ok := imported[name]; ok {
		return fmt.Errorf("%s: an import already has the name %s; choose another stem with -name", pkg.position(pos), name)
	}
	switch sites := pkg.index[name]; {
	case sites == nil:
		return nil
	case sites[0].source.header != nil:
		return fmt.Errorf("%s already declares %s; choose another stem with -name, or delete that pool's files if it is not wanted",
			filepath.Join(pkg.dir, sites[0].source.name), name)
	default:
		return fmt.Errorf("%s: the name %s is taken; choose another stem with -name", pkg.position(sites[0].name.Pos()), name)
	}
}

// checkMethodsFree checks the methods that the package adds to p's types.
func (pkg *loadedPackage) checkMethodsFree(p *pool, in *part) error {
	for _, member := range in.members() {
		member = p.rename(member)
		if sites := pkg.index[member]; sites != nil {
			return fmt.Errorf("%s: poolgen writes a method or field %s too; rename or remove this method", pkg.position(sites[0].name.Pos()), member)
		}
	}
	return nil
}

// fileScopeNames gives the names that imports declare, which no package-level name may repeat.
func (pkg *loadedPackage) fileScopeNames() map[string]token.Pos {
	names := map[string]token.Pos{}
	for _, s := range pkg.members {
		for _, spec := range s.syntax.Imports {
			name := pkg.importedName(spec)
			names[name] = spec.Pos()
			if other := pkg.imports[importPath(spec)]; name == "." && other != nil {
				for _, name := range other.Types.Scope().Names() {
					if token.IsExported(name) {
						names[name] = spec.Pos()
					}
				}
			}
		}
	}
	return names
}

// nameImports gives each package that p may import its own name, or else an
// alias. The pool's file chooses first, so no other flag changes its bytes.
func (pkg *loadedPackage) nameImports(p *pool, generated map[string]*pool) {
	p.importNames = map[string]importName{}
	used := map[string]bool{"init": true}
	isTaken := func(name string) bool {
		return used[name] || generated[name] != nil || pkg.index[name] != nil || types.Universe.Lookup(name) != nil || jen.IsReservedWord(name)
	}
	add := func(packageNames map[string]string) {
		for _, path := range slices.Sorted(maps.Keys(packageNames)) {
			if _, done := p.importNames[path]; done {
				continue
			}
			chosen := importName{name: packageNames[path]}
			if isTaken(chosen.name) {
				chosen = importName{name: freeName(chosen.name+"pkg", isTaken), isAlias: true}
			}
			// An alias also says what the name is, where the path does not.
			chosen.isAlias = chosen.isAlias || chosen.name != flatten.AssumedName(path)
			p.importNames[path], used[chosen.name] = chosen, true
		}
	}

	add(poolPart.imports())
	add(pkg.packageNames(p.references()))
	for _, out := range p.outputs {
		if out.wanted {
			add(out.part.imports())
		}
	}
	add(pkg.packageNames(p.keyedReferences()))
}

// packageNames gives the name of each other package among references, by path.
func (pkg *loadedPackage) packageNames(references []reference) map[string]string {
	names := map[string]string{}
	for _, r := range references {
		if r.path != "" {
			names[r.path] = pkg.imports[r.path].Name
		}
	}
	return names
}

// references lists the package-level names that the glue in the pool's file spells.
func (p *pool) references() []reference {
	references := referencesIn(p.value.expr)
	if p.value.zero != nil {
		references = append(references, referencesIn(p.value.zero.Args[0])...)
	}
	return append(references, p.functions(hooks...)...)
}

// keyedReferences lists those that the keyed pool's file adds.
func (p *pool) keyedReferences() []reference {
	if p.key == nil {
		return nil
	}
	return append(referencesIn(p.key.expr), p.functions(keyedMakeHook)...)
}

// functions lists the functions that are bound to those hooks.
func (p *pool) functions(among ...*hook) []reference {
	var functions []reference
	for _, h := range among {
		if b := p.bindings[h]; b != nil && b.function.name != "" {
			functions = append(functions, b.function)
		}
	}
	return functions
}

// freeName gives name, or failing that name2, name3 and so on.
func freeName(name string, isTaken func(string) bool) string {
	free := name
	for n := 2; isTaken(free); n++ {
		free = name + strconv.Itoa(n)
	}
	return free
}
