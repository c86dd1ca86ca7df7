package templates_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

	"github.com/poolgen/poolgen/templates/internal/upcalls"
)

const partImportPrefix = "github.com/poolgen/poolgen/templates/pool/internal/"

// allowedImports is what each part imports of the others.
var allowedImports = map[string][]string{
	"minmax":    {},
	"bound":     {},
	"admission": {},
	"tasks":     {"minmax"},
	"affinity":  {"minmax"},
	"store":     {"affinity", "minmax", "tasks"},
	"budget":    {"minmax"},
	"api":       {"bound", "minmax"},
	"hooks":     {"api", "bound"},
	"waiters":   {"api", "minmax", "tasks"},
	"pool":      {"admission", "affinity", "api", "bound", "budget", "hooks", "minmax", "store", "tasks", "waiters"},
	"keyed":     {"api", "bound", "hooks", "pool"},
	"benchmark": {"api", "bound", "minmax", "pool"},
	"metrics":   {},
}

// These reasons are shared by several rows of allowedUpcalls.
const (
	usersHook    = "the user's own hook or callback"
	usersEdit    = "the user's own change to a config"
	usersWork    = "the user's own work with an object"
	newGoroutine = "it starts a new goroutine, which holds no lock and has no caller to re-enter"
	usersPanic   = "the value of a panic in the user's code"
)

// allowedUpcalls is each way by which a part could call code from above it, with the reason why it may.
// [upcalls.Find] explains the names.
var allowedUpcalls = map[string]string{
	"api.ThingPoolFactory.Make":      usersHook,
	"api.ThingPoolFactory.Activate":  usersHook,
	"api.ThingPoolFactory.Validate":  usersHook,
	"api.ThingPoolFactory.Passivate": usersHook,
	"api.ThingPoolFactory.Destroy":   usersHook,
	"api.ThingPoolFactory.OnError":   usersHook,
	"api.ThingPoolFactory.OnLeak":    usersHook,

	"api.Edited(edits)":                usersEdit,
	"pool.NewThingPool(options)":       usersEdit,
	"pool.MustNewThingPool(options)":   usersEdit,
	"pool.Open(options)":               usersEdit,
	"pool.ThingPool.Reconfigure(edit)": usersEdit,

	"pool.ThingPool.Do(use)": usersWork,
	"pool.Core.Do(use)":      usersWork,

	"tasks.Alarm.Job":       newGoroutine,
	"tasks.Tracker.Go(job)": newGoroutine,

	"bound.Thing.OnReset":                      "a field of the stand-in for the user's type, which only tests set",
	"hooks.panicError asserts error":           usersPanic,
	"hooks.Crash.Resume asserts runtime.Error": usersPanic,
	"hooks.WithTimeLimit() 2":                  "the cancel function of package context, which goes up and is never called from here",
}

func TestPartsImportWhatTheTableSays(t *testing.T) {
	imports := readPartImports(t)
	assert.ElementsMatch(t, slices.Collect(maps.Keys(allowedImports)), slices.Collect(maps.Keys(imports)), "the parts in allowedImports")

	for part, imported := range imports {
		for other, where := range imported {
			if !slices.Contains(allowedImports[part], other) {
				t.Errorf("%s: %s may not import %s", where, part, other)
			}
		}

		for _, other := range allowedImports[part] {
			if _, isUsed := imported[other]; !isUsed {
				t.Errorf("%s no longer imports %s: strike it from allowedImports", part, other)
			}
		}
	}
}

func TestPartsCallUpOnlyWhereTheTableSays(t *testing.T) {
	fset := token.NewFileSet()
	found := upcalls.Find(loadLowerParts(t, fset))

	for _, name := range slices.Sorted(maps.Keys(found)) {
		if allowedUpcalls[name] == "" {
			t.Errorf("%s: %q can call up: return a value instead, or give the reason in allowedUpcalls", fset.Position(found[name]), name)
		}
	}

	for _, name := range slices.Sorted(maps.Keys(allowedUpcalls)) {
		if _, exists := found[name]; !exists {
			t.Errorf("%q is gone: strike it from allowedUpcalls", name)
		}
	}
}

// readPartImports gives, for each part, the others that it imports and where.
// It reads the files itself, as a build leaves out those of the exporters.
func readPartImports(t *testing.T) map[string]map[string]token.Position {
	const root = "pool/internal"

	fset := token.NewFileSet()
	imports := map[string]map[string]token.Position{}

	err := fs.WalkDir(os.DirFS(root), ".", func(name string, _ fs.DirEntry, err error) error {
		isSource := path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go")
		if err != nil || !isSource {
			return err
		}

		file, err := parser.ParseFile(fset, path.Join(root, name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}

		part := path.Dir(name)
		if imports[part] == nil {
			imports[part] = map[string]token.Position{}
		}

		for _, spec := range file.Imports {
			importPath := strings.Trim(spec.Path.Value, "\"`")
			if other, isPart := strings.CutPrefix(importPath, partImportPrefix); isPart {
				imports[part][other] = fset.Position(spec.Pos())
				assert.Nil(t, spec.Name, "%s renames %s", name, other)
			}
		}
		return nil
	})
	require.NoError(t, err)

	return imports
}

// loadLowerParts type-checks each part that another imports. Only the user is above the rest.
func loadLowerParts(t *testing.T, fset *token.FileSet) (lower []upcalls.Package) {
	paths := map[string]bool{}
	for _, imported := range readPartImports(t) {
		for other := range imported {
			paths[partImportPrefix+other] = true
		}
	}

	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax, Fset: fset}, slices.Sorted(maps.Keys(paths))...)
	require.NoError(t, err)

	for _, pkg := range loaded {
		require.Empty(t, pkg.Errors, pkg.PkgPath)
		lower = append(lower, upcalls.Package{Types: pkg.Types, Info: pkg.TypesInfo, Syntax: pkg.Syntax})
	}

	return lower
}
