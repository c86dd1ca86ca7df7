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
	"os/signal"
	"path/filepath"
	"strings"
	"time"

	"github.com/poolgen/poolgen/bench/workload"
)

const usage = `Usage: go -C bench run . [flags]

Generates a pool, runs it against its rivals, and prints the comparison.
A relative path starts at the folder bench.

`

type options struct {
	workloads []workload.Workload
	rounds    int
	window    time.Duration
	benchstat string
	svg       string
	profile   string
	markdown  bool
	list      bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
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
	if o.list {
		_, err := io.WriteString(stdout, catalogTable(workload.All()).render(o.markdown))
		return err
	}
	r, err := measure(ctx, o, stderr)
	if err != nil {
		return err
	}
	// A file that cannot be written does not cost the others.
	_, err = io.WriteString(stdout, report(r, o))
	if o.benchstat != "" {
		err = errors.Join(err, writeBenchstat(o.benchstat, r))
	}
	if o.svg != "" {
		err = errors.Join(err, writeChart(o.svg, r, inSuite(o.workloads, workload.Compare)))
	}
	return err
}

func parseFlags(args []string) (o options, err error) {
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	workloads := flags.String("workloads", string(workload.Compare),
		"a `list` of workloads, sweeps or suites (compare, sweeps, costs, memory), or all")
	rivals := flags.String("rivals", "", "a `list` of pools to run beside poolgen (default all)")
	flags.IntVar(&o.rounds, "rounds", 9, "how many times to run each pool in each workload; a spread takes 6")
	flags.DurationVar(&o.window, "time", 60*time.Millisecond, "how long each of those runs is")
	flags.StringVar(&o.benchstat, "benchstat", "", "also write every run to this `file`, for benchstat -col /impl")
	flags.StringVar(&o.svg, "svg", "", "also draw the compare suite in this `file`")
	flags.StringVar(&o.profile, "profile", "", "also write a CPU profile of each pool in each workload to this `folder`, with the binary and its source")
	flags.BoolVar(&o.markdown, "markdown", false, "print the tables as Markdown")
	flags.BoolVar(&o.list, "list", false, "list the workloads and their pools, and run nothing")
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
	for _, path := range []string{o.benchstat, o.svg} {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return o, fmt.Errorf("cannot write %s: %w", path, err)
		}
	}
	o.workloads, err = workload.Select(strings.Split(*workloads, ","), strings.FieldsFunc(*rivals, func(r rune) bool { return r == ',' }))
	if err == nil && o.svg != "" && len(inSuite(o.workloads, workload.Compare)) == 0 {
		err = errors.New("-svg draws the compare suite, and -workloads picks none of it")
	}
	return o, err
}
