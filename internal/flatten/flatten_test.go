package flatten_test

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/poolgen/poolgen/internal/flatten"
)

// sample flattens testdata/parts.txtar with the given line ending, and gives what each file should become.
func sample(t *testing.T, newline string) (flat map[string]*flatten.File, want map[string]string) {
	archive, err := txtar.ParseFile("testdata/parts.txtar")
	require.NoError(t, err)

	parts := fstest.MapFS{}
	want = map[string]string{}
	for _, file := range archive.Files {
		text := strings.ReplaceAll(string(file.Data), "\r\n", "\n")
		if name, ok := strings.CutPrefix(file.Name, "flat/"); ok {
			want["internal/"+name] = text
		} else {
			parts[file.Name] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(text, "\n", newline))}
		}
	}

	flat, err = flatten.All(parts)
	require.NoError(t, err)
	return flat, want
}

func withGapsMarked(file *flatten.File) string {
	var text strings.Builder
	for _, piece := range file.Pieces {
		text.WriteString(piece.Text)
		if gap := strings.TrimSpace(piece.Mention + piece.Path + " " + piece.Name); gap != "" {
			text.WriteString("«" + gap + "»")
		}
	}
	return text.String()
}

func TestNamesAreRenamedByWhatTheyStandFor(t *testing.T) {
	for checkout, newline := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
		t.Run(checkout, func(t *testing.T) {
			flat, want := sample(t, newline)
			require.NotEmpty(t, want)
			for name := range want {
				assert.Equal(t, want[name], withGapsMarked(flat[name]), name)
			}
		})
	}
}

func TestTheFlatSourcesCompileAsOnePackage(t *testing.T) {
	flat, _ := sample(t, "\n")
	fset := token.NewFileSet()
	var files []*ast.File
	for name := range flat {
		file, err := parser.ParseFile(fset, name, flat[name].Source(), parser.SkipObjectResolution)
		require.NoError(t, err)
		files = append(files, file)
	}

	config := types.Config{Importer: importer.Default()}
	_, err := config.Check("pool", fset, files, nil)
	assert.NoError(t, err)
}

func TestAFileListsWhatCouldClashWithTheUsersNames(t *testing.T) {
	flat, _ := sample(t, "\n")
	low, high, more := flat["internal/low/low.go"], flat["internal/high/high.go"], flat["internal/high/more.go"]

	assert.Equal(t, strings.Fields("thingPoolFirst thingPoolLimit thingPoolNames thingPoolInner thingPoolLow thingPoolNew"), more.Names)
	assert.ElementsMatch(t, strings.Fields(`
		thingPoolBox.Value thingPoolBox.State thingPoolState.Next thingPoolList.thingPoolBox thingPoolList.First`), low.Members)
	assert.Contains(t, high.Members, "thingPoolOuter.Mutex")
	assert.ElementsMatch(t, []string{"string", "int", "make", "nil"}, more.Builtins)
	assert.Equal(t, []string{"math"}, low.Imports)
}
