package worth

import (
	"fmt"
	"math"

	"github.com/poolgen/poolgen/internal/measure"
	"github.com/poolgen/poolgen/internal/report"
)

// small is the size up to which one allocation is likely a plain value, which the compiler may keep off the heap.
const small = 1024

// conclusion is three sentences: what a pool saves, how this one compares, and what to do.
// Its figures are those of the serial workload, where an operation's time is that of one use.
func (comparison) conclusion(r *measure.Results, realistic bool) string {
	speed := func(impl string) measure.Ratio { return r.Ratio(serial(impl), serial("poolgen"), unitTime) }
	saved := func(unit string) float64 { return r.Median(serial("new"), unit) - r.Median(serial("poolgen"), unit) }

	var andBytes, butBytes string
	if bytes := saved(unitBytes); bytes >= 1 {
		andBytes, butBytes = " and "+report.Bytes(bytes), ", though it saves "+report.Bytes(bytes)
	}
	var onlyOnHeap string
	plain := saved(unitAllocs) == 1 && saved(unitBytes) <= small
	if plain {
		onlyOnHeap = ", if the object could not stay on the stack"
	}
	gap := report.Time(math.Abs(saved(unitTime)))
	savings := choose(speed("new"),
		"A pool saves "+gap+andBytes+" for each use"+onlyOnHeap+".",
		"A pool is level with a new object for each use"+butBytes+".",
		"A pool is a loss: each use takes "+gap+" longer than with a new object"+butBytes+".")

	against := func(impl, name string) string {
		ratio := speed(impl)
		return choose(ratio,
			fmt.Sprintf("is %.2f times as fast as %s", ratio.Center, name),
			"is level with "+name,
			fmt.Sprintf("loses to %s, which is %.2f times as fast", name, 1/ratio.Center))
	}
	rivals := "It " + against("syncpool", "sync.Pool") + ", and " + against("cond", "the sync.Cond version") + "."

	// One interval in twenty misleads. A real loss is a cost of every loan, so it shows in parallel too.
	syncPoolIsFaster := loses(speed("syncpool")) && loses(r.Ratio(parallel("syncpool"), parallel("poolgen"), unitTime))

	const unless = ", unless the objects must be limited, checked or closed."
	var advice string
	switch syncPoolPays := wins(r.Ratio(serial("new"), serial("syncpool"), unitTime)); {
	case !realistic:
		advice = "Whether it is worth it depends on your work, which was not measured."
	case !plain && mayWin(speed("new")) && !syncPoolIsFaster:
		advice = "Whether it is worth it is too close to call: run again with more -rounds, or on a quieter machine."
	case !syncPoolPays && !wins(speed("new")):
		advice = "Use no pool" + unless
	case plain:
		advice = "One small allocation is little to save: use no pool or sync.Pool" + unless
	case !wins(speed("new")) || syncPoolPays && syncPoolIsFaster:
		advice = "Use sync.Pool" + unless
	case loses(speed("syncpool")) && !syncPoolIsFaster:
		advice = "A pool is worth it: the loss to sync.Pool does not repeat in parallel, so it may be noise."
	default:
		advice = "A pool is worth it."
	}
	return savings + "\n" + rivals + "\n" + advice
}

func serial(impl string) measure.Cell   { return measure.Cell{Workload: "serial", Impl: impl} }
func parallel(impl string) measure.Cell { return measure.Cell{Workload: "parallel", Impl: impl} }

func wins(speed measure.Ratio) bool  { return !speed.Level() && speed.Center > 1 }
func loses(speed measure.Ratio) bool { return !speed.Level() && speed.Center < 1 }

// mayWin reports whether noise could be hiding a win, so that level is no ground for advice.
func mayWin(speed measure.Ratio) bool { return speed.Level() && speed.Hi >= 1+measure.Tie }
