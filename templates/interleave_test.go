package templates

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// steppedForms rewrites each synchronizing step of the engine as a call of package stepped.
var steppedForms = []struct{ pattern, replacement string }{
	{`"sync"`, "sync " + steppedPath},
	{`"sync/atomic"`, "atomic " + steppedPath},
	{`(?m)((?:\w+\.)?cells?(?:[(\[].*[)\]])?) <- (.+)$`, "stepped.Send($1, $2)"},
	{`<-((?:\w+\.)?cell(?:\((?:[^()]|\([^()]*\))*\))?)`, "stepped.Receive($1)"},
	{`if r\.ends\.CompareAndSwap\(.*\) {`, "$0 stepped.Step();"}, // a reservation is one step, and its use another
	{`select {\n\s*case <-(.*):\n\s*case <-(.*):`, "switch stepped.Select($1, $2) {\ncase 0:\ncase 1:"},
	{`w\.Woken <- struct{}{}`, "stepped.Send(w.Woken, struct{}{})"},
	{`(?m)<-done$`, "stepped.Select(done, nil)"},
	{`<-w\.Woken`, "stepped.Receive(w.Woken)"},
	{`\bgo (t\.run\(.*\))`, "stepped.Go(func() { $1 })"},
	{`(?s)^(.*?\npackage \w+)(\n.*\bstepped\.[A-Z].*)$`, "$1; import " + steppedPath + "$2"},
}

const steppedPath = `"github.com/poolgen/poolgen/templates/internal/stepped"`

// TestInterleavings builds the engine on the stepped stand-ins for locks, atomics and
// channels, and runs the scenarios of each part's interleaving_test.go on it.
func TestInterleavings(t *testing.T) {
	dir, replace := t.TempDir(), map[string]string{}
	for _, name := range slices.Concat(Pool, Keyed) {
		text, err := Files.ReadFile("pool/" + name)
		require.NoError(t, err)
		for _, form := range steppedForms {
			text = regexp.MustCompile(form.pattern).ReplaceAll(text, []byte(form.replacement))
		}
		if strings.HasPrefix(name, "internal/store/") {
			require.NotContains(t, string(text), "<-", "%s has a channel operation that is no step", name)
		}
		copied := filepath.Join(dir, strings.ReplaceAll(name, "/", "_"))
		require.NoError(t, os.WriteFile(copied, text, 0o600))
		replace["pool/"+name] = copied
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	require.NoError(t, err)
	overlayFile := filepath.Join(dir, "overlay.json")
	require.NoError(t, os.WriteFile(overlayFile, overlay, 0o600))

	// Reading the variable makes go test's cache depend on it.
	t.Logf("POOLGEN_PREEMPTIONS=%s", os.Getenv("POOLGEN_PREEMPTIONS"))

	out, err := exec.Command("go", "test", "-v", "-vet=off", "-cpu=1", "-timeout=0", "-failfast", "-tags=stepped",
		"-overlay="+overlayFile, "-run=^TestInterleaved", "./pool/internal/pool", "./pool/internal/keyed").CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), "--- PASS: TestInterleaved")
	t.Logf("%s", out)
}
