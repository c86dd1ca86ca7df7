package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/poolgen/poolgen/gen"
)

const usage = `Usage: poolgen -type T [flags] [dir]
       poolgen bench [flags] [packages]
       poolgen vet [packages]

Writes a pool of T, and its benchmarks, into the package in dir (default ".").
"bench" says whether a pool is worth it, and "vet" finds leases that are never
ended; each has its own -h.

  -type T           Conn, net/textproto.Conn, Batch[string,int] or []byte;
                    a list, A,B, gives one pool each
  -name Stem        the Conn of ConnPool (default: the type's own name)
  -output file      the pool's file (default: <stem>_pool_gen.go)
  -key K            also write a keyed pool: a pool for each K, under one cap

A hook is a method, a function of the package, importpath.Func, or none.

  -make F           creates an object (default: new, for the package's own types)
  -activate F       readies an object for a borrower
  -validate F       reports whether an object is still fit
  -passivate F      readies an object for rest
  -reset F          wipes a borrower's data (default: a method Reset)
  -destroy F        releases an object (default: a method Close)

  -bench=false      write no benchmarks
  -bench-factory F  benchmark real objects; F is a func(*testing.B) ConnPoolFactory
                    in the package's test files
  -bench-use F      have each operation of the benchmarks call F, a func(*Conn)
  -metrics list     also write exporters: prometheus, otel or both
  -tags list        build tags for loading the package
  -check            write nothing; print a diff and exit 1 if a file is missing
                    or stale (POOLGEN_CHECK=1 does the same)
  -version          print the version

Example:

  //go:generate go tool poolgen -type Conn -make dial -validate Ping
`

// A call is a parsed command line.
type call struct {
	options gen.Options
	check   bool
	version bool
}

func parseArgs(args []string) (call, error) {
	var c call
	if text := os.Getenv("POOLGEN_CHECK"); text != "" {
		var err error
		if c.check, err = strconv.ParseBool(text); err != nil {
			return c, fmt.Errorf("POOLGEN_CHECK is %q; set it to 1 or 0", text)
		}
	}

	flags := flag.NewFlagSet("poolgen", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	o := &c.options
	for name, field := range map[string]*string{
		"type": &o.Type, "name": &o.Name, "output": &o.Output, "key": &o.Key,
		"make": &o.Make, "activate": &o.Activate, "validate": &o.Validate,
		"passivate": &o.Passivate, "reset": &o.Reset, "destroy": &o.Destroy,
		"bench-factory": &o.BenchFactory, "bench-use": &o.BenchUse, "metrics": &o.Metrics, "tags": &o.Tags,
	} {
		flags.Func(name, "", setOnce(field))
	}
	bench := flags.Bool("bench", true, "")
	flags.BoolVar(&c.check, "check", c.check, "")
	flags.BoolVar(&c.version, "version", false, "")
	if err := flags.Parse(args); err != nil {
		return c, fmt.Errorf("%w; see poolgen -h", err)
	}
	o.NoBench = !*bench

	switch rest := flags.Args(); {
	case len(rest) > 0 && (rest[0] == "false" || rest[0] == "true") && !exists(rest[0]):
		return c, fmt.Errorf("a switch takes its value after an equals sign, as in -bench=%s", rest[0])
	case len(rest) > 1:
		return c, fmt.Errorf("unexpected %q after the folder %q; flags come first, and a value with spaces needs double quotes", rest[1], rest[0])
	case len(rest) == 1 && strings.HasSuffix(rest[0], "..."):
		return c, fmt.Errorf("%s is a pattern; give one folder, or let go generate %[1]s visit each package", rest[0])
	case len(rest) == 1:
		o.Dir = rest[0]
	default:
		o.Dir = "."
	}
	return c, nil
}

// setOnce refuses a second value, which package flag would let replace the first in silence.
func setOnce(field *string) func(string) error {
	return func(value string) error {
		if *field != "" {
			return errors.New("the flag is given twice")
		}
		*field = value
		return nil
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
