package main

import (
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// works checks that the output in the current folder is gofmt-clean and passes
// go vet, and runs the package's tests. The benchmarks run once, which lends
// and takes back an object of every pool. Arguments are build flags.
func works(ts *testscript.TestScript, _ bool, args []string) {
	generated, err := filepath.Glob(ts.MkAbs("*_gen*.go"))
	ts.Check(err)
	require.NotEmpty(failer{ts}, generated)
	benchmarked := 0
	for _, path := range generated {
		checkTidy(ts, path)
		if strings.HasSuffix(path, "_test.go") {
			benchmarked++
		}
	}
	ts.Check(ts.Exec("go", append([]string{"vet"}, args...)...))
	ts.Check(ts.Exec("go", append([]string{"test", "-vet=off", "-gcflags=-N -l", "-ldflags=-s -w", "-bench=.", "-benchtime=1x"}, args...)...))
	require.Positive(failer{ts}, benchmarked)
	require.Equal(failer{ts}, benchmarked, strings.Count(ts.ReadFile("stdout"), "Pool/workload=serial/impl=poolgen"))
}

// checkTidy checks what users' formatters and linters look for in a generated file.
func checkTidy(ts *testscript.TestScript, path string) {
	text := ts.ReadFile(path)
	formatted, err := format.Source([]byte(text))
	ts.Check(err)
	require.True(failer{ts}, string(formatted) == text, "%s is not gofmt-clean", path)
	require.False(failer{ts}, strings.Contains(text, "go:generate"), "%s has a go:generate line", path)

	file, err := parser.ParseFile(token.NewFileSet(), path, text, parser.ParseComments|parser.PackageClauseOnly)
	ts.Check(err)
	require.True(failer{ts}, ast.IsGenerated(file), "%s is not marked as generated", path)
	require.Nil(failer{ts}, file.Doc, "%s has a package comment", path)
}

var word = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\S+`)

// refuses reads a transcript, and makes each call in it that starts with
// "$ poolgen", quoted as for go generate. Each must exit 2 and change nothing.
// The new transcript goes to stdout, to be compared with the old.
func refuses(ts *testscript.TestScript, _ bool, args []string) {
	var transcript []string
	before := snapshot(ts)
	for line := range strings.Lines(ts.ReadFile(args[0])) {
		call, ok := strings.CutPrefix(line, "$ poolgen")
		if !ok {
			continue
		}
		words := word.FindAllString(call, -1)
		for i, w := range words {
			if unquoted, err := strconv.Unquote(w); err == nil && w[0] == '"' {
				words[i] = unquoted
			}
		}
		require.Equal(failer{ts}, exitRefused, exitCode(ts, words), line)
		require.Empty(failer{ts}, ts.ReadFile("stdout"), line)
		require.True(failer{ts}, assert.ObjectsAreEqual(before, snapshot(ts)), "files changed: %s", line)
		transcript = append(transcript, line+strings.ReplaceAll(ts.ReadFile("stderr"), ts.Getenv("WORK"), "$WORK"))
	}
	_, err := fmt.Fprint(ts.Stdout(), strings.Join(transcript, "\n"))
	ts.Check(err)
}

// status runs poolgen, and checks its exit code: status CODE ARGS...
func status(ts *testscript.TestScript, _ bool, args []string) {
	require.Equal(failer{ts}, args[0], strconv.Itoa(exitCode(ts, args[1:])))
}

func exitCode(ts *testscript.TestScript, args []string) int {
	err := ts.Exec("poolgen", args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	ts.Check(err)
	return exitOK
}

// windowsify gives files CRLF line endings, and with -bom a byte order mark.
func windowsify(ts *testscript.TestScript, _ bool, args []string) {
	bom := ""
	if args[0] == "-bom" {
		bom, args = "\uFEFF", args[1:]
	}
	for _, name := range args {
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(bom+strings.ReplaceAll(ts.ReadFile(name), "\n", "\r\n")), 0o600))
	}
}

// snapshot gives the mode and content of everything in the work folder but the go command's own.
func snapshot(ts *testscript.TestScript) map[string]string {
	state := map[string]string{}
	ts.Check(filepath.WalkDir(ts.Getenv("WORK"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == ".tmp" || entry.Name() == ".gopath" {
			return fs.SkipDir
		}
		state[path] = entry.Type().String()
		if entry.Type().IsRegular() {
			state[path] += ts.ReadFile(path)
		}
		return nil
	}))
	return state
}

// failer lets testify fail a script.
type failer struct{ ts *testscript.TestScript }

func (f failer) Errorf(format string, args ...any) { f.ts.Fatalf(format, args...) }
func (f failer) FailNow()                          { f.ts.Fatalf("failed") }
