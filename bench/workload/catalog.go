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
			{Name: "footprint", Shape: Footprint, Objects: 8, Pools: []string{Poolgen, Cond, Channel, Puddle, Commons}},
		}),
	)
}

func comparisons(procs int) []Workload {
	all := []string{Poolgen, Cond, Channel, Puddle, Commons, SyncPool, Unpooled}
	pooled := []string{Poolgen, Cond, Channel, Puddle, Commons, SyncPool}
	waiting := []string{Poolgen, Cond, CondBroadcast, Channel, Puddle, Commons}
	return []Workload{
		{Name: "serial", Shape: Serial, Objects: 1, Pools: all},
		{Name: "parallel", Shape: Parallel, Objects: procs, Goroutines: procs, Pools: all},
		{Name: "burst", Shape: Burst, Objects: 8, Pools: all},
		{Name: "burst64", Shape: Burst, Objects: 64, Pools: pooled},
		{Name: "fifo", Shape: Serial, Objects: 8, FIFO: true, Pools: []string{Poolgen, Cond, Channel, Commons}},
		{Name: "maintenance", Shape: Serial, Objects: 1, Maintained: true, Pools: []string{Poolgen, Cond, Puddle, Commons}},
		{Name: "after-contention", Shape: Serial, Objects: max(procs, 2), Contended: true, Pools: pooled},
		{Name: "handoff", Shape: Handoff, Objects: 64, Pools: pooled},
		{Name: "saturated", Shape: Saturated, Objects: 4, Goroutines: 64, Pools: waiting},
		{Name: "saturated-maxwait", Shape: Saturated, Objects: 4, Goroutines: 64, Limited: true, Pools: waiting},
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
	sweep := func(series string, over []int, at func(n int) Workload) {
		for _, n := range over {
			w := at(n)
			w.Name, w.Series = fmt.Sprintf("%s-%d", series, n), series
			points = append(points, w)
		}
	}
	sweep("procs-parallel", procs, func(n int) Workload {
		return Workload{Shape: Parallel, Procs: n, Objects: n, Goroutines: n, Pools: []string{Poolgen, Cond, Puddle, SyncPool}}
	})
	sweep("procs-saturated", procs, func(n int) Workload {
		return Workload{Shape: Saturated, Procs: n, Objects: 4, Goroutines: 64, Pools: waiting}
	})
	sweep("size-lifo", sizes, func(n int) Workload { return Workload{Shape: Serial, Objects: n, Pools: pair} })
	sweep("size-fifo", sizes, func(n int) Workload { return Workload{Shape: Serial, Objects: n, FIFO: true, Pools: pair} })
	sweep("size-parallel", sizes, func(n int) Workload {
		return Workload{Shape: Parallel, Objects: n, Goroutines: min(n, maxProcs), Pools: pair}
	})
	sweep("drain-lifo", sizes, func(n int) Workload { return Workload{Shape: Burst, Objects: n, Pools: pair} })
	sweep("drain-fifo", sizes, func(n int) Workload { return Workload{Shape: Burst, Objects: n, FIFO: true, Pools: pair} })
	sweep("waiters", waiters, func(n int) Workload {
		return Workload{Shape: Saturated, Objects: 4, Goroutines: n, Pools: waiting}
	})
	sweep("waiters-maxwait", waiters, func(n int) Workload {
		return Workload{Shape: Saturated, Objects: 4, Goroutines: n, Limited: true, Pools: waiting}
	})
	return points
}

// costs has a workload for each path on which an addition can cost something.
func costs() []Workload {
	pools := append([]string{Poolgen}, Additions...)
	return []Workload{
		{Name: "cost-borrow", Shape: Serial, Objects: 1, Pools: pools},
		{Name: "cost-hooks", Shape: Serial, Objects: 1, Hooked: true, Pools: pools},
		{Name: "cost-make", Shape: Serial, Objects: 1, Churning: true, Pools: pools},
		{Name: "cost-wait", Shape: Saturated, Objects: 4, Goroutines: 64, Pools: pools},
	}
}

func inSuite(suite Suite, workloads []Workload) []Workload {
	for i := range workloads {
		workloads[i].Suite = suite
	}
	return workloads
}
