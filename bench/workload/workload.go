// Package workload lists what is measured. The command reads the list to plan a
// run, and the benchmarks in package rivals read it to set up each pool.
package workload

// A Workload is one way of using a pool. One operation is a borrow and its return.
type Workload struct {
	Name   string
	About  string
	Suite  Suite
	Series string   // shared by the points of one sweep
	Pools  []string // those that can do this work, Poolgen first

	Shape      Shape
	Objects    int // the pool's limit; all are made before the clock starts
	Goroutines int // under Parallel and Saturated
	Procs      int // GOMAXPROCS; 0 leaves it alone

	FIFO       bool
	Maintained bool // an evictor is on, so ages are kept
	Contended  bool // goroutines have competed for the pool beforehand
	Limited    bool // each borrow has a time limit and a context that can be cancelled
	Hooked     bool // activate and passivate are set, and do nothing
	Churning   bool // nothing is kept, so each borrow makes and each return destroys
}

// A Suite is a group of workloads that share a table.
type Suite string

// The suites.
const (
	Compare Suite = "compare"
	Sweeps  Suite = "sweeps"
	Costs   Suite = "costs"
	Memory  Suite = "memory"
)

// A Shape says who borrows and returns, and in what order.
type Shape int

// The shapes.
const (
	Serial    Shape = iota // one goroutine holds one object at a time
	Burst                  // one goroutine borrows every object, then returns them
	Parallel               // each goroutine holds one object at a time, and there are enough
	Saturated              // there are too few, and a goroutine yields while it holds one
	Handoff                // one goroutine borrows and another returns
	Footprint              // nothing is timed: the pool is weighed
)

// The pools.
const (
	Poolgen       = "poolgen"
	Cond          = "cond"
	CondBroadcast = "cond-broadcast"
	Channel       = "channel"
	Puddle        = "puddle"
	Commons       = "go-commons-pool"
	SyncPool      = "syncpool"
	Unpooled      = "new"
)

// Rivals names every pool but Poolgen.
var Rivals = []string{Cond, CondBroadcast, Channel, Puddle, Commons, SyncPool, Unpooled}

// Additions names fields of the factory and the config that are off by default.
// Each also names a pool: the generated one, with that field on.
var Additions = []string{
	"Activate", "TestOnBorrow", // a hook on every borrow
	"TestOnCreate", "TestAfterIdle", "MaxLifetime", "MaxLifetimeJitter", "MaxWaiters",
	"BackgroundMakes", "MakeTimeout", "HookTimeout", "LeakAfter",
}

// The units that the benchmarks report.
const (
	UnitTime        = "ns/op"
	UnitAllocs      = "mallocs/op" // package testing would round allocs/op down to a whole number
	UnitWait        = "p99-wait-ns"
	UnitLongestWait = "max-wait-ns"
	UnitPoolBytes   = "B/pool"
	UnitObjectBytes = "B/object"
)
