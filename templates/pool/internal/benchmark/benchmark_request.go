//go:build go1.22

package benchmark

import (
	"fmt"
	"os"
)

// A thingPoolBenchRequest is what poolgen bench asks of one process. Under go test it is zero.
type thingPoolBenchRequest struct {
	resultFile string // takes the result, as standard output is shared with whatever the package prints
	trial      bool   // run only the trial
	held       int    // how many objects the workload "held" holds

	// With clients, only one size is measured, in runs of at least leastOps operations.
	clients, maxActive, leastOps int
}

// thingPoolBenchAsked is read before an init or a TestMain can change the environment.
var thingPoolBenchAsked = thingPoolBenchReadRequest()

func thingPoolBenchReadRequest() thingPoolBenchRequest {
	request := thingPoolBenchRequest{
		resultFile: os.Getenv("POOLGEN_BENCH_RESULT"),
		trial:      os.Getenv("POOLGEN_BENCH_TRIAL") != "",
	}

	// A variable that is not set leaves its fields zero.
	_, _ = fmt.Sscan(os.Getenv("POOLGEN_BENCH_HELD"), &request.held)
	_, _ = fmt.Sscan(os.Getenv("POOLGEN_BENCH_SIZE"), &request.clients, &request.maxActive, &request.leastOps)
	return request
}
