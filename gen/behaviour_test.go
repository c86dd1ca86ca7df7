package gen_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/gen"
)

// The behaviour tests exist once, beside the templates. An overlay swaps the
// templates and the glue's twins for real output, and the same tests run again.
func TestTheOutputPassesTheTemplatesBehaviourTests(t *testing.T) {
	t.Parallel()
	home, err := filepath.Abs(filepath.Join("..", "templates", "pool"))
	require.NoError(t, err)
	thing, err := os.ReadFile(filepath.Join(home, "thing.go"))
	require.NoError(t, err)
	scratch := scratchModule(t, thing)
	files, err := gen.Generate(gen.Options{Dir: scratch, Type: "Thing"})
	require.NoError(t, err)
	write(t, files)

	replace := map[string]string{}
	sources, err := filepath.Glob(filepath.Join(home, "*.go"))
	require.NoError(t, err)
	for _, path := range sources {
		if !strings.HasSuffix(path, "_test.go") && filepath.Base(path) != "thing.go" {
			replace[path] = "" // deleted
		}
	}
	for _, file := range files {
		replace[filepath.Join(home, filepath.Base(file.Path))] = file.Path
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	require.NoError(t, err)
	overlayPath := filepath.Join(scratch, "overlay.json")
	require.NoError(t, os.WriteFile(overlayPath, overlay, 0o600))

	built := runGo(t, home, "list", "-overlay", overlayPath, "-f", "{{.GoFiles}}")
	require.Equal(t, "[thing.go thing_pool_gen.go]\n", string(built))
	assert.Regexp(t, `^ok\s+\S+\s+\S+\n$`, string(runGo(t, home, "test", "-short", "-count=1", "-overlay", overlayPath, ".")))
}
