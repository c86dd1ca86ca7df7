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
	Calls      Calls
	Objects    int // the pool's limit; all are made before the clock starts
	MaxIdle    int // the limit on idle objects, or NoLimit; 0 means Objects
	Dropped    int // this many leases are dropped before the clock starts
	Goroutines int // under every shape that has several
	Procs      int // GOMAXPROCS; 0 leaves it alone

	Keys     int // if positive, the pool is keyed, and Objects is the limit for each key
	UsedKeys int // loans go round the first of them; 0 means all
	MaxTotal int
	Blocked  int // this many further keys are exhausted, and have a waiter each

	FIFO       bool
	Maintained bool // an evictor is on, so ages are kept
	Contended  bool // goroutines have competed for the pool beforehand
	Limited    bool // each borrow has a time limit and a context that can be cancelled
	Hooked     bool // activate and passivate are set, and do nothing
	Validated  bool // each borrow runs a validate hook, which does nothing
	Churning   bool // nothing can be kept, so each loan makes an object and destroys one
	Destroying bool // a destroy hook is set, and does nothing
	Refusing   bool // each return runs a passivate hook that refuses large buffers, and meets none
	Bound      bool // that hook is bound when the pool is generated, not set in the factory
}

// NoLimit is the MaxIdle of a pool that keeps every object.
const NoLimit = -1

// Calls says how a loan from a generated pool begins and ends.
type Calls int

// The calls.
const (
	BorrowReturn Calls = iota
	GetReturn
	Do
	BorrowInvalidate
)

// A Suite is a group of workloads that share a table.
type Suite string

// The suites.
const (
	Compare  Suite = "compare"
	Hot      Suite = "hot"
	Sweeps   Suite = "sweeps"
	Keyed    Suite = "keyed"
	Eviction Suite = "eviction"
	Crowds   Suite = "crowds"
	Costs    Suite = "costs"
	Memory   Suite = "memory"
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
	Convoy                 // there are too few, no goroutine yields, and one stall has queued them all
	IdleTest               // Serial, on a full idle set, while an idle test holds one object more than Objects
	Relay                  // Parallel, but each goroutine starts its successor after a few loans, and ends
	Rotation               // each goroutine holds its share of the objects, and returns the oldest to borrow another

	// In these a crowd meets one event, whose CPU time is measured.
	DeadObjects  // each borrower finds a dead object, and four makes in the background replace them
	BlockedMakes // each borrower waits for a make of its own in the background, and all of them block
	Deadlines    // the waiters' deadlines pass, in another order than that of the queue
)

// The pools.
const (
	Poolgen       = "poolgen"
	Cond          = "cond"
	CondBroadcast = "cond-broadcast"
	Channel       = "channel"
	ChannelLease  = "channel-lease"
	Puddle        = "puddle"
	Commons       = "go-commons-pool"
	SyncPool      = "syncpool"
	Unpooled      = "new"
	ThreeCAS      = "three-cas" // no pool: the atomic operations of a loan, and nothing else
	Map           = "map"       // of plain generated pools, under a sync.RWMutex
	MapPuddle     = "map-puddle"

	// Release is Poolgen as an earlier revision generates it. No workload lists it, as it takes a build of its own.
	Release = "release"
)

// Rivals names every pool but Poolgen.
var Rivals = []string{Cond, CondBroadcast, Channel, ChannelLease, Puddle, Commons, SyncPool, Unpooled, ThreeCAS, Map, MapPuddle, Release}

// Additions names fields of the factory and the config that are off by default.
// Each also names a pool: the generated one, with that field on.
var Additions = []string{
	"Activate", "TestOnBorrow", // a hook on every borrow
	"TestOnCreate", "TestAfterIdle", "MaxLifetime", "MaxLifetimeJitter", "MaxWaiters",
	"MaxIdleTime", "BackgroundMakes", "BackgroundDestroys", "MakeTimeout", "HookTimeout", "LeakAfter",
}

// The units that the benchmarks report.
const (
	UnitTime        = "ns/op"
	UnitAllocs      = "mallocs/op" // package testing would round allocs/op down to a whole number
	UnitCPU         = "cpu-ns/op"
	UnitWait        = "p99-wait-ns"
	UnitLongestWait = "max-wait-ns"
	UnitPoolBytes   = "B/pool"
	UnitKeyBytes    = "B/key"
	UnitObjectBytes = "B/object"
)
