package main

import (
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/poolgen/poolgen/bench/workload"
	"github.com/poolgen/poolgen/internal/load"
)

// loadOptions are -load and the flags that only it has.
type loadOptions struct {
	on    bool
	sweep bool
	redis bool
	cases string
}

func (o *loadOptions) define(flags *flag.FlagSet) {
	flags.BoolVar(&o.on, "load", false, "measure how much each pool serves under overload, outages and competing keys, in simulated time")
	flags.BoolVar(&o.sweep, "sweep", false, "with -load, vary each case, and list where poolgen serves less than a rival")
	flags.BoolVar(&o.redis, "redis", false, "with -load, run three of the cases in real time, against redis-server on loopback")
	flags.StringVar(&o.cases, "cases", "", "with -load, a `list` of the cases to run (default all)")
}

// mode describes what the command is to do, and names the flags that have no part in that.
func (o *loadOptions) mode() (mode string, unwanted []string) {
	timing := []string{"workloads", "rounds", "time", "benchstat", "profile"}

	switch {
	case !o.on:
		return "without -load", []string{"sweep", "redis", "cases"}
	case o.sweep:
		return "with -load -sweep", append(timing, "redis", "svg", "targets")
	case o.redis:
		return "with -load -redis", append(timing, "long", "svg", "targets")
	default:
		return "with -load", append(timing, "long")
	}
}

// check refuses a flag that would be ignored.
func (o *loadOptions) check(flags *flag.FlagSet) error {
	mode, unwanted := o.mode()

	var err error
	flags.Visit(func(given *flag.Flag) {
		if slices.Contains(unwanted, given.Name) {
			err = fmt.Errorf("-%s has no use %s", given.Name, mode)
		}
	})

	return err
}

// chosenCases gives those of this mode's cases that -cases names.
func (o *loadOptions) chosenCases() ([]load.Case, error) {
	cases := load.Cases()
	if o.sweep {
		cases = load.Grid()
	} else if o.redis {
		cases = redisCases()
	}
	if o.cases == "" {
		return cases, nil
	}

	known := kindsOf(cases)
	names := strings.Split(o.cases, ",")
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("no case is called %q; there are %s", name, strings.Join(known, ", "))
		}
	}

	return slices.DeleteFunc(cases, func(c load.Case) bool { return !slices.Contains(names, c.Name()) }), nil
}

// kindsOf gives each name once, as cases of one kind stand together.
func kindsOf(cases []load.Case) []string {
	var names []string
	for _, c := range cases {
		names = append(names, c.Name())
	}

	return slices.Compact(names)
}

// chosenLoadPools gives poolgen, and then the pools that -rivals and -against ask for.
func chosenLoadPools(o options) ([]string, error) {
	known := append(slices.Clone(workload.LoadPools), workload.Release)
	for _, name := range o.named {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("-load has no rival called %q; there are %s", name, strings.Join(known[1:], ", "))
		}
	}

	isWanted := func(pool string) bool {
		switch pool {
		case workload.Poolgen:
			return true
		case workload.Release:
			return o.against != ""
		default:
			return len(o.named) == 0 || slices.Contains(o.named, pool)
		}
	}

	return slices.DeleteFunc(known, func(pool string) bool { return !isWanted(pool) }), nil
}

// isOurs reports whether a pool is the present poolgen, which the floors are for.
func isOurs(pool string) bool { return pool == workload.Poolgen || pool == workload.ForConnections }
