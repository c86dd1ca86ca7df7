package main

import (
	"fmt"
	"slices"

	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/poolgen/poolgen/bench/workload"
)

// A target is how many times better than a rival the project wants poolgen to
// be. A floor must hold, a goal is worked toward, and zero is neither.
type target struct {
	workload, rival, unit string
	floor, goal           float64
}

var targets = []target{
	{"serial", workload.Cond, workload.UnitTime, 1.2, 2},
	{"serial", workload.Puddle, workload.UnitTime, 5, 0},
	{"serial", workload.Commons, workload.UnitTime, 15, 0},
	{"serial", workload.SyncPool, workload.UnitTime, 0, 1},
	{"parallel", workload.Cond, workload.UnitTime, 1.4, 3},
	{"parallel", workload.Puddle, workload.UnitTime, 7, 0},
	{"parallel", workload.SyncPool, workload.UnitTime, 0, 1 / 1.5},
	{"burst", workload.Cond, workload.UnitTime, 1, 1.5},
	{"burst", workload.Puddle, workload.UnitTime, 5, 0},
	{"burst", workload.SyncPool, workload.UnitTime, 0, 1},
	{"burst64", workload.Cond, workload.UnitTime, 0.35, 1},
	{"fifo", workload.Cond, workload.UnitTime, 0.35, 1},
	{"maintenance", workload.Cond, workload.UnitTime, 1, 1.5},
	{"after-contention", workload.Cond, workload.UnitTime, 0.7, 1.5},
	{"saturated", workload.Cond, workload.UnitTime, 0.8, 1.25},
	{"saturated", workload.CondBroadcast, workload.UnitTime, 2.5, 0},
	{"saturated", workload.Puddle, workload.UnitTime, 1.75, 0},
	{"saturated", workload.Cond, workload.UnitWait, 2, 10},
	{"saturated-maxwait", workload.Cond, workload.UnitTime, 0.5, 1},
	{"saturated-maxwait", workload.Puddle, workload.UnitTime, 1.25, 0},
}

// targetTable judges the targets that this run has measured.
func targetTable(r *results, workloads []workload.Workload) section {
	var rows []table.Row
	for _, t := range targets {
		c := cell{t.workload, t.rival}
		if !r.has(c, t.unit) {
			continue
		}
		ratio := r.ratio(c, t.unit)
		verdict := func(bar float64, reached, missed string) string {
			if bar == 0 {
				return ""
			}
			return fmt.Sprintf("%.3g× %s", bar, judge(ratio, bar, reached, missed))
		}
		against := t.rival
		if t.unit == workload.UnitWait {
			against += ", p99 wait"
		}
		rows = append(rows, table.Row{
			t.workload, against, formatRatio(ratio), verdict(t.floor, "holds", "BROKEN"), verdict(t.goal, "met", "missed"),
		})
	}
	s := section{
		caption: "The project's targets, as times better than the rival. A floor must hold; a goal is worked toward.",
		header:  table.Row{"workload", "against", "measured", "floor", "goal"},
	}
	if rows = append(rows, allocationRows(r, workloads)...); len(rows) > 0 {
		s.groups = [][]table.Row{rows}
	}
	return s
}

// allocationRows judges the floor that a warm pool allocates nothing: a row for
// each workload that breaks it, or one for all if none does.
func allocationRows(r *results, workloads []workload.Workload) []table.Row {
	judged := slices.Concat(inSuite(workloads, workload.Compare), inSuite(workloads, workload.Sweeps))
	var rows []table.Row
	for _, w := range judged {
		if allocs := r.median(cell{w.Name, workload.Poolgen}, workload.UnitAllocs); allocs >= strayAllocs {
			rows = append(rows, table.Row{w.Name, "no allocation", formatAllocs(allocs) + " allocs/op", "BROKEN", ""})
		}
	}
	if len(rows) == 0 && len(judged) > 0 {
		rows = append(rows, table.Row{"each one run", "no allocation", "0 allocs/op", "holds", ""})
	}
	return rows
}
