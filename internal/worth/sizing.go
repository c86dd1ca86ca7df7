package worth

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/poolgen/poolgen/internal/measure"
	"github.com/poolgen/poolgen/internal/report"
)

// sizeVariable has the generated benchmarks run one size: "clients size".
const sizeVariable = "POOLGEN_BENCH_SIZE"

// enough is the share of the best throughput that the recommended size reaches.
const enough = 0.9

// sizing asks how many objects the clients need. A cell's Impl is its MaxActive.
type sizing struct{ clients int }

func (s sizing) sizes() (cells []measure.Cell) {
	for size := 1; size < s.clients; size *= 2 {
		cells = append(cells, measure.Cell{Impl: strconv.Itoa(size)})
	}
	return append(cells, measure.Cell{Impl: strconv.Itoa(s.clients)})
}

func (s sizing) groups() [][]measure.Cell { return [][]measure.Cell{s.sizes()} }

func (s sizing) locate(c measure.Cell) (name, env string) {
	return fmt.Sprintf("workload=clients-%d/impl=poolgen/maxactive=%s", s.clients, c.Impl), fmt.Sprintf("%s=%d %s", sizeVariable, s.clients, c.Impl)
}

func throughput(r *measure.Results, c measure.Cell) float64 { return 1e9 / r.Median(c, unitTime) }

// share is c's throughput over that of the best size.
func (s sizing) share(r *measure.Results, c measure.Cell) measure.Ratio {
	best := slices.MaxFunc(s.sizes(), func(a, b measure.Cell) int { return cmp.Compare(throughput(r, a), throughput(r, b)) })
	return r.Ratio(best, c, unitTime)
}

func (s sizing) recommended(r *measure.Results) measure.Cell {
	sizes := s.sizes()
	return sizes[slices.IndexFunc(sizes, func(c measure.Cell) bool { return s.share(r, c).Center >= enough })]
}

func (s sizing) table(r *measure.Results) report.Table {
	var rows [][]string
	for _, c := range s.sizes() {
		rows = append(rows, []string{c.Impl, report.Rate(throughput(r, c)), s.share(r, c).String(), report.Time(r.Median(c, unitWait))})
	}
	return report.Table{
		Caption: fmt.Sprintf("%d clients share the pool. The smallest size within %.0f%% of the best throughput is recommended.", s.clients, 100*(1-enough)),
		Header:  []string{"MaxActive", "throughput", "over the best", "p99 wait"},
		Numeric: []int{1, 2, 3, 4},
		Groups:  [][][]string{rows},
	}
}

func (s sizing) conclusion(r *measure.Results, _ bool) string {
	return "Recommended MaxActive: " + s.recommended(r).Impl
}

func (s sizing) panels(r *measure.Results) (caption string, panels []report.Panel) {
	rates, waits := report.Panel{Title: "throughput"}, report.Panel{Title: "p99 wait"}
	for _, c := range s.sizes() {
		color, rate, wait := report.Gray, throughput(r, c), r.Median(c, unitWait)
		if c == s.recommended(r) {
			color = report.Accent
		}
		rates.Bars = append(rates.Bars, report.Bar{Name: "MaxActive " + c.Impl, Label: report.Rate(rate), Value: rate, Color: color})
		waits.Bars = append(waits.Bars, report.Bar{Name: "MaxActive " + c.Impl, Label: report.Time(wait), Value: wait, Color: color})
	}
	return fmt.Sprintf("%d clients share the pool. The recommended size is in color.", s.clients), []report.Panel{rates, waits}
}
