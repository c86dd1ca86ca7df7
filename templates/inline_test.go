//go:build amd64 || arm64

package templates

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A call costs a tenth of a borrow, and some of these are close to the compiler's limit.
func TestTheFastPathIsInlined(t *testing.T) {
	out, err := exec.Command("go", "build", "-race=false", "-gcflags=-m", "./pool/internal/pool", "./pool/internal/store").CombinedOutput()
	require.NoError(t, err, "%s", out)
	for _, name := range []string{
		"(*ThingPool).Borrow", "(*ThingPool).Get", "(*ThingPool).Do", "(*ThingPool).Take", "ThingPoolLease.Value",
		"(*Homes).Known", "(*Store).Peek", "(*Cache).TryPop", "(*Store).TryPush", "(*Entry).EndLoan",
	} {
		assert.Contains(t, string(out), "can inline "+name+"\n")
	}
}
