package main

import (
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/poolgen/poolgen/gen"
)

// diff gives the changes that writing would make, as a unified diff. It
// overlooks CRLF line endings, which git may have put in a current file.
func diff(files []gen.File) string {
	var changes strings.Builder
	for _, file := range files {
		from, to := label(file.Path, file.Current), label(file.Path, file.Wanted)
		current := strings.ReplaceAll(string(file.Current), "\r\n", "\n")
		if file.Wanted == nil && current == "" {
			changes.WriteString("--- " + from + "\n+++ " + to + "\n") // an empty file to remove has no lines to show
		}
		changes.WriteString(udiff.Unified(from, to, current, string(file.Wanted)))
	}
	return changes.String()
}

func label(path string, content []byte) string {
	if content == nil {
		return "/dev/null"
	}
	return filepath.ToSlash(path)
}
