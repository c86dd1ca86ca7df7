package main

import (
	"fmt"

	"github.com/poolgen/poolgen/bench/workload"
	"github.com/poolgen/poolgen/internal/measure"
)

func cell(workload, pool string) measure.Cell { return measure.Cell{Workload: workload, Impl: pool} }

// overPoolgen is c's time over poolgen's, so above 1 poolgen is the faster.
func overPoolgen(r *measure.Results, c measure.Cell) measure.Ratio {
	return r.Ratio(c, cell(c.Workload, workload.Poolgen), workload.UnitTime)
}

// strayAllocs is the rate below which allocations are the runtime's own, and not a pool's.
const strayAllocs = 0.001

func formatAllocs(perOp float64) string {
	if perOp < strayAllocs {
		return "0"
	}
	if perOp >= 100 { // %.3g would soon need an exponent
		return fmt.Sprintf("%.0f", perOp)
	}
	return fmt.Sprintf("%.3g", perOp)
}

// judge says whether ratio reaches bar, with a question mark if noise could explain that.
func judge(ratio measure.Ratio, bar float64, reached, missed string) string {
	verdict := reached
	if ratio.Center < bar {
		verdict = missed
	}
	if ratio.Rough || ratio.Lo < bar && bar <= ratio.Hi {
		verdict += "?"
	}
	return verdict
}
