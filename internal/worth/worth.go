// Package worth is poolgen bench. It runs a package's generated benchmarks, and
// says whether each pool is worth having, or how large it should be.
package worth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/poolgen/poolgen/internal/measure"
	"github.com/poolgen/poolgen/internal/report"
)

// Options are the flags of poolgen bench.
type Options struct {
	Packages       []string
	Tags           string
	Pool           *regexp.Regexp
	Rounds         int
	Benchtime      time.Duration
	Timeout        time.Duration // for one run of one benchmark; 0 has it follow the work
	Clients        int           // 0 compares the pools, and more sizes the generated one
	Benchstat, SVG string
}

// shortestBenchtime is the least that gives advice. In a shorter run, cold caches can outweigh the work.
const shortestBenchtime = time.Millisecond

// timeout is the limit of a run whose operations may take slowness, however short Benchtime is.
func (o Options) timeout(slowness time.Duration) time.Duration {
	if o.Timeout > 0 {
		return o.Timeout
	}
	return 30*time.Second + 10*o.Benchtime + slowness.Round(time.Second)
}

func (o Options) study(t trial) study {
	if o.Clients > 0 {
		return sizing{clients: o.Clients, trial: t}
	}
	return comparison{trial: t}
}

// A Failure is an error of a benchmark, and not of the call.
type Failure struct{ error }

// A study is one question about a pool.
type study interface {
	groups() [][]measure.Cell
	// locate gives the sub-benchmark of c, and the setting of the environment that it needs.
	locate(c measure.Cell) (name, setting string)
	// mostOps bounds the operations of the shortest run, with its warm-ups.
	mostOps() int
	table(*measure.Results) report.Table
	// conclusion is told whether the benchmarks did the user's work on real objects.
	conclusion(r *measure.Results, realistic bool) string
	panels(*measure.Results) (caption string, panels []report.Panel)
}

// An outcome is a study of one pool, with its results.
type outcome struct {
	pool    pool
	study   study
	results *measure.Results
}

// Run writes a report for each pool to stdout.
func Run(ctx context.Context, o Options, stdout io.Writer, progress *log.Logger) (err error) {
	if err := report.CheckPaths(o.Benchstat, o.SVG); err != nil {
		return err
	}
	w, err := measure.NewWorkspace()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()

	runners, err := prepare(ctx, w, o, progress)
	if err != nil {
		return err
	}

	var outcomes []outcome
	for i, r := range runners {
		out, err := conduct(ctx, r, progress)
		if err != nil {
			return Failure{err}
		}
		outcomes = append(outcomes, out)

		text := out.describe(o)
		if i > 0 {
			text = "\n" + text
		}
		if _, err := io.WriteString(stdout, text); err != nil {
			return err
		}
	}
	return writeFiles(o, outcomes)
}

// prepare finds the pools, and compiles the test binary of each package once.
func prepare(ctx context.Context, w measure.Workspace, o Options, progress *log.Logger) ([]runner, error) {
	goflags, dropped, err := w.PlainGoflags(ctx)
	if err != nil {
		return nil, err
	}
	tool := goTool{workspace: w, goflags: goflags, tags: o.Tags}

	pools, err := find(ctx, tool, o)
	if err != nil {
		return nil, err
	}
	if len(dropped) > 0 {
		progress.Print("Leaving out of GOFLAGS what would skew the times: ", strings.Join(dropped, " "))
	}
	machine, err := tool.machine(ctx)
	if err != nil {
		return nil, err
	}

	var runners []runner
	binaries := map[string]string{}
	for i, p := range pools {
		path := p.pkg.ImportPath
		if binaries[path] == "" {
			progress.Print("Building ", path)
			if binaries[path], err = tool.compile(ctx, path, strconv.Itoa(i)); err != nil {
				return nil, fmt.Errorf("%s does not build with its tests: %w", path, err)
			}
		}
		runners = append(runners, runner{workspace: w, pool: p, binary: binaries[path], machine: machine, options: o})
	}
	return runners, nil
}

// conduct plans a study by a trial, and runs its rounds.
func conduct(ctx context.Context, r runner, progress *log.Logger) (outcome, error) {
	progress.Print("Measuring ", r.pool.name)
	t, err := r.try(ctx)
	if err != nil {
		return outcome{}, err
	}

	s := r.options.study(t)
	run := func(c measure.Cell) (*benchfmt.Result, error) {
		name, setting := s.locate(c)
		return r.run(ctx, name, setting, r.options.Benchtime, t.slowness(s))
	}

	results, err := measure.Interleave(s.groups(), r.options.Rounds, progress, run)
	if err != nil {
		return outcome{}, err
	}
	results.AreBrief = r.options.Benchtime < shortestBenchtime

	return outcome{pool: r.pool, study: s, results: results}, nil
}

// writeFiles lets no file that cannot be written cost the other.
func writeFiles(o Options, outcomes []outcome) (err error) {
	var all []*measure.Results
	var caption string
	var panels, own []report.Panel
	for _, out := range outcomes {
		all = append(all, out.results)
		caption, own = out.study.panels(out.results)
		for _, panel := range own {
			panel.Title = out.pool.name + ", " + panel.Title
			panels = append(panels, panel)
		}
	}

	if o.Benchstat != "" {
		err = os.WriteFile(o.Benchstat, measure.Benchstat(all...), 0o666)
	}
	if o.SVG != "" {
		err = errors.Join(err, report.WriteChart(o.SVG, caption, panels))
	}
	return err
}
