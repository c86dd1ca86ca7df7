package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/bench/workload"
	"github.com/poolgen/poolgen/internal/measure"
)

// floorVariable makes the test binary act as the command, with this floor on a pool's
// bytes and a goal that no pool meets. So no exit code depends on how good the pool is.
const floorVariable = "BENCH_TEST_FLOOR"

func TestMain(m *testing.M) {
	if floor, err := strconv.ParseFloat(os.Getenv(floorVariable), 64); err == nil {
		limits = []limit{{"footprint-1", workload.UnitPoolBytes, floor, 1}}
		main()
		return
	}
	m.Run()
}

func TestCommandExitsOneOnlyIfItJudgesABrokenFloor(t *testing.T) {
	const complaint = "bench: broken floors: footprint-1 against a limit on B/pool\n"
	for _, c := range []struct {
		name, floor, targets string
		exit                 int
		printed              string
	}{
		{"a broken floor", "1", "-targets", 1, "BROKEN"},
		{"a missed goal", "1e9", "-targets", 0, "missed"},
		{"not judged", "1", "-targets=false", 0, "footprint-1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			runs := filepath.Join(t.TempDir(), "runs.txt")
			args := []string{c.targets, "-workloads=footprint-1", "-rivals=poolgen", "-rounds=1", "-time=1ms", "-benchstat", runs}

			var stderr strings.Builder
			cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
			cmd.Env = append(cmd.Environ(), floorVariable+"="+c.floor)
			cmd.Stderr = &stderr
			stdout, err := cmd.Output()

			require.Equal(t, c.exit, cmd.ProcessState.ExitCode(), "%v\n%s", err, &stderr)
			assert.Equal(t, c.exit == 1, strings.HasSuffix(stderr.String(), complaint), stderr.String())
			assert.Contains(t, string(stdout), c.printed)
			assert.FileExists(t, runs)
		})
	}
}

func TestEveryKindOfBrokenFloorIsNamed(t *testing.T) {
	r := new(measure.Results)
	record(t, r, cell("serial", workload.Poolgen), "0.5 mallocs/op", 10)
	record(t, r, cell("serial", workload.Cond), "", 5)
	record(t, r, cell("serial", workload.Puddle), "", 1000)
	record(t, r, cell("footprint-1", workload.Poolgen), "99000 B/pool", 1)
	workloads, err := workload.Select([]string{"serial", "footprint-1"}, nil)
	require.NoError(t, err)

	assert.EqualError(t, checkFloors(r, workloads),
		"broken floors: serial against cond; footprint-1 against a limit on B/pool; serial against no allocation")
}

func TestMissedGoalBreaksNoFloor(t *testing.T) {
	r := new(measure.Results)
	record(t, r, cell("serial", workload.Poolgen), "0 mallocs/op", 10)
	record(t, r, cell("serial", workload.Cond), "", 15)
	record(t, r, cell("serial", workload.SyncPool), "", 1) // a goal with no floor
	workloads, err := workload.Select([]string{"serial"}, nil)
	require.NoError(t, err)

	assert.Equal(t, 2, strings.Count(targetTable(r, workloads).Render(true), "missed"))
	assert.NoError(t, checkFloors(r, workloads))
}

func TestLoansBesideAnIdleTestMustNotAllocate(t *testing.T) {
	r := new(measure.Results)
	record(t, r, cell("idle-test-lifo", workload.Poolgen), "2060 mallocs/op", 200_000)
	record(t, r, cell("idle-test-fifo", workload.Poolgen), "0 mallocs/op", 200)

	got := markdownReport(t, r, "-workloads=eviction")
	assert.Contains(t, got, "| idle-test-lifo | no allocation | 2060 allocs/op | BROKEN |")
	assert.NotContains(t, got, "| idle-test-fifo | no allocation |")
}
