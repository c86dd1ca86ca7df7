package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

// TestTheManualsRecipes runs the manual's own commands on a copy of the module, with no network.
func TestTheManualsRecipes(t *testing.T) {
	t.Parallel()
	root, err := filepath.Abs(filepath.Join("..", ".."))
	require.NoError(t, err)
	manual := readPage(t, "docs/command.md")

	// Offline, go mod tidy may lack what the tests of poolgen's dependencies import.
	manual = strings.ReplaceAll(manual, "go mod tidy\n", "go mod tidy -e\n")

	params := scripts(t, "recipes", []string{"ROOT=" + root, "GOMODCACHE=" + goEnv(t, "GOMODCACHE"), "GOSUMDB=off"})
	// manual HEADING runs the first shell block under that heading.
	params.Cmds["manual"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(ts.Exec("sh", "-ec", codeBlock(ts, manual, args[0], "sh")))
	}
	params.Cmds["append"] = appendFrom(manual)
	testscript.Run(t, params)
}
