package worth

import (
	"fmt"

	"github.com/poolgen/poolgen/internal/measure"
	"github.com/poolgen/poolgen/internal/report"
)

// comparison asks how the pool does against its rivals, and against no pool.
type comparison struct{ trial trial }

func (comparison) groups() [][]measure.Cell {
	all := []string{"poolgen", "cond", "cond-broadcast", "syncpool", "new"}
	bounded := all[:3]
	group := func(workload string, impls ...string) (cells []measure.Cell) {
		for _, impl := range impls {
			cells = append(cells, measure.Cell{Workload: workload, Impl: impl})
		}
		return cells
	}

	return [][]measure.Cell{
		group("serial", all...),
		group("parallel", all...),
		group("burst", all...),
		group("saturated", bounded...),
		group("held", "poolgen", "poolgen-default", "syncpool"),
	}
}

func (s comparison) locate(c measure.Cell) (name, setting string) {
	return "workload=" + c.Workload + "/impl=" + c.Impl, fmt.Sprint(heldVariable, "=", s.trial.held)
}

// mostOps has room for several warm-ups of the largest workload, as package testing starts a benchmark several times.
func (comparison) mostOps() int { return 4000 }

// preset is the one that the generated benchmarks call in the workload "held".
func (s comparison) preset() string {
	if s.trial.destroys {
		return "ForConnections"
	}
	return "ForMemory"
}

var findingText = map[measure.Finding]string{
	wins: "wins", level: "level", loses: "loses", measure.Inconclusive: inconclusive,
}

func (s comparison) table(r *measure.Results) report.Table {
	const caption = "cond is a sync.Cond pool, syncpool is sync.Pool, " +
		"and new is no pool: a new object on the heap each time.\n" +
		"held has %d objects in use at once. There poolgen has %s, and poolgen-default the default MaxIdle."

	t := report.Table{
		Caption: fmt.Sprintf(caption, s.trial.held, s.preset()),
		Header: []string{
			"workload", "impl", "time/op", "bytes/op", "allocs/op", "p99 wait", "time over poolgen's", "poolgen",
		},
		Numeric: []int{3, 4, 5, 6, 7},
	}
	for _, group := range s.groups() {
		var rows [][]string
		for _, c := range group {
			rows = append(rows, comparisonRow(r, c))
		}
		t.Groups = append(t.Groups, rows)
	}
	return t
}

func comparisonRow(r *measure.Results, c measure.Cell) []string {
	var workload, ratio, finding string
	if c.Impl == "poolgen" {
		workload = c.Workload
	} else {
		ratio = speed(r, c).String()
		if !r.Rough() {
			finding = findingText[speed(r, c).Finding()]
		}
	}

	return []string{
		workload,
		c.Impl,
		report.Time(r.Median(c, unitTime)),
		report.Bytes(r.Median(c, unitBytes)),
		fmt.Sprintf("%.0f", r.Median(c, unitAllocs)),
		waitText(r, c),
		ratio,
		finding,
	}
}

func (s comparison) panels(r *measure.Results) (caption string, panels []report.Panel) {
	for _, group := range s.groups() {
		panel := report.Panel{Title: group[0].Workload}
		for _, c := range group {
			panel.Bars = append(panel.Bars, report.TimeBar(c.Impl, r.Median(c, unitTime)))
		}
		panels = append(panels, panel)
	}
	return report.TimesCaption, panels
}
