package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/perf/benchfmt"

	"github.com/poolgen/poolgen/bench/workload"
	"github.com/poolgen/poolgen/internal/measure"
	"github.com/poolgen/poolgen/internal/report"
)

// record adds a round for each time, with the other figures as a benchmark prints them.
func record(t *testing.T, r *measure.Results, c measure.Cell, others string, times ...float64) {
	t.Helper()
	for _, time := range times {
		line := fmt.Sprintf("BenchmarkPools/workload=%s/impl=%s 1 %v ns/op %s\n", c.Workload, c.Impl, time, others)
		reader := benchfmt.NewReader(strings.NewReader(line), "")
		require.True(t, reader.Scan())
		r.Add(c, reader.Result().(*benchfmt.Result))
	}
}

// steadily gives the same time for as many rounds as an interval takes.
func steadily(time float64) []float64 { return slices.Repeat([]float64{time}, measure.FewestRounds) }

func markdownReport(t *testing.T, r *measure.Results, args ...string) string {
	t.Helper()
	o, err := parseFlags(append(args, "-markdown", "-long", "-targets"))
	require.NoError(t, err)
	return describe(r, o)
}

func TestReportPairsRoundsAndShowsLossesAsLosses(t *testing.T) {
	// The machine's speed drifts sixfold, and the ratios within a round do not.
	r := new(measure.Results)
	record(t, r, cell("serial", workload.Poolgen), "0.0001 mallocs/op", 60, 10, 50, 20, 40, 30)
	record(t, r, cell("serial", workload.Cond), "0 mallocs/op", 90, 15, 75, 30, 60, 45)
	record(t, r, cell("serial", workload.SyncPool), "0 mallocs/op", 30, 5, 25, 10, 20, 15)
	record(t, r, cell("serial", workload.Unpooled), "1 mallocs/op", 54, 9, 45, 18, 36, 36)
	record(t, r, cell("serial", workload.Puddle), "0.25 mallocs/op", 240, 40, 200, 80, 160, 120)

	got := markdownReport(t, r, "-workloads=serial", "-rivals=cond,syncpool,new,puddle")
	for _, row := range []string{
		"| serial | poolgen | 35.0 ns | 0 |  |  |",
		"|  | cond | 52.5 ns | 0 | 1.50× (1.50–1.50) | win |",
		"|  | puddle | 140 ns | 0.25 | 4.00× (4.00–4.00) | win |",
		"|  | syncpool | 17.5 ns | 0 | 0.50× (0.50–0.50) | LOSS |",
		"|  | new | 36.0 ns | 1 | 0.90× (0.90–1.20) | LOSS? |",
		"| serial | cond | 1.50× (1.50–1.50) | 1.2× holds | 2× missed |",
		"| serial | puddle | 4.00× (4.00–4.00) | 5× BROKEN |  |",
		"| workload | what it does | poolgen | cond | puddle | syncpool | new |",
		"| serial | one goroutine, one object at a time | 35.0 ns | 1.50× | 4.00× | 0.50× | 0.90× |",
		"| each one run | no allocation | 0 allocs/op | holds |  |",
	} {
		assert.Contains(t, got, row)
	}
	assert.NotContains(t, got, workload.Commons, "a target that was not measured")
}

func TestReportJudgesWaitsAndAllocationsAndDoubtsOneRound(t *testing.T) {
	r := new(measure.Results)
	record(t, r, cell("saturated", workload.Poolgen), "0.5 mallocs/op 50000 p99-wait-ns 90000 max-wait-ns", 500)
	record(t, r, cell("saturated", workload.Cond), "0 mallocs/op 1000000 p99-wait-ns 7000000 max-wait-ns", 450)

	got := markdownReport(t, r, "-workloads=saturated", "-rivals=cond")
	assert.Contains(t, got, "|  | cond | 450 ns | 0 | 1.00 ms | 7.00 ms | 0.90× (0.90–0.90) | LOSS? |")
	assert.Contains(t, got, "| saturated | cond, p99 wait | 20.00× (20.00–20.00) | 4× holds? | 10× met? |")
	assert.Contains(t, got, "| saturated | no allocation | 0.5 allocs/op | BROKEN |  |")
}

func TestReportGivesGrowthWithinEachSweep(t *testing.T) {
	r := new(measure.Results)
	for name, time := range map[string]float64{"size-lifo-8": 10, "size-lifo-100": 30, "size-fifo-8": 40, "size-fifo-100": 20} {
		record(t, r, cell(name, workload.Poolgen), "0 mallocs/op", time)
	}
	got := markdownReport(t, r, "-workloads=size-lifo-8,size-lifo-100,size-fifo-8,size-fifo-100", "-rivals=poolgen")
	assert.Equal(t, 1, strings.Count(got, "| size-lifo-n | serial, with n idle objects |"))
	assert.Contains(t, got, "| size-lifo-100 | poolgen | 30.0 ns | 0 | 3.00× |")
	assert.Contains(t, got, "| size-fifo-100 | poolgen | 20.0 ns | 0 | 0.50× |")
	assert.Contains(t, got, `| sweep | what it does | n = 8 | n = 100 |
| --- | --- | --: | --: |
| size-lifo | serial, with n idle objects | 10.0 ns | 30.0 ns |
| size-fifo | serial, lending the oldest of n | 40.0 ns | 20.0 ns |
`)
}

func TestReportGivesTheCostOfAnAdditionAndBytes(t *testing.T) {
	r := new(measure.Results)
	record(t, r, cell("cost-borrow", workload.Poolgen), "0 mallocs/op", steadily(20)...)
	record(t, r, cell("cost-borrow", "MaxWaiters"), "0 mallocs/op", steadily(20.5)...)
	record(t, r, cell("cost-borrow", "LeakAfter"), "2 mallocs/op", steadily(320)...)
	record(t, r, cell("footprint", workload.Poolgen), "900.2 B/pool 71.9 B/object", 1)

	got := markdownReport(t, r, "-workloads=cost-borrow,footprint", "-rivals=LeakAfter,MaxWaiters")
	assert.Contains(t, got, "| none | 20.0 ns |\n| MaxWaiters | – |\n| LeakAfter | +300 ns, 2 allocs |\n")
	assert.Contains(t, got, "| footprint | poolgen | 8 | 900 | 72 |")
	assert.NotContains(t, got, "targets")
}

func TestEveryTargetNamesARivalOfItsWorkload(t *testing.T) {
	for _, target := range targets {
		_, err := choose([]string{target.workload}, nil, true)
		require.NoError(t, err)
		_, err = choose([]string{target.against().Workload}, []string{target.against().Impl}, true)
		assert.NoError(t, err)
	}
}

func TestTargetCanCompareTwoWorkloads(t *testing.T) {
	r := new(measure.Results)
	record(t, r, cell("parallel", workload.Poolgen), "0 mallocs/op", 20)
	record(t, r, cell("convoy", workload.Poolgen), "0 mallocs/op", 80)
	assert.Contains(t, markdownReport(t, r, "-workloads=parallel,convoy", "-rivals=poolgen"), "| convoy | itself in parallel | 0.25× (0.25–0.25) |  | 1× missed? |")
}

func TestReportIsOneTableAndItsMeaningByDefault(t *testing.T) {
	r := new(measure.Results)
	for name, times := range map[string][]float64{
		"serial":   steadily(20),
		"parallel": {4, 13, 4, 13, 4, 13},
		"burst":    {9.5, 10.5, 9.5, 10.5, 9.5, 10.5},
		"fifo":     steadily(5),
	} {
		record(t, r, cell(name, workload.Poolgen), "0 mallocs/op", 10, 10, 10, 10, 10, 10)
		record(t, r, cell(name, workload.Cond), "0 mallocs/op", times...)
	}
	o, err := parseFlags([]string{"-workloads=serial,parallel,burst,fifo", "-rivals=cond", "-markdown"})
	require.NoError(t, err)
	got := describe(r, o)
	assert.Equal(t, 1, strings.Count(got, "| workload |"))
	assert.Contains(t, got, "- cond is the classic pool")
	assert.Contains(t, got, "faster than cond in 1 of 4 workloads.\nIt is level in: burst.\nIt is slower in: fifo.\n"+
		"It takes more -rounds to tell in: parallel.\n")
}

func TestChartLabelsEachBarWithItsMedian(t *testing.T) {
	r := new(measure.Results)
	record(t, r, cell("fifo", workload.Poolgen), "", 11, 12, 99)
	record(t, r, cell("fifo", workload.Cond), "", 1500, 1, 1600)
	workloads, err := workload.Select([]string{"fifo"}, []string{workload.Cond})
	require.NoError(t, err)

	path := filepath.Join(t.TempDir(), "chart.svg")
	require.NoError(t, report.WriteChart(path, "", panels(r, workloads)))
	svg, err := os.ReadFile(path)
	require.NoError(t, err)
	for _, label := range []string{"fifo: serial, lending the oldest of 8", "poolgen", "12.0 ns", "cond", "1.50 µs"} {
		assert.Contains(t, string(svg), ">"+label+"</text>")
	}
}

func TestReportGivesACrowdsGrowthAndJudgesBytes(t *testing.T) {
	r := new(measure.Results)
	record(t, r, cell("deadlines-2000", workload.Poolgen), "3000000 cpu-ns/op", 1)
	record(t, r, cell("deadlines-20000", workload.Poolgen), "240000000 cpu-ns/op", 1)
	record(t, r, cell("footprint-1", workload.Poolgen), "2100 B/pool 70 B/object", 1)

	got := markdownReport(t, r, "-workloads=deadlines,footprint-1", "-rivals=poolgen")
	assert.Contains(t, got, "| deadlines-20000 | poolgen | 240 ms | 80.00× (80.00–80.00) |")
	assert.Contains(t, got, "| footprint-1 | a limit on B/pool | 2.10 kB | 2.00 kB BROKEN |")
}
