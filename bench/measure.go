package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/poolgen/poolgen/bench/workload"
)

// A cell is one pool in one workload.
type cell struct{ workload, pool string }

// measure runs each cell once per round, on a pool that it generates afresh.
func measure(ctx context.Context, o options, stderr io.Writer) (*results, error) {
	var folder string
	var err error
	if o.profile == "" {
		folder, err = os.MkdirTemp("", "poolgen-bench")
		defer func() { _ = os.RemoveAll(folder) }()
	} else {
		folder, err = filepath.Abs(o.profile) // pprof needs the binary and its source
	}
	if err != nil {
		return nil, err
	}
	progress := log.New(stderr, "", 0)
	binary, err := build(ctx, folder, progress)
	if err != nil {
		return nil, err
	}

	r := new(results)
	start := time.Now()
	for round := range o.rounds {
		cells := schedule(o.workloads, round)
		status := fmt.Sprintf("Round %d of %d: %d runs", round+1, o.rounds, len(cells))
		if round > 0 {
			left := time.Since(start) / time.Duration(round) * time.Duration(o.rounds-round)
			status += fmt.Sprintf(", about %v to go", left.Round(time.Second))
		}
		progress.Print(status)
		for _, c := range cells {
			run, err := runCell(ctx, binary, c, o.window)
			if err != nil {
				return nil, err
			}
			r.add(c, run)
		}
	}
	if o.profile != "" {
		err = profile(ctx, binary, o, progress)
	}
	return r, err
}

// profile gives each cell a run of its own, so that profiling disturbs no figure.
func profile(ctx context.Context, binary string, o options, progress *log.Logger) error {
	for _, c := range schedule(o.workloads, 0) {
		path := filepath.Join(filepath.Dir(binary), c.workload+"."+c.pool+".pprof")
		if _, err := runCell(ctx, binary, c, time.Duration(o.rounds)*o.window, "-test.cpuprofile="+path); err != nil {
			return err
		}
		progress.Print("Profiled: go tool pprof -top ", path)
	}
	return nil
}

// schedule keeps the pools of a workload together, so that they meet the same
// noise, and lets a different one go first in each round.
func schedule(workloads []workload.Workload, round int) []cell {
	var cells []cell
	for _, w := range workloads {
		for i := range w.Pools {
			cells = append(cells, cell{w.Name, w.Pools[(i+round)%len(w.Pools)]})
		}
	}
	return cells
}

// runCell uses a new process, so that no pool inherits another's heap.
func runCell(ctx context.Context, binary string, c cell, window time.Duration, flags ...string) (*benchfmt.Result, error) {
	args := []string{
		"-test.run=^$",
		"-test.bench=^BenchmarkPools$/^workload=" + regexp.QuoteMeta(c.workload) + "$/^impl=" + regexp.QuoteMeta(c.pool) + "$",
		"-test.benchtime=" + window.String(),
	}
	out, err := execute(ctx, binary, append(args, flags...)...)
	if err != nil {
		return nil, err
	}
	for reader := benchfmt.NewReader(bytes.NewReader(out), ""); reader.Scan(); {
		if run, ok := reader.Result().(*benchfmt.Result); ok {
			return run, nil
		}
	}
	return nil, fmt.Errorf("%s gave no result under %s:\n%s", c.pool, c.workload, out)
}
