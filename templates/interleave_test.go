package templates

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestInterleavings builds the engine on the stepped stand-ins for sync and
// sync/atomic, and runs the scenarios of pool/interleaving_test.go on it.
func TestInterleavings(t *testing.T) {
	const stepped = `"github.com/poolgen/poolgen/templates/internal/stepped"`
	imports := strings.NewReplacer(`"sync"`, "sync "+stepped, `"sync/atomic"`, "atomic "+stepped)
	dir, replace := t.TempDir(), map[string]string{}
	for _, name := range Pool {
		text, err := Files.ReadFile("pool/" + name)
		require.NoError(t, err)
		copied := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(copied, []byte(imports.Replace(string(text))), 0o600))
		replace[filepath.Join("pool", name)] = copied
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	require.NoError(t, err)
	overlayFile := filepath.Join(dir, "overlay.json")
	require.NoError(t, os.WriteFile(overlayFile, overlay, 0o600))

	// Reading the folder and the variable makes go test's cache depend on them.
	_, err = os.ReadDir("pool")
	require.NoError(t, err)
	t.Logf("POOLGEN_PREEMPTIONS=%s", os.Getenv("POOLGEN_PREEMPTIONS"))

	out, err := exec.Command("go", "test", "-v", "-vet=off", "-cpu=1", "-timeout=0", "-tags=stepped",
		"-overlay="+overlayFile, "-run=^TestInterleaved", "./pool").CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), "--- PASS: TestInterleaved")
	t.Logf("%s", out)
}
