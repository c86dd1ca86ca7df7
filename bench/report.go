package main

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/poolgen/poolgen/bench/workload"
)

const preamble = `
%s, %s/%s, %s, GOMAXPROCS %d. Rounds: %d of %v.
An operation is a borrow and its return. Figures are medians over the rounds. With 6 rounds or more, a
ratio has its %.0f%% confidence interval in brackets. A question mark means that noise could explain the verdict.
Fewer than %v allocs/op count as 0, because the runtime makes a few of its own.
`

func report(r *results, o options) string {
	var out strings.Builder
	fmt.Fprintf(&out, preamble, runtime.Version(), runtime.GOOS, runtime.GOARCH, r.runs[0].GetConfig("cpu"),
		runtime.GOMAXPROCS(0), o.rounds, o.window, 100*confidence, strayAllocs)
	for _, s := range []section{
		legendTable(o.workloads),
		speedTable(r, inSuite(o.workloads, workload.Compare),
			"Speed is the rival's time over poolgen's: above 1, poolgen is faster."),
		speedTable(r, inSuite(o.workloads, workload.Sweeps),
			"Sweeps. Growth is a pool's time over its own at the sweep's first point."),
		costTable(r, inSuite(o.workloads, workload.Costs)),
		memoryTable(r, inSuite(o.workloads, workload.Memory)),
		targetTable(r, o.workloads),
		summaryTable(r, inSuite(o.workloads, workload.Compare)), // last, so that it stays on the screen
	} {
		out.WriteString(s.render(o.markdown))
	}
	return out.String()
}

// legendTable has one row for all the points of a sweep.
func legendTable(workloads []workload.Workload) section {
	var rows []table.Row
	for _, w := range workloads {
		if w.Series != "" {
			w.Name = w.Series + "-n"
		}
		rows = append(rows, table.Row{w.Name, w.About})
	}
	return section{
		caption: "The workloads. cond is a tuned sync.Cond pool, channel a buffered channel, and new no pool at all.",
		header:  table.Row{"workload", "what it does"},
		groups:  [][]table.Row{slices.CompactFunc(rows, slices.Equal)},
	}
}

func speedTable(r *results, workloads []workload.Workload, caption string) section {
	s := section{
		caption: caption,
		header:  table.Row{"workload", "pool", "time/op", "allocs/op", "p99 wait", "max wait", "growth", "poolgen's speed", "verdict"},
		numeric: []int{3, 4, 5, 6, 7},
	}
	s.groups = rowPerPool(workloads, func(w workload.Workload, c cell) table.Row {
		var growth, speed, verdict string
		if w.Series != "" {
			first := workloads[slices.IndexFunc(workloads, func(o workload.Workload) bool { return o.Series == w.Series })]
			growth = fmt.Sprintf("%.2f×", r.median(c, workload.UnitTime)/r.median(cell{first.Name, c.pool}, workload.UnitTime))
		}
		if c.pool != workload.Poolgen {
			ratio := r.ratio(c, workload.UnitTime)
			speed, verdict = formatRatio(ratio), judge(ratio, 1, "win", "LOSS")
		}
		return append(timings(r, c), growth, speed, verdict)
	})
	return s
}

// summaryTable has a row for each workload and a column for each rival.
func summaryTable(r *results, workloads []workload.Workload) section {
	s := section{
		caption: "In short: how many times as fast as each rival poolgen is. Below 1 is a loss. syncpool and new set no limit.",
		header:  table.Row{"workload", "poolgen"},
		numeric: []int{2},
	}
	for _, rival := range workload.Rivals {
		s.header = append(s.header, rival)
		s.numeric = append(s.numeric, len(s.header))
	}
	var rows []table.Row
	for _, w := range workloads {
		row := table.Row{w.Name, formatTime(r.median(cell{w.Name, workload.Poolgen}, workload.UnitTime))}
		for _, rival := range workload.Rivals {
			var speed string
			if c := (cell{w.Name, rival}); r.has(c, workload.UnitTime) {
				speed = fmt.Sprintf("%.2f×", r.ratio(c, workload.UnitTime).Center)
			}
			row = append(row, speed)
		}
		rows = append(rows, row)
	}
	if len(rows) > 0 {
		s.groups = [][]table.Row{rows}
	}
	return s
}

func costTable(r *results, workloads []workload.Workload) section {
	return section{
		caption: "What each hook or setting costs when it is the only one on. Hooks do nothing, and no limit is reached.",
		header:  table.Row{"workload", "addition", "time/op", "allocs/op", "p99 wait", "max wait", "extra time", "time over poolgen's"},
		numeric: []int{3, 4, 5, 6, 7},
		groups: rowPerPool(workloads, func(w workload.Workload, c cell) table.Row {
			if c.pool == workload.Poolgen {
				return append(timings(r, c), "", "")
			}
			extra := r.median(c, workload.UnitTime) - r.median(cell{w.Name, workload.Poolgen}, workload.UnitTime)
			return append(timings(r, c), fmt.Sprintf("%+.0f ns", extra), formatRatio(r.ratio(c, workload.UnitTime)))
		}),
	}
}

func memoryTable(r *results, workloads []workload.Workload) section {
	return section{
		caption: "Heap that a pool takes, without the objects themselves.",
		header:  table.Row{"workload", "pool", "objects", "bytes for the pool", "bytes for each further object"},
		numeric: []int{3, 4, 5},
		groups: rowPerPool(workloads, func(w workload.Workload, c cell) table.Row {
			return table.Row{
				w.Objects,
				fmt.Sprintf("%.0f", r.median(c, workload.UnitPoolBytes)),
				fmt.Sprintf("%.0f", r.median(c, workload.UnitObjectBytes)),
			}
		}),
	}
}

func catalogTable(workloads []workload.Workload) section {
	var rows []table.Row
	for _, w := range workloads {
		rows = append(rows, table.Row{w.Suite, w.Series, w.Name, w.About, strings.Join(w.Pools[1:], ",")})
	}
	return section{
		caption: "-workloads takes names from the first three columns, and -rivals from the last.",
		header:  table.Row{"suite", "sweep", "workload", "what it does", "rivals"},
		groups:  [][]table.Row{rows},
	}
}

// rowPerPool gives a group for each workload, whose rows begin with the two names.
func rowPerPool(workloads []workload.Workload, figures func(workload.Workload, cell) table.Row) [][]table.Row {
	groups := make([][]table.Row, len(workloads))
	for i, w := range workloads {
		label := w.Name
		for _, pool := range w.Pools {
			groups[i] = append(groups[i], append(table.Row{label, pool}, figures(w, cell{w.Name, pool})...))
			label = ""
		}
	}
	return groups
}

func timings(r *results, c cell) table.Row {
	var wait, longest string
	if r.has(c, workload.UnitWait) {
		wait, longest = formatTime(r.median(c, workload.UnitWait)), formatTime(r.median(c, workload.UnitLongestWait))
	}
	return table.Row{formatTime(r.median(c, workload.UnitTime)), formatAllocs(r.median(c, workload.UnitAllocs)), wait, longest}
}

func inSuite(workloads []workload.Workload, suite workload.Suite) []workload.Workload {
	return slices.DeleteFunc(slices.Clone(workloads), func(w workload.Workload) bool { return w.Suite != suite })
}
