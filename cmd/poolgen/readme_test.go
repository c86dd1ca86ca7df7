package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

func TestTheReadmeExamplePrintsWhatItSays(t *testing.T) {
	t.Parallel()
	readme := readPage(t, "README.md")
	params := scripts(t, "readme", nil)
	// example LANGUAGE FILE saves the first such block of the usage section.
	params.Cmds["example"] = func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(codeBlock(ts, readme, "Usage", args[0])), 0o600))
	}
	testscript.Run(t, params)
}

// readPage gives a Markdown file, by its path from the root of the module.
func readPage(t *testing.T, path string) string {
	page, err := os.ReadFile(filepath.Join("..", "..", path))
	require.NoError(t, err)
	return strings.ReplaceAll(string(page), "\r\n", "\n")
}

// codeBlock gives the first block in a language that follows a heading.
func codeBlock(ts *testscript.TestScript, page, heading, language string) string {
	_, section, _ := strings.Cut(page, "# "+heading+"\n")
	_, block, _ := strings.Cut(section, "```"+language+"\n")
	block, _, found := strings.Cut(block, "```")
	require.True(failer{ts}, found, "no %s block under %q", language, heading)
	return block
}
