//go:build rivals && !keyless

package rivals

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/bench/workload"
	"github.com/poolgen/poolgen/internal/load"
)

// loadPools has the pools for the load cases. As with rivals, those that need the present generator add themselves.
var loadPools = map[string]load.Opener{
	workload.Poolgen:     generatedUnderLoad(asTheCaseSays),
	workload.DatabaseSQL: forEachHost(openSQLHost),
	workload.Puddle:      forEachHost(openPuddleHost),
	workload.Commons:     forEachHost(openCommonsHost),
}

// TestLoadJob is how the bench command runs a load case. It is a test because only a test can have simulated time.
func TestLoadJob(t *testing.T) {
	text := os.Getenv(workload.LoadJobVariable)
	if text == "" {
		t.Skip("the bench command runs this, under -load")
	}

	var job workload.LoadJob
	require.NoError(t, json.Unmarshal([]byte(text), &job))
	require.Contains(t, loadPools, job.Pool)

	run := load.Simulate
	if job.Redis {
		run = runOnRedis
	}

	result, err := json.Marshal(run(t, job.Plan, loadPools[job.Pool]))
	require.NoError(t, err)
	fmt.Printf("%s%s\n", workload.LoadResultPrefix, result)
}
