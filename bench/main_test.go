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
)

// command runs bench. A stale pool fails the test, where a user's run would replace it.
func command(t *testing.T, args ...string) (stdout, stderr string) {
	t.Helper()
	t.Setenv("POOLGEN_CHECK", "1")
	var out, progress strings.Builder
	require.NoError(t, run(t.Context(), args, &out, &progress))
	return out.String(), progress.String()
}

func TestCommandMeasuresEveryPoolInEveryWorkload(t *testing.T) {
	dir := t.TempDir()
	runs, chart := filepath.Join(dir, "runs.txt"), filepath.Join(dir, "chart.svg")
	stdout, stderr := command(t, "-workloads=all", "-rounds=1", "-time=1ms", "-benchstat", runs, "-svg", chart)

	assert.Contains(t, stderr, "Round 1 of 1")
	assert.NotRegexp(t, `NaN|Inf`, stdout)
	assert.FileExists(t, chart)
	text, err := os.ReadFile(runs)
	require.NoError(t, err)
	for _, c := range schedule(workload.All(), 0) {
		assert.Contains(t, stdout, " "+c.workload+" ")
		assert.Regexp(t, `(?m)^BenchmarkPools/workload=`+c.workload+`/impl=`+c.pool+`(-\d+)? \d+ .* (ns/op|B/pool)`, string(text))
	}
}

func TestCommandKeepsProfilesBesideTheirBinary(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "profiles")
	command(t, "-workloads=serial", "-rivals=cond", "-rounds=1", "-time=1ms", "-profile", dir)
	for _, name := range []string{"rivals.test.exe", "serial.poolgen.pprof", "serial.cond.pprof"} {
		assert.FileExists(t, filepath.Join(dir, name))
	}
}

func TestCommandListsWorkloadsWithoutRunningThem(t *testing.T) {
	stdout, stderr := command(t, "-list", "-markdown")
	assert.Contains(t, stdout, "| sweeps | size-fifo | size-fifo-100000 | cond |")
	assert.Empty(t, stderr)
}

func TestCommandRefusesBadFlagsBeforeItRuns(t *testing.T) {
	for args, want := range map[string]string{
		"serial":                      `unexpected argument "serial"`,
		"-rounds=0":                   "must be positive",
		"-time=-1s":                   "must be positive",
		"-workloads=cereal":           `"cereal"`,
		"-rivals=cond,paddle":         `"paddle"`,
		"-workloads=costs -svg=a.svg": "-svg draws the compare suite",
	} {
		var progress strings.Builder
		require.ErrorContains(t, run(t.Context(), strings.Fields(args), io.Discard, &progress), want)
		assert.Empty(t, progress.String())
	}
}

func TestScheduleLetsEachPoolGoFirstInTurn(t *testing.T) {
	workloads := []workload.Workload{{Name: "x", Pools: []string{"a", "b", "c"}}, {Name: "y", Pools: []string{"a", "b"}}}
	assert.Equal(t, []cell{{"x", "a"}, {"x", "b"}, {"x", "c"}, {"y", "a"}, {"y", "b"}}, schedule(workloads, 0))
	assert.Equal(t, []cell{{"x", "b"}, {"x", "c"}, {"x", "a"}, {"y", "b"}, {"y", "a"}}, schedule(workloads, 1))
}
