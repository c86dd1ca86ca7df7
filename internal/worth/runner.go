package worth

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/poolgen/poolgen/internal/measure"
)

// The variables by which the generated benchmarks are told what to run.
const (
	trialVariable = "POOLGEN_BENCH_TRIAL" // if it is not empty, only the trial runs
	heldVariable  = "POOLGEN_BENCH_HELD"  // how many objects the workload "held" holds
	sizeVariable  = "POOLGEN_BENCH_SIZE"  // clients, MaxActive and the fewest operations: only that size runs
)

// The units of the generated benchmarks.
const (
	unitTime   = "ns/op"
	unitBytes  = "B/op"
	unitAllocs = "allocs/op"

	unitWait        = "p99-wait-ns" // a run with too few waits has none
	unitLongestWait = "max-wait-ns"
)

// A runner runs the generated benchmarks of one pool.
type runner struct {
	workspace measure.Workspace
	pool      pool
	binary    string
	machine   []benchfmt.Config
	options   Options
}

// A trial is what a few objects showed of the type. A study plans its runs by it.
type trial struct {
	took     time.Duration // in all, with TestMain and the factory
	life     time.Duration // of an object that is made, lent once and destroyed
	loan     time.Duration // of an object that is there already
	held     int           // how many objects it is safe to hold at once
	destroys bool          // there is a destroy hook, so an object may be a connection
}

func (r runner) try(ctx context.Context) (trial, error) {
	const once = time.Nanosecond // the trial repeats itself as it needs to
	began := time.Now()
	result, err := r.run(ctx, "trial", trialVariable+"=1", once, 0)
	if err != nil {
		return trial{}, err
	}

	figures := measure.Figures(result)
	return trial{
		took:     time.Since(began),
		life:     time.Duration(figures["life-ns"]),
		loan:     time.Duration(figures["loan-ns"]),
		held:     int(figures["held-objects"]),
		destroys: figures["destroys"] > 0,
	}, nil
}

// slowness bounds how long a run of s takes, however short it is asked to be.
func (t trial) slowness(s study) time.Duration {
	const mostSetUps = 10 // package testing starts a benchmark several times
	return mostSetUps*t.took + time.Duration(s.mostOps())*t.life
}

// run runs one sub-benchmark. Its default timeout allows for slowness.
func (r runner) run(
	ctx context.Context, name, setting string, benchtime, slowness time.Duration,
) (*benchfmt.Result, error) {
	timeout := r.options.timeout(slowness)
	tooLong := fmt.Errorf("it still ran after %v; if it is slow and does not hang, raise -timeout", timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, tooLong)
	defer cancel()

	// The last setting of a variable counts, so none is inherited.
	env := []string{trialVariable + "=", heldVariable + "=", sizeVariable + "=", setting}
	result, err := r.workspace.RunGenerated(ctx, measure.Benchmark{
		Binary:    measure.Command{Args: []string{r.binary}, Dir: r.pool.pkg.Dir, Env: env},
		Name:      r.pool.benchmark + "/" + name,
		Benchtime: benchtime,
	})
	if err != nil && ctx.Err() != nil {
		return nil, withoutRuntimeStacks(err)
	}
	if err != nil {
		return nil, err
	}

	return labelled(result, r.machine, r.pool.pkg.ImportPath), nil
}

// labelled gives result with the labels that go test would have printed above it.
func labelled(result *benchfmt.Result, machine []benchfmt.Config, importPath string) *benchfmt.Result {
	config := slices.DeleteFunc(slices.Clone(machine), func(c benchfmt.Config) bool { return c.Key == "pkg" })
	config = append(config, benchfmt.Config{Key: "pkg", Value: []byte(importPath), File: true})
	return &benchfmt.Result{Config: config, Name: result.Name, Iters: result.Iters, Values: result.Values}
}

// withoutRuntimeStacks cuts the dump of a program that hung down to the goroutines of its tests.
func withoutRuntimeStacks(err error) error {
	before, dump, _ := strings.Cut(err.Error(), "SIGQUIT: quit")
	isRuntimes := func(stack string) bool { return !strings.Contains(stack, "_test.go:") }
	stacks := slices.DeleteFunc(strings.Split(dump, "\n\n"), isRuntimes)
	return errors.New(strings.Join(append([]string{strings.TrimSpace(before)}, stacks...), "\n\n"))
}
