package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/bench/workload"
	"github.com/poolgen/poolgen/internal/load"
)

func TestLoadComparesEveryPoolWithTheRelease(t *testing.T) {
	skipWithoutRevision(t, released)

	stdout, _ := command(t, "-load", "-cases=backlog,flood", "-against", released, "-targets", "-markdown")

	for _, pool := range append([]string{workload.Release}, workload.LoadPools...) {
		assert.Contains(t, stdout, "| "+pool+" | 100% | 4 | 920 ms | 4 |")
	}
	assert.Contains(t, stdout, "| flood | ForConnections | 99% served | holds |")
	assert.NotContains(t, stdout, "outage")
}

func TestLoadDrawsALineForEachPool(t *testing.T) {
	path := filepath.Join(t.TempDir(), "load.svg")
	command(t, "-load", "-cases=backlog", "-rivals=database/sql", "-svg", path)

	chart, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, 2, strings.Count(string(chart), "<polyline"))
	assert.Contains(t, string(chart), ">database/sql<")
}

func TestLoadSweepsTheCasesThatAreNamed(t *testing.T) {
	stdout, _ := command(t, "-load", "-sweep", "-cases=slow-ping", "-long", "-markdown")

	assert.Contains(t, stdout, "| Ping=900ms Deadline=5ms |")
	assert.Contains(t, stdout, "| slow-ping | 4 | 0 | - | 0 |")
	assert.NotContains(t, stdout, "overload")
}

func TestLoadListsItsCasesWithoutRunningThem(t *testing.T) {
	stdout, stderr := command(t, "-load", "-redis", "-list", "-markdown")

	assert.Contains(t, stdout, "| overload | Size=8 Load=1.2 Work=10ms Dial=20ms Deadline=250ms |")
	assert.NotContains(t, stdout, "backlog")
	assert.Empty(t, stderr)
}

func TestLoadRefusesBadFlagsBeforeItRuns(t *testing.T) {
	for args, want := range map[string]string{
		"-sweep":                   "-sweep has no use without -load",
		"-load -rounds=3":          "-rounds has no use with -load",
		"-load -sweep -redis":      "-redis has no use with -load -sweep",
		"-load -redis -targets":    "-targets has no use with -load -redis",
		"-load -cases=overlord":    `no case is called "overlord"`,
		"-load -rivals=channel":    `no rival called "channel"`,
		"-load -svg=nowhere/a.svg": "cannot write nowhere/a.svg",
	} {
		var progress strings.Builder
		require.ErrorContains(t, run(t.Context(), strings.Fields(args), io.Discard, &progress), want)
		assert.Empty(t, progress.String())
	}
}

func overloadTrial(pool string, share float64, peak int) trial {
	return trial{load.StandardOverload(), pool, load.Result{Share: share, Peak: peak}}
}

func TestOnlyPoolgenCanBreakALoadFloor(t *testing.T) {
	trials := []trial{
		overloadTrial(workload.Poolgen, 0.95, 8),
		overloadTrial(workload.Puddle, 0, 8),
		overloadTrial(workload.Release, 0, 8),
	}
	require.NoError(t, checkLoadFloors(trials))

	trials = append(trials, overloadTrial(workload.ForConnections, 0.94, 8))
	assert.EqualError(t, checkLoadFloors(trials), "broken floors: overload with ForConnections")
	assert.Contains(t, loadFloorTable(trials).Render(true), "| BROKEN: served 94%, under 95% |")
}

func TestSweepListsClearLossesWorstFirstAndSetsApartRivalsOverTheCap(t *testing.T) {
	against := func(rivals ...trial) point { return point{overloadTrial(workload.Poolgen, 0.5, 8), rivals} }
	overTheCap := overloadTrial(workload.Cond, 1, 9)

	level := against(overloadTrial(workload.Puddle, 0.52, 8), overTheCap)
	behind := against(overloadTrial(workload.Puddle, 0.1, 8), overloadTrial(workload.DatabaseSQL, 0.6, 8))
	farBehind := against(overloadTrial(workload.Puddle, 0.9, 8))
	outspent := against(overTheCap)

	fair, overCap := losses([]point{against(), level, behind, outspent, farBehind})

	assert.Equal(t, []point{farBehind, behind}, fair)
	assert.Equal(t, []point{outspent}, overCap)
}
