package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/gotooltest"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the expected text in the scripts of testdata")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"poolgen": main})
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, scripts(t, "script", nil))
}

// TestScriptsWithRealModules downloads the modules that its scripts name.
func TestScriptsWithRealModules(t *testing.T) {
	if os.Getenv("POOLGEN_LONG") == "" {
		t.Skip("set POOLGEN_LONG=1")
	}
	var vars []string
	for _, name := range []string{"GOPROXY", "GOSUMDB", "GOMODCACHE"} {
		vars = append(vars, name+"="+goEnv(t, name))
	}
	testscript.Run(t, scripts(t, "modules", vars))
}

// scripts describes the scripts in a folder of testdata. Each starts in a module
// example.com/app, at go 1.22, unless it has a go.mod of its own. It is offline unless vars say otherwise.
func scripts(t *testing.T, folder string, vars []string) testscript.Params {
	params := testscript.Params{
		Dir:                 filepath.Join("testdata", folder),
		UpdateScripts:       *update,
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"works": works, "refuses": refuses, "status": status, "windowsify": windowsify,
		},
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "GOPROXY=off", "GOTOOLCHAIN=local", "GOGC=400") // short runs need little collecting
			env.Vars = append(env.Vars, vars...)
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
	return params
}

func goEnv(t *testing.T, name string) string {
	value, err := exec.Command("go", "env", name).Output()
	require.NoError(t, err)
	return strings.TrimSpace(string(value))
}
