package gen_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEverySampleIsCurrent(t *testing.T) {
	t.Setenv("POOLGEN_CHECK", "1")
	root := filepath.Join("..", "generated")
	samples, err := os.ReadDir(root)
	require.NoError(t, err)
	require.NotEmpty(t, samples)
	for _, sample := range samples {
		t.Run(sample.Name(), func(t *testing.T) {
			dir := filepath.Join(root, sample.Name())
			// Reading the files here also ties go test's cached result to them.
			paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
			require.NoError(t, err)
			var sources []byte
			for _, path := range paths {
				text, err := os.ReadFile(path)
				require.NoError(t, err)
				sources = append(sources, text...)
			}
			require.Regexp(t, `(?m)^//go:generate .*poolgen `, string(sources))
			runGo(t, dir, "generate")
		})
	}
}
