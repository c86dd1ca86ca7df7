package gen_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/gen"
)

// scratchModule gives the folder of a new module at go 1.22, with one file.
func scratchModule(t *testing.T, source []byte) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module example.com/app\n\ngo 1.22\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "app.go"), source, 0o600))
	return dir
}

func write(t *testing.T, files []gen.File) {
	for _, file := range files {
		require.NoError(t, os.WriteFile(file.Path, file.Wanted, 0o600))
	}
}

// runGo gives the standard output of a go command that must succeed.
func runGo(t *testing.T, dir string, args ...string) []byte {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir, command.Stderr = dir, t.Output()
	output, err := command.Output()
	require.NoError(t, err, "go %s:\n%.20000s", args, output)
	return output
}
