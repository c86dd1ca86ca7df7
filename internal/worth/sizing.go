package worth

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/poolgen/poolgen/internal/measure"
	"github.com/poolgen/poolgen/internal/report"
)

// goodShare is the share of the best throughput that the recommended size reaches.
const goodShare = 0.9

// The grades of a size, beside inconclusive.
const (
	enough = "enough"
	slower = "slower"
)

// turns is how often each object is lent in a run, at the least. In fewer, the start
// and the end, when some objects have no borrower, would count against the large sizes.
const turns = 10

// sizing asks how many objects the clients need. A cell's Impl is its MaxActive.
type sizing struct {
	clients int
	trial   trial
}

func (s sizing) sizes() (cells []measure.Cell) {
	for size := 1; size < s.clients; size *= 2 {
		cells = append(cells, measure.Cell{Impl: strconv.Itoa(size)})
	}
	return append(cells, measure.Cell{Impl: strconv.Itoa(s.clients)})
}

func (s sizing) groups() [][]measure.Cell { return [][]measure.Cell{s.sizes()} }

func (s sizing) locate(c measure.Cell) (name, setting string) {
	size, _ := strconv.Atoi(c.Impl) // sizes wrote it
	name = fmt.Sprintf("workload=clients-%d/impl=poolgen/maxactive=%d", s.clients, size)
	return name, fmt.Sprintf("%s=%d %d %d", sizeVariable, s.clients, size, s.leastOps(size))
}

// leastOps gives every client its turns if there is time, and every object its turns in any case.
func (s sizing) leastOps(size int) int {
	const (
		budget = 200 * time.Millisecond
		fewest = 30 // that a throughput may rest on
	)

	wanted := turns * s.clients
	affordable := float64(size) * float64(budget) / float64(max(s.trial.loan, time.Nanosecond))
	return max(int(min(float64(wanted), affordable)), turns*size, fewest)
}

// mostOps has room for several runs and warm-ups of the largest size, even if a server takes them one at a time.
func (s sizing) mostOps() int { return 5 * s.leastOps(s.clients) }

func throughput(r *measure.Results, c measure.Cell) float64 { return 1e9 / r.Median(c, unitTime) }

// share is c's throughput over that of the best size. Noise may hide which that is,
// so each end of the interval is the least that c has against any size.
func (s sizing) share(r *measure.Results, c measure.Cell) measure.Ratio {
	share := r.Ratio(c, c, unitTime)
	for _, other := range s.sizes() {
		ratio := r.Ratio(other, c, unitTime)
		share.Center = min(share.Center, ratio.Center)
		share.Lo = min(share.Lo, ratio.Lo)
		share.Hi = min(share.Hi, ratio.Hi)
	}
	return share
}

// grade says what the whole interval of c's share shows. Too few rounds give no grade.
func (s sizing) grade(r *measure.Results, c measure.Cell) string {
	switch share := s.share(r, c); {
	case share.Rough:
		return ""
	case share.Lo >= goodShare:
		return enough
	case share.Hi < goodShare:
		return slower
	}
	return inconclusive
}

// recommended gives the index of the smallest size that is shown to be enough, or -1.
func (s sizing) recommended(r *measure.Results) int {
	return slices.IndexFunc(s.sizes(), func(c measure.Cell) bool { return s.grade(r, c) == enough })
}

func (s sizing) table(r *measure.Results) report.Table {
	var rows [][]string
	for _, c := range s.sizes() {
		rows = append(rows, []string{
			c.Impl, report.Rate(throughput(r, c)), s.share(r, c).String(), waitText(r, c), s.grade(r, c),
		})
	}
	return report.Table{
		Caption: fmt.Sprintf("%d clients share the pool. A size is enough if it is within %.0f%% of the best throughput.",
			s.clients, 100*(1-goodShare)),
		Header:  []string{"MaxActive", "throughput", "over the best", "p99 wait", "verdict"},
		Numeric: []int{1, 2, 3, 4},
		Groups:  [][][]string{rows},
	}
}

func (s sizing) conclusion(r *measure.Results, _ bool) string {
	sizes, chosen := s.sizes(), s.recommended(r)
	if chosen < 0 {
		return "No size is shown to be enough, so none is recommended: " + tryAgain
	}

	var open []string
	for _, c := range sizes[:chosen] {
		if s.grade(r, c) == inconclusive {
			open = append(open, c.Impl)
		}
	}

	recommendation := "Recommended MaxActive: " + sizes[chosen].Impl
	if len(open) == 0 {
		return recommendation
	}
	return "More rounds may show that " + strings.Join(open, " or ") + " is enough.\n" + recommendation
}

func (s sizing) panels(r *measure.Results) (caption string, panels []report.Panel) {
	rates, waits := report.Panel{Title: "throughput"}, report.Panel{Title: "p99 wait"}
	chosen := s.recommended(r)
	for i, c := range s.sizes() {
		name, color := "MaxActive "+c.Impl, report.Gray
		if i == chosen {
			color = report.Accent
		}

		rate := throughput(r, c)
		rates.Bars = append(rates.Bars, report.Bar{Name: name, Label: report.Rate(rate), Value: rate, Color: color})
		if r.Has(c, unitWait) {
			wait := r.Median(c, unitWait)
			waits.Bars = append(waits.Bars, report.Bar{Name: name, Label: report.Time(wait), Value: wait, Color: color})
		}
	}

	panels = []report.Panel{rates}
	if len(waits.Bars) > 0 {
		panels = append(panels, waits)
	}
	return fmt.Sprintf("%d clients share the pool. A recommended size is in color.", s.clients), panels
}
