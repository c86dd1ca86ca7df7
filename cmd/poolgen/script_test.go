package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"go/format"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/gotooltest"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the expected text in testdata/script")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"poolgen": main})
}

// TestScripts runs the command in the packages of testdata/script. Each script
// starts in an offline module example.com/app, at go 1.22, unless it has a go.mod of its own.
func TestScripts(t *testing.T) {
	params := testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"works": works, "refuses": refuses, "status": status, "windowsify": windowsify,
		},
		Setup: func(env *testscript.Env) error {
			// With -trimpath, the build cache serves a script in any work folder.
			env.Vars = append(env.Vars, "GOFLAGS=-trimpath", "GOPROXY=off", "GOTOOLCHAIN=local")
			if exists(filepath.Join(env.WorkDir, "go.mod")) {
				return nil
			}
			return os.WriteFile(filepath.Join(env.WorkDir, "go.mod"), []byte("module example.com/app\n\ngo 1.22\n"), 0o600)
		},
		Condition: func(name string) (bool, error) {
			if name != "cgo" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			enabled, err := exec.Command("go", "env", "CGO_ENABLED").Output()
			return bytes.HasPrefix(enabled, []byte("1")), err
		},
	}
	require.NoError(t, gotooltest.Setup(&params))
	testscript.Run(t, params)
}

// works checks that the output in the current folder is gofmt-clean and passes
// go vet, and runs the package's tests. The benchmarks run once, which lends
// and takes back an object of every pool. Arguments are build flags.
func works(ts *testscript.TestScript, _ bool, args []string) {
	generated, err := filepath.Glob(ts.MkAbs("*_gen*.go"))
	ts.Check(err)
	require.NotEmpty(failer{ts}, generated)
	for _, path := range generated {
		text := ts.ReadFile(path)
		formatted, err := format.Source([]byte(text))
		ts.Check(err)
		require.Equal(failer{ts}, string(formatted), text, "%s is not gofmt-clean", path)
	}
	ts.Check(ts.Exec("go", append([]string{"vet"}, args...)...))
	ts.Check(ts.Exec("go", append([]string{"test", "-vet=off", "-gcflags=-N -l", "-ldflags=-s -w", "-bench=.", "-benchtime=1x"}, args...)...))
	require.Regexp(failer{ts}, `Pool/workload=serial/impl=poolgen`, ts.ReadFile("stdout"))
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
