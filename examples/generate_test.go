package examples

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheGeneratedFilesAreCurrent(t *testing.T) {
	t.Setenv("POOLGEN_CHECK", "1")
	out, err := exec.CommandContext(t.Context(), "go", "generate", "./...").CombinedOutput()
	require.NoError(t, err, "run go generate ./...\n%s", out)
}
