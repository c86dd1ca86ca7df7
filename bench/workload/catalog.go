package workload

import (
	"fmt"
	"runtime"
	"slices"
)

// All gives every workload, in the order of the report.
func All() []Workload {
	procs := runtime.GOMAXPROCS(0)
	return slices.Concat(
		inSuite(Compare, comparisons(procs)),
		inSuite(Sweeps, sweeps(procs)),
		inSuite(Costs, costs()),
		inSuite(Memory, []Workload{
			{
				Name: "footprint", About: "a full pool is weighed",
				Shape: Footprint, Objects: 8, Pools: []string{Poolgen, Cond, Channel, Puddle, Commons},
			},
		}),
	)
}

func comparisons(procs int) []Workload {
	all := []string{Poolgen, Cond, Channel, Puddle, Commons, SyncPool, Unpooled}
	pooled := []string{Poolgen, Cond, Channel, Puddle, Commons, SyncPool}
	waiting := []string{Poolgen, Cond, CondBroadcast, Channel, Puddle, Commons}
	return []Workload{
		{
			Name: "serial", About: "one goroutine, one object at a time",
			Shape: Serial, Objects: 1, Pools: all,
		},
		{
			Name: "parallel", About: "a goroutine and an object per processor",
			Shape: Parallel, Objects: procs, Goroutines: procs, Pools: all,
		},
		{
			Name: "burst", About: "borrow 8, then return 8",
			Shape: Burst, Objects: 8, Pools: all,
		},
		{
			Name: "burst64", About: "borrow 64, then return 64",
			Shape: Burst, Objects: 64, Pools: pooled,
		},
		{
			Name: "fifo", About: "serial, lending the oldest of 8",
			Shape: Serial, Objects: 8, FIFO: true, Pools: []string{Poolgen, Cond, Channel, Commons},
		},
		{
			Name: "fifo-parallel", About: "parallel, lending the oldest",
			Shape: Parallel, Objects: max(procs, 8), Goroutines: procs, FIFO: true, Pools: []string{Poolgen, Cond, Channel, Commons},
		},
		{
			Name: "maintenance", About: "serial, keeping ages for eviction",
			Shape: Serial, Objects: 1, Maintained: true, Pools: []string{Poolgen, Cond, Puddle, Commons},
		},
		{
			Name: "after-contention", About: "serial, after parallel use",
			Shape: Serial, Objects: max(procs, 2), Contended: true, Pools: pooled,
		},
		{
			Name: "handoff", About: "one goroutine borrows, another returns",
			Shape: Handoff, Objects: 64, Pools: pooled,
		},
		{
			Name: "saturated", About: "64 goroutines share 4 objects",
			Shape: Saturated, Objects: 4, Goroutines: 64, Pools: waiting,
		},
		{
			Name: "saturated-maxwait", About: "saturated, with a time limit and a context",
			Shape: Saturated, Objects: 4, Goroutines: 64, Limited: true, Pools: waiting,
		},
	}
}

func sweeps(maxProcs int) []Workload {
	var procs []int
	for n := 1; n < maxProcs; n *= 2 {
		procs = append(procs, n)
	}
	procs = append(procs, maxProcs)
	sizes := []int{8, 100, 1000, 10_000, 100_000}
	waiters := []int{64, 256, 1000, 10_000}
	pair := []string{Poolgen, Cond}
	waiting := []string{Poolgen, Cond, Channel}

	var points []Workload
	sweep := func(series, about string, over []int, at func(n int) Workload) {
		for _, n := range over {
			w := at(n)
			w.Name, w.Series, w.About = fmt.Sprintf("%s-%d", series, n), series, about
			points = append(points, w)
		}
	}
	sweep("procs-parallel", "parallel, with GOMAXPROCS n", procs, func(n int) Workload {
		return Workload{Shape: Parallel, Procs: n, Objects: n, Goroutines: n, Pools: []string{Poolgen, Cond, Puddle, SyncPool}}
	})
	sweep("procs-saturated", "saturated, with GOMAXPROCS n", procs, func(n int) Workload {
		return Workload{Shape: Saturated, Procs: n, Objects: 4, Goroutines: 64, Pools: waiting}
	})
	sweep("size-lifo", "serial, with n idle objects", sizes, func(n int) Workload {
		return Workload{Shape: Serial, Objects: n, Pools: pair}
	})
	sweep("size-fifo", "serial, lending the oldest of n", sizes, func(n int) Workload {
		return Workload{Shape: Serial, Objects: n, FIFO: true, Pools: pair}
	})
	sweep("size-parallel", "parallel, with n objects", sizes, func(n int) Workload {
		return Workload{Shape: Parallel, Objects: n, Goroutines: min(n, maxProcs), Pools: pair}
	})
	sweep("drain-lifo", "borrow n, then return n", sizes, func(n int) Workload {
		return Workload{Shape: Burst, Objects: n, Pools: pair}
	})
	sweep("drain-fifo", "borrow n, oldest first, then return n", sizes, func(n int) Workload {
		return Workload{Shape: Burst, Objects: n, FIFO: true, Pools: pair}
	})
	sweep("waiters", "n goroutines share 4 objects", waiters, func(n int) Workload {
		return Workload{Shape: Saturated, Objects: 4, Goroutines: n, Pools: waiting}
	})
	sweep("waiters-maxwait", "waiters, with a time limit and a context", waiters, func(n int) Workload {
		return Workload{Shape: Saturated, Objects: 4, Goroutines: n, Limited: true, Pools: waiting}
	})
	return points
}

// costs has a workload for each path on which an addition can cost something.
func costs() []Workload {
	pools := append([]string{Poolgen}, Additions...)
	return []Workload{
		{
			Name: "cost-borrow", About: "serial",
			Shape: Serial, Objects: 1, Pools: pools,
		},
		{
			Name: "cost-hooks", About: "serial, with activate and passivate hooks",
			Shape: Serial, Objects: 1, Hooked: true, Pools: pools,
		},
		{
			Name: "cost-make", About: "each borrow makes, each return destroys",
			Shape: Serial, Objects: 1, Churning: true, Pools: pools,
		},
		{
			Name: "cost-wait", About: "saturated",
			Shape: Saturated, Objects: 4, Goroutines: 64, Pools: pools,
		},
	}
}

func inSuite(suite Suite, workloads []Workload) []Workload {
	for i := range workloads {
		workloads[i].Suite = suite
	}
	return workloads
}
