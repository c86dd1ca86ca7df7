package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

func TestTheReadmesTwoWaysInWork(t *testing.T) {
	t.Parallel()
	params := scripts(t, "readme", nil)
	params.Cmds["append"] = appendFrom(readPage(t, "README.md"))
	testscript.Run(t, params)
}

// appendFrom gives the command "append HEADING LANGUAGE FILE", which adds the first such block of page to a file.
func appendFrom(page string) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, args []string) {
		heading, language, file := args[0], args[1], args[2]
		text := ts.ReadFile(file) + codeBlock(ts, page, heading, language)
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(text), 0o600))
	}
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
