package rewrite

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The tests in testdata/forms say what each form must do once it is rewritten.
func TestEveryFormBecomesAStepAndKeepsItsMeaning(t *testing.T) {
	_, err := os.ReadDir("testdata/forms") // for go test's cache
	require.NoError(t, err)

	overlay, err := Overlay(t.TempDir(), "./testdata/forms")
	require.NoError(t, err)

	out, err := exec.Command("go", "test", "-v", "-vet=off", "-timeout=1m", Tags, "-overlay="+overlay, "./testdata/forms").CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Contains(t, string(out), "--- PASS")
}

func TestEachFormWithNoStandInIsRefusedAtItsLine(t *testing.T) {
	name, err := filepath.Abs("testdata/refused/refused.go")
	require.NoError(t, err)
	source, err := os.ReadFile(name)
	require.NoError(t, err)

	var want []string
	for i, line := range strings.Split(string(source), "\n") {
		if _, form, ok := strings.Cut(line, "// refused: "); ok {
			want = append(want, fmt.Sprintf("%s:%d: %s has no stand-in", name, i+1, form))
		}
	}

	_, err = Overlay(t.TempDir(), "./testdata/refused")
	require.Error(t, err)

	withoutColumns := regexp.MustCompile(`:\d+: `).ReplaceAllString(err.Error(), ": ")
	assert.Equal(t, want, strings.Split(withoutColumns, "\n"))
}

func TestAPackageThatDoesNotLoadIsAnError(t *testing.T) {
	_, err := Overlay(t.TempDir(), "./testdata/missing")
	assert.ErrorContains(t, err, "missing")
}
