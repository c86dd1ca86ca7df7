package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/poolgen/poolgen/bench/workload"
	"github.com/poolgen/poolgen/internal/measure"
)

// measureAll runs each cell once per round, on a pool that it generates afresh.
// It takes the release out of those of o's workloads that its revision cannot run.
func measureAll(ctx context.Context, o *options, stderr io.Writer) (r *measure.Results, err error) {
	workspace, err := measure.NewWorkspace()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, workspace.Close()) }()
	b := benchmarks{workspace, workspace.Dir}
	if o.profile != "" { // pprof needs the binary and its source
		if b.folder, err = filepath.Abs(o.profile); err != nil {
			return nil, err
		}
	}

	progress := log.New(stderr, "", 0)
	progress.Print("Generating a pool, and building the benchmarks")
	if err := b.buildPresent(ctx); err != nil {
		return nil, err
	}

	if o.against != "" {
		progress.Print("The same with the generator at ", o.against)
		keyed, err := b.buildEarlier(ctx, o.against)
		if err != nil {
			return nil, fmt.Errorf("-against %s: %w", o.against, err)
		}
		if !keyed && slices.ContainsFunc(o.workloads, hasKeys) {
			progress.Print("It writes no keyed pool, so the workloads with keys run without release")
			o.workloads = withoutKeyedRelease(o.workloads)
		}
	}

	r, err = measure.Interleave(cells(o.workloads), o.rounds, progress, func(c measure.Cell) (*benchfmt.Result, error) {
		return b.run(ctx, c, o.window)
	})
	if err != nil || o.profile == "" {
		return r, err
	}

	// Each profile has a run of its own, so that it disturbs no figure.
	for _, c := range slices.Concat(cells(o.workloads)...) {
		path := filepath.Join(b.folder, c.Workload+"."+c.Impl+".pprof")
		if _, err := b.run(ctx, c, time.Duration(o.rounds)*o.window, "-test.cpuprofile="+path); err != nil {
			return nil, err
		}
		progress.Print("Profiled: go tool pprof -top ", path)
	}
	return r, nil
}

func hasKeys(w workload.Workload) bool { return w.Keys > 0 }

func withoutKeyedRelease(workloads []workload.Workload) []workload.Workload {
	isRelease := func(pool string) bool { return pool == workload.Release }

	workloads = slices.Clone(workloads)
	for i, w := range workloads {
		if hasKeys(w) {
			workloads[i].Pools = slices.DeleteFunc(slices.Clone(w.Pools), isRelease)
		}
	}
	return workloads
}

func cells(workloads []workload.Workload) [][]measure.Cell {
	groups := make([][]measure.Cell, len(workloads))
	for i, w := range workloads {
		for _, pool := range w.Pools {
			groups[i] = append(groups[i], cell(w.Name, pool))
		}
	}
	return groups
}

func (b benchmarks) run(ctx context.Context, c measure.Cell, window time.Duration, flags ...string) (*benchfmt.Result, error) {
	binary, impl := present, c.Impl
	if c.Impl == workload.Release {
		binary, impl = earlier, workload.Poolgen
	}
	command := measure.Command{Args: append([]string{filepath.Join(b.folder, binary)}, flags...)}
	name := "BenchmarkPools/workload=" + c.Workload + "/impl=" + impl
	result, err := b.workspace.RunPrinted(ctx, measure.Benchmark{Binary: command, Name: name, Benchtime: window})
	if err == nil {
		result.Name = bytes.Replace(result.Name, []byte("/impl="+impl), []byte("/impl="+c.Impl), 1)
	}
	return result, err
}
