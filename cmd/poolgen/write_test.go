package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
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

	require.NoError(t, writeAll(".", files))
	assert.Equal(t, map[string]string{"replaced.go": "new", "added.go": "new", "current.go": "same"}, folderContents(t))
	after, err := os.Stat("current.go")
	require.NoError(t, err)
	assert.True(t, os.SameFile(before, after))
	assert.Equal(t, before.ModTime(), after.ModTime())
}

func TestAFileThatCannotBeWrittenLeavesTheOthersAlone(t *testing.T) {
	// No user can create this name, root included.
	unwritable := gen.File{Path: strings.Repeat("x", 300) + ".go", Wanted: []byte("new")}
	files := changes(t)
	before := folderContents(t)
	for at := range len(files) + 1 {
		err := writeAll(".", slices.Insert(slices.Clone(files), at, unwritable))
		require.Error(t, err)
		assert.Regexp(t, `^cannot write x+\.go: [^/]+; no file was changed$`, err.Error())
		assert.Equal(t, before, folderContents(t))
	}
}

func TestTheNextRunRemovesTheDraftOfOneThatWasKilled(t *testing.T) {
	t.Chdir(t.TempDir())
	_, err := draft(gen.File{Path: "killed.go", Wanted: []byte("new")})
	require.NoError(t, err)
	require.Len(t, folderContents(t), 1)

	require.NoError(t, writeAll(".", nil))
	assert.Empty(t, folderContents(t))
}

func TestADraftThatAnotherRunRemovedIsWrittenAgain(t *testing.T) {
	t.Chdir(t.TempDir())
	file := gen.File{Path: "added.go", Wanted: []byte("new")}
	drafted, err := draft(file)
	require.NoError(t, err)
	removeDrafts(".")

	require.NoError(t, publish(file, drafted))
	assert.Equal(t, map[string]string{"added.go": "new"}, folderContents(t))
}

// What a reader sees at any moment is what a kill at that moment would leave.
func TestAFileIsWholeAtEveryMoment(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a file that is being read cannot be replaced")
	}
	t.Chdir(t.TempDir())
	version := func(n int) string { return strings.Repeat(fmt.Sprint(n%2), 1<<16) }
	require.NoError(t, os.WriteFile("pool.go", []byte(version(0)), 0o600))

	var writers sync.WaitGroup
	defer writers.Wait()
	for range 2 {
		writers.Go(func() {
			for n := range 100 {
				assert.NoError(t, writeAll(".", []gen.File{{Path: "pool.go", Current: []byte("old"), Wanted: []byte(version(n))}}))
			}
		})
	}
	for range 2000 {
		text, err := os.ReadFile("pool.go")
		require.NoError(t, err)
		require.True(t, slices.Contains([]string{version(0), version(1)}, string(text)), "%d bytes", len(text))
	}
}
