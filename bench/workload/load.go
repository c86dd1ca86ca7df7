package workload

import "github.com/poolgen/poolgen/internal/load"

// The pools that only the load cases have.
const (
	ForConnections = "ForConnections" // Poolgen with that preset, and none of a case's settings but its sizes
	DatabaseSQL    = "database/sql"
)

// LoadPools names the pools that can run the load cases, Poolgen first.
var LoadPools = []string{Poolgen, ForConnections, DatabaseSQL, Puddle, Commons, Cond}

// A LoadJob asks the test LoadTest of package rivals for one run. The test reads it as JSON from the
// variable LoadJobVariable, and prints its load.Result as JSON on a line that starts with LoadResultPrefix.
type LoadJob struct {
	Plan  load.Plan
	Pool  string
	Redis bool // use real servers and the real clock
}

// How a LoadJob and its result are passed.
const (
	LoadTest         = "TestLoadJob"
	LoadJobVariable  = "POOLGEN_LOAD_JOB"
	LoadResultPrefix = "load result: "
)
