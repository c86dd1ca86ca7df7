package main

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/poolgen/poolgen/internal/load"
	"github.com/poolgen/poolgen/internal/report"
)

const loadMethod = `
%s, %s.
Served is a share of the calls, or where it says so of the capacity, and p99 is of the calls that were served.
Peak is the most connections at once. With keys, a rival is a map of pools, which has no total cap:
each host gets an equal part of it, and at least one connection.
`

// describeTrials has the table of results, and that of the floors if o asks for it.
func describeTrials(trials [][]trial, o options) string {
	clock := "in simulated time"
	if o.load.redis {
		clock = "in real time, against redis-server on loopback"
	}

	text := fmt.Sprintf(loadMethod, runtime.Version(), clock) + trialTable(trials).Render(o.markdown)
	if o.targets {
		text += loadFloorTable(slices.Concat(trials...)).Render(o.markdown)
	}

	return text
}

func caseTable(cases []load.Case) report.Table {
	var rows [][]string
	for _, c := range cases {
		rows = append(rows, []string{c.Name(), load.Parameters(c)})
	}

	return report.Table{Caption: "The load cases.", Header: []string{"case", "parameters"}, Groups: [][][]string{rows}}
}

func trialTable(trials [][]trial) report.Table {
	table := report.Table{
		Caption: "Serving under load.",
		Header:  []string{"case", "pool", "served", "dials", "p99", "peak", "notes"},
		Numeric: []int{3, 4, 5, 6},
	}

	for _, ofOneCase := range trials {
		var rows [][]string
		for _, t := range ofOneCase {
			rows = append(rows, []string{
				"", t.pool, load.Percent(t.Share), strconv.Itoa(t.Dials), latency(t.P99), strconv.Itoa(t.Peak), t.notes(),
			})
		}

		rows[0][0] = ofOneCase[0].title()
		table.Groups = append(table.Groups, rows)
	}

	return table
}

// title is the name of the case, and what its share is of.
func (t trial) title() string {
	if t.Plan().OfCapacity {
		return t.Name() + ", of capacity"
	}

	return t.Name()
}

// notes has the figures that matter only in this case.
func (t trial) notes() string {
	floor := t.Plan().Floor

	switch {
	case floor.Recovery > 0 && t.Recovery == 0:
		return "never back"
	case floor.Recovery > 0:
		return "back after " + latency(t.Recovery)
	case floor.Impatient > 0 && t.Overrun == 0:
		return "left on time"
	case floor.Impatient > 0:
		return "left " + latency(t.Overrun) + " late"
	case floor.ClosesAll:
		return fmt.Sprintf("%d left open", t.Open)
	default:
		return ""
	}
}

// latency gives a dash for zero, which is that of no call.
func latency(d time.Duration) string {
	if d == 0 {
		return "-"
	}

	return report.Time(float64(d))
}

func loadFloorTable(trials []trial) report.Table {
	var rows [][]string
	for _, t := range trials {
		if !isOurs(t.pool) {
			continue
		}

		verdict := "holds"
		if misses := t.Plan().Misses(t.Result); len(misses) > 0 {
			verdict = "BROKEN: " + strings.Join(misses, "; ")
		}
		rows = append(rows, []string{t.title(), t.pool, t.Plan().Floor.String(), verdict})
	}

	return report.Table{
		Caption: "The project's floors.",
		Header:  []string{"case", "pool", "floor", "verdict"},
		Groups:  [][][]string{rows},
	}
}

// checkLoadFloors gives an error that names each broken floor.
func checkLoadFloors(trials []trial) error {
	var broken []string
	for _, t := range trials {
		if isOurs(t.pool) && len(t.Plan().Misses(t.Result)) > 0 {
			broken = append(broken, t.Name()+" with "+t.pool)
		}
	}

	if len(broken) == 0 {
		return nil
	}

	return fmt.Errorf("%w: %s", errBrokenFloors, strings.Join(broken, "; "))
}
