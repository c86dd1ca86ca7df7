package worth

import (
	"fmt"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/internal/measure"
	"github.com/poolgen/poolgen/internal/report"
)

const (
	inconclusive = "inconclusive"
	tryAgain     = "run again with more -rounds, or on a quieter machine."
)

// describe gives the report: the machine, the table, what the table leaves open, and the conclusion.
func (out outcome) describe(o Options) string {
	r := out.results
	table := out.study.table(r)

	spread := fmt.Sprintf("each ratio's %.0f%% confidence interval", 100*measure.Confidence)
	if r.Rough() {
		spread = "each ratio's range in place of a confidence interval"
	}
	figures := fmt.Sprintf("Medians of %d rounds", o.Rounds)
	if o.Rounds == 1 {
		figures = "One round"
	}
	heading := fmt.Sprintf("%s in %s\n%s\n%s of %v, with %s.\n",
		out.pool.name, out.pool.pkg.ImportPath, r.Machine(), figures, o.Benchtime, spread)

	var notes []string
	if out.lacksPercentiles() {
		notes = append(notes, "A run with few waits has no 99th percentile. For one, raise -benchtime.\n")
	}
	if hasCell(table, inconclusive) {
		const factor = 4 // halves an interval
		notes = append(notes, fmt.Sprintf(
			"Inconclusive: the interval is too wide to tell. To narrow it, use -rounds %d or a quieter machine.\n",
			factor*o.Rounds))
	}
	if out.pool.caveat != "" {
		notes = append(notes, "Warning: "+out.pool.caveat+"\n")
	}
	if len(notes) > 0 {
		notes = append(notes, "\n")
	}

	return heading + table.Render(false) + "\n" + strings.Join(notes, "") + out.conclusion() + "\n"
}

func (out outcome) conclusion() string {
	if out.results.AreBrief {
		return fmt.Sprintf("No advice: so short a run times a cold start. Run again with -benchtime %v or more.",
			shortestBenchtime)
	}
	if out.results.Rough() {
		return fmt.Sprintf("No advice: it takes at least %d rounds to tell a difference from noise. "+
			"Run again with -rounds %[1]d or more.", measure.FewestRounds)
	}
	return out.study.conclusion(out.results, out.pool.caveat == "")
}

// lacksPercentiles reports whether borrowers waited in some cell, but too seldom for a percentile.
func (out outcome) lacksPercentiles() bool {
	return slices.ContainsFunc(slices.Concat(out.study.groups()...), func(c measure.Cell) bool {
		return out.results.Has(c, unitLongestWait) && !out.results.Has(c, unitWait)
	})
}

func hasCell(t report.Table, text string) bool {
	return slices.ContainsFunc(slices.Concat(t.Groups...), func(row []string) bool { return slices.Contains(row, text) })
}

// waitText gives c's 99th percentile wait, or nothing if it has none.
func waitText(r *measure.Results, c measure.Cell) string {
	if !r.Has(c, unitWait) {
		return ""
	}
	return report.Time(r.Median(c, unitWait))
}
