package main

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

// TestInstalling runs the manual's own commands on a copy of the module. Its
// only proxy is this machine's module cache, which it reads and does not add to.
func TestInstalling(t *testing.T) {
	t.Parallel()
	root, err := filepath.Abs(filepath.Join("..", ".."))
	require.NoError(t, err)
	manual := readPage(t, "docs/command.md")

	params := scripts(t, "install", []string{"ROOT=" + root, "GOPROXY=file://" + goEnv(t, "GOMODCACHE") + "/cache/download"})
	// manual HEADING runs the first shell block under that heading.
	params.Cmds["manual"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(ts.Exec("sh", "-ec", codeBlock(ts, manual, args[0], "sh")))
	}
	testscript.Run(t, params)
}
