package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/poolgen/poolgen/bench/workload"
	"github.com/poolgen/poolgen/internal/load"
	"github.com/poolgen/poolgen/internal/measure"
)

// A trial is one pool in one load case.
type trial struct {
	load.Case
	pool string
	load.Result
}

// A loadRunner runs each trial in a process of its own, so that a pool that hangs or panics is named.
type loadRunner struct {
	benchmarks
	redis    bool
	progress *log.Logger
}

// build compiles the present pools, and that of a revision unless it is empty.
func (r loadRunner) build(ctx context.Context, revision string) error {
	r.progress.Print("Generating a pool, and building the cases")
	if err := r.buildPresent(ctx); err != nil || revision == "" {
		return err
	}

	r.progress.Print("The same with the generator at ", revision)
	keyed, err := r.buildEarlier(ctx, revision)
	if err != nil {
		return fmt.Errorf("-against %s: %w", revision, err)
	}
	if !keyed {
		return fmt.Errorf("-against %s: -load needs a revision that writes keyed pools", revision)
	}

	return nil
}

// run gives a row of trials for each case, in the order of pools.
func (r loadRunner) run(ctx context.Context, cases []load.Case, pools []string) ([][]trial, error) {
	r.progress.Printf("Running %d cases with %s", len(cases), strings.Join(pools, ", "))

	group, ctx := errgroup.WithContext(ctx)
	if r.redis {
		group.SetLimit(1) // on a real clock, trials would disturb each other
	} else {
		group.SetLimit(runtime.GOMAXPROCS(0))
	}

	trials := make([][]trial, len(cases))
	for row, c := range cases {
		trials[row] = make([]trial, len(pools))
		for column, pool := range pools {
			group.Go(func() error {
				result, err := r.runOne(ctx, c.Plan(), pool)
				if err != nil {
					return fmt.Errorf("%s in %s %s: %w", pool, c.Name(), load.Parameters(c), err)
				}

				trials[row][column] = trial{c, pool, result}
				return nil
			})
		}
	}

	return trials, group.Wait()
}

func (r loadRunner) runOne(ctx context.Context, plan load.Plan, pool string) (result load.Result, err error) {
	binary := present
	if pool == workload.Release {
		binary, pool = earlier, workload.Poolgen
	}

	job, err := json.Marshal(workload.LoadJob{Plan: plan, Pool: pool, Redis: r.redis})
	if err != nil {
		return result, err
	}

	command := measure.Command{
		Args: []string{filepath.Join(r.folder, binary), "-test.run=^" + workload.LoadTest + "$", "-test.timeout=5m"},
		Env:  []string{workload.LoadJobVariable + "=" + string(job)},
	}
	if !r.redis {
		// One processor leaves the scheduler the fewest choices, and is the quickest.
		command.Env = append(command.Env, "GOMAXPROCS=1", "GOGC=400")
	}

	output, err := r.workspace.Run(ctx, command)
	if err != nil {
		return result, err
	}

	for line := range strings.Lines(string(output)) {
		if text, found := strings.CutPrefix(line, workload.LoadResultPrefix); found {
			err := json.Unmarshal([]byte(text), &result)
			return result, err
		}
	}

	return result, fmt.Errorf("no result in:\n%s", output)
}
