package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"regexp"
	"strings"
	"time"

	"github.com/poolgen/poolgen/internal/measure"
	"github.com/poolgen/poolgen/internal/worth"
)

const benchUsage = `Usage: poolgen bench [flags] [packages]

Runs the generated benchmarks of each pool in the packages (default "."), and
says whether it is worth it, beside no pool, sync.Pool and a sync.Cond pool.
Generate with -bench-use, so that the benchmarks do your work on real objects.

  -clients N        size the pool instead: N goroutines share it at MaxActive
                    1, 2, 4 ... N
  -pool regexp      only the pools whose names match
  -rounds N         how often to run each benchmark (default 9); advice takes
                    at least 6
  -benchtime D      how long each run is (default 40ms)
  -timeout D        give up on a run that takes longer (default 30s, plus ten
                    times -benchtime, and more if an operation is slow)
  -benchstat file   also write every run, for benchstat -col /impl
  -svg file         also draw a chart
  -tags list        build tags

Exits 1 if a benchmark fails, and 2 on a wrong call or a package that does not build.
`

const (
	exitBenchFailed = 1
	exitInterrupted = 130 // as a shell reports SIGINT
)

// maxClients keeps a slip of the finger from taking all of the memory.
const maxClients = 100_000

func runBench(args []string, stdout, stderr io.Writer) int {
	ctx, stop := measure.Interruptible()
	defer stop()
	progress := log.New(stderr, "", 0)
	o, err := parseBenchArgs(args)
	if errors.Is(err, flag.ErrHelp) {
		_, err = io.WriteString(stdout, benchUsage)
	} else if err == nil {
		err = worth.Run(ctx, o, stdout, progress)
	}
	switch {
	case err == nil:
		return exitOK
	case ctx.Err() != nil:
		progress.Print("poolgen: interrupted")
		return exitInterrupted
	}
	progress.Print("poolgen: ", err)
	if errors.As(err, new(worth.Failure)) {
		return exitBenchFailed
	}
	return exitRefused
}

func parseBenchArgs(args []string) (worth.Options, error) {
	o := worth.Options{Pool: regexp.MustCompile("")}
	flags := flag.NewFlagSet("poolgen bench", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.IntVar(&o.Clients, "clients", 0, "")
	flags.TextVar(o.Pool, "pool", regexp.MustCompile(""), "")
	flags.IntVar(&o.Rounds, "rounds", 9, "")
	flags.DurationVar(&o.Benchtime, "benchtime", 40*time.Millisecond, "")
	flags.DurationVar(&o.Timeout, "timeout", 0, "")
	flags.StringVar(&o.Benchstat, "benchstat", "", "")
	flags.StringVar(&o.SVG, "svg", "", "")
	flags.StringVar(&o.Tags, "tags", "", "")
	if err := flags.Parse(args); err != nil {
		return o, fmt.Errorf("%w; see poolgen bench -h", err)
	}

	var err error
	positive := map[string]bool{"clients": o.Clients > 0, "rounds": o.Rounds > 0, "benchtime": o.Benchtime > 0, "timeout": o.Timeout > 0}
	flags.Visit(func(f *flag.Flag) {
		if ok, isNumber := positive[f.Name]; isNumber && !ok {
			err = fmt.Errorf("-%s %s: it must be positive", f.Name, f.Value)
		}
	})
	if o.Clients > maxClients {
		err = fmt.Errorf("-clients %d: the most is %d", o.Clients, maxClients)
	}
	if o.Packages = flags.Args(); len(o.Packages) == 0 {
		o.Packages = []string{"."}
	}
	for _, pattern := range o.Packages {
		if strings.HasPrefix(pattern, "-") {
			err = fmt.Errorf("unexpected %s after the packages; flags come first", pattern)
		}
	}
	return o, err
}
