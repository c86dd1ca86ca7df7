package main

import (
	"os"
	"path/filepath"
	"strings"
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
	manual, err := os.ReadFile(filepath.Join(root, "docs", "command.md"))
	require.NoError(t, err)

	params := scripts(t, "install", []string{"ROOT=" + root, "GOPROXY=file://" + goEnv(t, "GOMODCACHE") + "/cache/download"})
	// manual HEADING runs the first shell block under that heading.
	params.Cmds["manual"] = func(ts *testscript.TestScript, _ bool, args []string) {
		_, section, _ := strings.Cut(strings.ReplaceAll(string(manual), "\r\n", "\n"), "# "+args[0]+"\n")
		_, block, _ := strings.Cut(section, "```sh\n")
		block, _, found := strings.Cut(block, "```")
		require.True(failer{ts}, found, "the manual has no commands under %q", args[0])
		ts.Check(ts.Exec("sh", "-ec", block))
	}
	testscript.Run(t, params)
}
