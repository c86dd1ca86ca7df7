package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os/exec"
	"slices"
	"time"

	"github.com/poolgen/poolgen/internal/load"
	"github.com/poolgen/poolgen/internal/measure"
)

// runLoad is the command under -load.
func runLoad(ctx context.Context, o options, stdout, stderr io.Writer) (err error) {
	cases, err := o.load.chosenCases()
	if err != nil {
		return err
	}
	pools, err := chosenLoadPools(o)
	if err != nil {
		return err
	}

	if o.list {
		_, err := io.WriteString(stdout, caseTable(cases).Render(o.markdown))
		return err
	}
	if o.load.redis {
		if _, err := exec.LookPath("redis-server"); err != nil {
			return fmt.Errorf("-redis: %w", err)
		}
	}

	workspace, err := measure.NewWorkspace()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, workspace.Close()) }()

	runner := loadRunner{
		benchmarks: benchmarks{workspace, workspace.Dir},
		redis:      o.load.redis,
		progress:   log.New(stderr, "", 0),
	}
	if err := runner.build(ctx, o.against); err != nil {
		return err
	}

	if o.load.sweep {
		return sweep(ctx, runner, cases, pools, o, stdout)
	}

	return compareUnderLoad(ctx, runner, cases, pools, o, stdout)
}

// compareUnderLoad runs every pool in every case.
func compareUnderLoad(ctx context.Context, runner loadRunner, cases []load.Case, pools []string, o options, stdout io.Writer) error {
	trials, err := runner.run(ctx, cases, pools)
	if err != nil {
		return err
	}

	_, err = io.WriteString(stdout, describeTrials(trials, o))
	if o.svg != "" {
		err = errors.Join(err, drawOverload(ctx, runner, pools, o.svg))
	}

	// Last, so that a run that fails still leaves its figures.
	if o.targets {
		err = errors.Join(err, checkLoadFloors(slices.Concat(trials...)))
	}

	return err
}

// redisCases are the standard cases that real servers can play in a few seconds.
func redisCases() []load.Case {
	var cases []load.Case
	for _, c := range load.Cases() {
		switch c := c.(type) {
		case load.Overload:
			c.Deadline = 250 * time.Millisecond // so that the queue fills sooner
			cases = append(cases, c)
		case load.Outage:
			c.Size = 16 // as Redis cannot time a wait of a millisecond, and takes about three
			cases = append(cases, c)
		case load.DeadHosts:
			cases = append(cases, c)
		}
	}

	return cases
}
