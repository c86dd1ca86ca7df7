package benchmark

import (
	"testing"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// thingPoolBenchSetup is the twin of the glue in the generated benchmark file.
// It gives the factory that the benchmarks use, and the bound hooks that they may run.
func thingPoolBenchSetup(*testing.B) (api.ThingPoolFactory, bound.Hooks) {
	return api.ThingPoolFactory{}, bound.HookMake | bound.HookReset
}

// thingPoolBenchValue names the pooled type inside functions, where a local could hide it.
type thingPoolBenchValue = bound.V

// thingPoolBenchCaveat says what the benchmarks leave out, if anything. poolgen bench reads it.
const thingPoolBenchCaveat = ""

// thingPoolBenchUse is what each operation does with its object.
func thingPoolBenchUse(v bound.V) { v.Data++ }
