package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/gen"
)

// changes fills the current folder, and gives one change of each kind.
func changes(t *testing.T) []gen.File {
	t.Chdir(t.TempDir())
	files := []gen.File{
		{Path: "replaced.go", Current: []byte("old"), Wanted: []byte("new")},
		{Path: "removed.go", Current: []byte("old")},
		{Path: "blank.go", Current: []byte{}},
		{Path: "added.go", Wanted: []byte("new")},
		{Path: "current.go", Current: []byte("same"), Wanted: []byte("same")},
	}
	for _, file := range files {
		if file.Current != nil {
			require.NoError(t, os.WriteFile(file.Path, file.Current, 0o600))
		}
	}
	return files
}

func folderContents(t *testing.T) map[string]string {
	names, err := filepath.Glob("*")
	require.NoError(t, err)
	contents := map[string]string{}
	for _, name := range names {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		contents[name] = string(text)
	}
	return contents
}

func TestWritingLeavesTheWantedFilesAndTouchesNoCurrentOne(t *testing.T) {
	files := changes(t)
	before, err := os.Stat("current.go")
	require.NoError(t, err)

	require.NoError(t, writeAll(files))
	assert.Equal(t, map[string]string{"replaced.go": "new", "added.go": "new", "current.go": "same"}, folderContents(t))
	after, err := os.Stat("current.go")
	require.NoError(t, err)
	assert.True(t, os.SameFile(before, after))
	assert.Equal(t, before.ModTime(), after.ModTime())
}

func TestAFileThatCannotBeWrittenUndoesTheOthers(t *testing.T) {
	// No user can create this name, root included.
	unwritable := gen.File{Path: strings.Repeat("x", 300) + ".go", Wanted: []byte("new")}
	files := changes(t)
	before := folderContents(t)
	for at := range len(files) + 1 {
		err := writeAll(slices.Insert(slices.Clone(files), at, unwritable))
		require.Error(t, err)
		assert.Regexp(t, `^cannot write x+\.go: [^/]+; no file was changed$`, err.Error())
		assert.Equal(t, before, folderContents(t))
	}
}
