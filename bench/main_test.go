package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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
	args := []string{"-workloads=all", "-long", "-targets", "-rounds=1", "-time=1ms", "-benchstat", runs, "-svg", chart}
	var out, progress strings.Builder
	if err := run(t.Context(), args, &out, &progress); err != nil {
		require.ErrorIs(t, err, errBrokenFloors, "so short a run may break a floor, but nothing else may fail")
	}
	stdout, stderr := out.String(), progress.String()

	assert.Contains(t, stderr, "Round 1 of 1")
	assert.NotRegexp(t, `NaN|Inf`, stdout)
	assert.FileExists(t, chart)
	text, err := os.ReadFile(runs)
	require.NoError(t, err)
	for _, c := range slices.Concat(cells(workload.All())...) {
		if !strings.HasPrefix(c.Workload, "cost-") { // those are columns
			assert.Contains(t, stdout, "\n"+c.Workload+" ")
		}
		assert.Regexp(t, `(?m)^BenchmarkPools/workload=`+c.Workload+`/impl=`+c.Impl+`(-\d+)? \d+ .* (ns/op|cpu-ns/op|B/pool|B/key)`, string(text))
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

func skipWithoutRevision(t *testing.T, revision string) {
	t.Helper()
	if _, err := exec.Command("git", "cat-file", "-e", revision).Output(); err != nil {
		t.Skip("this copy lacks the git history of ", revision)
	}
}

func TestCommandMeasuresThePoolOfAnotherRevision(t *testing.T) {
	skipWithoutRevision(t, released)
	dir := t.TempDir()
	runs := filepath.Join(dir, "runs.txt")
	stdout, _ := command(t, "-workloads=hook,keyed-serial", "-rivals=release", "-rounds=1", "-time=1ms", "-benchstat", runs, "-profile", dir)
	assert.Contains(t, stdout, "- release is")
	text, err := os.ReadFile(runs)
	require.NoError(t, err)
	assert.Contains(t, string(text), "BenchmarkPools/workload=hook/impl=release")
	assert.Contains(t, string(text), "BenchmarkPools/workload=keyed-serial/impl=release")

	want, err := exec.Command("git", "show", released+":bench/rivals/message_pool_gen.go").Output()
	require.NoError(t, err)
	got, err := os.ReadFile(filepath.Join(dir, "release.test.src/rivals/message_pool_gen.go"))
	require.NoError(t, err)
	assert.Equal(t, string(want), string(got))
}

func TestCommandLeavesARevisionWithoutKeysOutOfKeyedWorkloads(t *testing.T) {
	const keyless = "8d8ee9e"
	skipWithoutRevision(t, keyless)
	runs := filepath.Join(t.TempDir(), "runs.txt")
	stdout, stderr := command(t, "-workloads=serial,passivate-bound,keyed-serial", "-rivals=release", "-against", keyless, "-rounds=1", "-time=1ms", "-benchstat", runs)

	assert.Contains(t, stderr, "It writes no keyed pool")
	assert.NotRegexp(t, `NaN|Inf`, stdout)
	text, err := os.ReadFile(runs)
	require.NoError(t, err)
	assert.Contains(t, string(text), "workload=serial/impl=release")
	assert.Contains(t, string(text), "workload=passivate-bound/impl=release")
	assert.Contains(t, string(text), "workload=keyed-serial/impl=poolgen")
	assert.NotContains(t, string(text), "workload=keyed-serial/impl=release")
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
