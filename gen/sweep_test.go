package gen_test

import (
	"encoding/json"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"

	"github.com/poolgen/poolgen/gen"
)

func skipUnlessLong(t *testing.T) {
	if os.Getenv("POOLGEN_LONG") == "" {
		t.Skip("set POOLGEN_LONG=1")
	}
}

func TestEveryExportedTypeOfStandardPackages(t *testing.T) {
	skipUnlessLong(t)
	for _, path := range []string{
		"bufio", "bytes", "cmp", "compress/gzip", "container/list", "context", "database/sql", "encoding/json", "hash", "io",
		"iter", "math/big", "math/rand/v2", "net", "net/http", "net/textproto", "os", "reflect", "strings", "sync",
		"sync/atomic", "text/template", "time", "unsafe",
	} {
		t.Run(path, func(t *testing.T) {
			dir := scratchModule(t, []byte("package app\n"))
			runGo(t, dir, "mod", "edit", "-go=1.26") // go vet knows which release added each type
			var list []string
			for _, name := range typeNames(t, dir, path) {
				if token.IsExported(name) {
					list = append(list, path+"."+name)
				}
			}
			sweep(t, dir, list)
		})
	}
}

// It downloads the modules. Their own tests are vetted with the output, and never run.
func TestEveryTypeInsideRealPackages(t *testing.T) {
	skipUnlessLong(t)
	for _, module := range []struct {
		query    string
		goLine   string // its own, or the least that poolgen takes
		packages []string
	}{
		{"github.com/gomodule/redigo@v1.9.2", "1.22", []string{"redis"}},
		{"github.com/jackc/pgx/v5@v5.7.5", "1.23.0", []string{".", "pgxpool"}},
		{"golang.org/x/tools@v0.53.0", "1.26.0", []string{"go/packages", "go/ast/inspector"}},
	} {
		t.Run(module.query, func(t *testing.T) {
			root := t.TempDir()
			var downloaded struct{ Dir string }
			require.NoError(t, json.Unmarshal(runGo(t, root, "mod", "download", "-json", module.query), &downloaded))
			require.NoError(t, os.CopyFS(root, os.DirFS(downloaded.Dir)))
			runGo(t, root, "mod", "edit", "-go="+module.goLine)
			runGo(t, root, "mod", "tidy")
			for _, folder := range module.packages {
				t.Run(folder, func(t *testing.T) {
					dir := filepath.Join(root, folder)
					sweep(t, dir, typeNames(t, dir, "."))
				})
			}
		})
	}
}

func typeNames(t *testing.T, dir, pattern string) []string {
	// With NeedSyntax the types come from source, so the unexported ones are there too.
	loaded, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedTypes | packages.NeedSyntax}, pattern)
	require.NoError(t, err)
	scope := loaded[0].Types.Scope()
	return slices.DeleteFunc(scope.Names(), func(name string) bool {
		_, isType := scope.Lookup(name).(*types.TypeName)
		return !isType
	})
}

// goodRefusal captures the type that was refused, and the reason.
var goodRefusal = regexp.MustCompile(`^(?:-type \S+ and )?-type (\S+?):? .*(without instantiation|outside a type constraint|both want|is taken|-destroy none|-reset none)`)

// sweep generates all of list in one call, less each type that is refused for a good reason, and vets the package.
func sweep(t *testing.T, dir string, list []string) {
	require.NotEmpty(t, list)
	total := len(list)
	for len(list) > 0 {
		files, err := gen.Generate(gen.Options{Dir: dir, Type: strings.Join(list, ",")})
		if err == nil {
			assert.Len(t, files, 2*len(list))
			write(t, files)
			runGo(t, dir, "vet")
			break
		}
		refusal := goodRefusal.FindStringSubmatch(err.Error())
		require.NotNil(t, refusal, "%v", err)
		t.Logf("refused: %v", err)
		at := slices.Index(list, refusal[1])
		list = slices.Delete(list, at, at+1)
	}
	t.Logf("%d worked, %d refused", len(list), total-len(list))
}
