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
		inSuite(Hot, hotPaths(procs)),
		inSuite(Sweeps, sweeps(procs)),
		inSuite(Keyed, keyed(procs)),
		inSuite(Eviction, eviction()),
		inSuite(Crowds, crowds()),
		inSuite(Costs, costs()),
		inSuite(Memory, []Workload{
			{
				Name: "footprint", About: "a full pool is weighed",
				Shape: Footprint, Objects: 8, Pools: []string{Poolgen, Cond, Channel, Puddle, Commons},
			},
			{
				Name: "footprint-1", About: "a pool of one object is weighed",
				Shape: Footprint, Objects: 1, Pools: []string{Poolgen, Cond},
			},
			{
				Name: "footprint-keyed", About: "keys with one object each are weighed",
				Shape: Footprint, Objects: 1, Keys: 10_000, MaxTotal: 20_000, Pools: []string{Poolgen, Map, MapPuddle},
			},
		}),
	)
}

func comparisons(procs int) []Workload {
	all := []string{Poolgen, Cond, Channel, Puddle, Commons, SyncPool, Unpooled}
	pooled := []string{Poolgen, Cond, Channel, Puddle, Commons, SyncPool}
	waiting := []string{Poolgen, Cond, CondBroadcast, Channel, Puddle, Commons}
	fifo := []string{Poolgen, Cond, Channel, ChannelLease, Commons}
	return []Workload{
		{
			Name: "serial", About: "one goroutine, one object at a time",
			Shape: Serial, Objects: 1, Pools: with(all, ThreeCAS),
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
			Name: "burst4096", About: "borrow 4,096, then return 4,096",
			Shape: Burst, Objects: 4096, Pools: pooled,
		},
		{
			Name: "hook", About: "serial, with a validate hook",
			Shape: Serial, Objects: 1, Validated: true, Pools: []string{Poolgen, Cond},
		},
		{
			Name: "fifo", About: "serial, lending the oldest of 8",
			Shape: Serial, Objects: 8, FIFO: true, Pools: with(fifo, SyncPool),
		},
		{
			Name: "fifo4096", About: "serial, lending the oldest of 4,096",
			Shape: Serial, Objects: 4096, FIFO: true, Pools: fifo,
		},
		{
			Name: "fifo-parallel", About: "parallel, lending the oldest",
			Shape: Parallel, Objects: max(procs, 8), Goroutines: procs, FIFO: true, Pools: fifo,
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
			Name: "convoy", About: "64 busy goroutines, 8 objects, one stall",
			Shape: Convoy, Objects: 8, Goroutines: 64, Pools: []string{Poolgen, Cond, Channel, Puddle, Commons},
		},
		{
			Name: "saturated", About: "64 goroutines share 4 objects",
			Shape: Saturated, Objects: 4, Goroutines: 64, Pools: with(waiting, SyncPool),
		},
		{
			Name: "saturated-maxwait", About: "saturated, with a time limit and a context",
			Shape: Saturated, Objects: 4, Goroutines: 64, Limited: true, Pools: waiting,
		},
	}
}

func with(pools []string, another string) []string {
	return append(slices.Clone(pools), another)
}

// hotPaths are the uses in which a pool of memory takes the place of sync.Pool.
func hotPaths(procs int) []Workload {
	const defaultLimit = 8 // of MaxActive and MaxIdle alike
	const loansEach = 64

	pair := []string{Poolgen, SyncPool}
	roomForAll := max(defaultLimit, procs) // so that no return is destroyed on a larger machine
	return []Workload{
		{
			Name: "parallel-fresh", About: "parallel, with a new goroutine for every 16 loans",
			Shape: Relay, Objects: procs, Goroutines: procs, Pools: pair,
		},
		{
			Name: "parallel-64", About: "64 busy goroutines, and an object for each",
			Shape: Parallel, Objects: 64, Goroutines: 64, Pools: pair,
		},
		{
			Name: "do", About: "serial, through Do",
			Shape: Serial, Calls: Do, Objects: 1, Pools: pair,
		},
		{
			Name: "do-parallel", About: "parallel, through Do",
			Shape: Parallel, Calls: Do, Objects: procs, Goroutines: procs, Pools: pair,
		},
		{
			Name: "passivate", About: "serial, with a hook that refuses large buffers",
			Shape: Serial, Objects: 1, Refusing: true, Pools: pair,
		},
		{
			Name: "passivate-bound", About: "passivate, with the hook bound by -passivate",
			Shape: Serial, Objects: 1, Refusing: true, Bound: true, Pools: pair,
		},
		{
			Name: "dropped-1000", About: "serial Get, after 1,000 dropped leases",
			Shape: Serial, Calls: GetReturn, Objects: defaultLimit, Dropped: 1000, Pools: pair,
		},
		{
			Name: "dropped-50000", About: "serial Get, after 50,000 dropped leases, with no MaxIdle",
			Shape: Serial, Calls: GetReturn, Objects: defaultLimit, MaxIdle: NoLimit, Dropped: 50_000, Pools: pair,
		},
		{
			Name: "dropped-parallel", About: "parallel Get, after 1,000 dropped leases",
			Shape: Parallel, Calls: GetReturn, Objects: roomForAll, Goroutines: procs, Dropped: 1000, Pools: pair,
		},
		{
			Name: "make-destroy", About: "each borrow makes an object, and its return destroys it",
			Shape: Serial, Objects: 1, Churning: true, Destroying: true, Pools: pair,
		},
		{
			Name: "make-invalidate", About: "each borrow makes an object, and Invalidate destroys it",
			Shape: Serial, Calls: BorrowInvalidate, Objects: 1, Churning: true, Destroying: true, Pools: pair,
		},
		{
			Name: "crowded", About: "one goroutine keeps 64 loans in rotation, under a MaxIdle of 8",
			Shape: Rotation, Objects: loansEach, MaxIdle: defaultLimit, Goroutines: 1, Pools: pair,
		},
		{
			Name: "crowded-parallel", About: "crowded, with a goroutine per processor",
			Shape: Rotation, Objects: loansEach * procs, MaxIdle: roomForAll, Goroutines: procs, Pools: pair,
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
	sweep := func(name, about string, over []int, at func(n int) Workload) {
		points = append(points, series(name, about, over, at)...)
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

func keyed(procs int) []Workload {
	all, pair, alone := []string{Poolgen, Map, MapPuddle}, []string{Poolgen, Map}, []string{Poolgen}
	keys, waiters := []int{100, 100_000}, []int{100, 10_000}
	return slices.Concat(
		[]Workload{
			{
				Name: "keyed-serial", About: "one goroutine goes round 64 keys",
				Shape: Serial, Objects: 1, Keys: 64, MaxTotal: 128, Pools: all,
			},
			{
				Name: "keyed-parallel", About: "a goroutine per processor goes round 64 keys",
				Shape: Parallel, Objects: procs, Goroutines: procs, Keys: 64, MaxTotal: 128 * procs, Pools: all,
			},
			{
				Name: "keyed-full", About: "keyed-serial, with MaxTotal reached",
				Shape: Serial, Objects: 1, Keys: 64, MaxTotal: 64, Pools: all,
			},
		},
		series("keys", "keyed-serial, among n keys", keys, func(n int) Workload {
			return Workload{Shape: Serial, Objects: 1, Keys: n, UsedKeys: 64, MaxTotal: 2 * n, Pools: pair}
		}),
		series("keys-round", "one goroutine goes round n keys", keys, func(n int) Workload {
			return Workload{Shape: Serial, Objects: 1, Keys: n, MaxTotal: 2 * n, Pools: pair}
		}),
		series("keys-short", "keys-round, with room for a tenth of the keys", keys, func(n int) Workload {
			return Workload{Shape: Serial, Objects: 1, Keys: n, MaxTotal: n / 10, Churning: true, Pools: alone}
		}),
		series("keys-blocked", "keyed-serial, while n other keys have a waiter each", waiters, func(n int) Workload {
			return Workload{Shape: Serial, Objects: 1, Keys: 64, Blocked: n, MaxTotal: 128 + n, Pools: alone}
		}),
		series("keys-waiters", "n goroutines on n keys share a MaxTotal of 4", waiters, func(n int) Workload {
			return Workload{Shape: Saturated, Objects: 1, Goroutines: n, Keys: n, MaxTotal: 4, Churning: true, Pools: alone}
		}),
	)
}

func eviction() []Workload {
	alone := []string{Poolgen}
	return []Workload{
		{
			Name: "idle-test-lifo", About: "serial, with 1,000 idle objects and another under test",
			Shape: IdleTest, Objects: 1000, Pools: alone,
		},
		{
			Name: "idle-test-fifo", About: "idle-test-lifo, lending the oldest",
			Shape: IdleTest, Objects: 1000, FIFO: true, Pools: alone,
		},
	}
}

func crowds() []Workload {
	crowd := func(name, about string, shape Shape, size int) []Workload {
		return series(name, about, []int{size / 10, size}, func(n int) Workload {
			return Workload{Shape: shape, Goroutines: n, Pools: []string{Poolgen}}
		})
	}
	return slices.Concat(
		crowd("dead-objects", "n borrowers each find a dead object, with BackgroundMakes 4", DeadObjects, 40_000),
		crowd("blocked-makes", "n borrowers wait for n makes in the background", BlockedMakes, 40_000),
		crowd("deadlines", "n waiters time out, out of order", Deadlines, 20_000),
	)
}

// series gives a workload for each n.
func series(name, about string, over []int, at func(n int) Workload) []Workload {
	points := make([]Workload, len(over))
	for i, n := range over {
		points[i] = at(n)
		points[i].Name, points[i].Series, points[i].About = fmt.Sprintf("%s-%d", name, n), name, about
	}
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
			Name: "cost-hooks", About: "serial, with two hooks",
			Shape: Serial, Objects: 1, Hooked: true, Pools: pools,
		},
		{
			Name: "cost-make", About: "a make and a destroy",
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
