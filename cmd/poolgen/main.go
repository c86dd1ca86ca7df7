// Poolgen writes a type-specific object pool, and its benchmarks, into a Go package.
//
// Usage:
//
//	poolgen -type T [flags] [dir]
//	poolgen bench [flags] [packages]
//	poolgen vet [packages]
//
// It is meant to be run by go generate:
//
//	//go:generate go tool poolgen -type Conn -make dial -validate Ping
//
// Run poolgen -h for the flags; docs/command.md is the manual.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/poolgen/poolgen/gen"
)

const (
	exitOK      = 0
	exitStale   = 1 // -check found a difference
	exitRefused = 2
)

func main() {
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

func run(args []string, stdout, stderr io.Writer) int {
	if len(args) > 0 && args[0] == "bench" {
		return runBench(args[1:], stdout, stderr)
	}
	if len(args) > 0 && args[0] == "vet" {
		return runVet(args[1:], stdout, stderr)
	}
	output, code, err := execute(args)
	if err == nil {
		_, err = io.WriteString(stdout, output)
	}
	if err != nil {
		_, _ = fmt.Fprintln(stderr, "poolgen:", err)
		return exitRefused
	}
	if code == exitStale {
		_, _ = fmt.Fprintln(stderr, "poolgen: the generated files are out of date; run go generate")
	}
	return code
}

// execute does what args ask, and gives the standard output and the exit code.
func execute(args []string) (output string, code int, err error) {
	call, err := parseArgs(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		return usage, exitOK, nil
	case err != nil:
		return "", exitRefused, err
	case call.version:
		return "poolgen " + version() + "\n", exitOK, nil
	}
	files, err := gen.Generate(call.options)
	if err != nil {
		return "", exitRefused, err
	}
	if !call.check {
		return "", exitOK, writeAll(call.options.Dir, files)
	}
	if changes := diff(files); changes != "" {
		return changes, exitStale, nil
	}
	return "", exitOK, nil
}

// version is that of poolgen's module, as the go command recorded it in the binary.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(unknown)"
}
