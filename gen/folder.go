package gen

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A source is one Go file in a package's folder, built here or not.
type source struct {
	name      string
	text      []byte
	header    *header   // nil unless poolgen wrote the file
	syntax    *ast.File // nil for old output that is left out; partial after a syntax error
	syntaxErr error
	builtHere bool // hand-written, and in the package under this run's platform and tags
}

func (s *source) isTest() bool { return strings.HasSuffix(s.name, "_test.go") }

// readSources reads the files in dir that the go command would consider, in order of name.
func readSources(dir string) ([]*source, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot read the package's folder: %w", err)
	}
	var sources []*source
	for _, entry := range entries {
		name := entry.Name()
		if filepath.Ext(name) != ".go" || name[0] == '_' || name[0] == '.' {
			continue
		}
		path := filepath.Join(dir, name)
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			continue
		}
		text, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue // a dangling link, or just removed by a call for another type
		}
		if err != nil {
			return nil, err
		}
		sources = append(sources, &source{name: name, text: text, header: findHeader(text)})
	}
	return sources, nil
}

func (s *source) parse(fset *token.FileSet, dir string) {
	s.syntax, s.syntaxErr = parser.ParseFile(fset, filepath.Join(dir, s.name), s.text, parser.ParseComments|parser.SkipObjectResolution)
	if list, ok := errors.AsType[scanner.ErrorList](s.syntaxErr); ok {
		s.syntaxErr = list[0] // the rest mostly follow from it
	}
}

// A site is a declaration and the file that holds it.
type site struct {
	declaration
	source *source
}

// An index lists the declarations of a package on every platform, tests
// included. Its keys are those of [declarations].
type index map[string][]site

func (x index) add(s *source) {
	for key, d := range declarations(s.syntax) {
		x[key] = append(x[key], site{d, s})
	}
}

func importPath(spec *ast.ImportSpec) string { return strings.Trim(spec.Path.Value, "\"`") }
