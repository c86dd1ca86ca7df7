package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/bench/workload"
	"github.com/poolgen/poolgen/internal/measure"
	"github.com/poolgen/poolgen/internal/report"
)

var aboutRival = map[string]string{
	workload.Cond:          "the classic pool under a mutex and a sync.Cond, tuned, and doing the same work for a borrow",
	workload.CondBroadcast: "cond, waking every waiter at each return",
	workload.Channel:       "one buffered channel, which cannot tell a second return",
	workload.ChannelLease:  "one buffered channel, with a lease like poolgen's",
	workload.Puddle:        "the pool of the pgx driver",
	workload.Commons:       "the Go port of Apache commons-pool",
	workload.SyncPool:      "sync.Pool, which sets no limit, so never waits, keeps no order and closes nothing",
	workload.Unpooled:      "no pool: 64 bytes are allocated each time",
	workload.ThreeCAS:      "no pool: the three compare-and-swaps of a loan in a bare loop, which is the limit",
	workload.Release:       "poolgen at an earlier revision",
}

// minorRivals get a column only under -long, or if -rivals names them.
var minorRivals = []string{workload.CondBroadcast, workload.ChannelLease, workload.ThreeCAS}

// summary is what a newcomer sees: a row for each workload, a column for each rival, and what that means.
func summary(r *measure.Results, workloads []workload.Workload, o options) string {
	if len(workloads) == 0 {
		return ""
	}
	rivals := slices.DeleteFunc(slices.Clone(workload.Rivals), func(rival string) bool {
		minor := slices.Contains(minorRivals, rival)
		measured := slices.ContainsFunc(workloads, func(w workload.Workload) bool { return slices.Contains(w.Pools, rival) })
		return !measured || minor && !o.long && !slices.Contains(o.named, rival)
	})
	var out strings.Builder
	out.WriteString(summaryTable(r, workloads, rivals).Render(o.markdown) + "\n")
	for _, rival := range rivals {
		fmt.Fprintf(&out, "- %s is %s.\n", rival, aboutRival[rival])
	}
	if slices.Contains(rivals, workload.Cond) {
		out.WriteString("\n" + tally(r, workloads, workload.Cond))
	}
	if !o.long && !o.targets && !o.markdown {
		out.WriteString("For more, add -long or -targets. For your own type, run poolgen bench in its package.\n")
	}
	return out.String()
}

func summaryTable(r *measure.Results, workloads []workload.Workload, rivals []string) report.Table {
	s := report.Table{
		Caption: "poolgen's time for a borrow and its return, and how many times as fast as each rival that is. Below 1× is a loss.",
		Header:  []string{"workload", "what it does", "poolgen"},
		Numeric: []int{3},
		Groups:  make([][][]string, 1),
	}
	for _, rival := range rivals {
		s.Header = append(s.Header, rival)
		s.Numeric = append(s.Numeric, len(s.Header))
	}
	for _, w := range workloads {
		row := []string{w.Name, w.About, report.Time(r.Median(cell(w.Name, workload.Poolgen), workload.UnitTime))}
		for _, rival := range rivals {
			var speed string
			if c := cell(w.Name, rival); r.Has(c, workload.UnitTime) {
				speed = fmt.Sprintf("%.2f×", overPoolgen(r, c).Center)
			}
			row = append(row, speed)
		}
		s.Groups[0] = append(s.Groups[0], row)
	}
	return s
}

// tally counts the wins against rival, and names the workloads that are not wins.
func tally(r *measure.Results, workloads []workload.Workload, rival string) string {
	found := map[measure.Finding][]string{}
	for _, w := range workloads {
		finding := overPoolgen(r, cell(w.Name, rival)).Finding()
		found[finding] = append(found[finding], w.Name)
	}

	wins := len(found[measure.Above])
	text := fmt.Sprintf("poolgen is faster than %s in %d of %d workloads.\n", rival, wins, len(workloads))
	list := func(heading string, finding measure.Finding) {
		if names := found[finding]; len(names) > 0 {
			text += heading + ": " + strings.Join(names, ", ") + ".\n"
		}
	}
	list("It is level in", measure.Level)
	list("It is slower in", measure.Below)
	list("It takes more -rounds to tell in", measure.Inconclusive)
	return text
}

// panels are the summary as a chart.
func panels(r *measure.Results, workloads []workload.Workload) []report.Panel {
	panels := make([]report.Panel, len(workloads))
	for i, w := range workloads {
		panels[i].Title = w.Name + ": " + w.About
		for _, pool := range w.Pools {
			panels[i].Bars = append(panels[i].Bars, report.TimeBar(pool, r.Median(cell(w.Name, pool), workload.UnitTime)))
		}
	}
	return panels
}
