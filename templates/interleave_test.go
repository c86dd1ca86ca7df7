package templates_test

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/templates/internal/rewrite"
)

// scenarioPrefix begins the name of each test that needs the stepped engine.
const scenarioPrefix = "TestInterleaved"

// TestInterleavings builds the engine on the stepped stand-ins for locks, atomics and channels, and runs
// the scenarios of its parts on it. POOLGEN_SCENARIO picks some, as in ReturnFindsTheWaiter$/ring.
func TestInterleavings(t *testing.T) {
	engine, withScenarios := findSteppedParts(t)
	require.NotEmpty(t, withScenarios)

	overlay, err := rewrite.Overlay(t.TempDir(), engine...)
	require.NoError(t, err)

	// Reading these makes go test's cache depend on them.
	t.Logf("POOLGEN_PREEMPTIONS=%s", os.Getenv("POOLGEN_PREEMPTIONS"))
	_, err = os.ReadDir("internal/stepped")
	require.NoError(t, err)

	scenario := strings.TrimPrefix(os.Getenv("POOLGEN_SCENARIO"), scenarioPrefix)
	arguments := []string{
		"test", "-v", "-vet=off", "-cpu=1", "-timeout=0", "-failfast",
		rewrite.Tags, "-overlay=" + overlay, "-run=^" + scenarioPrefix + scenario,
	}

	out, err := exec.Command("go", slices.Concat(arguments, withScenarios)...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), "--- PASS: "+scenarioPrefix)
	t.Logf("%s", out)
}

// findSteppedParts gives the folders of the engine's parts, and those of them that hold a scenario.
func findSteppedParts(t *testing.T) (engine, withScenarios []string) {
	notEngine := []string{"affinity", "benchmark", "metrics", "testdata"} // the first has a stand-in

	err := fs.WalkDir(os.DirFS("."), "pool/internal", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains(notEngine, entry.Name()):
			return fs.SkipDir
		case path.Ext(name) != ".go":
			return nil
		}

		folder := "./" + path.Dir(name)
		engine = append(engine, folder)

		source, err := os.ReadFile(name)
		if bytes.Contains(source, []byte("\nfunc "+scenarioPrefix)) {
			withScenarios = append(withScenarios, folder)
		}
		return err
	})
	require.NoError(t, err)

	slices.Sort(engine)
	slices.Sort(withScenarios)
	return slices.Compact(engine), slices.Compact(withScenarios)
}
