//go:build rivals && !earlier

package rivals

import (
	"github.com/poolgen/poolgen/bench/workload"
	"github.com/poolgen/poolgen/internal/load"
)

func init() {
	loadPools[workload.ForConnections] = generatedUnderLoad(func(c *MessagePoolConfig, s load.Settings) {
		c.ForConnections(s.Size)
	})
}
