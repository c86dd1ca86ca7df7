package templates_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/templates"
)

// The generator renames by spelling alone. These tests hold the templates to
// the rules that make that safe, in any package and under any stem.

var (
	exporters = slices.Concat(templates.Prometheus, templates.OTel)
	listed    = slices.Concat(templates.Pool, templates.Benchmarks, exporters)
	twins     = []string{"glue.go", "glue_bench.go", "thing.go"}
	marker    = regexp.MustCompile(`[Tt]hingPool`)
)

// checked is the templates and their twins, with every name resolved.
type checked struct {
	fset  *token.FileSet
	files map[string]*ast.File
	pkg   *types.Package
	info  *types.Info
}

// emptyImporter gives packages with no members: the rules are about the
// templates' own names, and the root module does not require the exporters' imports.
type emptyImporter struct{}

func (emptyImporter) Import(importPath string) (*types.Package, error) {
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
	var files []*ast.File
	for _, name := range slices.Concat(listed, twins) {
		file, err := parser.ParseFile(c.fset, filepath.Join("pool", name), nil, parser.ParseComments)
		if err != nil {
			return c, err
		}
		c.files[name], files = file, append(files, file)
	}
	config := types.Config{Importer: emptyImporter{}, Error: func(error) {}}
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

func TestEveryTemplateIsListedAndEmbedded(t *testing.T) {
	entries, err := os.ReadDir("pool")
	require.NoError(t, err)
	var onDisk []string
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && !slices.Contains(twins, name) {
			onDisk = append(onDisk, name)
		}
	}
	assert.ElementsMatch(t, onDisk, listed, "the lists in embed.go")

	entries, err = fs.ReadDir(templates.Files, "pool")
	require.NoError(t, err)
	var embedded []string
	for _, entry := range entries {
		embedded = append(embedded, entry.Name())
	}
	assert.ElementsMatch(t, listed, embedded, "the go:embed lines in embed.go")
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
			if slices.Contains(templates.Pool, name) {
				assert.NotContains(t, []string{"reflect", "testing", "unsafe"}, importPath, name)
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
		if len(marker.FindAllString(name, -1)) != 1 {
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
			case object.Name() == "V" || types.Universe.Lookup(object.Name()) != nil || fileScope.Lookup(object.Name()) != nil:
				return object.Name() + " has the name of V, a builtin or an import"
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
		if c.used(n) == c.pkg.Scope().Lookup("V") && inBody {
			return "a function body must say thingPoolValue, not V"
		}
		return ""
	})
}

func TestNoStandInReachesTheOutput(t *testing.T) {
	c := check(t)
	thing, v := regexp.MustCompile(`\bThings?\b`), regexp.MustCompile(`\bV\b`)
	c.inspect(t, listed, func(n ast.Node, _ []ast.Node) string {
		if c.used(n) == c.pkg.Scope().Lookup("Thing") {
			return "Thing does not exist in a user's package"
		}
		if literal, ok := n.(*ast.BasicLit); ok && (thing.MatchString(literal.Value) || v.MatchString(literal.Value)) {
			return "neither Thing nor V is replaced in a string"
		}
		return ""
	})
	hookLists := 0
	for _, name := range listed {
		for _, group := range c.files[name].Comments {
			for _, comment := range group.List {
				assert.NotRegexp(t, thing, comment.Text, "%s", c.fset.Position(comment.Pos()))
				assert.NotContains(t, comment.Text, "go:generate", "%s", c.fset.Position(comment.Pos()))
				if comment.Text == "//poolgen:hooks" {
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

// With -bench=false or no -metrics, the pool's file stands alone.
func TestEachFileNeedsOnlyItselfAndThePool(t *testing.T) {
	c := check(t)
	pool := slices.Concat(templates.Pool, []string{"glue.go"})
	for _, names := range [][]string{pool, slices.Concat(templates.Benchmarks, []string{"glue_bench.go"}), templates.Prometheus, templates.OTel} {
		c.inspect(t, names, func(n ast.Node, _ []ast.Node) string {
			object := c.used(n)
			if object == nil || object.Pkg() != c.pkg || !object.Pos().IsValid() {
				return ""
			}
			home := filepath.Base(c.fset.Position(object.Pos()).Filename)
			if home != "thing.go" && !slices.Contains(pool, home) && !slices.Contains(names, home) {
				return object.Name() + " is declared in " + home + ", which may not be generated"
			}
			return ""
		})
	}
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
