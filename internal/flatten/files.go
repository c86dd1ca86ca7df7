package flatten

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Templates lists the files that the parts give to the output: in each part,
// the one with the package comment and then the rest. Tests and twins give nothing.
func Templates(files fs.FS, parts ...string) []string {
	var paths []string
	for _, part := range parts {
		first := len(paths)
		for _, name := range sources(files, part) {
			switch text, _ := fs.ReadFile(files, name); { // All reports a file that cannot be read
			case IsTwin(name):
			case bytes.Contains(text, []byte("\n// Package "+part+" ")):
				paths = slices.Insert(paths, first, name)
			default:
				paths = append(paths, name)
			}
		}
	}
	return paths
}

// IsTwin reports whether a file only stands in for the user's code or for the
// generator's glue, so that its part compiles.
func IsTwin(name string) bool {
	return strings.HasPrefix(path.Base(name), "glue") || path.Base(name) == "thing.go"
}

// sources lists a part's files without its tests. A word that names no part has none.
func sources(files fs.FS, part string) []string {
	names, _ := fs.Glob(files, "internal/"+part+"/*.go") // only a malformed pattern fails
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") })
}
