package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/bench/workload"
	"github.com/poolgen/poolgen/internal/measure"
	"github.com/poolgen/poolgen/internal/report"
)

// A target is how many times better than a rival the project wants poolgen to
// be. A floor must hold, a goal is worked toward, and zero is neither. The rival
// is another pool in the same workload, or poolgen itself in another workload.
type target struct {
	workload, rival, unit string
	floor, goal           float64
}

var targets = []target{
	{"serial", workload.Cond, workload.UnitTime, 1.2, 2},
	{"serial", workload.Puddle, workload.UnitTime, 5, 0},
	{"serial", workload.Commons, workload.UnitTime, 15, 0},
	{"serial", workload.SyncPool, workload.UnitTime, 0, 1},
	{"serial", workload.ThreeCAS, workload.UnitTime, 0, 1 / 1.15},
	{"serial", workload.Release, workload.UnitTime, 0.95, 1},
	{"parallel", workload.Cond, workload.UnitTime, 1.5, 3},
	{"parallel", workload.Puddle, workload.UnitTime, 7, 0},
	{"parallel", workload.SyncPool, workload.UnitTime, 0, 1 / 1.5},
	{"parallel", workload.Release, workload.UnitTime, 1.2, 0},
	{"burst", workload.Cond, workload.UnitTime, 1.1, 1.5},
	{"burst", workload.Puddle, workload.UnitTime, 5, 0},
	{"burst", workload.SyncPool, workload.UnitTime, 0, 1},
	{"burst", workload.Release, workload.UnitTime, 0, 1},
	{"burst64", workload.Cond, workload.UnitTime, 1, 1.5},
	{"burst64", workload.Release, workload.UnitTime, 0, 1},
	{"burst4096", workload.Cond, workload.UnitTime, 0.9, 1.25},
	{"hook", workload.Cond, workload.UnitTime, 1, 1.3},
	{"fifo", workload.ChannelLease, workload.UnitTime, 0.6, 1},
	{"fifo", workload.Cond, workload.UnitTime, 0, 1},
	{"fifo", workload.Release, workload.UnitTime, 0.95, 0},
	{"fifo4096", workload.ChannelLease, workload.UnitTime, 0.6, 1},
	{"fifo4096", workload.Cond, workload.UnitTime, 0, 1},
	{"maintenance", workload.Cond, workload.UnitTime, 1, 1.5},
	{"maintenance", workload.Release, workload.UnitTime, 0, 1},
	{"after-contention", workload.Cond, workload.UnitTime, 1.1, 1.5},
	{"after-contention", workload.Release, workload.UnitTime, 0, 1},
	{"convoy", workload.Cond, workload.UnitTime, 1, 0},
	{"convoy", "parallel", workload.UnitTime, 0, 1},
	{"saturated", workload.Cond, workload.UnitTime, 0.8, 1},
	{"saturated", workload.Release, workload.UnitTime, 0.95, 0},
	{"saturated", workload.CondBroadcast, workload.UnitTime, 2.5, 0},
	{"saturated", workload.Puddle, workload.UnitTime, 1.75, 0},
	{"saturated", workload.Cond, workload.UnitWait, 4, 10},
	{"saturated-maxwait", workload.Cond, workload.UnitTime, 0.8, 1.1},
	{"saturated-maxwait", workload.Puddle, workload.UnitTime, 1.25, 0},
	{"saturated-maxwait", workload.Cond, workload.UnitWait, 4, 0},

	{"parallel-fresh", workload.Release, workload.UnitTime, 0.95, 1.2},
	{"parallel-64", workload.Release, workload.UnitTime, 0.95, 1.2},
	{"do", workload.Release, workload.UnitTime, 1.3, 0},
	{"do", workload.SyncPool, workload.UnitTime, 0, 1 / 1.3},
	{"do-parallel", workload.Release, workload.UnitTime, 1.3, 0},
	{"do-parallel", workload.SyncPool, workload.UnitTime, 0, 1 / 1.3},
	{"passivate", workload.Release, workload.UnitTime, 1.1, 0},
	{"passivate", "serial", workload.UnitTime, 0, 1},
	{"passivate-bound", workload.Release, workload.UnitTime, 1.1, 0},
	{"passivate-bound", "serial", workload.UnitTime, 0, 1},
	{"dropped-1000", workload.Release, workload.UnitTime, 2, 0},
	{"dropped-1000", "serial", workload.UnitTime, 0, 1},
	{"dropped-50000", workload.Release, workload.UnitTime, 2, 0},
	{"dropped-50000", "serial", workload.UnitTime, 0, 1},
	{"dropped-parallel", workload.Release, workload.UnitTime, 2, 0},
	{"dropped-parallel", "parallel", workload.UnitTime, 0, 1},
	{"make-destroy", workload.Release, workload.UnitTime, 1.3, 2},
	{"make-invalidate", workload.Release, workload.UnitTime, 1.3, 2},
	{"cost-make", workload.Release, workload.UnitTime, 1.3, 2},
	{"crowded", workload.Release, workload.UnitTime, 0.9, 0},
	{"crowded-parallel", workload.Release, workload.UnitTime, 0.9, 0},

	{"keyed-serial", workload.Map, workload.UnitTime, 0.7, 1},
	{"keyed-serial", workload.MapPuddle, workload.UnitTime, 3, 5},
	{"keyed-parallel", workload.Map, workload.UnitTime, 1, 2},
	{"keyed-parallel", workload.MapPuddle, workload.UnitTime, 3, 5},

	// The work for a loan must not grow. Where loans go round every key, misses of the processor's cache do.
	{"keys-100000", "keys-100", workload.UnitTime, 0.5, 0.8},
	{"keys-blocked-10000", "keys-blocked-100", workload.UnitTime, 0.5, 0.8},
	{"keys-short-100000", "keys-short-100", workload.UnitTime, 0.25, 0.8},
	{"keys-waiters-10000", "keys-waiters-100", workload.UnitTime, 0.25, 0.8},
}

// against gives the figure that poolgen's is compared with.
func (t target) against() measure.Cell {
	if slices.Contains(workload.Rivals, t.rival) {
		return cell(t.workload, t.rival)
	}
	return cell(t.rival, workload.Poolgen)
}

// A finding is what a run shows about one target: a row of the table.
type finding struct {
	workload, against, measured string
	floor, goal                 string // the verdicts, which are empty where there is no bar
	broken                      bool   // the median is on the wrong side of the floor
}

// findings judges the targets that this run has measured.
func findings(r *measure.Results, workloads []workload.Workload) []finding {
	return slices.Concat(ratioFindings(r), limitFindings(r), allocationFindings(r, workloads))
}

func targetTable(r *measure.Results, workloads []workload.Workload) report.Table {
	var rows [][]string
	for _, f := range findings(r, workloads) {
		rows = append(rows, []string{f.workload, f.against, f.measured, f.floor, f.goal})
	}

	s := report.Table{
		Caption: "The project's targets, as times better than the rival. A floor must hold; a goal is worked toward.",
		Header:  []string{"workload", "against", "measured", "floor", "goal"},
	}
	if len(rows) > 0 {
		s.Groups = [][][]string{rows}
	}
	return s
}

// checkFloors gives an error that names each broken floor. A missed goal is no failure.
func checkFloors(r *measure.Results, workloads []workload.Workload) error {
	var broken []string
	for _, f := range findings(r, workloads) {
		if f.broken {
			broken = append(broken, f.workload+" against "+f.against)
		}
	}

	if len(broken) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s", errBrokenFloors, strings.Join(broken, "; "))
}

var errBrokenFloors = errors.New("broken floors")

func ratioFindings(r *measure.Results) (found []finding) {
	for _, t := range targets {
		ours, theirs := cell(t.workload, workload.Poolgen), t.against()
		if !r.Has(ours, t.unit) || !r.Has(theirs, t.unit) {
			continue
		}

		against := t.rival
		if theirs.Impl == workload.Poolgen {
			against = "itself in " + t.rival
		}
		if t.unit == workload.UnitWait {
			against += ", p99 wait"
		}

		ratio := r.Ratio(theirs, ours, t.unit)
		verdict := func(bar float64, reached, missed string) string {
			if bar == 0 {
				return ""
			}
			return fmt.Sprintf("%.3g× %s", bar, judge(ratio, bar, reached, missed))
		}
		found = append(found, finding{
			workload: t.workload,
			against:  against,
			measured: ratio.String(),
			floor:    verdict(t.floor, "holds", "BROKEN"),
			goal:     verdict(t.goal, "met", "missed"),
			broken:   ratio.Center < t.floor,
		})
	}
	return found
}

// A limit is the most that a figure may be. A floor must hold, and zero is no goal.
type limit struct {
	workload, unit string
	floor, goal    float64
}

var limits = []limit{
	{"footprint-1", workload.UnitPoolBytes, 2000, 0},
	{"footprint-keyed", workload.UnitKeyBytes, 2500, 1000},
}

func limitFindings(r *measure.Results) (found []finding) {
	for _, l := range limits {
		c := cell(l.workload, workload.Poolgen)
		if !r.Has(c, l.unit) {
			continue
		}
		bytes := r.Median(c, l.unit)
		verdict := func(most float64, reached, missed string) string {
			switch {
			case most == 0:
				return ""
			case bytes > most:
				return report.Bytes(most) + " " + missed
			}
			return report.Bytes(most) + " " + reached
		}
		found = append(found, finding{
			workload: l.workload,
			against:  "a limit on " + l.unit,
			measured: report.Bytes(bytes),
			floor:    verdict(l.floor, "holds", "BROKEN"),
			goal:     verdict(l.goal, "met", "missed"),
			broken:   bytes > l.floor,
		})
	}
	return found
}

// warmSuites are those whose pools must allocate nothing, unless they churn.
var warmSuites = []workload.Suite{workload.Compare, workload.Hot, workload.Sweeps, workload.Keyed, workload.Eviction}

// allocationFindings judges the floor that a warm pool allocates nothing: a finding for
// each workload that breaks it, or one for all if none does.
func allocationFindings(r *measure.Results, workloads []workload.Workload) (found []finding) {
	const against = "no allocation"

	judgedAny := false
	for _, w := range workloads {
		if w.Churning || !slices.Contains(warmSuites, w.Suite) {
			continue
		}
		judgedAny = true

		allocs := r.Median(cell(w.Name, workload.Poolgen), workload.UnitAllocs)
		if allocs >= strayAllocs {
			measured := formatAllocs(allocs) + " allocs/op"
			found = append(found, finding{workload: w.Name, against: against, measured: measured, floor: "BROKEN", broken: true})
		}
	}

	if judgedAny && len(found) == 0 {
		return []finding{{workload: "each one run", against: against, measured: "0 allocs/op", floor: "holds"}}
	}
	return found
}
