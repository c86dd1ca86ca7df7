package measure

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchmath"
)

// Confidence is that of every interval. It takes 6 rounds.
const Confidence = 0.95

// Results holds every run, and answers with medians over the rounds.
type Results struct {
	runs    []*benchfmt.Result
	samples map[series][]float64 // a value for each round
}

type series struct {
	Cell
	unit string
}

// Add records c's run in its next round.
func (r *Results) Add(c Cell, run *benchfmt.Result) {
	if r.samples == nil {
		r.samples = map[series][]float64{}
	}
	r.runs = append(r.runs, run)
	for _, v := range run.Values {
		// benchfmt turns nanoseconds into seconds, and then keeps the original beside it.
		key := series{c, cmp.Or(v.OrigUnit, v.Unit)}
		r.samples[key] = append(r.samples[key], cmp.Or(v.OrigValue, v.Value))
	}
}

// Has reports whether c was measured in unit.
func (r *Results) Has(c Cell, unit string) bool { return len(r.samples[series{c, unit}]) > 0 }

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
	if math.IsInf(summary.Hi, 0) {
		return Ratio{Center: summary.Center, Lo: slices.Min(ratios), Hi: slices.Max(ratios), Rough: true}
	}
	return Ratio{Center: summary.Center, Lo: summary.Lo, Hi: summary.Hi}
}

// A Ratio is a median and its confidence interval.
type Ratio struct {
	Center, Lo, Hi float64
	Rough          bool // the rounds were too few for an interval, so Lo and Hi are the least and the greatest
}

// Tie is the difference that counts as none, however steady it is: the layout
// of code and memory moves a time that much from one build to the next.
const Tie = 0.05

// Level reports whether the two figures cannot be told apart.
func (r Ratio) Level() bool {
	return r.Lo <= 1 && 1 <= r.Hi || max(r.Center, 1/r.Center) < 1+Tie
}

func (r Ratio) String() string { return fmt.Sprintf("%.2f× (%.2f–%.2f)", r.Center, r.Lo, r.Hi) }

// summarize sorts values. With too few of them, the interval is infinite.
func summarize(values []float64) benchmath.Summary {
	return benchmath.AssumeNothing.Summary(benchmath.NewSample(values, &benchmath.DefaultThresholds), Confidence)
}

// Machine describes where the benchmarks ran.
func (r *Results) Machine() string {
	first := r.runs[0]
	facts := []string{first.GetConfig("goos") + "/" + first.GetConfig("goarch"), first.GetConfig("cpu"), fmt.Sprint("GOMAXPROCS ", runtime.GOMAXPROCS(0))}
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), ", ")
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
