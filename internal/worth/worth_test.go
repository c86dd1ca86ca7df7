package worth

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/perf/benchfmt"

	"github.com/poolgen/poolgen/internal/measure"
)

type figures struct{ time, bytes, allocs float64 }

// steady gives six rounds without noise.
func steady(cells map[measure.Cell]figures) *measure.Results {
	r := new(measure.Results)
	for range 6 {
		for c, f := range cells {
			addRun(r, c, f)
		}
	}
	return r
}

func addRun(r *measure.Results, c measure.Cell, f figures) {
	r.Add(c, &benchfmt.Result{Values: []benchfmt.Value{
		{Value: f.time, Unit: unitTime}, {Value: f.bytes, Unit: unitBytes}, {Value: f.allocs, Unit: unitAllocs},
	}})
}

// alike gives the serial and the parallel workload the same figures.
func alike(poolgen, cond, syncPool float64, unpooled figures) *measure.Results {
	cells := map[measure.Cell]figures{}
	for impl, f := range map[string]figures{"poolgen": {time: poolgen}, "cond": {time: cond}, "syncpool": {time: syncPool}, "new": unpooled} {
		cells[serial(impl)] = f
		cells[parallel(impl)] = f
	}
	return steady(cells)
}

func TestVerdictCallsAWinAWinAndALossALoss(t *testing.T) {
	for want, r := range map[string]*measure.Results{
		`A pool saves 570 µs and 814 kB for each use.
It is level with sync.Pool, and is level with the sync.Cond version.
A pool is worth it.`: alike(40e3, 41e3, 39e3, figures{610e3, 814e3, 17}),

		`A pool saves 10.0 ns and 64 B for each use, if the object could not stay on the stack.
It loses to sync.Pool, which is 2.00 times as fast, and is 1.25 times as fast as the sync.Cond version.
One small allocation is little to save: use no pool or sync.Pool, unless the objects must be limited, checked or closed.`: alike(20, 25, 10, figures{30, 64, 1}),

		`A pool saves 880 ns and 4.10 kB for each use.
It loses to sync.Pool, which is 2.00 times as fast, and is level with the sync.Cond version.
Use sync.Pool, unless the objects must be limited, checked or closed.`: alike(20, 20, 10, figures{900, 4096, 1}),

		`A pool is a loss: each use takes 12.0 ns longer than with a new object, though it saves 16 B.
It loses to sync.Pool, which is 2.00 times as fast, and loses to the sync.Cond version, which is 1.25 times as fast.
Use no pool, unless the objects must be limited, checked or closed.`: alike(20, 16, 10, figures{8, 16, 1}),

		`A pool is level with a new object for each use.
It is level with sync.Pool, and is level with the sync.Cond version.
Use no pool, unless the objects must be limited, checked or closed.`: alike(1e6, 1e6, 1e6, figures{time: 1.01e6}),
	} {
		assert.Equal(t, want, comparison{}.conclusion(r, true))
	}
}

func TestVerdictDoesNotAdviseAgainstAPoolWhenNoiseMayHideItsSaving(t *testing.T) {
	r := new(measure.Results)
	for _, unpooled := range []float64{2.52e6, 2.55e6, 2.6e6, 2.6e6, 2.7e6, 2.8e6} {
		for _, impl := range []string{"poolgen", "cond", "syncpool"} {
			addRun(r, serial(impl), figures{time: 2.5e6})
			addRun(r, parallel(impl), figures{time: 2.5e6})
		}
		addRun(r, serial("new"), figures{unpooled, 1240, 25})
	}
	assert.Equal(t, `A pool is level with a new object for each use, though it saves 1.24 kB.
It is level with sync.Pool, and is level with the sync.Cond version.
Whether it is worth it is too close to call: run again with more -rounds, or on a quieter machine.`, comparison{}.conclusion(r, true))
}

func TestVerdictDoesNotAdviseSyncPoolForALossThatOneWorkloadAloneShows(t *testing.T) {
	r := steady(map[measure.Cell]figures{
		serial("poolgen"):    {time: 89e3},
		serial("cond"):       {time: 89e3},
		serial("syncpool"):   {time: 54e3},
		serial("new"):        {164e3, 716, 16},
		parallel("poolgen"):  {time: 35e3},
		parallel("syncpool"): {time: 35e3},
	})
	assert.Equal(t, `A pool saves 75.0 µs and 716 B for each use.
It loses to sync.Pool, which is 1.65 times as fast, and is level with the sync.Cond version.
A pool is worth it: the loss to sync.Pool does not repeat in parallel, so it may be noise.`, comparison{}.conclusion(r, true))
}

func TestVerdictGivesNoAdviceAboutWorkThatWasNotMeasured(t *testing.T) {
	got := comparison{}.conclusion(alike(20, 25, 20, figures{300, 160, 2}), false)
	assert.True(t, strings.HasSuffix(got, "which was not measured."), got)
}

func TestSizingRecommendsTheSmallestSizeWithinATenthOfTheBest(t *testing.T) {
	for want, times := range map[string]map[int]float64{
		"4":  {1: 400, 2: 200, 4: 110, 8: 100, 12: 105},
		"8":  {1: 400, 2: 200, 4: 112, 8: 100, 12: 105},
		"12": {1: 1200, 2: 600, 4: 300, 8: 150, 12: 100},
		"1":  {1: 100, 2: 200, 4: 300, 8: 400, 12: 500},
	} {
		cells := map[measure.Cell]figures{}
		for size, time := range times {
			cells[measure.Cell{Impl: strconv.Itoa(size)}] = figures{time: time}
		}
		assert.Equal(t, "Recommended MaxActive: "+want, sizing{12}.conclusion(steady(cells), true))
	}
}
