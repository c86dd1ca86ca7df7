package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/poolgen/poolgen/bench/workload"
)

func command(t *testing.T, args ...string) (stdout, stderr string) {
	t.Helper()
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
	for range 2 { // the second run finds the folder in use
		command(t, "-workloads=serial", "-rivals=cond", "-rounds=1", "-time=1ms", "-profile", dir)
	}
	for _, name := range []string{"rivals.test.exe", "serial.poolgen.pprof", "serial.cond.pprof", "rivals.test.src/rivals/message_pool_gen.go"} {
		assert.FileExists(t, filepath.Join(dir, name))
	}
}

func TestCommandLeavesNothingBehind(t *testing.T) {
	modified := func() map[string]time.Time {
		times := map[string]time.Time{}
		require.NoError(t, filepath.Walk(".", func(path string, info os.FileInfo, err error) error {
			if err == nil {
				times[path] = info.ModTime()
			}
			return err
		}))
		return times
	}
	before, scratch := modified(), t.TempDir()
	t.Setenv("TMPDIR", scratch)
	t.Setenv("POOLGEN_CHECK", "1") // as CI may; it must not stop the command from generating
	command(t, "-workloads=serial", "-rivals=cond", "-rounds=1", "-time=1ms")
	assert.Equal(t, before, modified())
	left, err := os.ReadDir(scratch)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestCommandListsWorkloadsWithoutRunningThem(t *testing.T) {
	stdout, stderr := command(t, "-list", "-markdown")
	assert.Contains(t, stdout, "| sweeps | size-fifo | size-fifo-100000 | serial, lending the oldest of n | cond |")
	assert.Empty(t, stderr)
}

func TestCommandRefusesBadFlagsBeforeItRuns(t *testing.T) {
	for args, want := range map[string]string{
		"serial":                      `unexpected argument "serial"`,
		"-rounds=0":                   "must be positive",
		"-time=-1s":                   "must be positive",
		"-workloads=cereal":           `"cereal"`,
		"-rivals=cond,paddle":         `"paddle"`,
		"-svg=nowhere/a.svg":          "cannot write nowhere/a.svg",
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
