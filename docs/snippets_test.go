// Package docs tests the manual: its Go, and its links.
package docs

import (
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/imports"

	// These keep what the snippets use in go.mod.
	_ "github.com/prometheus/client_golang/prometheus/promhttp"
	_ "go.opentelemetry.io/otel"
)

// thirdParty is imported by every snippet that needs it. goimports finds the standard library.
const thirdParty = `import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel"
)`

var (
	goBlock   = regexp.MustCompile("(?ms)^ *```go\n(.*?)^ *```")
	clause    = regexp.MustCompile(`(?m)^package (\w+)`)
	directive = regexp.MustCompile(`(?m)^//go:generate .*?poolgen `)
)

// Each page becomes the package example.com/app/PAGE, with testdata/PAGE.go for what it uses and does not show.
// A block holds declarations or statements. One with a package clause is a whole file, in a folder of that name.
// Any page may import example.com/app/db, which is testdata/db. The tests in testdata/PAGE_*_test.go run on it.
func TestTheSnippetsCompileAndWork(t *testing.T) {
	root := scratchModule(t)
	pages, err := filepath.Glob("*.md")
	require.NoError(t, err)
	var fragments []string
	for _, page := range append(pages, "../README.md", "../CONTRIBUTING.md") {
		fragments = append(fragments, extract(t, page, root)...)
	}
	require.NotEmpty(t, fragments)
	write(t, filepath.Join(root, "db", "db.go"), read(t, filepath.Join("testdata", "db", "db.go")))
	for _, path := range fragments {
		text, err := imports.Process(path, nil, nil)
		require.NoError(t, err)
		write(t, path, string(text))
	}
	runGo(t, root, "generate", "./...")

	loaded, err := packages.Load(&packages.Config{Dir: root, Mode: packages.LoadSyntax, Tests: true}, "./...")
	require.NoError(t, err)
	for _, pkg := range loaded {
		for _, fault := range pkg.Errors {
			// The compiler's errors repeat the type checker's. Statements may leave a variable for the reader to use.
			if !strings.HasPrefix(fault.Msg, "# ") && !strings.HasPrefix(fault.Msg, "declared and not used") {
				assert.Fail(t, fault.Error())
			}
		}
	}

	runGo(t, root, append([]string{"test"}, addTests(t, root)...)...)
}

// addTests copies the tests in testdata to their pages, and gives those packages.
func addTests(t *testing.T, root string) (tested []string) {
	tests, err := filepath.Glob(filepath.Join("testdata", "*_*_test.go"))
	require.NoError(t, err)
	require.NotEmpty(t, tests)

	for _, path := range tests {
		file := filepath.Base(path)
		page, _, _ := strings.Cut(file, "_")
		write(t, filepath.Join(root, page, file), read(t, path))
		tested = append(tested, "./"+page)
	}

	return tested
}

// extract writes a file for each Go block of page, named for its line, and gives those that lack their imports.
func extract(t *testing.T, page, root string) (fragments []string) {
	name := strings.ToLower(strings.TrimSuffix(filepath.Base(page), ".md"))
	text := read(t, page)
	for _, at := range goBlock.FindAllStringSubmatchIndex(text, -1) {
		block := text[at[2]:at[3]]
		file := fmt.Sprintf("line%d.go", strings.Count(text[:at[2]], "\n")+1)
		if m := clause.FindStringSubmatch(block); m != nil {
			write(t, filepath.Join(root, name, m[1], file), block)
			continue
		}
		if strings.Contains(block, "testing.") {
			file = strings.TrimSuffix(file, ".go") + "_test.go"
		}
		if _, err := parser.ParseFile(token.NewFileSet(), "", "package page\n"+block, 0); err != nil {
			block = "func _() error {\n" + block + "return nil\n}\n"
		}
		fragments = append(fragments, filepath.Join(root, name, file))
		write(t, filepath.Join(root, name, file), "package page\n\n"+thirdParty+"\n\n"+block)
	}
	if unshown, err := os.ReadFile(filepath.Join("testdata", name+".go")); err == nil {
		write(t, filepath.Join(root, name, "unshown.go"), clause.ReplaceAllString(string(unshown), "package page"))
	}
	return fragments
}

// scratchModule gives the folder of a module with this one's requirements.
func scratchModule(t *testing.T) string {
	root := t.TempDir()
	clone, err := filepath.Abs("..")
	require.NoError(t, err)
	for _, name := range []string{"go.mod", "go.sum"} {
		write(t, filepath.Join(root, name), read(t, name))
	}
	runGo(t, root, "mod", "edit", "-module=example.com/app", "-replace=github.com/poolgen/poolgen="+clone)
	return root
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// write has each go:generate line call the module's tool, however the page installs poolgen.
func write(t *testing.T, path, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(directive.ReplaceAllString(text, "//go:generate go tool poolgen ")), 0o600))
}

func runGo(t *testing.T, dir string, args ...string) {
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	require.NoError(t, err, "go %s:\n%s", args, output)
}
