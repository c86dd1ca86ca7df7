package traps_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/poolgen/poolgen/gen"
	"github.com/poolgen/poolgen/leasecheck/internal/traps"
)

var reporter = &analysis.Analyzer{
	Name:     "reporter",
	Doc:      "report the findings of traps.Analyzer",
	Requires: []*analysis.Analyzer{traps.Analyzer},
	Run: func(pass *analysis.Pass) (any, error) {
		for _, finding := range pass.ResultOf[traps.Analyzer].(*traps.Result).Findings {
			pass.Report(finding)
		}

		return nil, nil
	},
}

// analysistest takes any comment that starts with "want" for a mark.
var accidentalMark = regexp.MustCompile(`//\s*want`)

// The pools are generated afresh, so a template that the analyzer can no longer read fails here.
func TestFindsWhatIsMarkedAndNothingElse(t *testing.T) {
	module := t.TempDir()
	require.NoError(t, os.CopyFS(module, os.DirFS("testdata")))

	for _, options := range []gen.Options{
		{Dir: "pools", Type: "Conn", Key: "string"},
		{Dir: "pools", Type: "Conn", Name: "Checked", Validate: "Ping"},
		{Dir: "private", Type: "[]byte", Name: "scratch", Key: "int"},
	} {
		options.Dir = filepath.Join(module, options.Dir)
		options.NoBench = true
		files, err := gen.Generate(options)
		require.NoError(t, err)

		for _, file := range files {
			if file.Wanted != nil {
				source := accidentalMark.ReplaceAll(file.Wanted, []byte("// Want"))
				require.NoError(t, os.WriteFile(file.Path, source, 0o600))
			}
		}
	}

	analysistest.Run(t, module, reporter, "./...")
}
