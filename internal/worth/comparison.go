package worth

import (
	"fmt"

	"github.com/poolgen/poolgen/internal/measure"
	"github.com/poolgen/poolgen/internal/report"
)

// comparison asks how the pool does against its rivals, and against no pool.
type comparison struct{}

func (comparison) groups() [][]measure.Cell {
	impls := []string{"poolgen", "cond", "cond-broadcast", "syncpool", "new"}
	group := func(workload string, impls []string) (cells []measure.Cell) {
		for _, impl := range impls {
			cells = append(cells, measure.Cell{Workload: workload, Impl: impl})
		}
		return cells
	}
	return [][]measure.Cell{group("serial", impls), group("parallel", impls), group("burst", impls), group("saturated", impls[:3])}
}

func (comparison) locate(c measure.Cell) (name, env string) {
	return "workload=" + c.Workload + "/impl=" + c.Impl, sizeVariable + "="
}

func (s comparison) table(r *measure.Results) report.Table {
	t := report.Table{
		Caption: "cond is a sync.Cond pool, syncpool is sync.Pool, and new is no pool: a new object on the heap each time.",
		Header:  []string{"workload", "impl", "time/op", "bytes/op", "allocs/op", "p99 wait", "time over poolgen's", "poolgen"},
		Numeric: []int{3, 4, 5, 6, 7},
	}
	for _, group := range s.groups() {
		var rows [][]string
		for _, c := range group {
			workload, wait, ratio, outcome := c.Workload, "", "", ""
			if c != group[0] {
				speed := r.Ratio(c, group[0], unitTime)
				workload, ratio, outcome = "", speed.String(), choose(speed, "wins", "level", "loses")
			}
			if r.Has(c, unitWait) {
				wait = report.Time(r.Median(c, unitWait))
			}
			rows = append(rows, []string{
				workload, c.Impl, report.Time(r.Median(c, unitTime)), report.Bytes(r.Median(c, unitBytes)),
				fmt.Sprintf("%.0f", r.Median(c, unitAllocs)), wait, ratio, outcome,
			})
		}
		t.Groups = append(t.Groups, rows)
	}
	return t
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

// choose picks the text for a rival's time over poolgen's.
func choose(speed measure.Ratio, win, level, loss string) string {
	switch {
	case speed.Level():
		return level
	case speed.Center > 1:
		return win
	}
	return loss
}
