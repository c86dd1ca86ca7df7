package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/poolgen/poolgen/bench/workload"
)

const rivalsPackage = "github.com/poolgen/poolgen/bench/rivals"

// A cell is one pool in one workload.
type cell struct{ workload, pool string }

// measure generates the pool afresh, builds the benchmarks and runs each cell once per round.
func measure(ctx context.Context, o options, stderr io.Writer) (*results, error) {
	scratch, err := os.MkdirTemp("", "poolgen-bench")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	binary := filepath.Join(scratch, "rivals.test.exe")
	if o.profile != "" {
		binary = filepath.Join(o.profile, "rivals.test.exe") // pprof disassembles from it
	}

	progress := log.New(stderr, "", 0)
	progress.Print("Generating a pool and building the benchmarks")
	for _, args := range [][]string{{"generate", rivalsPackage}, {"test", "-c", "-o", binary, rivalsPackage}} {
		if _, err := execute(ctx, "go", args...); err != nil {
			return nil, err
		}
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
			run, err := runCell(ctx, binary, c, o)
			if err != nil {
				return nil, err
			}
			r.add(c, run)
		}
	}
	return r, nil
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
func runCell(ctx context.Context, binary string, c cell, o options) (*benchfmt.Result, error) {
	args := []string{
		"-test.run=^$",
		"-test.bench=^BenchmarkPools$/^workload=" + regexp.QuoteMeta(c.workload) + "$/^impl=" + regexp.QuoteMeta(c.pool) + "$",
		"-test.benchtime=" + o.window.String(),
	}
	if o.profile != "" {
		args = append(args, "-test.cpuprofile="+filepath.Join(o.profile, c.workload+"."+c.pool+".pprof"))
	}
	out, err := execute(ctx, binary, args...)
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

func execute(ctx context.Context, program string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return out, nil
}
