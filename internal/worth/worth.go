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
	"path/filepath"
	"regexp"
	"slices"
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
	Timeout        time.Duration // for one run of one benchmark
	Clients        int           // 0 compares the pools, and more sizes the generated one
	Benchstat, SVG string
}

func (o Options) goCommand(verb string) []string {
	if o.Tags == "" {
		return []string{"go", verb} // an empty flag would override GOFLAGS
	}
	return []string{"go", verb, "-tags=" + o.Tags}
}

// A Failure is an error of a benchmark, and not of the call.
type Failure struct{ error }

// The units of the generated benchmarks.
const (
	unitTime   = "ns/op"
	unitBytes  = "B/op"
	unitAllocs = "allocs/op"
	unitWait   = "p99-wait-ns"
)

// A study is one question about a pool.
type study interface {
	groups() [][]measure.Cell
	// locate gives the sub-benchmark of c, and the environment that it needs.
	locate(c measure.Cell) (name, env string)
	table(*measure.Results) report.Table
	// conclusion is told whether the benchmarks did the user's work on real objects.
	conclusion(r *measure.Results, realistic bool) string
	panels(*measure.Results) (caption string, panels []report.Panel)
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
	pools, err := find(ctx, w, o)
	if err != nil {
		return err
	}
	binaries, err := build(ctx, w, o, pools, progress)
	if err != nil {
		return err
	}

	var s study = comparison{}
	if o.Clients > 0 {
		s = sizing{o.Clients}
	}
	var all []*measure.Results
	for i, p := range pools {
		progress.Print("Measuring ", p.name)
		results, err := measure.Interleave(s.groups(), o.Rounds, progress, func(c measure.Cell) (*benchfmt.Result, error) {
			ctx, cancel := context.WithTimeoutCause(ctx, o.Timeout, fmt.Errorf("it still ran after %v; if it is slow and does not hang, raise -timeout", o.Timeout))
			defer cancel()
			name, env := s.locate(c)
			binary := measure.Command{Args: []string{binaries[p.pkg.ImportPath]}, Dir: p.pkg.Dir, Env: []string{env}}
			result, err := w.Benchmark(ctx, binary, p.benchmark+"/"+name, o.Benchtime)
			if err != nil && ctx.Err() != nil {
				err = withoutRuntimeStacks(err)
			}
			return result, err
		})
		if err != nil {
			return Failure{err}
		}
		text := describe(p, s, results, o)
		if i > 0 {
			text = "\n" + text
		}
		if _, err := io.WriteString(stdout, text); err != nil {
			return err
		}
		all = append(all, results)
	}
	return writeFiles(o, pools, s, all)
}

// withoutRuntimeStacks cuts the dump of a program that hung down to the goroutines of its tests.
func withoutRuntimeStacks(err error) error {
	before, dump, _ := strings.Cut(err.Error(), "\nSIGQUIT: quit")
	stacks := slices.DeleteFunc(strings.Split(dump, "\n\n"), func(stack string) bool { return !strings.Contains(stack, "_test.go:") })
	return errors.New(strings.Join(append([]string{before}, stacks...), "\n\n"))
}

// build compiles the test binary of each package once, and gives them by import path.
func build(ctx context.Context, w measure.Workspace, o Options, pools []pool, progress *log.Logger) (map[string]string, error) {
	binaries := map[string]string{}
	for _, p := range pools {
		path := p.pkg.ImportPath
		if binaries[path] != "" {
			continue
		}
		progress.Print("Building ", path)
		binaries[path] = filepath.Join(w.Dir, fmt.Sprint(len(binaries), ".test.exe"))
		if _, err := w.Run(ctx, measure.Command{Args: append(o.goCommand("test"), "-c", "-vet=off", "-o", binaries[path], path)}); err != nil {
			return nil, fmt.Errorf("%s does not build with its tests: %w", path, err)
		}
	}
	return binaries, nil
}

func describe(p pool, s study, r *measure.Results, o Options) string {
	spread := fmt.Sprintf("each ratio's %.0f%% confidence interval", 100*measure.Confidence)
	if first := s.groups()[0][0]; r.Ratio(first, first, unitTime).Rough {
		spread = "each ratio's range, as the rounds are too few for a confidence interval"
	}
	text := fmt.Sprintf("%s in %s\n%s\nMedians of %d rounds of %v, with %s.\n%s\n",
		p.name, p.pkg.ImportPath, r.Machine(), o.Rounds, o.Benchtime, spread, s.table(r).Render(false))
	if p.caveat != "" {
		text += "Warning: " + p.caveat + "\n\n"
	}
	return text + s.conclusion(r, p.caveat == "") + "\n"
}

// writeFiles lets no file that cannot be written cost the other.
func writeFiles(o Options, pools []pool, s study, all []*measure.Results) (err error) {
	if o.Benchstat != "" {
		err = os.WriteFile(o.Benchstat, measure.Benchstat(all...), 0o666)
	}
	if o.SVG == "" {
		return err
	}
	var caption string
	var panels, own []report.Panel
	for i, results := range all {
		caption, own = s.panels(results)
		for _, panel := range own {
			panel.Title = pools[i].name + ", " + panel.Title
			panels = append(panels, panel)
		}
	}
	return errors.Join(err, report.WriteChart(o.SVG, caption, panels))
}
