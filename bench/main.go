// Bench generates a pool, runs it against its rivals, and prints the comparison.
// From the root of the repository:
//
//	go -C bench run .
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/poolgen/poolgen/bench/workload"
	"github.com/poolgen/poolgen/internal/measure"
	"github.com/poolgen/poolgen/internal/report"
)

const usage = `Usage: go -C bench run . [flags]

Generates a pool, runs it against its rivals, and prints the comparison.
A relative path starts at the folder bench.

`

// released is the revision of the last release.
const released = "72987cc"

type options struct {
	workloads []workload.Workload
	rounds    int
	window    time.Duration
	benchstat string
	svg       string
	profile   string
	against   string
	named     []string // the rivals that -rivals names
	long      bool
	targets   bool
	markdown  bool
	list      bool
	load      loadOptions
}

func main() {
	ctx, stop := measure.Interruptible()
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	o, err := parseFlags(args)
	if err != nil {
		return err
	}
	if o.load.on {
		return runLoad(ctx, o, stdout, stderr)
	}
	if o.list {
		_, err := io.WriteString(stdout, catalogTable(workload.All()).Render(o.markdown))
		return err
	}
	r, err := measureAll(ctx, &o, stderr)
	if err != nil {
		return err
	}
	// A file that cannot be written does not cost the others.
	_, err = io.WriteString(stdout, describe(r, o))
	if o.benchstat != "" {
		err = errors.Join(err, os.WriteFile(o.benchstat, measure.Benchstat(r), 0o666))
	}
	if o.svg != "" {
		err = errors.Join(err, report.WriteChart(o.svg, report.TimesCaption, panels(r, inSuite(o.workloads, workload.Compare))))
	}

	// Last, so that a run that fails still leaves its figures.
	if o.targets {
		err = errors.Join(err, checkFloors(r, o.workloads))
	}
	return err
}

func parseFlags(args []string) (o options, err error) {
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	workloads := flags.String("workloads", string(workload.Compare),
		"a `list` of workloads, sweeps or suites (compare, hot, sweeps, keyed, eviction, crowds, costs, memory), or all")
	rivals := flags.String("rivals", "", "a `list` of pools to run beside poolgen (default all)")
	flags.IntVar(&o.rounds, "rounds", 9, "how many times to run each pool in each workload; a spread takes 6")
	flags.DurationVar(&o.window, "time", 50*time.Millisecond, "how long each of those runs is")
	flags.StringVar(&o.benchstat, "benchstat", "", "also write every run to this `file`, for benchstat -col /impl")
	flags.StringVar(&o.svg, "svg", "", "also draw the compare suite in this `file`, or with -load, served against offered load")
	flags.StringVar(&o.profile, "profile", "", "also write a CPU profile of each pool in each workload to this `folder`, with the binary and its source")
	flags.StringVar(&o.against, "against", "", "add the rival release: the pool that the generator at this git `revision` writes (-rivals release implies "+released+")")
	flags.BoolVar(&o.long, "long", false, "also print every pool's time, allocations and waits, and the spread of each ratio; with -sweep, every point")
	flags.BoolVar(&o.targets, "targets", false, "also judge the project's floors and goals, and exit 1 if a floor is broken")
	flags.BoolVar(&o.markdown, "markdown", false, "print the tables as Markdown")
	flags.BoolVar(&o.list, "list", false, "list the workloads and their pools, and run nothing")
	o.load.define(flags)
	flags.Usage = func() {
		_, _ = io.WriteString(flags.Output(), usage)
		flags.PrintDefaults()
	}
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if flags.NArg() > 0 {
		return o, fmt.Errorf("unexpected argument %q; -h lists the flags", flags.Arg(0))
	}
	if o.rounds < 1 || o.window <= 0 {
		return o, errors.New("-rounds and -time must be positive")
	}
	if err := report.CheckPaths(o.benchstat, o.svg); err != nil {
		return o, err
	}
	o.named = strings.FieldsFunc(*rivals, func(r rune) bool { return r == ',' })
	if o.against == "" && slices.Contains(o.named, workload.Release) {
		o.against = released
	}
	if err := o.load.check(flags); err != nil || o.load.on {
		return o, err
	}
	o.workloads, err = choose(strings.Split(*workloads, ","), o.named, o.against != "")
	if err == nil && o.svg != "" && len(inSuite(o.workloads, workload.Compare)) == 0 {
		err = errors.New("-svg draws the compare suite, and -workloads picks none of it")
	}
	return o, err
}

// choose is workload.Select, with the release among the rivals if it is wanted.
func choose(names, rivals []string, withRelease bool) ([]workload.Workload, error) {
	rivals = slices.Clone(rivals)
	for i := range rivals {
		if rivals[i] == workload.Release {
			rivals[i] = workload.Poolgen // which every workload has
		}
	}
	workloads, err := workload.Select(names, rivals)
	for i, w := range workloads {
		if withRelease {
			workloads[i].Pools = append(slices.Clone(w.Pools), workload.Release)
		}
	}
	return workloads, err
}
