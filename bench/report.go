package main

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/bench/workload"
	"github.com/poolgen/poolgen/internal/measure"
	"github.com/poolgen/poolgen/internal/report"
)

const (
	machine = "\n%s, %s. Medians of %d rounds of %v.\n"
	method  = `An operation is a borrow and its return. A ratio has its %.0f%% confidence interval in brackets,
or with fewer than 6 rounds its range. A question mark means that noise could explain the verdict.
Fewer than %v allocs/op count as 0, because the runtime makes a few of its own.
`
)

// describe has one table for each suite that was run, and more if o asks for them.
func describe(r *measure.Results, o options) string {
	compared := inSuite(o.workloads, workload.Compare)
	var sections []report.Table
	if o.long {
		sections = append(sections,
			legendTable(o.workloads),
			speedTable(r, compared, "Speed is the rival's time over poolgen's: above 1, poolgen is faster."),
			speedTable(r, inSuite(o.workloads, workload.Sweeps), "Sweeps. Growth is a pool's time over its own at the sweep's first point."))
	}
	sections = append(sections, speedTable(r, inSuite(o.workloads, workload.Hot),
		"Hot paths, beside sync.Pool. Speed is the rival's time over poolgen's: above 1, poolgen is faster."))
	sections = append(sections, sweepTables(r, inSuite(o.workloads, workload.Sweeps))...)
	sections = append(sections,
		speedTable(r, inSuite(o.workloads, workload.Keyed),
			"Keyed pools. map is a map of plain pools under a sync.RWMutex, with no total cap, and map-puddle the same of puddle's."),
		speedTable(r, inSuite(o.workloads, workload.Eviction),
			"Loans from a pool that is full at MaxIdle, while an eviction run is held in the test of one more object."),
		crowdTable(r, inSuite(o.workloads, workload.Crowds)),
		costTable(r, inSuite(o.workloads, workload.Costs)),
		memoryTable(r, inSuite(o.workloads, workload.Memory)))
	if o.targets {
		sections = append(sections, targetTable(r, o.workloads))
	}
	var details string
	for _, s := range sections {
		details += s.Render(o.markdown)
	}
	if details != "" {
		details = fmt.Sprintf(method, 100*measure.Confidence, strayAllocs) + details
	}
	return fmt.Sprintf(machine, runtime.Version(), r.Machine(), o.rounds, o.window) +
		details + summary(r, compared, o) // last, so that it stays on the screen
}

// legendTable has one row for all the points of a sweep.
func legendTable(workloads []workload.Workload) report.Table {
	var rows [][]string
	for _, w := range workloads {
		if w.Series != "" {
			w.Name = w.Series + "-n"
		}
		rows = append(rows, []string{w.Name, w.About})
	}
	return report.Table{
		Caption: "The workloads. cond is a tuned sync.Cond pool, channel a buffered channel, and new no pool at all.",
		Header:  []string{"workload", "what it does"},
		Groups:  [][][]string{slices.CompactFunc(rows, slices.Equal)},
	}
}

func speedTable(r *measure.Results, workloads []workload.Workload, caption string) report.Table {
	s := report.Table{
		Caption: caption,
		Header:  []string{"workload", "pool", "time/op", "allocs/op", "p99 wait", "max wait", "growth", "poolgen's speed", "verdict"},
		Numeric: []int{3, 4, 5, 6, 7},
	}
	s.Groups = rowPerPool(workloads, func(w workload.Workload, c measure.Cell) []string {
		var growth, speed, verdict string
		if w.Series != "" {
			growth = fmt.Sprintf("%.2f×", r.Ratio(c, cell(firstOfSeries(workloads, w).Name, c.Impl), workload.UnitTime).Center)
		}
		if c.Impl != workload.Poolgen {
			ratio := overPoolgen(r, c)
			speed, verdict = ratio.String(), judge(ratio, 1, "win", "LOSS")
		}
		return append(timings(r, c), growth, speed, verdict)
	})
	return s
}

func firstOfSeries(workloads []workload.Workload, w workload.Workload) workload.Workload {
	return workloads[slices.IndexFunc(workloads, func(other workload.Workload) bool { return other.Series == w.Series })]
}

func crowdTable(r *measure.Results, workloads []workload.Workload) report.Table {
	return report.Table{
		Caption: "CPU time for one event that a whole crowd meets at once. Ten times the crowd should take about ten times as much.",
		Header:  []string{"workload", "pool", "CPU time", "growth"},
		Numeric: []int{3, 4},
		Groups: rowPerPool(workloads, func(w workload.Workload, c measure.Cell) []string {
			var growth string
			if first := firstOfSeries(workloads, w); first.Name != w.Name {
				growth = r.Ratio(c, cell(first.Name, c.Impl), workload.UnitCPU).String()
			}
			return []string{report.Time(r.Median(c, workload.UnitCPU)), growth}
		}),
	}
}

// costTable has a row for each addition, and a column for each workload.
func costTable(r *measure.Results, workloads []workload.Workload) report.Table {
	t := report.Table{
		Caption: "What each hook or setting adds when it is the only one on. " +
			"Hooks do nothing, and no limit is reached. A dash is level, and a question mark inconclusive.",
		Header: []string{"addition"},
	}
	if len(workloads) == 0 {
		return t
	}
	rows := make([][]string, len(workloads[0].Pools))
	for i, pool := range workloads[0].Pools {
		rows[i] = []string{pool}
		for _, w := range workloads {
			rows[i] = append(rows[i], cost(r, cell(w.Name, pool)))
		}
	}
	rows[0][0] = "none"
	for _, w := range workloads {
		t.Header = append(t.Header, w.About)
		t.Numeric = append(t.Numeric, len(t.Header))
	}
	t.Groups = [][][]string{rows}
	return t
}

func cost(r *measure.Results, c measure.Cell) string {
	base := cell(c.Workload, workload.Poolgen)
	time, ratio := r.Median(base, workload.UnitTime), overPoolgen(r, c)
	if c == base {
		return report.Time(time)
	}

	var text string
	switch ratio.Finding() {
	case measure.Above:
		text = "+" + report.Time(time*(ratio.Center-1))
	case measure.Below:
		text = "−" + report.Time(time*(1-ratio.Center))
	case measure.Level:
		text = "–"
	case measure.Inconclusive:
		text = "?"
	}
	if allocs := r.Median(c, workload.UnitAllocs) - r.Median(base, workload.UnitAllocs); allocs >= 0.5 {
		text += fmt.Sprintf(", %.0f allocs", allocs)
	}
	return text
}

// sweepTables have a row for each sweep. Sweeps over the same points share a table.
func sweepTables(r *measure.Results, workloads []workload.Workload) (tables []report.Table) {
	for _, first := range workloads {
		if firstOfSeries(workloads, first).Name != first.Name {
			continue
		}
		t := report.Table{Caption: "poolgen's time, and in brackets how many times as fast as cond that is.", Header: []string{"sweep", "what it does"}}
		row := []string{first.Series, first.About}
		for _, w := range workloads {
			if w.Series != first.Series {
				continue
			}
			text := report.Time(r.Median(cell(w.Name, workload.Poolgen), workload.UnitTime))
			if c := cell(w.Name, workload.Cond); r.Has(c, workload.UnitTime) {
				text += fmt.Sprintf(" (%.2f×)", overPoolgen(r, c).Center)
			}
			row, t.Header = append(row, text), append(t.Header, "n = "+strings.TrimPrefix(w.Name, w.Series+"-"))
			t.Numeric = append(t.Numeric, len(row))
		}
		if len(tables) == 0 || !slices.Equal(tables[len(tables)-1].Header, t.Header) {
			t.Groups = make([][][]string, 1)
			tables = append(tables, t)
		}
		rows := &tables[len(tables)-1].Groups[0]
		*rows = append(*rows, row)
	}
	return tables
}

func memoryTable(r *measure.Results, workloads []workload.Workload) report.Table {
	return report.Table{
		Caption: "Heap that a pool takes, without the objects themselves.",
		Header:  []string{"workload", "pool", "objects", "bytes for the pool", "bytes for each further object", "bytes for each key"},
		Numeric: []int{3, 4, 5, 6},
		Groups: rowPerPool(workloads, func(w workload.Workload, c measure.Cell) []string {
			row := []string{fmt.Sprint(w.Objects), "", "", ""}
			for i, unit := range []string{workload.UnitPoolBytes, workload.UnitObjectBytes, workload.UnitKeyBytes} {
				if r.Has(c, unit) {
					row[1+i] = fmt.Sprintf("%.0f", r.Median(c, unit))
				}
			}
			return row
		}),
	}
}

func catalogTable(workloads []workload.Workload) report.Table {
	var rows [][]string
	for _, w := range workloads {
		rows = append(rows, []string{string(w.Suite), w.Series, w.Name, w.About, strings.Join(w.Pools[1:], ",")})
	}
	return report.Table{
		Caption: "-workloads takes names from the first three columns, and -rivals from the last.",
		Header:  []string{"suite", "sweep", "workload", "what it does", "rivals"},
		Groups:  [][][]string{rows},
	}
}

// rowPerPool gives a group for each workload, whose rows begin with the two names.
func rowPerPool(workloads []workload.Workload, figures func(workload.Workload, measure.Cell) []string) [][][]string {
	groups := make([][][]string, len(workloads))
	for i, w := range workloads {
		label := w.Name
		for _, pool := range w.Pools {
			groups[i] = append(groups[i], append([]string{label, pool}, figures(w, cell(w.Name, pool))...))
			label = ""
		}
	}
	return groups
}

func timings(r *measure.Results, c measure.Cell) []string {
	var wait, longest string
	if r.Has(c, workload.UnitWait) {
		wait, longest = report.Time(r.Median(c, workload.UnitWait)), report.Time(r.Median(c, workload.UnitLongestWait))
	}
	return []string{report.Time(r.Median(c, workload.UnitTime)), formatAllocs(r.Median(c, workload.UnitAllocs)), wait, longest}
}

func inSuite(workloads []workload.Workload, suite workload.Suite) []workload.Workload {
	return slices.DeleteFunc(slices.Clone(workloads), func(w workload.Workload) bool { return w.Suite != suite })
}
