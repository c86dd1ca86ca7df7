package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/poolgen/poolgen/bench/workload"
	"github.com/poolgen/poolgen/internal/load"
	"github.com/poolgen/poolgen/internal/report"
)

// clearGap is the difference in shares that chance does not explain.
const clearGap = 0.03

// A point is one case of a sweep.
type point struct {
	ours   trial
	rivals []trial // none if ours left no room for a clear loss
}

// best gives the rival that served the most. One that kept to the cap goes before any that did not.
func (p point) best() (best trial, found bool) {
	if len(p.rivals) == 0 {
		return trial{}, false
	}

	candidates := slices.DeleteFunc(slices.Clone(p.rivals), trial.passedTheCap)
	if len(candidates) == 0 {
		candidates = p.rivals
	}

	return slices.MaxFunc(candidates, func(a, b trial) int { return cmp.Compare(a.Share, b.Share) }), true
}

// gap is how much more the best rival served.
func (p point) gap() float64 {
	best, found := p.best()
	if !found {
		return 0
	}

	return best.Share - p.ours.Share
}

func (t trial) passedTheCap() bool { return t.Peak > t.Plan().Settings.Slots() }

// sweep runs poolgen in every case, and the other pools wherever one of them could be clearly better.
func sweep(ctx context.Context, runner loadRunner, cases []load.Case, pools []string, o options, stdout io.Writer) error {
	ours, err := runner.run(ctx, cases, []string{workload.Poolgen})
	if err != nil {
		return err
	}

	points := make([]point, len(cases))
	var doubtful []*point
	var doubtfulCases []load.Case
	for i, c := range cases {
		points[i].ours = ours[i][0]
		if c.Plan().Ceiling()-points[i].ours.Share > clearGap {
			doubtful = append(doubtful, &points[i])
			doubtfulCases = append(doubtfulCases, c)
		}
	}

	rivals, err := runner.run(ctx, doubtfulCases, slices.DeleteFunc(slices.Clone(pools), isOurs))
	if err != nil {
		return err
	}
	for i, p := range doubtful {
		p.rivals = rivals[i]
	}

	_, err = io.WriteString(stdout, describeSweep(points, o))

	return err
}

// losses gives the points that poolgen clearly loses, worst first: to a rival within the cap, and to one over it.
func losses(points []point) (fair, overCap []point) {
	points = slices.Clone(points)
	slices.SortStableFunc(points, func(a, b point) int { return cmp.Compare(b.gap(), a.gap()) })

	for _, p := range points {
		if p.gap() <= clearGap {
			break
		}

		if best, _ := p.best(); best.passedTheCap() {
			overCap = append(overCap, p)
		} else {
			fair = append(fair, p)
		}
	}

	return fair, overCap
}

func describeSweep(points []point, o options) (text string) {
	fair, overCap := losses(points)

	var tables []report.Table
	if o.long {
		tables = append(tables, pointTable(points, "Every point. Rivals run only where they could be clearly better."))
	}
	tables = append(tables,
		pointTable(overCap, "Losses where there are more hosts than slots, and the rival passes the total cap."),
		pointTable(fair, fmt.Sprintf("Losses: a rival within the cap serves over %g points more.", 100*clearGap)),
		sweepSummary(points))

	for _, table := range tables {
		text += table.Render(o.markdown)
	}

	return text
}

// byKind groups points by the name of their case, and otherwise keeps their order.
func byKind(points []point) (groups [][]point) {
	groupOf := map[string]int{}
	for _, p := range points {
		i, seen := groupOf[p.ours.Name()]
		if !seen {
			i = len(groups)
			groupOf[p.ours.Name()] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], p)
	}

	return groups
}

func pointTable(points []point, caption string) report.Table {
	table := report.Table{
		Caption: caption,
		Header:  []string{"case", "poolgen", "dials", "best rival", "served", "dials", "peak", "parameters"},
		Numeric: []int{2, 3, 5, 6, 7},
	}

	for _, group := range byKind(points) {
		var rows [][]string
		for _, p := range group {
			rival := make([]string, 4)
			if best, found := p.best(); found {
				rival = []string{best.pool, load.Percent(best.Share), strconv.Itoa(best.Dials), strconv.Itoa(best.Peak)}
			}

			ours := []string{p.ours.Name(), load.Percent(p.ours.Share), strconv.Itoa(p.ours.Dials)}
			rows = append(rows, slices.Concat(ours, rival, []string{load.Parameters(p.ours.Case)}))
		}
		table.Groups = append(table.Groups, rows)
	}

	return table
}

func sweepSummary(points []point) report.Table {
	var rows [][]string
	for _, group := range byKind(points) {
		fair, overCap := losses(group)

		worst := "-"
		if len(fair) > 0 {
			worst = fmt.Sprintf("%.0f points", 100*fair[0].gap())
		}

		rows = append(rows, []string{
			group[0].ours.Name(), strconv.Itoa(len(group)), strconv.Itoa(len(fair)), worst, strconv.Itoa(len(overCap)),
		})
	}

	return report.Table{
		Caption: "The sweep, in simulated time.",
		Header:  []string{"case", "points", "losses", "worst loss", "losses to a rival over the cap"},
		Numeric: []int{2, 3, 4, 5},
		Groups:  [][][]string{rows},
	}
}
