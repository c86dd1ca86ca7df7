package measure

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchmath"
)

// Results holds every run, and answers with medians over the rounds.
type Results struct {
	runs    []*benchfmt.Result
	rounds  map[Cell]int
	samples map[series][]float64 // a value for each round that had one

	// AreBrief says that the runs were too short to time the work, however well they agree.
	AreBrief bool
}

type series struct {
	Cell
	unit string
}

// Figures gives a run's figures by their units, as the benchmark wrote them.
func Figures(run *benchfmt.Result) map[string]float64 {
	figures := map[string]float64{}
	for _, v := range run.Values {
		// benchfmt turns nanoseconds into seconds, and then keeps the original beside it.
		figures[cmp.Or(v.OrigUnit, v.Unit)] = cmp.Or(v.OrigValue, v.Value)
	}
	return figures
}

// Add records c's run in its next round.
func (r *Results) Add(c Cell, run *benchfmt.Result) {
	if r.samples == nil {
		r.rounds = map[Cell]int{}
		r.samples = map[series][]float64{}
	}

	r.runs = append(r.runs, run)
	r.rounds[c]++
	for unit, value := range Figures(run) {
		key := series{c, unit}
		r.samples[key] = append(r.samples[key], value)
	}
}

// Has reports whether c was measured in unit, in every round.
func (r *Results) Has(c Cell, unit string) bool {
	return r.rounds[c] > 0 && len(r.samples[series{c, unit}]) == r.rounds[c]
}

// Rough reports whether the rounds were too few or too short for a confidence interval.
func (r *Results) Rough() bool {
	return r.AreBrief || slices.Min(slices.Collect(maps.Values(r.rounds))) < FewestRounds
}

// Median gives c's figure.
func (r *Results) Median(c Cell, unit string) float64 {
	return summarize(slices.Clone(r.samples[series{c, unit}])).Center
}

// Ratio is c's figure over base's. It divides within each round, which cancels
// a machine's drift between rounds.
func (r *Results) Ratio(c, base Cell, unit string) Ratio {
	ratios := slices.Clone(r.samples[series{c, unit}])
	for round, divisor := range r.samples[series{base, unit}] {
		ratios[round] /= divisor
	}
	summary := summarize(ratios)
	if r.AreBrief || len(ratios) < FewestRounds {
		return Ratio{Center: summary.Center, Lo: slices.Min(ratios), Hi: slices.Max(ratios), Rough: true}
	}
	return Ratio{Center: summary.Center, Lo: summary.Lo, Hi: summary.Hi}
}

// summarize sorts values. With too few of them, the interval is infinite.
func summarize(values []float64) benchmath.Summary {
	return benchmath.AssumeNothing.Summary(benchmath.NewSample(values, &benchmath.DefaultThresholds), Confidence)
}

// Machine describes where the benchmarks ran.
func (r *Results) Machine() string {
	first := r.runs[0]
	facts := []string{
		first.GetConfig("goos") + "/" + first.GetConfig("goarch"),
		first.GetConfig("cpu"),
		"GOMAXPROCS " + strings.Join(r.processors(), " or "),
	}
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), ", ")
}

// processors lists each GOMAXPROCS that a run had. A name ends in it, as in BenchmarkPool-8, unless it is 1.
func (r *Results) processors() (counts []string) {
	for _, run := range r.runs {
		count := "1"
		if _, parts := run.Name.Parts(); len(parts) > 0 {
			if suffix, ok := bytes.CutPrefix(parts[len(parts)-1], []byte("-")); ok {
				count = string(suffix)
			}
		}
		if !slices.Contains(counts, count) {
			counts = append(counts, count)
		}
	}
	return counts
}

// Benchstat gives every run in the format that benchstat reads.
func Benchstat(all ...*Results) []byte {
	var text bytes.Buffer
	w := benchfmt.NewWriter(&text)
	for _, r := range all {
		for _, run := range r.runs {
			_ = w.Write(run) // a Buffer does not fail
		}
	}
	return text.Bytes()
}
