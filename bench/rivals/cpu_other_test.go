//go:build rivals && !unix

package rivals

import (
	"testing"
	"time"
)

func cpuTime(b *testing.B) time.Duration {
	b.Skip("CPU time is measured only on Unix")
	return 0
}
