package templates_test

import (
	"errors"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/internal/flatten"
	"github.com/poolgen/poolgen/templates"
)

// The generator puts the stem in by spelling alone. These tests hold the flattened templates
// to the rules that make that safe, in any package and under any stem.

var (
	exporters = slices.Concat(templates.Exporter("prometheus", true), templates.Exporter("otel", true))
	listed    = slices.Concat(templates.Pool, templates.Benchmarks, templates.Keyed, exporters)

	takeTemplates = slices.Concat(templates.LeaseField, templates.Take, templates.KeyedTake)
)

// checked is the templates and their twins as one package, with every name resolved.
type checked struct {
	fset   *token.FileSet
	files  map[string]*ast.File
	pkg    *types.Package
	info   *types.Info
	errors []types.Error
}

// standardImporter gives other packages than the standard library's no members,
// as the root module does not require the exporters' imports.
type standardImporter struct{ types.Importer }

func (i standardImporter) Import(importPath string) (*types.Package, error) {
	if !strings.Contains(importPath, ".") {
		return i.Importer.Import(importPath)
	}
	pkg := types.NewPackage(importPath, path.Base(strings.TrimSuffix(importPath, "/v2")))
	pkg.MarkComplete()
	return pkg, nil
}

var checkOnce = sync.OnceValues(func() (checked, error) {
	c := checked{
		fset:  token.NewFileSet(),
		files: map[string]*ast.File{},
		info:  &types.Info{Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}},
	}
	flat, err := flatten.All(templates.Parts)
	if err != nil {
		return c, err
	}
	var files []*ast.File
	for _, name := range slices.Sorted(maps.Keys(flat)) {
		if !slices.Contains(listed, name) && !flatten.IsTwin(name) {
			continue
		}
		file, err := parser.ParseFile(c.fset, name, flat[name].Source(), parser.ParseComments)
		if err != nil {
			return c, err
		}
		c.files[name], files = file, append(files, file)
	}
	config := types.Config{Importer: standardImporter{importer.Default()}, Error: func(err error) {
		typeErr, _ := errors.AsType[types.Error](err)
		c.errors = append(c.errors, typeErr)
	}}
	c.pkg, _ = config.Check("pool", c.fset, files, c.info)
	return c, nil
})

func check(t *testing.T) checked {
	c, err := checkOnce()
	require.NoError(t, err)
	return c
}

// inspect visits the nodes of the named templates, and fails the test with each complaint.
func (c checked) inspect(t *testing.T, names []string, complain func(n ast.Node, stack []ast.Node) string) {
	for _, name := range names {
		ast.PreorderStack(c.files[name], nil, func(n ast.Node, stack []ast.Node) bool {
			if complaint := complain(n, stack); complaint != "" {
				t.Errorf("%s: %s", c.fset.Position(n.Pos()), complaint)
			}
			return true
		})
	}
}

// scoped gives the object that n declares, unless it is a field, a method or a label.
func (c checked) scoped(n ast.Node) types.Object {
	id, _ := n.(*ast.Ident)
	object := c.info.Defs[id]
	if _, isLabel := object.(*types.Label); object == nil || isLabel || object.Parent() == nil || object.Name() == "_" {
		return nil
	}
	return object
}

func (c checked) used(n ast.Node) types.Object {
	id, _ := n.(*ast.Ident)
	return c.info.Uses[id]
}

func TestEveryPartIsInSomeOutput(t *testing.T) {
	assert.ElementsMatch(t, flatten.Templates(templates.Parts, "*"), listed, "the lists in embed.go")
}

func TestEveryPartOpensWithItsHeading(t *testing.T) {
	c := check(t)
	var previous string
	for _, name := range slices.Concat(templates.Pool, templates.Keyed, templates.Benchmarks) {
		part := path.Base(path.Dir(name))
		if doc := c.files[name].Doc.Text(); part != previous && !strings.HasSuffix(name, "_keyed.go") {
			assert.Regexp(t, "^Package "+part+" ", doc, "%s needs a package comment", part)
		} else {
			assert.Empty(t, doc, "%s is not the first file of %s", name, part)
		}
		previous = part
	}
}

func TestTheFlattenedPartsCompile(t *testing.T) {
	c := check(t)
	for _, err := range c.errors {
		if !slices.Contains(exporters, c.fset.Position(err.Pos).Filename) || strings.Contains(err.Msg, "redeclared") {
			t.Errorf("%v\n\tOnce flattened, no two parts may declare one name. An embedded field or a literal's key is not"+
				" renamed if its holder's type depends on a package that is no part: spell that type out, or put the key in parentheses.", err)
		}
	}
}

func TestTheOutputExportsOnlyTheAPI(t *testing.T) {
	api := strings.Fields(`
		ThingPool ThingPoolLease ThingPoolConfig ThingPoolAction ThingPoolFactory ThingPoolLeak ThingPoolHookError ThingPoolStats
		ThingPoolFail ThingPoolBlock ThingPoolGrow NewThingPool MustNewThingPool DefaultThingPoolConfig BenchmarkThingPool
		ErrThingPoolExhausted ErrThingPoolTimeout ErrThingPoolClosed ErrThingPoolInvalid ErrThingPoolReturned ErrThingPoolDiscard
		KeyedThingPool KeyedThingPoolConfig KeyedThingPoolFactory NewKeyedThingPool MustNewKeyedThingPool DefaultKeyedThingPoolConfig`)
	c := check(t)
	c.inspect(t, listed, func(n ast.Node, _ []ast.Node) string {
		if object := c.scoped(n); object != nil && object.Parent() == c.pkg.Scope() && object.Exported() && !slices.Contains(api, object.Name()) {
			return object.Name() + " would be exported from users' packages: drop its marker, or add it to this test's list"
		}
		return ""
	})
}

func TestTemplatesAreHeldToTheOldestLanguageVersion(t *testing.T) {
	c := check(t)
	for _, name := range listed {
		want := "//go:build go1.22"
		if slices.Contains(exporters, name) {
			want = "//go:build ignore" // the one tag that go mod tidy skips
		}
		require.NotEmpty(t, c.files[name].Comments, name)
		assert.Equal(t, want, c.files[name].Comments[0].List[0].Text, name)
	}
}

func TestImportsArePlainAndStandard(t *testing.T) {
	c := check(t)
	for _, name := range listed {
		for _, spec := range c.files[name].Imports {
			importPath, err := strconv.Unquote(spec.Path.Value)
			require.NoError(t, err)
			assert.Nil(t, spec.Name, "%s renames %s", name, importPath)
			if !slices.Contains(exporters, name) {
				assert.NotContains(t, importPath, ".", "%s imports from outside the standard library", name)
			}
			if slices.Contains(templates.Pool, name) || slices.Contains(templates.Keyed, name) {
				assert.NotContains(t, []string{"reflect", "testing"}, importPath, name)
				assert.True(t, importPath != "unsafe" || name == "internal/affinity/affinity.go", "%s imports unsafe", name)
			}
		}
	}
}

func TestPackageLevelNamesStayDistinctUnderAnyStem(t *testing.T) {
	c := check(t)
	seen := map[string]string{}
	c.inspect(t, listed, func(n ast.Node, _ []ast.Node) string {
		object := c.scoped(n)
		if object == nil || object.Parent() != c.pkg.Scope() {
			return ""
		}
		name := object.Name()
		if len(flatten.Marker.FindAllString(name, -1)) != 1 {
			return name + " must hold the marker once, or two pools could not share a package"
		}
		if other, ok := seen[strings.ToLower(name)]; ok {
			return name + " differs from " + other + " only in case, which an unexported stem loses"
		}
		seen[strings.ToLower(name)] = name
		return ""
	})
	for _, name := range c.pkg.Scope().Names() {
		if other, ok := seen[strings.ToLower(name)]; ok {
			assert.Equal(t, other, name, "a name of the glue")
		}
	}
}

func TestLocalsHideNothing(t *testing.T) {
	c := check(t)
	for _, name := range listed {
		fileScope := c.pkg.Scope().Innermost(c.files[name].Package)
		c.inspect(t, []string{name}, func(n ast.Node, _ []ast.Node) string {
			switch object := c.scoped(n); {
			case object == nil || object.Parent() == c.pkg.Scope():
			case object.Name() == "V" || object.Name() == "K" || types.Universe.Lookup(object.Name()) != nil || fileScope.Lookup(object.Name()) != nil:
				return object.Name() + " has the name of V, K, a builtin or an import"
			case strings.Contains(object.Name()[1:], "Pool"):
				return object.Name() + " could hide a generated name under some stem"
			case strings.HasSuffix(object.Name(), "pkg"):
				return object.Name() + " could hide an import's alias"
			}
			return ""
		})
	}
}

func TestTheUsersTypeIsSpelledOnlyWhereNothingCanHideIt(t *testing.T) {
	c := check(t)
	c.inspect(t, listed, func(n ast.Node, stack []ast.Node) string {
		inBody := slices.ContainsFunc(stack, func(outer ast.Node) bool { _, ok := outer.(*ast.BlockStmt); return ok })
		if object := c.used(n); inBody && (object == c.pkg.Scope().Lookup("V") || object == c.pkg.Scope().Lookup("K")) {
			return "a function body must use an alias from the glue, not bound.V or bound.K"
		}
		return ""
	})
}

func TestNoStandInReachesTheOutput(t *testing.T) {
	c := check(t)
	thing, v := regexp.MustCompile(`\bThings?\b`), regexp.MustCompile(`\b[VK]\b`)
	c.inspect(t, listed, func(n ast.Node, _ []ast.Node) string {
		if c.used(n) == c.pkg.Scope().Lookup("Thing") {
			return "Thing does not exist in a user's package"
		}
		if literal, ok := n.(*ast.BasicLit); ok && (thing.MatchString(literal.Value) || v.MatchString(literal.Value)) {
			return "Thing, V and K are not replaced in a string"
		}
		return ""
	})
	hookLists := 0
	for _, name := range listed {
		hasKey := slices.Contains(templates.Keyed, name) || strings.HasSuffix(name, "_keyed.go")
		hasLeaseField := slices.Contains(takeTemplates, name)
		for _, group := range c.files[name].Comments {
			for _, comment := range group.List {
				assert.NotRegexp(t, thing, comment.Text, "%s", c.fset.Position(comment.Pos()))
				assert.NotContains(t, comment.Text, "go:generate", "%s", c.fset.Position(comment.Pos()))
				if !hasKey {
					assert.NotRegexp(t, `\bK\b`, comment.Text, "%s", c.fset.Position(comment.Pos()))
				}
				if !hasLeaseField {
					assert.NotContains(t, comment.Text, flatten.LeaseField, "%s", c.fset.Position(comment.Pos()))
				}
				if comment.Text == "//poolgen:hooks" && !hasKey {
					hookLists++
				}
			}
		}
	}
	assert.Equal(t, 1, hookLists, "//poolgen:hooks lines")
}

func TestBuiltinsThatPackagesOftenRedeclareAreNotUsed(t *testing.T) {
	c := check(t)
	c.inspect(t, listed, func(n ast.Node, _ []ast.Node) string {
		object := c.used(n)
		if object != nil && object.Parent() == types.Universe && slices.Contains([]string{"min", "max", "clear", "copy", "print", "println"}, object.Name()) {
			return object.Name() + " may mean something else in a user's package"
		}
		return ""
	})
}

// With -bench=false, no -key or no -metrics, the pool's file stands alone. So does each file without Take and Put.
func TestEachFileNeedsOnlyItselfAndThePool(t *testing.T) {
	c := check(t)
	pool := withoutTake(slices.Concat(templates.Pool, []string{"internal/bound/glue.go", "internal/bound/thing.go"}))
	benchmarks := slices.Concat(templates.Benchmarks, []string{"internal/benchmark/glue_bench.go"})
	keyed := withoutTake(slices.Concat(templates.Keyed, []string{"internal/bound/glue_keyed.go"}))
	for _, names := range [][]string{
		pool, benchmarks, keyed, templates.Exporter("prometheus", false), templates.Exporter("otel", false),
		slices.Concat(keyed, templates.Exporter("prometheus", true)), slices.Concat(keyed, templates.Exporter("otel", true)),
		templates.LeaseField, slices.Concat(templates.LeaseField, templates.Take), slices.Concat(keyed, templates.LeaseField, templates.KeyedTake),
	} {
		c.inspect(t, names, func(n ast.Node, _ []ast.Node) string {
			object := c.used(n)
			if object == nil || object.Pkg() != c.pkg || !object.Pos().IsValid() {
				return ""
			}
			if home := c.fset.Position(object.Pos()).Filename; !slices.Contains(pool, home) && !slices.Contains(names, home) {
				return object.Name() + " is declared in " + home + ", which may not be generated"
			}
			return ""
		})
	}
}

func withoutTake(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(takeTemplates, name) })
}

func TestExportedNamesAreDocumented(t *testing.T) {
	c := check(t)
	c.inspect(t, listed, func(n ast.Node, stack []ast.Node) string {
		object := c.scoped(n)
		if decl, ok := n.(*ast.FuncDecl); ok && decl.Recv != nil && decl.Name.IsExported() && decl.Doc == nil &&
			token.IsExported(strings.TrimPrefix(types.ExprString(decl.Recv.List[0].Type), "*")) {
			return "method " + decl.Name.Name + " has no doc comment"
		}
		if object == nil || !object.Exported() || object.Parent() != c.pkg.Scope() || slices.ContainsFunc(stack, hasDoc) {
			return ""
		}
		return object.Name() + " has no doc comment"
	})
}

func hasDoc(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.FuncDecl:
		return n.Doc != nil
	case *ast.GenDecl:
		return n.Doc != nil
	case *ast.TypeSpec:
		return n.Doc != nil
	case *ast.ValueSpec:
		return n.Doc != nil || n.Comment != nil
	}
	return false
}
