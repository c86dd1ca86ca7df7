package pool

import "testing"

// thingPoolBenchSetup is the twin of the glue in the generated benchmark file.
// It gives the factory that the benchmarks use, and the bound hooks that they may run.
func thingPoolBenchSetup(*testing.B) (ThingPoolFactory, thingPoolHooks) {
	return ThingPoolFactory{}, thingPoolHookMake | thingPoolHookReset
}
