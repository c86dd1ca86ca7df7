package main

import (
	"bytes"
	"cmp"
	"os"

	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchmath"

	"github.com/poolgen/poolgen/bench/workload"
)

const confidence = 0.95

// results holds every run, and answers with medians over the rounds.
type results struct {
	runs    []*benchfmt.Result
	samples map[sampleKey][]float64 // a value for each round
}

type sampleKey struct {
	cell
	unit string
}

func (r *results) add(c cell, run *benchfmt.Result) {
	if r.samples == nil {
		r.samples = map[sampleKey][]float64{}
	}
	r.runs = append(r.runs, run)
	for _, v := range run.Values {
		// benchfmt turns nanoseconds into seconds, and then keeps the original beside it.
		key := sampleKey{c, cmp.Or(v.OrigUnit, v.Unit)}
		r.samples[key] = append(r.samples[key], cmp.Or(v.OrigValue, v.Value))
	}
}

func (r *results) has(c cell, unit string) bool { return len(r.samples[sampleKey{c, unit}]) > 0 }

func (r *results) median(c cell, unit string) float64 {
	return summarize(append([]float64(nil), r.samples[sampleKey{c, unit}]...)).Center
}

// ratio is c's figure over poolgen's, so above 1 poolgen is the better. It
// divides within each round, which cancels a machine's drift between rounds.
func (r *results) ratio(c cell, unit string) benchmath.Summary {
	ours := r.samples[sampleKey{cell{c.workload, workload.Poolgen}, unit}]
	ratios := make([]float64, len(ours))
	for round, theirs := range r.samples[sampleKey{c, unit}] {
		ratios[round] = theirs / ours[round]
	}
	return summarize(ratios)
}

// summarize sorts values. With too few of them, the interval is infinite.
func summarize(values []float64) benchmath.Summary {
	return benchmath.AssumeNothing.Summary(benchmath.NewSample(values, &benchmath.DefaultThresholds), confidence)
}

func writeBenchstat(path string, r *results) error {
	var text bytes.Buffer
	w := benchfmt.NewWriter(&text)
	for _, run := range r.runs {
		if err := w.Write(run); err != nil {
			return err
		}
	}
	return os.WriteFile(path, text.Bytes(), 0o644)
}
